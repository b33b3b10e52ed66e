"""The ways to ask for a verdict."""

from __future__ import annotations

import math
import os
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from importlib import metadata
from typing import Any

from ._process import BatchProcess
from ._results import Result

# How many requests `map` keeps under way for each job. Its results are in order, so the other jobs
# need work to go on with while one request is slow.
LOOKAHEAD = 64


def _own_executable() -> str:
    """The judge that was installed with this package, whose folder need not be on PATH."""
    try:
        files = metadata.files("judge-cli") or []
    except metadata.PackageNotFoundError:
        files = []
    return next((str(file.locate()) for file in files if file.name == "judge"), "judge")


def _is_null(value: Any) -> bool:
    """A row of a table has None, or in pandas NaN, in the columns that only other rows use."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def _judged(result: Result) -> Result:
    if result.error is not None:
        raise result.error
    return result


class Judge:
    """Judges programs with one `judge batch` process, which starts at the first request.

    Threads may share one. If its process dies, another is started, and gets the requests that had
    no answer yet.

    `jobs` is how many programs run at once. `flags` are more words for `judge batch`, and
    `defaults` are fields for every request that lacks them, such as `time="1s"`.
    """

    def __init__(
        self,
        jobs: int | None = None,
        *,
        flags: Sequence[str] = (),
        executable: str | os.PathLike[str] | None = None,
        **defaults: Any,
    ) -> None:
        command = [os.fspath(executable or _own_executable()), "batch", *flags]
        if jobs is not None:
            command.append(f"--jobs={jobs}")
        if not any(str(word).partition("=")[0] == "--language" for word in flags):
            defaults.setdefault("language", "python")
        self._defaults = defaults
        jobs = jobs or len(os.sched_getaffinity(0))
        self._lookahead = LOOKAHEAD * jobs
        self._process = BatchProcess(command, os.getcwd(), jobs)
        # This also runs when the object is dropped, and when Python exits.
        weakref.finalize(self, self._process.close)

    def _submit(self, request: Mapping[str, Any]) -> Future[Result]:
        fields = {**self._defaults}
        fields.update(
            (key, value) for key, value in request.items() if not _is_null(value)
        )
        return self._process.submit(fields)

    def run(self, source: str, **fields: Any) -> Result:
        """Judges one program. It raises `JudgeError` if the program was not judged."""
        future = self._submit({"source": source, **fields})
        try:
            return _judged(future.result())
        finally:
            future.cancel()

    async def arun(self, source: str, **fields: Any) -> Result:
        """Like `run`, for asyncio."""
        import asyncio

        future = self._submit({"source": source, **fields})
        return _judged(await asyncio.wrap_future(future))

    def map(self, requests: Iterable[Mapping[str, Any]]) -> Iterator[Result]:
        """Gives a result for each request, in order, and reads only a little ahead of them.

        A request that was not judged stops nothing: its result has an `error`.
        """
        under_way: deque[Future[Result]] = deque()
        failure, pid = None, os.getpid()

        def oldest() -> Result:
            if os.getpid() != pid:
                raise RuntimeError(
                    "a forked process cannot go on with its parent's `map`"
                )
            # It stays in the queue while it is awaited, so that a Ctrl-C cancels it too.
            result = under_way[0].result()
            under_way.popleft()
            return result

        try:
            try:
                for request in requests:
                    under_way.append(self._submit(request))
                    while under_way and (
                        under_way[0].done() or len(under_way) >= self._lookahead
                    ):
                        yield oldest()
            except Exception as error:  # noqa: BLE001
                # The requests that were read before it still get their results.
                failure = error
            while under_way:
                yield oldest()
            if failure is not None:
                raise failure
        finally:
            for future in under_way:
                future.cancel()

    def close(self) -> None:
        """Ends the judge and its programs. A request that has no answer yet gets a `JudgeError`."""
        self._process.close()

    def __enter__(self) -> Judge:  # noqa: PYI034
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
