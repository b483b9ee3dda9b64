"""`--ray`, on a real cluster of two nodes."""

import os
import random
import signal
import socket
import threading
import time

import pyarrow.parquet as pq
import pytest
from support.cluster import NODE, is_running_a_task, kill, local_cluster
from support.processes import wait_for
from support.rows import chat

import curate
from curate.api import building
from curate.measure import measurer
from curate.measure.candidates import measure
from curate.runtime import cluster as ray_workers
from curate.runtime.cluster import Cluster, RayWorkers
from curate.runtime.resources import Resources
from curate.runtime.session import BatchSizes


@pytest.fixture(scope="module")
def cluster():
    with local_cluster() as cluster:
        yield cluster


@pytest.fixture
def ray(cluster):
    import ray

    return ray


@pytest.fixture
def mix(project, monkeypatch):
    """Some hundred tasks of each kind."""
    draw = random.Random(0)
    project.write(chat(f"Q{n}?", "word " * draw.randrange(1, 200)) for n in range(3000))
    monkeypatch.setattr(building, "BATCH_SIZES", BatchSizes(8_000, 8_000))
    return project.recipe()


def workers(cluster, scratch, function, *samples):
    return RayWorkers(Cluster(cluster.address, [function], samples), Resources().allot(0), scratch)


def test_losing_a_node_midway_changes_no_byte(mix, cluster, ray, monkeypatch):
    mix.build(work=mix.folder / "alone")
    expected = mix.files()
    node, doomed_is_busy = cluster.add_node(**NODE), mix.folder / "busy"
    doomed_id = node.node_id

    def measure_or_hang(task):
        """The head waits until the other node holds a task, which that never finishes."""
        import ray

        if ray.get_runtime_context().get_node_id() == doomed_id:
            doomed_is_busy.touch()
            time.sleep(600)
        while not doomed_is_busy.exists():
            time.sleep(0.02)
        return measure(task)

    for module in (measurer, building):
        monkeypatch.setattr(module, "measure", measure_or_hang)
    killer = threading.Thread(target=lambda: wait_for(doomed_is_busy.exists) and kill(node))
    killer.start()
    assert not mix.build(ray=cluster.address).was_up_to_date
    killer.join()
    assert doomed_is_busy.exists()
    assert mix.files() == expected
    assert not ray.is_initialized()


def test_a_task_that_ran_twice_is_stored_once(mix, monkeypatch):
    monkeypatch.setattr(measurer, "measure", lambda task: measure(task) and measure(task))
    mix.build(workers=1)
    parts = mix.work.glob("curate-cache/candidates/*/*.parquet")
    assert sum(pq.read_metadata(part).num_rows for part in parts) == 3000


def test_ctrl_c_ends_the_command_and_its_tasks(mix, cluster):
    build = mix.start("--ray", cluster.address)
    wait_for(lambda: is_running_a_task(cluster.head_node))
    build.send_signal(signal.SIGINT)
    assert build.communicate(timeout=20)[1].strip().endswith("Aborted!")
    wait_for(lambda: not is_running_a_task(cluster.head_node), 20)


class TestInTheCallersSession:
    @pytest.fixture(scope="class", autouse=True)
    @staticmethod
    def session(cluster):
        import ray

        with ray.init(cluster.address):
            yield
            assert ray.is_initialized()

    def test_a_plan_is_the_same(self, project, ray):
        project.write([chat("Why?", "So."), chat("How?", "Thus.")])
        alone = curate.forecast(project.recipe().mix, work="alone")
        assert curate.forecast(project.mix, work=project.work, ray="auto") == alone
        assert ray.is_initialized()
        assert "has joined the Ray cluster at 127.0.0.1:" in project.refusal(ray="127.0.0.1:1")

    def test_a_tasks_error_reads_as_it_does_without_ray(self, project):
        (project.folder / "data.jsonl.gz").write_bytes(b"\x1f\x8b\x08 cut off")
        project.recipe({"path": "data.jsonl.gz"})
        assert project.refusal(ray="auto") == project.refusal()

    def test_only_the_named_functions_leave_this_machine(self, cluster, tmp_path):
        def there(_):
            return os.getpid()

        with workers(cluster, tmp_path, there) as pool:
            assert pool.start(there, None)() != os.getpid()
            assert pool.start(lambda _: os.getpid(), None)() == os.getpid()

    def test_a_node_with_other_code_is_refused(self, cluster, tmp_path, monkeypatch):
        monkeypatch.setattr(ray_workers, "cache_key", lambda: "another")
        with (
            workers(cluster, tmp_path, abs) as pool,
            pytest.raises(curate.CurateError, match="Install the same versions on every node"),
        ):
            pool.start(abs, 1)()

    def test_a_node_with_a_copy_of_a_source_is_refused(self, cluster, tmp_path):
        source, copy = tmp_path / "source", tmp_path / "copy"
        source.touch()
        copy.touch()
        with workers(cluster, tmp_path, abs, source) as pool:
            copy.replace(source)
            with pytest.raises(curate.CurateError, match=r"does not see the same .*source"):
                pool.start(abs, 1)()

    def test_leaving_cancels_what_still_runs(self, cluster, tmp_path):
        with workers(cluster, tmp_path, time.sleep) as pool:
            pool.start(time.sleep, 600)
            wait_for(lambda: is_running_a_task(cluster.head_node))
        wait_for(lambda: not is_running_a_task(cluster.head_node), 20)

    def test_ctrl_c_is_noticed_at_once_while_a_task_runs(self, cluster, tmp_path):
        with workers(cluster, tmp_path, time.sleep) as pool:
            result, started = pool.start(time.sleep, 600), time.monotonic()
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
                result()
            assert time.monotonic() - started < 0.9  # Ray's own wait takes a second

    def test_a_task_that_keeps_dying_is_explained(self, cluster, tmp_path, monkeypatch):
        monkeypatch.setattr(ray_workers, "_RETRIES", 0)
        with (
            workers(cluster, tmp_path, os._exit) as pool,
            pytest.raises(curate.CurateError, match="Ray gave up on a task"),
        ):
            pool.start(os._exit, 1)()


def test_an_address_with_no_cluster_is_explained(mix, cluster):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "cannot join" in mix.refusal(ray=f"127.0.0.1:{unused.getsockname()[1]}")
    assert "must be `auto` or" in mix.refusal(ray="local")


def test_a_port_that_is_not_rays_is_explained_in_time(mix, cluster, monkeypatch):
    monkeypatch.setattr(ray_workers, "_ANSWER_SECONDS", 3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "no Ray head answered" in mix.refusal(ray=f"127.0.0.1:{silent.getsockname()[1]}")
