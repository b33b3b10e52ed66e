"""Lists and runs tests with unittest or pytest.

A test's id is the list `[FILE, NAME, INDEX]`. INDEX counts the tests of one name, since the names
that pytest gives to parameters may depend on the submission.
"""

from __future__ import annotations

import os
import sys
from collections import Counter
from importlib import import_module

from judge_loading import code_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class Test:
    def __init__(
        self, id: list[Any], name: str, function: Any, is_skipped: bool
    ) -> None:
        self.id, self.function, self.is_skipped = id, function, is_skipped
        self.name = f"{id[0].removesuffix('.py')}/{name}"


class Run:
    """What the framework said of one test."""

    def __init__(self, on_error: Callable[[], object] = lambda: None) -> None:
        self.on_error = on_error
        # It is called once the test's file has been imported.
        self.on_start: Callable[[], object] = lambda: None
        self.has_passed = False
        self.errors: list[BaseException] = []
        # Why it did not pass, if no exception says so.
        self.remark = "the framework did not run the test"
        # These three are known before the test's fixtures run.
        self.function: Any = None
        self.name = ""
        # The code of those that pytest runs for this test alone.
        self.fixtures: list[Any] = []

    def add_error(self, error: BaseException) -> None:
        self.errors.append(error)
        self.on_error()


def collect_errors() -> list[BaseException]:
    """Gives a list that gets each failure which one of unittest's own runners meets from now on."""
    import unittest

    errors: list[BaseException] = []

    def follow(name: str) -> None:
        real = getattr(unittest.TestResult, name)

        def add(result: Any, *arguments: Any) -> None:
            real(result, *arguments)
            if arguments[-1]:
                errors.append(arguments[-1][1])

        setattr(unittest.TestResult, name, add)

    for name in "addError", "addFailure", "addSubTest":
        follow(name)
    return errors


class Unittest:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def import_file(self, file: str) -> Any:
        """Imports it as discovery would, from the first folder that is not a package."""
        top, name = os.path.split(os.path.join(self.folder, file.removesuffix(".py")))
        while os.path.exists(os.path.join(top, "__init__.py")):
            top, package = os.path.split(top)
            name = f"{package}.{name}"
        if top not in sys.path:
            sys.path.insert(0, top)
        return import_module(name)

    def cases_in(self, file: str) -> Iterator[tuple[list[Any], Any]]:
        import unittest

        def flattened(suite: Any) -> Iterator[Any]:
            for member in suite:
                if isinstance(member, unittest.TestSuite):
                    yield from flattened(member)
                else:
                    yield member

        module, loader = self.import_file(file), unittest.TestLoader()
        suite = loader.loadTestsFromModule(module)
        if loader.errors:
            raise ImportError(loader.errors[0])
        seen: Counter[str] = Counter()
        for case in flattened(suite):
            name = (
                case.id().removeprefix(type(case).__module__ + ".").replace(".", "/", 1)
            )
            yield [file, name, seen[name]], case
            seen[name] += 1

    def function_of(self, case: Any) -> Any:
        return getattr(case, case.id().rpartition(".")[2], None)

    def collect(self, files: list[str]) -> Iterator[Test]:
        for file in files:
            for id, case in self.cases_in(file):
                function = self.function_of(case)
                marked = type(case), function
                is_skipped = any(
                    getattr(one, "__unittest_skip__", False) for one in marked
                )
                yield Test(id, id[1], function, is_skipped)

    def run(self, wanted: Any, run: Run) -> None:
        import unittest

        class Result(unittest.TestResult):
            def addSuccess(self, test: Any) -> None:
                run.has_passed = True

            def addExpectedFailure(self, test: Any, err: Any) -> None:
                run.has_passed = True

            def addUnexpectedSuccess(self, test: Any) -> None:
                run.remark = "the test is expected to fail, but it passed"

            def addSkip(self, test: Any, reason: str) -> None:
                run.remark = f"the test skipped itself: {reason}"

            def addError(self, test: Any, err: Any) -> None:
                run.add_error(err[1])

            addFailure = addError

            def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
                if err:
                    run.add_error(err[1])

        for id, case in self.cases_in(wanted[0]):
            if id == wanted:
                run.function = self.function_of(case)
                run.name = case.id().rpartition(".")[2]
                run.on_start()
                # It is the suite that sets up the class and the module.
                unittest.TestSuite([case]).run(Result())
                break


