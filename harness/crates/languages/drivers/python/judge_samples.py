"""Notices when a sample's run holds values that may be meant for hidden tests.

A test file's top level runs for each of its tests. The submission can repeat what it is given there
in anything that it prints, returns or raises, so the judge must know not to show those to its author.
Only the tests' own code decides what belongs to the sample.
"""

from __future__ import annotations

import os
import sys
from types import CodeType

from judge_loading import code_of
from judge_modules import names_used

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

    from judge_files import SuiteFiles
    from judge_frameworks import Run

# The frameworks run these around each test.
FIXTURES = {
    *("setUp", "tearDown", "asyncSetUp", "asyncTearDown"),
    *("setup_method", "teardown_method", "setup_function", "teardown_function"),
}
UNITTEST_SETTINGS = {"maxDiff", "longMessage"}
HAS_STARRED_PARAMETERS = 0x04 | 0x08


def with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from with_inner(inner)


def names_stored(code: CodeType) -> set[str]:
    import dis

    stores = "STORE_ATTR", "STORE_GLOBAL"
    return {one.argval for one in dis.get_instructions(code) if one.opname in stores}


class Sample:
    """`tell` is called once, when code that is not the sample's own first shows a value."""

    def __init__(self, files: SuiteFiles, run: Run, tell: Callable[[], None]) -> None:
        self.files, self.run, self.tell = files, run, tell
        self.has_told = False
        self.known_as_own: set[tuple[CodeType, ...]] = set()

    def names_in_test(self, test: CodeType) -> set[str]:
        """With those in the methods of its class that it calls."""
        cls = type(getattr(self.run.function, "__self__", None))
        names, waiting = set(), names_used(test)
        while waiting:
            names.add(name := waiting.pop())
            code = code_of(getattr(cls, name, None))
            if code and self.files.holds(code.co_filename):
                waiting |= names_used(code) - names
        return names

    def is_own(self, stack: tuple[CodeType, ...]) -> bool:
        """`stack` has the suite's functions that are running, from the outermost."""
        test = code_of(self.run.function)
        if test is None:
            return False
        # A decorator may hide the test's code, and a thread may run a library's function for it.
        if not stack or any(code.co_name == self.run.name for code in stack):
            return True
        if not set(with_inner(test)).isdisjoint(stack):
            return True
        if stack[0].co_name not in FIXTURES and stack[0] not in self.run.fixtures:
            return False
        # What a fixture keeps and this test does not use is there for another.
        return names_stored(stack[0]) - UNITTEST_SETTINGS <= self.names_in_test(test)

    def check(self, codes: list[CodeType]) -> None:
        stack = tuple(code for code in codes if self.files.holds(code.co_filename))
        if self.has_told or stack in self.known_as_own:
            return
        if self.is_own(stack):
            self.known_as_own.add(stack)
        else:
            self.has_told = True
            self.tell()

    def running(self) -> list[CodeType]:
        codes = []
        frame: FrameType | None = sys._getframe()
        while frame:
            codes.append(frame.f_code)
            frame = frame.f_back
        return codes[::-1]

    def note_value(self) -> None:
        """The code that is running gives the submission a value."""
        self.check(self.running())

    def note_failure(self, error: BaseException) -> None:
        """The message of an assertion has the value that it expected."""
        codes, trace = [], error.__traceback__
        while trace:
            codes.append(trace.tb_frame.f_code)
            trace = trace.tb_next
        if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
            self.check(codes)

    def watch_files(self) -> None:
        """The submission can read what the tests write in the working folder."""
        inside = os.path.join(self.files.working_folder, "")

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event != "open" or isinstance(arguments[0], int):
                return
            path = os.path.abspath(os.fsdecode(arguments[0]))
            is_written = arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_written and path.startswith(inside) and "__pycache__" not in path:
                codes = self.running()
                if any(self.files.holds(code.co_filename) for code in codes):
                    self.check(codes)

        sys.addaudithook(hook)

    def trace_calls(self, folder: str) -> None:
        """For a submission in this process, whose sources are in `folder`. It ends as the test begins."""

        def trace(frame: FrameType, event: str, _: object) -> None:
            code = frame.f_code
            if self.files.holds(code.co_filename):
                if code.co_name == self.run.name:
                    sys.settrace(None)
            elif code.co_filename.startswith(folder):
                count = code.co_argcount + code.co_kwonlyargcount
                has_values = count > (code.co_varnames[:1] in (("self",), ("cls",)))
                caller = frame.f_back.f_code.co_filename if frame.f_back else ""
                if caller.startswith(folder) and not self.files.holds(caller):
                    return
                if has_values or code.co_flags & HAS_STARRED_PARAMETERS:
                    self.note_value()

        if all(code.co_name != self.run.name for code in self.running()):
            sys.settrace(trace)
