import time
from contextlib import suppress

import psutil


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def are_gone(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def llama_process(parent):
    """The child that has llama.cpp loaded, if there is one."""
    for child in parent.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if any("libllama" in region.path for region in child.memory_maps()):
                return child
    return None
