"""Calls a submission's function on one case, or runs a program after its prelude.

Each line of standard input is an argument in JSON, and standard output gets the result alone.
What the submission prints goes to standard error. So does a last line that starts with `judge: `,
which the judge adds to a failure's message.
"""

# A driver runs whatever the submission holds, and reports whatever it raises.
# ruff: noqa: S102, BLE001

from __future__ import annotations

import io
import json
import os
import sys
from collections import deque

from judge_loading import (
    LEETCODE,
    NoSuchFunction,
    Submission,
    flush_printed,
    show,
    take_standard_streams,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CountingWriter(io.FileIO):
    written = 0

    def write(self, data: Any) -> int:
        CountingWriter.written += len(data)
        return super().write(data)


def note(text: str) -> None:
    os.write(2, f"\njudge: {text}\n".encode(errors="replace"))


def plain(value: Any) -> Any:
    """A deque and NumPy's numbers and arrays stand for the built-in ones."""
    if isinstance(value, deque):
        return list(value)
    if not hasattr(value, "tolist"):
        raise TypeError
    return value.tolist()


def as_json(result: Any) -> str:
    """What has no JSON form is described instead, in words that are not JSON."""
    try:
        return json.dumps(result, ensure_ascii=False, default=plain)
    except (TypeError, ValueError, RecursionError):
        import reprlib

        return f"<{type(result).__name__}> {reprlib.repr(result)}"


def result_of(submission: Submission, function: Any, arguments: list[Any]) -> Any:
    if submission.prelude == LEETCODE:
        import judge_nodes

        function = judge_nodes.on_json(function)
    result = function(*arguments)
    if type(result).__name__ == "coroutine":
        import asyncio

        result = asyncio.run(result)
    return result


def call(submission: Submission) -> int:
    lines = sys.stdin.buffer.read().split(b"\n")
    arguments = [
        json.loads(line.decode(), strict=False) for line in lines if line.strip()
    ]
    _, results = take_standard_streams()
    sys.stdout = io.TextIOWrapper(
        CountingWriter(1, "w", closefd=False),
        "utf-8",
        "backslashreplace",
        line_buffering=True,
    )
    has_loaded = False
    try:
        module = submission.load()
        has_loaded = True
        function = submission.function(module, len(arguments))
        flush_printed()
        before = CountingWriter.written
        result = result_of(submission, function, arguments)
    except BaseException as failure:
        flush_printed()
        if isinstance(failure, SystemExit) and has_loaded:
            raise
        if isinstance(failure, NameError):
            submission.show_forgiven()
        if isinstance(failure, NoSuchFunction):
            note(str(failure))
            return 1
        submission.show(failure)
        if not has_loaded:
            note("the source failed as it was imported")
        elif isinstance(failure, EOFError):
            note("the function asks for input, but it gets its values as arguments")
        return 1
    flush_printed()
    if result is None and CountingWriter.written > before:
        note("the function prints its result instead of returning it: use `return`")
    line = as_json(result).encode(errors="backslashreplace") + b"\n"
    written = os.write(results, line)
    while written < len(line):
        written += os.write(results, memoryview(line)[written:])
    return 0


def run_program(submission: Submission, arguments: list[str]) -> None:
    module = type(sys)("__main__")
    module.__file__ = submission.path
    submission.run_prelude(vars(module))
    submission.enter()
    sys.argv += arguments
    sys.modules["__main__"] = module
    with io.FileIO(submission.path) as file:
        code = compile(file.read(), submission.path, "exec", dont_inherit=True)
    try:
        exec(code, vars(module))
    except Exception as failure:
        submission.show(failure)
        # The interpreter's own sign of an uncaught exception.
        sys.last_value = failure
        sys.exit(1)


def try_prelude() -> None:
    try:
        code = compile(sys.stdin.buffer.read(), "prelude", "exec", dont_inherit=True)
        exec(code, {"__name__": "submission"})
    except BaseException as failure:
        show(failure, os.getcwd())
        sys.exit(1)


def main() -> None:
    submission = Submission(*sys.argv[2:6])
    if sys.argv[1] == "program":
        run_program(submission, sys.argv[6:])
    else:
        # A thread that the top level left running must not hold up the result.
        os._exit(call(submission))
