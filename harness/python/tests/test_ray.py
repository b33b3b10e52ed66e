"""Run this in a network namespace that has only loopback, as `tests/it/python_package.rs` does."""

import os
import signal
import socket

import pytest
import ray
from judge_cli.ray import judge_dataset
from processes import is_alive, judges, read, wait_until
from ray.cluster_utils import Cluster

COUNT = 240


@pytest.fixture
def two_nodes(tmp_path, monkeypatch):
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    node = {"num_cpus": 1, "object_store_memory": 100 << 20}
    cluster = Cluster(
        initialize_head=True, head_node_args={**node, "include_dashboard": False}
    )
    cluster.add_node(**node)
    ray.init(address=cluster.address)
    # Otherwise one actor may do most of the work before the other has started.
    ray.data.DataContext.get_current().wait_for_min_actors_s = 300
    yield
    ray.shutdown()
    cluster.shutdown()


def request(number):
    cases = [{"input": str(number), "answer": str(number + number % 2)}]
    language = "klingon" if number == 7 else None
    return {
        "id": number,
        "task": f"t{number}",
        "source": "print(input())",
        "cases": cases,
        "language": language,
    }


def parent(pid):
    return int(read(f"/proc/{pid}/stat").rpartition(") ")[2].split()[1])


def test_each_request_comes_back_once_though_a_worker_is_killed(two_nodes):
    requests = ray.data.from_items(
        list(map(request, range(COUNT))), override_num_blocks=30
    )
    results = judge_dataset(
        requests, actors=2, keep=["task", "language"], batch_size=8, time="20s"
    )
    rows, killed = [], None
    for batch in results.iter_batches(
        batch_size=None, batch_format="pyarrow", prefetch_batches=0
    ):
        rows += batch.to_pylist()
        if killed is None and len(judges()) == 2:
            workers = [parent(judge) for judge in judges()]
            assert len({parent(worker) for worker in workers}) == 2, (
                "each node has an actor"
            )
            assert len(rows) < COUNT / 2
            killed = judges()[0]
            os.kill(parent(killed), signal.SIGKILL)
    assert killed is not None
    wait_until(lambda: not is_alive(killed))
    rows.sort(key=lambda row: row["id"])
    expected = [
        (at, f"t{at}", None if at == 7 else ["AC", "WA"][at % 2]) for at in range(COUNT)
    ]
    assert [(row["id"], row["task"], row["verdict"]) for row in rows] == expected
    assert "klingon" in rows[7]["error"] and rows[7]["passed"] is None
    assert rows[7]["language"] == "klingon"
