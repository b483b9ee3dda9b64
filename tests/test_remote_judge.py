"""Servers that limit, fail, hang and die. test_llama_server.py runs a real one."""

import signal
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler

import pytest
from support.judge import CALIBRATION, ScriptedJudge, by_marker, completion
from support.processes import are_gone, wait_for
from support.rows import chat, routed

from curate.judges.remote import cluster

KEY = "sk-not-a-real-key"


@pytest.fixture(autouse=True)
def short_rests(monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_REST_SECONDS", 0.001)


@pytest.fixture
def mix(project):
    def write(*remarks, **options):
        project.write([chat(), *routed(*remarks)])
        return project.recipe(screens=["vea"], judge_options=options)

    return write


@pytest.fixture
def silent_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_servers_share_the_work_within_their_limit(mix, serve):
    judges = [ScriptedJudge(serve, "/private/model.gguf") for _ in range(2)]
    for judge in judges:
        judge.script = lambda text: time.sleep(0.02) or 0.1
    built = mix(*[""] * 40, concurrency=3).build(judge=[judge.url for judge in judges])
    assert (built.manifest.n_documents, built.manifest.judge) == (41, "model.gguf")
    assert sum(len(judge.asked) for judge in judges) == 40
    assert all(judge.asked and judge.most_in_flight <= 3 for judge in judges)


@pytest.mark.parametrize("status", [404, 500, 503])
def test_the_others_take_over_from_a_broken_server(mix, serve, judge, silent_url, status):
    broken = ScriptedJudge(serve)
    broken.respond = lambda request: (status, {}, {})
    built = mix(*[""] * 30).build(judge=[broken.url, silent_url, judge.url])
    assert built.manifest.n_documents == 31


def test_a_server_that_keeps_refusing_is_spared_most_requests(mix, serve, judge, monkeypatch):
    monkeypatch.setattr(cluster, "FIRST_REST_SECONDS", 30)
    broken = ScriptedJudge(serve)
    broken.respond = lambda request: (404, {}, {})
    assert mix(*[""] * 100).build(judge=[broken.url, judge.url]).manifest.n_documents == 101
    assert len(broken.headers) < 30


def test_a_chunk_that_always_hangs_loses_only_its_document(project, mix, judge):
    release = threading.Event()
    judge.script = lambda text: ("ODD" not in text or release.wait()) and 0.1
    for _ in range(2):
        mix("", "ODD", "", timeout_seconds=1, retries=0).build(judge=judge.url)
        assert project.column("outcome") == ["selected", "selected", "unjudged", "selected"]
    release.set()


def test_a_rate_limit_is_waited_out(mix, judge):
    times = []

    def limited(text):
        times.append(time.monotonic())
        return (429, {}, {"Retry-After": "1"}) if len(times) == 1 else 0.1

    judge.script = limited
    assert mix("", "", concurrency=1).build(judge=judge.url).manifest.n_documents == 3
    assert len(times) == 3 and times[1] - times[0] >= 1


def test_a_judge_that_goes_down_stops_the_build_and_its_verdicts_stay(project, mix, judge):
    judge.script = lambda text: 0.1 if len(judge.asked) <= 3 else (503, {}, {})
    assert "is down (HTTP 503" in mix(*[""] * 8, concurrency=1).refusal(judge=judge.url)
    assert not project.out.exists()
    judge.script, judge.asked = by_marker, []
    assert project.build(judge=judge.url).manifest.n_documents == 9
    assert len(judge.asked) == 5


def test_a_hung_server_stops_the_build(mix, judge):
    release = threading.Event()
    judge.script = lambda text: release.wait() and 0.1
    assert "timeout_seconds" in mix("", timeout_seconds=1, retries=1).refusal(judge=judge.url)
    release.set()


def test_a_server_that_is_busy_and_then_hangs_at_the_start_is_left_out(mix, serve, judge):
    release, asked = threading.Event(), []

    class Loading(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if len(asked) > 1:
                release.wait()
            self.send_response_only(503)
            self.end_headers()

    built = mix("", timeout_seconds=1, retries=0).build(judge=[serve(Loading), judge.url])
    release.set()
    assert (built.manifest.n_documents, len(asked)) == (2, 2)


NO_MASS = {"content": [{"token": "0", "top_logprobs": [{"token": "No", "logprob": 0}]}]}


@pytest.mark.parametrize(
    "response",
    [
        (400, {"error": "too long"}, {}),
        (500, {}, {}),
        (200, "<html>", {}),
        (200, {"choices": []}, {}),
        completion(None),
        completion("10"),
        completion("0 or 1"),
        completion('{"verdict": false}'),
        completion("<think>0"),
        completion("0", logprobs=NO_MASS),
    ],
)
def test_nonsense_loses_one_document_and_admits_none(project, mix, judge, response):
    judge.script = lambda text: response if "ODD" in text else completion("<think>1</think> 0")
    mix("", "ODD", "").build(judge=judge.url)
    assert project.column("outcome") == ["selected", "selected", "unjudged", "selected"]


def test_the_key_is_sent_and_never_stored_or_printed(project, mix, judge, monkeypatch):
    monkeypatch.setenv("CURATE_JUDGE_API_KEY", KEY)
    judge.script = lambda text: (400, {"error": f"Bearer {KEY}"}, {}) if "ODD" in text else 0.9
    printed = [mix("", "ODD", "").start("--judge", judge.url).communicate()]
    assert {headers["Authorization"] for headers in judge.headers} == {f"Bearer {KEY}"}
    assert "Bearer [key]" in project.column("detail")[2]
    judge.script = lambda text: (401, {"error": f"Wrong key {KEY}"}, {})
    printed.append(project.start("--judge", judge.url).communicate())
    assert "CURATE_JUDGE_API_KEY" in printed[-1][1] and KEY not in str(printed)
    files = [path for path in project.folder.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in path.read_bytes() for path in files)
    assert not any(judge.url.encode() in content for content in project.files().values())
    assert KEY not in project.refusal(judge=judge.url.replace("//", f"//me:{KEY}@"))


def test_it_must_be_clear_which_model_answers(mix, serve, judge, silent_url):
    project = mix("")
    assert "does not answer" in project.refusal(judge=silent_url)
    assert "different models" in project.refusal(judge=[judge.url, ScriptedJudge(serve, "b").url])
    judge.models.append({"id": "other:latest"})
    assert "judge_options.model" in project.refusal(judge=judge.url)
    mix("", model="other").build(judge=judge.url)
    assert {request["model"] for request in judge.requests} == {"other:latest"}


@pytest.mark.parametrize("folder", ["ckpt/ann/", "ann/", "C:\\ann\\"])
def test_a_models_folder_is_not_published(project, mix, judge, folder):
    judge.models = [{"id": f"{folder}run3"}]
    assert mix("").build(judge=judge.url).manifest.judge == "run3"
    assert not any(folder.encode() in project.files()[n] for n in ("README.md", "report.html"))
    assert {request["model"] for request in judge.requests} == {f"{folder}run3"}


def test_models_that_differ_only_in_their_folder_are_told_apart(mix, judge):
    judge.models = [{"id": "/ann/final"}, {"id": "/bob/final"}]
    assert "one of: /ann/final, /bob/final" in mix("").refusal(judge=judge.url)
    assert "several models" in mix("", model="final").refusal(judge=judge.url)
    for model in ("/ann/final", "/bob/final"):
        mix("", model=model).build(judge=judge.url)
        assert judge.requests[-1]["model"] == model
    assert len(judge.asked) == 2


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_build_keeps_its_verdicts_and_ends_as_an_unbroken_one(project, mix, judge, ending):
    release = threading.Event()
    judge.script = lambda text: (len(judge.asked) <= 5 or release.wait()) and by_marker(text)
    build = mix(*["", "P=0.9"] * 6, concurrency=1).start("--judge", judge.url, "--workers", "2")
    wait_for(lambda: len(project.stored_verdicts() or ()) == len(CALIBRATION) + 5)
    family = build.children(recursive=True)
    build.send_signal(ending)
    assert "Traceback" not in build.communicate(timeout=30)[1]
    wait_for(lambda: are_gone(family))
    assert not project.out.exists()
    release.set()
    judge.asked.clear()
    project.build(judge=judge.url)
    assert len(judge.asked) == 7
    resumed = project.files()
    project.build(judge=judge.url, work="unbroken", verdicts="unbroken.duckdb")
    assert project.files() == resumed


def test_two_builds_share_one_store(project, mix, judge):
    judge.script = lambda text: time.sleep(0.01) or 0.1
    mix(*[""] * 100, concurrency=1)
    builds = [
        project.start("--judge", judge.url, "--work", f"w{n}", "--out", f"o{n}") for n in "12"
    ]
    assert all("101 documents" in build.communicate()[0] for build in builds)
    assert len(dict(project.stored_verdicts())) == len(CALIBRATION) + 100