class Pytest:
    """It is also the plugin through which pytest reports."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.wanted: Any = None
        self.tests: list[Test] = []
        self.result = Run()
        self.has_failed = False

    def start(self, files: list[str], *options: str) -> None:
        pytest = import_module("pytest")
        names = "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"
        settings = [os.path.join(self.folder, name) for name in names]
        arguments = [
            # Nothing may be read from the working folder, where the submission writes.
            *("-c", next(filter(os.path.exists, settings), os.devnull)),
            *("--rootdir", self.folder, "--confcutdir", self.folder),
            *("-p", "no:cacheprovider", "-p", "no:faulthandler"),
            *("--capture=no", "--assert=plain", "--tb=no", "--no-header", "-qq"),
            *("--no-summary", "--basetemp", os.path.abspath("pytest")),
            *options,
            *(os.path.join(self.folder, file) for file in files),
        ]
        code = pytest.main(arguments, plugins=[self])
        if code in (pytest.ExitCode.INTERNAL_ERROR, pytest.ExitCode.USAGE_ERROR):
            self.result.errors.append(
                RuntimeError(f"pytest could not run: {code.name}")
            )

    def pytest_collection_modifyitems(self, items: Any) -> None:
        seen: Counter[tuple[str, str]] = Counter()
        kept = []
        for item in items:
            file, _, name = item.nodeid.partition("::")
            function = getattr(item, "obj", None)
            if type(function).__name__ == "StandIn":
                continue
            key = file, name.partition("[")[0]
            id = [*key, seen[key]]
            seen[key] += 1
            skips = [mark.args[:1] == (True,) for mark in item.iter_markers("skipif")]
            marked = function, getattr(item, "cls", None)
            skips += [
                getattr(one, "__unittest_skip__", False) is True for one in marked
            ]
            is_skipped = any(skips) or item.get_closest_marker("skip") is not None
            self.tests.append(Test(id, name.replace("::", "/"), function, is_skipped))
            if id == self.wanted:
                kept.append(item)
                self.result.function = function
                self.result.name = key[1].rpartition("::")[2]
        items[:] = kept
        self.result.on_start()

    def pytest_fixture_setup(self, fixturedef: Any) -> None:
        if fixturedef.scope == "function":
            self.result.fixtures.append(code_of(fixturedef.func))

    def pytest_exception_interact(self, call: Any) -> None:
        error = call.excinfo.value
        # pytest wraps what an import raised.
        if type(error).__name__ == "CollectError":
            error = error.__cause__ or error
        self.result.add_error(error)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            # Each subtest has a report of its own, so a pass may follow.
            self.has_failed, self.result.has_passed = True, False
            self.result.remark = str(report.longrepr)
        elif hasattr(report, "wasxfail") or (report.passed and report.when == "call"):
            is_subtest = hasattr(report, "context")
            self.result.has_passed = not self.has_failed and not is_subtest
        elif report.skipped:
            self.result.remark = f"the test skipped itself: {report.longrepr[2]}"

    def collect(self, files: list[str]) -> Iterator[Test]:
        self.start(files, "--collect-only")
        if self.result.errors:
            raise self.result.errors[0]
        yield from self.tests

    def run(self, wanted: Any, run: Run) -> None:
        self.wanted, self.result = wanted, run
        self.start(wanted[:1])


FRAMEWORKS: dict[str, type[Unittest | Pytest]] = {
    "unittest": Unittest,
    "pytest": Pytest,
}
