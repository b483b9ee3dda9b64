"""Each fault ends in one message, damages nothing, and a rerun gives the right result."""

import ctypes
import errno
import os
import pickle
import random
import resource
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import psutil
import pytest
from support.hub import hub_handler
from support.kills import COMMANDS, Trial, hashes, wait_for_session
from support.processes import wait_for
from support.project import CURATE
from support.rows import chat, numbered, routed

import curate
from curate.runtime import scratch, staging
from curate.runtime.database import connect
from curate.runtime.progress import silent
from curate.runtime.workers import Workers

BUILD = ["build", "mix.yaml", "--out", "out", "--work", "work"]
BUILD_IN_PYTHON = """
import sys, curate
try:
    curate.build("mix.yaml", out="out", work="work")
except curate.CurateError as error:
    sys.exit(f"Error: {error}")
"""
STAGES = ("Scanning", "Measuring", "Exporting")


def noise(count, n_bytes=2000):
    """Rows that do not compress."""
    draw = random.Random(1)
    return [chat(f"Question {n}?", draw.randbytes(n_bytes // 2).hex()) for n in range(count)]


def message(run):
    """All that a failed process said, but for its progress bars."""
    lines = [line for line in run.stderr.splitlines() if not line.startswith(STAGES)]
    assert run.returncode == 1 and len(lines) == 1 and lines[0].startswith("Error: "), run.stderr
    return lines[0]


def in_python(**options):
    line = [sys.executable, "-c", BUILD_IN_PYTHON]
    return subprocess.run(line, capture_output=True, text=True, **options)


def at_stage(wanted, action):
    def progress(stage, *rest):
        if stage == wanted:
            action()
        return silent(stage, *rest)

    return progress


@contextmanager
def undamaged(project):
    """An earlier export stays as it is, and nothing is left beside it."""
    project.run(numbered(3))
    before = project.files()
    yield
    assert project.files() == before
    assert not list(project.out.parent.glob(".*"))
    assert project.query("select count(*) > 0 from documents") == [(True,)]


def assert_recovers(project):
    new = project.build(work="new-work", out="new-out")
    assert hashes(project.build().out) == hashes(new.out)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_killed_command_resumes_and_its_earlier_result_stays_whole(
    project, small_tokenizer, command
):
    trial = Trial(command, project.folder / command, small_tokenizer, n_rows=200)
    assert trial.kill_at_step(trial.n_steps * 2 // 3)
    trial.check_rerun()
    if command == "export":
        assert trial.kill_after(0.3, with_workers=False)
        trial.check_rerun()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems swap with two renames")
def test_no_step_of_a_run_leaves_the_output_missing_or_mixed(project):
    watched, states = [], []

    def look(event, _):
        if watched and event in ("os.rename", "os.remove", "os.rmdir"):
            states.append(hashes(watched[0]))

    sys.addaudithook(look)  # there is no way to remove one
    for folder, run in {
        "out": project.recipe().build,
        "trl": lambda: curate.export("out", format="trl", out="trl"),
        "curated-dataset": lambda: curate.build_traces(input_file="data.jsonl", llm_redact=False),
    }.items():
        project.run(numbered(3))
        run()
        earlier = hashes(project.folder / folder)
        project.write([chat("Other?"), *numbered(4)])
        if folder == "trl":
            project.build()
        states.clear()
        watched.append(project.folder / folder)
        try:
            run()
        finally:
            final = hashes(watched.pop())
        assert earlier != final and earlier in states and final in states
        assert all(state in (earlier, final) for state in states)


def test_where_folders_cannot_be_exchanged_the_earlier_one_comes_back(project, monkeypatch):
    monkeypatch.setattr(staging, "_exchanged", lambda *_: False)
    project.run(numbered(2))
    with undamaged(project):
        killed = staging.Staging(project.out, "x")
        project.out.rename(project.folder / ".out.curate-x.old")
        killed.recover()
    assert len(project.exported()) == 3


def test_a_private_output_folder_stays_private(project):
    project.run(numbered(2))
    project.out.chmod(0o700)
    project.run(numbered(3))
    assert project.out.stat().st_mode & 0o777 == 0o700


def test_traces_leave_other_files_in_their_folder(project):
    project.traces(numbered(2), llm_redact=False, export_scenarios=True)
    data = project.files()["data.jsonl"]
    project.traces(generate_scenarios=3)
    assert project.files()["data.jsonl"] == data
    mine = project.write([b"mine"], "out/notes/mine.txt")
    assert len(project.traces(numbered(3), llm_redact=False)) == 3
    assert mine.exists() and not [*project.out.glob("scenarios*"), *project.out.glob(".*")]


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_second_run_of_traces_does_not_disturb_the_first(project, is_shared):
    def second_run():
        with pytest.raises(curate.CurateError, match="Another run is writing"):
            project.traces(input_file="logs.jsonl", llm_redact=False)

    if is_shared:
        project.write([b"mine"], "out/mine.txt")
    progress = at_stage("Writing", second_run)
    assert len(project.traces(numbered(3), llm_redact=False, progress=progress)) == 3


def test_a_second_build_does_not_disturb_the_first(project):
    def second_build():
        assert "another build is using" in message(project.command(*BUILD))
        with pytest.raises(curate.CurateError, match="another build is using"):
            curate.load(work=project.work)

    project.write(numbered(3))
    project.recipe().build(progress=at_stage("Exporting", second_build))
    assert curate.verify(project.out, tokenizer=project.tokenizer).passed


def workers_of(process):
    return [each for each in process.children() if "popen_loky" in " ".join(each.cmdline())]


@pytest.mark.parametrize("moment", ["workers start", "query runs"])
def test_ctrl_c_stops_every_process_at_once(project, moment):
    endless = "from rows where (select count(*) from range(20_000_000_000) where range % 7 = 3)"
    with undamaged(project):
        project.recipe({"steps": [{"sql": endless}]}).write(numbered(4))
        build = psutil.Popen(
            [CURATE, *BUILD, "--workers", "2"],
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        try:
            if moment == "workers start":
                wait_for(lambda: len(workers_of(build)) == 2)
                time.sleep(0.1)
            else:
                wait_for(lambda: list(project.work.glob("curate-cache/scratch/tmp*")))
                used = build.cpu_times().user
                wait_for(lambda: build.cpu_times().user > used + 1)
            os.killpg(build.pid, signal.SIGINT)
        finally:
            wait_for_session(build)
        said = build.communicate()[1]
        assert said.endswith("Aborted!\n") and "Traceback" not in said, said


def test_a_dead_worker(project):
    def kill_one():
        workers_of(psutil.Process())[-1].kill()

    with undamaged(project):
        project.write(numbered(9))
        refusal = project.refusal(workers=2, progress=at_stage("Measuring", kill_one))
        assert "A worker process died" in refusal
    assert_recovers(project)


@pytest.mark.parametrize("stage", STAGES[:2])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_source_that_changes_during_the_build(project, stage, is_removed):
    with undamaged(project):
        path = project.write(numbered(9))
        change = path.unlink if is_removed else lambda: project.write(numbered(9, start=1))
        assert f"{path} was changed or removed" in project.refusal(progress=at_stage(stage, change))
    if is_removed:
        project.write(numbered(9))
    assert_recovers(project)


def test_a_limit_on_file_size(project):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    with undamaged(project):
        project.write(noise(300))
        assert "ulimit -f" in message(project.command(*BUILD, "--workers", "2", preexec_fn=limit))
        assert "ulimit -f" in message(in_python(preexec_fn=limit))
    assert_recovers(project)


@pytest.fixture
def disk(project):
    """A file system of its own, and a block in which it has only so much room."""
    folder = project.folder / "disk"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=40m", "tmpfs", folder]).returncode:
        pytest.skip("needs the right to mount a tmpfs")

    @contextmanager
    def with_room(n_bytes):
        status = os.statvfs(folder)
        (folder / "filler").write_bytes(bytes(status.f_bavail * status.f_frsize - n_bytes))
        yield
        (folder / "filler").unlink()

    yield with_room
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize(
    "place, rooms", [("work", [0, 20_000, 200_000, 900_000]), ("out", [0, 500_000])]
)
def test_a_full_disk_under_a_build(project, disk, place, rooms):
    setattr(project, place, project.folder / "disk" / place)
    with undamaged(project):
        project.write(noise(300))
        for room in rooms:
            with disk(room):
                refusal = project.refusal()
                assert refusal.startswith(f"Cannot write to {project.folder / 'disk'}"), refusal
                assert "the disk is full" in refusal
    assert_recovers(project)


def test_a_full_disk_under_the_other_commands_and_clean_frees_it(project, disk):
    project.work = work = project.folder / "disk/work"
    project.run(noise(50))
    for run in (
        lambda: curate.export("out", format="trl", out="disk/trl"),
        lambda: curate.load(work=work),
        lambda: project.traces(noise(50), output_dir="disk/traces", work="other", llm_redact=False),
    ):
        with disk(10_000), pytest.raises(curate.CurateError, match=r"/disk.*the disk is full"):
            run()
    assert list(work.parent.iterdir()) == [work]
    with disk(0):
        assert curate.clean(work=work, all=True).freed_bytes > 50_000


def test_a_full_disk_under_the_verdict_store(project, disk, judge):
    project.write(routed(""))
    project.recipe(screens=["vea"], judge=judge.url)
    with disk(0):
        assert "the disk is full" in project.refusal(verdicts="disk")
    project.build(verdicts="disk")
    project.write(routed("", "P=0.9"))
    with disk(0):
        assert "the disk is full" in project.refusal(verdicts="disk")
    judge.asked.clear()
    project.build(verdicts="disk")
    assert len(judge.asked) == 1


def without_roots_rights():
    pr_capbset_drop, cap_dac_override = 24, 1
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).prctl(pr_capbset_drop, cap_dac_override, 0, 0, 0) == 0


@pytest.mark.parametrize(
    "folder, advice",
    [("out", "--out"), ("work/curate-cache", "--work"), ("work/curate-cache/facts", "written")],
)
def test_a_read_only_folder(project, folder, advice):
    with undamaged(project):
        project.write(numbered(4))
        (project.folder / folder).chmod(0o555)
        run = project.command(*BUILD, preexec_fn=without_roots_rights)
        assert str(project.folder / folder) in message(run) and advice in message(run)
        if advice == "written":  # the one that no check finds beforehand
            assert advice in message(in_python(preexec_fn=without_roots_rights))
        (project.folder / folder).chmod(0o755)
    assert_recovers(project)


def results(project):
    """What the commands have made, and anything left beside it."""
    loaded = list(project.work.glob("curate-cache/loads/*"))
    return project.files(), hashes(project.folder / "result"), loaded, [*project.folder.glob(".*")]


# The stage in which each gives its workers tasks, and its call.
OTHER_COMMANDS = {
    "traces": (
        "Writing",
        lambda project, **options: curate.build_traces(
            input_file="data.jsonl", output_dir="result", work="other", llm_redact=False, **options
        ),
    ),
    "export": (
        "Converting",
        lambda project, **options: curate.export("out", format="trl", out="result", **options),
    ),
    "load": ("Measuring", lambda project, **options: curate.load(work="work", **options)),
    "verify": (
        "Counting",
        lambda project, **options: curate.verify("out", tokenizer=project.tokenizer, **options),
    ),
}


def test_a_dead_worker_under_the_other_commands(project, monkeypatch):
    def let_workers_die():
        start = Workers.start
        patch.setattr(Workers, "start", lambda pool, *_: pool._pool and start(pool, os._exit, 1))

    project.run(noise(100), {"budget": "2 rows"})
    for name, (stage, run) in OTHER_COMMANDS.items():
        shutil.rmtree("result", ignore_errors=True)
        if name in ("traces", "export"):
            run(project)
        before = results(project)
        with (
            monkeypatch.context() as patch,
            pytest.raises(curate.CurateError, match="process died"),
        ):
            run(project, workers=2, progress=at_stage(stage, let_workers_die))
        assert results(project) == before


def test_input_that_changes_under_the_other_commands(project):
    project.run(noise(100), {"budget": "2 rows"})
    before = results(project)
    for command, stage, pattern, is_removed in [
        ("verify", "Counting", "out/default/*", False),
        ("verify", "Counting", "out/README.md", True),
        ("export", "Converting", "out/default/*", True),
        ("load", "Measuring", "data.jsonl", False),
        ("traces", "Scanning", "data.jsonl", False),
        ("traces", "Scanning", "data.jsonl", True),
    ]:
        [path] = project.folder.glob(pattern)
        content = path.read_bytes()
        change = path.unlink if is_removed else partial(path.write_bytes, content[:-1])
        with pytest.raises(curate.CurateError, match=f"{path.name} (was )?changed"):
            OTHER_COMMANDS[command][1](project, progress=at_stage(stage, change))
        path.write_bytes(content)
        assert results(project) == before


def test_a_read_only_folder_under_the_other_commands(project):
    def run(line):
        return project.command(*line.split(), preexec_fn=without_roots_rights)

    project.run(numbered(3))
    curate.export("out", format="trl", out="result")
    before = results(project)
    for folder in ("out", "result", "work", "work/curate-cache"):
        (project.folder / folder).chmod(0o555)
    for line, option in {
        "traces --input-file data.jsonl --no-llm-redact --output-dir result": "--output-dir",
        "export out --format sharegpt --out result": "--out",
        "load --work work": "--work",
    }.items():
        assert message(run(line)).endswith(f"or choose another place with {option}.")
    assert run(f"verify out --tokenizer {project.tokenizer}").returncode == 0
    assert results(project) == before


def test_duckdb_runs_out_of_memory(project, monkeypatch):
    def starved(**settings):
        return connect(**settings | {"memory_limit": "1MiB"})

    with undamaged(project), monkeypatch.context() as patch:
        patch.setattr(scratch, "connect", starved)
        project.write(numbered(9))
        assert project.refusal().startswith("Memory ran out (")
    assert_recovers(project)


def test_a_fault_is_not_blamed_on_an_error_that_the_caller_is_handling(project):
    try:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError:
        with pytest.raises(curate.CurateError, match="not a workspace"):
            curate.clean()


def test_the_apis_functions_can_still_be_sent_to_other_processes():
    assert pickle.loads(pickle.dumps(curate.build)) is curate.build


def test_a_verdict_store_that_is_no_database_is_refused_whatever_its_name(project, judge):
    project.write(routed(""))
    store = project.write([b"not a database"], "conflict.duckdb")
    refusal = project.recipe(screens=["vea"], judge=judge.url).refusal(verdicts=store)
    assert "cannot be used as the verdict store" in refusal


def hub_at(url, project):
    own = {"HF_ENDPOINT": url, "HF_HOME": str(project.folder / "hf")}
    return {key: value for key, value in os.environ.items() if not key.startswith("HF_")} | own


def test_no_network(project):
    with undamaged(project), socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        environment = hub_at(f"http://127.0.0.1:{closed.getsockname()[1]}", project)
        project.recipe({"path": "hf://datasets/lab/pools/data/x.jsonl"})
        assert "cannot fetch lab/pools" in message(project.command(*BUILD, env=environment))
        project.recipe(tokenizer="lab/model")
        assert "cannot fetch lab/model" in message(in_python(env=environment))


def test_a_gated_repository(project, serve):
    class Gated(hub_handler("lab/pools", {"a" * 40: {"data/x.jsonl": b"{}"}})):
        def do_GET(self):  # as on the Hub, anyone may list the files
            if "/resolve/" in self.path:
                return self.reply(401, b"", {"X-Error-Code": "GatedRepo"})
            return super().do_GET()

        do_HEAD = do_GET

    with undamaged(project):
        environment = hub_at(serve(Gated), project)
        project.recipe({"path": "hf://datasets/lab/pools/data/x.jsonl"})
        assert "lab/pools is gated" in message(project.command(*BUILD, env=environment))
        assert "lab/pools is gated" in message(in_python(env=environment))
