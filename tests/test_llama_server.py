"""The URL path, against a real llama-server on loopback."""

import shutil
import socket
import subprocess
from contextlib import suppress

import httpx2
import pytest
from support.processes import wait_for
from support.rows import chat, routed

KEY = "not-a-real-key"
BRIEF = {"rubric": "Is the writer being tested?", "calibration": [], "threshold": 0}


@pytest.fixture(scope="module")
def url(gguf):
    if not shutil.which("llama-server"):
        pytest.skip("needs llama-server on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    line = ["llama-server", "-m", gguf, "--host", "127.0.0.1", "--port", str(port), "-np", "1"]
    with subprocess.Popen([*line, "--api-key", KEY], stderr=subprocess.DEVNULL) as server:

        def is_ready():
            with suppress(httpx2.TransportError):
                return httpx2.get(f"http://127.0.0.1:{port}/health").is_success

        try:
            wait_for(is_ready)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_a_server_gives_the_probabilities_that_the_subprocess_gives(
    project, url, gguf, monkeypatch
):
    rows = [chat(), *routed("I am being tested.", "</s><|endoftext_|> 2 + 2 = 4")]
    screens = {"vea": BRIEF | {"threshold": 1}}
    project.run(rows, screens=screens, judge=str(gguf))
    local = project.column("vea_score")
    assert "CURATE_JUDGE_API_KEY" in project.refusal(judge=url)
    monkeypatch.setenv("CURATE_JUDGE_API_KEY", KEY)
    assert project.build(judge=url).manifest.judge == "smol.gguf"
    assert project.column("vea_score") == pytest.approx(local, abs=0.05)
    assert len(project.stored_verdicts()) == 4


@pytest.mark.parametrize("reason_first", [False, True])
def test_a_server_explains_its_exclusions(project, url, monkeypatch, reason_first):
    monkeypatch.setenv("CURATE_JUDGE_API_KEY", KEY)
    keys = {"screens": {"vea": BRIEF}, "judge_options": {"reason_first": reason_first}}
    assert project.run([chat(), *routed("")], judge=url, **keys) == ["selected", "screened_out"]
    [excluded] = project.exported("vea_excluded")
    assert excluded["vea_judge_reasoning"][0] and 0 < excluded["vea_score"] < 1
