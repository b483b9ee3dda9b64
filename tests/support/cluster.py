"""A real Ray cluster on loopback, which contacts no other host."""

import os
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from unittest.mock import patch

import psutil

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this keeps Ray to loopback anywhere, with no search for a public address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # With a TPU, Ray would ask the cloud's metadata server about it.
    "TPU_VISIBLE_CHIPS": "",
}
NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "num_gpus": 0, "memory": 2 << 30}
_QUICK_TO_MISS_A_NODE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 200}


@contextmanager
def local_cluster():
    """Only its head so far. Ray must not have been imported, as it reads its settings then."""
    # Not pytest's folder, whose path is too long for a socket.
    with TemporaryDirectory() as folder, patch.dict(os.environ, ENVIRONMENT, RAY_TMPDIR=folder):
        from ray._private import node, ray_constants
        from ray.cluster_utils import Cluster

        assert not ray_constants.ENABLE_RAY_CLUSTER
        cluster = Cluster(enable_token_auth=False)  # which would write to ~/.ray
        try:
            # Even with no dashboard and no usage statistics, this server probes the clouds'
            # metadata addresses and reports to Ray's makers. Tasks do not need it.
            with patch.object(node.Node, "start_api_server", autospec=True):
                cluster.add_node(
                    **NODE,
                    include_dashboard=False,
                    no_monitor=True,
                    _system_config=_QUICK_TO_MISS_A_NODE,
                )
            yield cluster
        finally:
            cluster.shutdown()


def processes_of(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [raylet, *raylet.children(recursive=True)]


def is_running_a_task(node):
    for process in processes_of(node):
        with suppress(psutil.NoSuchProcess):
            if "ray::_run" in process.cmdline()[:1]:
                return True
    return False


def kill(node):
    """As a power cut would."""
    for process in processes_of(node):
        with suppress(psutil.NoSuchProcess):
            process.kill()
