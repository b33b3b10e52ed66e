"""Runs a submission, and marks in its output where it asks for input: `prompts.py SOURCE`.

Input is handed over a line at a time, as a person would type it. The judge reads the marks, and
the engine's check/prompts.rs says what each means.
"""

# A driver runs whatever the submission holds, and reports whatever it raises.
# ruff: noqa: S102, BLE001

from __future__ import annotations

import builtins
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_MARKS = 10_000


class TypedInput(io.RawIOBase):
    def __init__(self) -> None:
        self.source = open(0, "rb", closefd=False)  # noqa: SIM115
        self.output = sys.stdout
        self.marks = 0

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Any) -> int:
        self.marks += 1
        if self.marks > MAX_MARKS:
            return self.source.readinto(buffer)
        line = self.source.readline(len(buffer))
        try:
            self.output.write("\x1eR" if line else "\x1eE")
            self.output.flush()
        except ValueError:
            pass  # The submission has closed or replaced its standard output.
        buffer[: len(line)] = line
        return len(line)


def main() -> None:
    del sys.argv[0]
    path = sys.argv[0]
    sys.path[0] = os.path.dirname(path)
    encoding, errors = sys.stdin.encoding, sys.stdin.errors
    sys.stdin = io.TextIOWrapper(
        io.BufferedReader(TypedInput()), encoding, errors, "\n"
    )
    real_input, real_output = input, sys.stdout

    def marking_input(prompt: object = "") -> str:
        is_marked = prompt != "" and sys.stdout is real_output
        return real_input(f"\x1eP{prompt}\x1eQ" if is_marked else prompt)

    builtins.input = marking_input
    module = type(sys)("__main__")
    module.__file__ = path
    sys.modules["driver"], sys.modules["__main__"] = sys.modules["__main__"], module
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    try:
        exec(code, vars(module))
    except Exception as failure:
        frames = failure.__traceback__
        last = frames
        while last and last.tb_next:
            last = last.tb_next
        # At a terminal the program would now wait, as after "Press Enter to exit".
        asked = last and last.tb_frame.f_code is marking_input.__code__
        frames = frames and frames.tb_next
        sys.excepthook(type(failure), failure.with_traceback(frames), frames)
        if asked and isinstance(failure, EOFError):
            sys.exit(0)
        # The interpreter's own sign of an uncaught exception.
        sys.last_value = failure
        sys.exit(1)


main()
