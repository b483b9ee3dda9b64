"""Requests that fail: which are tried again, and how the rest are explained."""

import json
import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import httpx2
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]

from curate.errors import CurateError

T = TypeVar("T")
_WAITS = (1, 2, 4, 8, 16)
_LONGEST_WAIT = 300  # the window of the Hub's rate limits
# 409 and 412: another commit is under way, or came first. It may be an earlier try of ours.
_PASSING_STATUSES = (408, 409, 412, 429, 500, 502, 503, 504)
# The client reads the card's validation as JSON even when it is a gateway's error page.
_PASSING_ERRORS = (
    httpx2.TimeoutException,
    httpx2.NetworkError,
    httpx2.RemoteProtocolError,
    json.JSONDecodeError,
)
_FIXES = {
    401: "The token is not valid. Run `hf auth login`, or correct HF_TOKEN, which overrides it.",
    403: "Check the owner's name, its storage quota, and that your token may write there.",
    429: "Wait, then push again; finished uploads are kept.",
}
_log = logging.getLogger(__name__)


def retried(request: Callable[[], T]) -> T:
    """For requests that the client makes only once. It retries uploads and downloads itself."""
    for wait in _WAITS:
        try:
            return request()
        except HfHubHTTPError as error:
            wait = max(wait, _asked_wait(error.response))
            if error.response.status_code not in _PASSING_STATUSES or wait > _LONGEST_WAIT:
                raise
            _log.warning(f"The Hub answered {error.response.status_code}. Retrying in {wait} s.")
        except _PASSING_ERRORS:
            _log.warning(f"The Hub gave no answer. Retrying in {wait} s.")
        time.sleep(wait)
    return request()


def _asked_wait(response: httpx2.Response) -> int:
    limit = parse_ratelimit_headers(response.headers)
    if limit and not limit.remaining:
        return limit.reset_in_seconds
    seconds = response.headers.get("Retry-After", "")
    return int(seconds) if seconds.isdecimal() else 0


@contextmanager
def explained(repo: str) -> Iterator[None]:
    try:
        yield
    except (httpx2.HTTPError, KeyError, OSError, RuntimeError, ValueError) as error:
        # A failed LFS upload is a RuntimeError around its cause.
        cause = (error.__cause__ or error) if isinstance(error, RuntimeError) else error
        text, fix = str(cause), "Check the network and push again; finished uploads are kept."
        if isinstance(cause, HfHubHTTPError):
            status = cause.response.status_code
            text = f"the Hub answered {status} {cause.server_message or ''}"
            fix = _FIXES.get(status, fix)
        elif isinstance(cause, KeyError | json.JSONDecodeError):
            text, fix = "the answer is not the Hub's", "Check HF_ENDPOINT and any proxy."
        elif in_words := re.search(r"client error \((\d{3})", text):  # all that Xet gives
            fix = _FIXES.get(int(in_words[1]), fix)
        text = " ".join(text.split())[:300].rstrip(".")
        raise CurateError(f"cannot push to {repo}: {text}. {fix}") from error
