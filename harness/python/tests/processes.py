"""Finds the processes that a test has started."""

import os
import time
from pathlib import Path


def read(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in read(path).split()]


def descendants(pid):
    return [one for child in children(pid) for one in [child, *descendants(child)]]


def judges(below=None):
    """The `judge batch` processes below a process, or below this one."""
    words = {
        pid: read(f"/proc/{pid}/cmdline").split("\0")
        for pid in descendants(below or os.getpid())
    }
    return [pid for pid, line in words.items() if line[1:2] == ["batch"]]


def is_alive(pid):
    return read(f"/proc/{pid}/stat").rpartition(") ")[2][:1] not in ("", "Z")


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)
