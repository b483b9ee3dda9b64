"""Spread requests over servers, within each one's limit, and retry those that fail."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from curate.errors import CurateError
from curate.judges.remote.http import Rejected, Server, TimedOut, Unavailable
from curate.recipe.judging import JudgeOptions

Result = TypeVar("Result")

FIRST_REST_SECONDS = 0.5
_LONGEST_REST_SECONDS = 32
# A timeout or an internal error is costly, and may be the chunk's doing.
_COSTLY_TRIES = 3
_REJECTIONS_BEFORE_A_REST = 8


@dataclass(eq=False)
class _Member:
    server: Server
    in_flight: int = 0
    rests_until: float = 0
    n_rests: int = 0
    n_rejections: int = 0


class Cluster:
    def __init__(self, servers: list[Server], options: JudgeOptions) -> None:
        self._members = [_Member(server) for server in servers]
        self._options = options
        self._changed = threading.Condition()
        self._n_successes = 0
        self._is_closed = False

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def call(self, request: Callable[[Server], Result]) -> Result:
        """Raises Rejected if this request cannot be served, and CurateError if none can."""
        successes_before = self._n_successes
        tried: list[_Member] = []
        costly_tries = 0
        while True:
            with self._free_member(tried) as member:
                tried.append(member)
                try:
                    result = request(member.server)
                except (Rejected, Unavailable) as error:
                    failure = error
                    self._rest(member, error)
                else:
                    member.n_rests = member.n_rejections = 0
                    self._n_successes += 1
                    return result
            costly_tries += isinstance(failure, Rejected | TimedOut)
            has_tried_all = all(
                m in tried or m.rests_until > time.monotonic() for m in self._members
            )
            is_refused = isinstance(failure, Rejected) and failure.status < 500 and has_tried_all
            if is_refused or len(tried) > self._options.retries or costly_tries == _COSTLY_TRIES:
                break
            if isinstance(failure, Rejected) and has_tried_all:
                time.sleep(FIRST_REST_SECONDS * costly_tries)
        if not isinstance(failure, Rejected | TimedOut) and self._n_successes == successes_before:
            raise CurateError(
                f"The judge at {member.server.url} is down ({failure}). Its verdicts so far are "
                "stored; build again once it answers. If it limits your rate, lower "
                "judge_options.concurrency or raise judge_options.retries."
            )
        raise Rejected(str(failure), 500) from failure

    def _rest(self, member: _Member, error: Rejected | Unavailable) -> None:
        """The whole server rests, since a rate limit holds for all requests to it."""
        asked = error.retry_after if isinstance(error, Unavailable) else None
        if asked and asked > self._options.timeout_seconds:
            raise CurateError(
                f"{member.server.url} asks for a wait of {asked:,.0f} seconds ({error}). Build "
                "again then, or raise judge_options.timeout_seconds to wait."
            )
        with self._changed:
            now = time.monotonic()
            if isinstance(error, Rejected):
                # A server that fails fast is always the freest, and would draw all the work.
                member.n_rejections += 1
                others_work = any(not other.n_rejections for other in self._members)
                if member.n_rejections < _REJECTIONS_BEFORE_A_REST or not others_work:
                    return
            if asked is None and member.rests_until <= now:
                asked = min(FIRST_REST_SECONDS * 2**member.n_rests, _LONGEST_REST_SECONDS)
                member.n_rests = min(member.n_rests + 1, 20)
            member.rests_until = max(member.rests_until, now + (asked or 0))

    @contextmanager
    def _free_member(self, tried: list[_Member]) -> Iterator[_Member]:
        with self._changed:
            while not (member := self._choose(tried)):
                if self._is_closed:
                    raise CurateError("The judge was closed.")
                rests = [m.rests_until - time.monotonic() for m in self._members]
                self._changed.wait(min([1, *(rest for rest in rests if rest > 0)]))
            member.in_flight += 1
        try:
            yield member
        finally:
            with self._changed:
                member.in_flight -= 1
                self._changed.notify_all()

    def _choose(self, tried: list[_Member]) -> _Member | None:
        """A retry waits for a server that has not failed it, if one is awake."""
        awake = [m for m in self._members if m.rests_until <= time.monotonic()]
        untried = [member for member in awake if member not in tried]
        free = [m for m in untried or awake if m.in_flight < self._options.concurrency]
        return min(free, key=lambda m: m.in_flight) if free and not self._is_closed else None
