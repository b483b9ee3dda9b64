"""Workers that hand some functions to a Ray cluster, over storage that all nodes share."""

import os
import pickle
import re
import socket
import subprocess
import sys
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from curate import __version__
from curate.errors import CurateError
from curate.runtime.keys import cache_key
from curate.runtime.resources import Allotment
from curate.runtime.workers import ENVIRONMENT, Result, Task, Workers

_RETRIES = 3
_ANSWER_SECONDS = 20


def check_address(address: str) -> None:
    if not re.fullmatch(r"auto|[^/\s]+:\d{1,5}", address):
        raise CurateError(f'--ray must be `auto` or the head node\'s HOST:PORT, not "{address}".')
    if not find_spec("ray"):
        raise CurateError("--ray needs Ray. Install curate with the extra `ray`, on every node.")


@dataclass(frozen=True)
class Cluster:
    address: str
    # A task may run twice, even at once. So these write only new files in the scratch folder.
    functions: Collection[Callable[[Any], object]]
    samples: Iterable[Path]  # a file from each place that they read


@dataclass(frozen=True)
class _View:
    """What the build sees, and so each node must."""

    version: str
    code: str
    inodes: tuple[tuple[Path, int], ...]  # part of a file's signature


class RayWorkers(Workers):
    """`count` is that of this machine's workers, which run all other functions."""

    def __init__(self, cluster: Cluster, allotment: Allotment, scratch: Path) -> None:
        # Under `uv run`, Ray would upload the current folder, with any data in it.
        os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
        import ray

        self._ray: Any = ray
        self._functions = cluster.functions
        self._running: set[object] = set()
        (marker := scratch / uuid.uuid4().hex).touch()
        inodes = tuple((path, _inode(path)) for path in (marker, *cluster.samples))
        self._view = _View(__version__, cache_key(), inodes)
        self._remote = self._ray.remote(
            num_cpus=1,
            memory=allotment.worker_bytes,
            max_retries=_RETRIES,
            runtime_env={"env_vars": ENVIRONMENT},
        )(_run)
        self._stack = ExitStack()
        self._stack.enter_context(_connected(self._ray, cluster.address))
        super().__init__(allotment.n_workers)

    def __exit__(self, *_: object) -> None:
        with self._stack:
            super().__exit__()
            for reference in self._running:
                self._ray.cancel(reference, force=True)

    def start(self, function: Callable[[Task], Result], task: Task) -> Callable[[], Result]:
        if function not in self._functions:
            return super().start(function, task)
        # As bytes, so that a node with another curate says so before it fails to read them.
        reference = self._remote.remote(self._view, self._ray.cloudpickle.dumps((function, task)))
        self._running.add(reference)

        def result() -> Result:
            with _explaining_failure(self._ray.exceptions):
                # Left to wait, `get` would look for Ctrl-C only once a second.
                while not self._ray.wait([reference], timeout=0.05)[0]:
                    pass
                value: Result = self._ray.get(reference)
            self._running.discard(reference)
            return value

        return result

    def _n_at_once(self, function: Callable[[Task], Result]) -> int:
        if function not in self._functions:
            return super()._n_at_once(function)
        # A cluster that scales up from nothing does so only for tasks that wait.
        return max(1, int(self._ray.cluster_resources().get("CPU", 0)))


@contextmanager
def _connected(ray: Any, address: str) -> Iterator[None]:
    if ray.is_initialized():  # the caller's session, which stays open
        if address not in ("auto", joined := ray.get_runtime_context().gcs_address):
            raise CurateError(
                f"This process has joined the Ray cluster at {joined}, not {address}. Pass "
                'ray="auto" to use it, or call ray.shutdown() first.'
            )
        yield
        return
    try:
        _check_head(address)
        ray.init(address, logging_level="error")
    except (OSError, OverflowError, RuntimeError, ValueError) as error:
        raise CurateError(
            f"--ray {address}: cannot join the cluster ({error.__cause__ or error}). Check the "
            "address, and run curate on one of the cluster's nodes."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def _check_head(address: str) -> None:
    """`ray.init` would try for minutes, deaf to Ctrl-C. Faults that show soon are left to it."""
    if address != "auto":
        host, _, port = address.rpartition(":")
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    line = [sys.executable, "-P", "-m", "ray.scripts.scripts", "health-check", "--address", address]
    try:
        subprocess.run(line, capture_output=True, timeout=_ANSWER_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        raise CurateError(
            f"--ray {address}: no Ray head answered there in {_ANSWER_SECONDS} s. Give the address "
            "that `ray start` prints, whose port is 6379 by default, and not the dashboard's."
        ) from None


@contextmanager
def _explaining_failure(errors: Any) -> Iterator[None]:
    try:
        yield
    except errors.RayTaskError as error:
        if isinstance(error.cause, CurateError | OSError):
            raise error.cause from None
        cause = str(error).strip().splitlines()[-1]
        raise CurateError(
            f"A Ray task failed ({cause}). Check that every node has curate {__version__}, with "
            "the same libraries as this one."
        ) from error
    except errors.RayError as error:
        raise CurateError(
            f"Ray gave up on a task ({type(error).__name__}). Check that the nodes are up and "
            "have memory to spare, and run the command again; it resumes from what is stored."
        ) from error


def _run(view: _View, work: bytes) -> object:
    _check_node(view)
    function, task = pickle.loads(work)
    return function(task)


@cache
def _check_node(view: _View) -> None:
    """In each of Ray's processes, since a node may join at any time."""
    node = f"The Ray node {socket.gethostname()}"
    if view.code != cache_key():
        raise CurateError(
            f"{node} has curate {__version__}, whose code or libraries differ from those of curate "
            f"{view.version} here. Install the same versions on every node."
        )
    for path, inode in view.inodes:
        if _inode(path) != inode:
            raise CurateError(
                f"{node} does not see the same {path} as this one. Mount the sources, the "
                "tokenizer and the workspace at the same paths on every node, from a file system "
                "that keeps inode numbers, such as NFS or Lustre."
            )


def _inode(path: Path) -> int:
    return path.stat().st_ino if path.exists() else -1
