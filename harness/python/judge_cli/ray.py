"""Judges a Ray Dataset of requests. `pip install 'judge-cli[ray]'` installs what this needs."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

import pyarrow  # type: ignore[import-untyped]
import ray.data

from ._client import Judge
from ._results import Result

# Every block of results has these columns, even one in which a column is always null.
RESULT_COLUMNS = pyarrow.schema(
    {
        "verdict": pyarrow.string(),
        "passed": pyarrow.bool_(),
        "score": pyarrow.float64(),
        "max_score": pyarrow.float64(),
        "message": pyarrow.string(),
        "sandbox": pyarrow.string(),
        "error": pyarrow.string(),
        "json": pyarrow.string(),
    }
)


def _row(result: Result) -> dict[str, Any]:
    row = {"json": json.dumps(result.json)}
    if result.error is not None:
        return {**row, "error": str(result.error)}
    return {name: getattr(result, name) for name in RESULT_COLUMNS.names} | row


class JudgeActor:
    """Ray makes one of these in each actor, and again whenever it restarts one."""

    def __init__(self, keep: list[str], options: dict[str, Any]) -> None:
        self.keep, self.judge = keep, Judge(**options)

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        kept = [name for name in batch.column_names if name in self.keep]
        # Without its language, every program would be judged as Python.
        unsent = [name for name in kept if name != "language"]
        requests = batch.drop_columns(unsent).to_pylist()
        rows = [_row(result) for result in self.judge.map(requests)]
        table = pyarrow.Table.from_pylist(rows, schema=RESULT_COLUMNS)
        for at, name in enumerate(kept):
            table = table.add_column(at, batch.field(name), batch[name])
        return table


def judge_dataset(
    dataset: ray.data.Dataset,
    *,
    jobs: int = 1,
    actors: int | None = None,
    keep: Sequence[str] = (),
    batch_size: int = 64,
    **options: Any,
) -> ray.data.Dataset:
    """Gives a row of results for each row of `dataset`, whose columns are a request's fields.

    Each actor has one judge, which runs `jobs` programs at once on that many of Ray's CPUs. Ray
    starts as many actors as it can use, unless `actors` says how many. The column `id`, and those
    in `keep`, are copied to the results. Of those only `language` is sent. The other `options` are
    those of `Judge`.
    """
    for name in keep:
        if name in RESULT_COLUMNS.names:
            raise ValueError(
                f"`{name}` is a column of the results, so rename it to keep it"
            )
    return dataset.map_batches(
        JudgeActor,
        fn_constructor_args=(["id", *keep], {"jobs": jobs, **options}),
        compute=ray.data.ActorPoolStrategy(size=actors),
        num_cpus=jobs,
        batch_size=batch_size,
        batch_format="pyarrow",
    )
