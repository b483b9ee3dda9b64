"""`--workers`, `--memory` and a container's limits."""

import os
import sys

import loky
import psutil
import pytest
from support.processes import are_gone
from support.rows import chat

import curate
from curate.runtime import machine, resources, scratch
from curate.runtime.resources import USUAL_TOKENIZER_BYTES, Resources
from curate.runtime.workers import Workers

GIB = 1 << 30


@pytest.fixture
def allot(monkeypatch):
    def on_machine(cores, gib, n_databases=1, **options):
        monkeypatch.setattr(loky, "cpu_count", lambda: cores)
        monkeypatch.setattr(machine, "memory_bytes", lambda: gib * GIB)
        return Resources(**options).allot(
            sys.maxsize, tokenizer_bytes=USUAL_TOKENIZER_BYTES, n_databases=n_databases
        )

    return on_machine


@pytest.mark.parametrize("n_databases", [1, 2])
@pytest.mark.parametrize(
    ("gib", "options"),
    [(8, {}), (8, {"workers": 64}), (8, {"memory": "1TB"}), (512, {"memory": "8GiB"})],
)
def test_many_cores_fit_in_little_memory(allot, gib, options, n_databases):
    share = allot(64, gib, n_databases, **options)
    assert 5 <= share.n_workers <= 10
    assert share.n_workers * share.worker_bytes + n_databases * share.database_bytes < 7.8 * GIB
    assert share.database_bytes >= share.n_workers * GIB / 4


def test_with_memory_to_spare_the_cores_or_the_option_decide(allot):
    assert allot(64, 512).n_workers == 64
    assert allot(64, 512, workers=3).n_workers == 3
    assert allot(2, 512).database_bytes == GIB
    assert allot(2, 512, memory="100GiB").database_bytes > 98 * GIB


def test_a_limit_that_overrules_the_user_says_so(allot, caplog):
    assert allot(64, 512, workers=8, memory="2.5GB").n_workers == 2
    assert allot(64, 1).n_workers == 1
    assert caplog.messages == [
        "2.5GB of memory fits 2 of 8 workers.",
        "This may need 1.3GB of memory, and only 1.0GB is there.",
    ]


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        ("0::/", {"memory.max": 12345}),
        ("0::/job/step", {"job/memory.max": 12345, "job/step/memory.max": "max"}),
        ("0::/job", {"job/memory.max": 99999, "job/memory.high": 12345}),
        ("5:cpu,cpuacct:/\n4:memory:/docker/f00\n0::/", {"memory/memory.limit_in_bytes": 12345}),
        (
            "4:memory:/a:b",
            {"memory/memory.limit_in_bytes": 2**63, "memory/a:b/memory.limit_in_bytes": 12345},
        ),
    ],
)
def test_the_lowest_control_group_limit_counts(tmp_path, groups, files):
    assert machine.memory_bytes(tmp_path) > GIB
    texts = {f"sys/fs/cgroup/{name}": value for name, value in files.items()}
    for name, value in (texts | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    assert machine.memory_bytes(tmp_path) == 12345


def test_every_command_refuses_what_it_cannot_keep_to(project):
    project.run([chat("Why?", "So.")])
    before, work = project.files(), project.work
    commands = [
        lambda **o: project.build(scale=2, **o),
        lambda **o: curate.forecast(project.mix, work=work, **o),
        lambda **o: curate.load(work=work, **o),
        lambda **o: curate.verify(project.out, tokenizer=project.tokenizer, **o),
        lambda **o: curate.export(project.out, format="trl", out="trl", **o),
        lambda **o: curate.build_traces(generate_mock=True, llm_redact=False, **o),
    ]
    for command in commands:
        for options, message in [
            ({"workers": 0}, "--workers must be at least 1, not 0"),
            ({"memory": "8"}, "--memory must be a size such as"),
            ({"memory": "300MB"}, r"too small for even one worker. Give it \d.\dGB or more"),
        ]:
            with pytest.raises(curate.CurateError, match=message):
                command(**options)
    assert project.files() == before


def test_the_least_memory_that_is_named_builds_with_two_databases(project, monkeypatch):
    limits, connect = [], scratch.connect

    def spy(**settings):
        limits.append(int(settings["memory_limit"].removesuffix("B")))
        return connect(**settings)

    monkeypatch.setattr(scratch, "connect", spy)
    project.write([chat("Why?", "So.")])
    project.recipe({"steps": [{"sql": "select * from rows"}]})
    least = project.refusal(memory="1MB").split()[-3]
    assert project.build(memory=least).manifest.n_tokens
    assert len(limits) == 2
    assert sum(limits) < float(least.removesuffix("GB")) * 1e9 / 2


@pytest.fixture
def pool_sizes(monkeypatch):
    sizes, pool = [], loky.ProcessPoolExecutor

    def spy(count, **options):
        sizes.append(count)
        return pool(count, **options)

    monkeypatch.setattr(loky, "ProcessPoolExecutor", spy)
    return sizes


def live_workers():
    lines = (child.cmdline() for child in psutil.Process().children() if not are_gone([child]))
    return [line for line in lines if "LokyProcess" in " ".join(line)]


def test_workers_that_started_early_give_way_to_as_many_as_fit(project, pool_sizes, monkeypatch):
    monkeypatch.setattr(resources, "USUAL_TOKENIZER_BYTES", 0)
    project.write([chat()])
    project.recipe({"steps": [{"sql": "select * from rows"}]})  # which takes a second database
    assert project.build(workers=3, memory="2.6GB").manifest.n_documents == 1
    assert (pool_sizes, live_workers()) == ([3, 2], [])
    assert project.build(workers=3, memory="2.6GB").was_up_to_date
    assert pool_sizes == [3, 2]


def test_a_mistake_in_the_recipe_ends_the_workers_that_started_early(project, pool_sizes):
    project.write([chat()])
    project.recipe(chat_template="missing.jinja")
    assert "missing.jinja" in project.refusal(workers=2)
    assert (pool_sizes, live_workers()) == ([2], [])


def test_one_worker_draws_no_task_ahead():
    tasks = iter(range(100))
    with Workers(1) as pool:
        assert next(pool.map(str, tasks)) == "0"
    assert next(tasks) == 1


def test_a_dead_worker_is_explained():
    with Workers(2) as pool, pytest.raises(curate.CurateError, match="Run the command again"):
        list(pool.map(os._exit, [1]))
