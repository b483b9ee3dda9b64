"""One server: its address, the key, and what each kind of HTTP failure means."""

import datetime
import os
from contextlib import suppress
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx2
import msgspec

from curate.errors import CurateError

KEY_VARIABLE = "CURATE_JUDGE_API_KEY"
_BUSY = (408, 429, 502, 503, 504)
_CONNECT_SECONDS = 10


class Unavailable(Exception):
    """The server cannot take requests now. That is no fault of the chunk."""

    retry_after: float | None = None


class Busy(Unavailable):
    def __init__(self, cause: str, retry_after: float | None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class TimedOut(Unavailable):
    pass


class Rejected(Exception):
    """The server failed on this request."""

    def __init__(self, cause: str, status: int) -> None:
        super().__init__(cause)
        self.status = status


class Server:
    def __init__(self, url: str, timeout_seconds: float) -> None:
        self.url = _base_url(url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise CurateError(f"{KEY_VARIABLE} holds a character that no key has. Set it again.")
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx2.Timeout(timeout_seconds, connect=_CONNECT_SECONDS),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=None),
        )

    def close(self) -> None:
        self._client.close()

    def without_key(self, text: str) -> str:
        """Servers repeat a key in their errors. All their text passes through here."""
        return text.replace(self._key, "[key]") if self._key else text

    def request(self, path: str, body: object = None) -> bytes:
        try:
            response = self._client.request(
                "POST" if body else "GET",
                f"{self.url}/{path}",
                content=msgspec.json.encode(body) if body else None,
                headers={"Content-Type": "application/json"},
            )
        except httpx2.ReadTimeout:
            raise TimedOut("no answer within judge_options.timeout_seconds") from None
        except httpx2.RequestError as error:
            raise Unavailable(self.without_key(str(error) or type(error).__name__)) from None
        status = response.status_code
        if response.is_success:
            return response.content
        cause = f"HTTP {status}: {' '.join(self.without_key(response.text).split()):.200}"
        if status in _BUSY:
            raise Busy(cause, _retry_after(response.headers.get("Retry-After", "")))
        if status in (401, 403):
            raise CurateError(
                f"{self.url} refuses access ({cause}). Put its key in {KEY_VARIABLE}."
            )
        raise Rejected(cause, status)


def _base_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        has_host = bool(parts.hostname) and parts.port != 0
    except ValueError:
        has_host = False
    if not has_host or parts.username is not None or parts.query:
        # Not repeated, as it may hold a secret.
        raise CurateError(
            f"a judge's URL has the form http://HOST:PORT/v1. A key goes in {KEY_VARIABLE}."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc}{path or '/v1'}"


def _retry_after(header: str) -> float | None:
    """Seconds, or an HTTP date."""
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    with suppress(ValueError, TypeError):
        return (parsedate_to_datetime(header) - datetime.datetime.now(datetime.UTC)).total_seconds()
    return None
