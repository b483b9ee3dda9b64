import os
import signal
import socket
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest
from hypothesis import settings
from support.judge import ScriptedJudge
from support.project import Project
from support.tokenizers import write_small_tokenizer

os.environ["TRANSFORMERS_VERBOSITY"] = "error"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and so would the commands that tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def small_tokenizer(tmp_path_factory):
    """A real byte-level tokenizer that loads in milliseconds."""
    return write_small_tokenizer(tmp_path_factory.mktemp("tokenizers") / "small")


@pytest.fixture
def project(tmp_path, small_tokenizer, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CURATE_VERDICTS", str(tmp_path / "verdicts.duckdb"))
    monkeypatch.delenv("CURATE_JUDGE_API_KEY", raising=False)
    # A port that is ours and never listens, so that no test reaches a developer's Ollama.
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{unused.getsockname()[1]}")
        yield Project(tmp_path, small_tokenizer)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the public test data in ../shared")
    return folder


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, address):
        if not isinstance(sys.exception(), ConnectionError):  # tests kill clients on purpose
            super().handle_error(request, address)


@pytest.fixture
def serve():
    """Serves a request handler on a free loopback port, and gives its URL."""
    servers = []

    def start(handler):
        servers.append(Server(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def judge(serve):
    return ScriptedJudge(serve)


@pytest.fixture(scope="session")
def gguf(tmp_path_factory):
    """SmolLM2-135M-Instruct: a real model, though no judge."""
    pytest.importorskip("llama_cpp", reason="needs `uv run --extra judge pytest`")
    path = tmp_path_factory.mktemp("models") / "smol.gguf"
    script = Path(__file__).parents[1] / "scripts/make_gguf.py"
    subprocess.run([sys.executable, script, path], check=True)
    return path
