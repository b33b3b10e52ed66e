"""The process that runs the tests. The engine's `task/unit_tests/messages.rs` describes what it is told.

Standard input is a socket to the judge, and standard output is one to the submission's process.
Under `shared_process` there is no such process, and the submission is loaded here.
"""

# A test is code to run, and whatever it raises is its result.
# ruff: noqa: S102, BLE001

from __future__ import annotations

import io
import json
import os
import sys
from importlib import import_module
from types import ModuleType

from judge_failures import describe, failed_line, shown, text_of
from judge_files import STATEMENTS_MODULE, SuiteFiles
from judge_inspection import refuse_doctests, stands_in
from judge_loading import (
    OUR_FOLDER,
    Submission,
    flush_printed,
    take_standard_streams,
)
from judge_modules import BrokenSuite, SubmissionFinder, names_used
from judge_names import SubmissionNames, in_doubt
from judge_proxies import CannotCross
from judge_remote import FOLLOWED_WORDS, RemoteSubmission
from judge_request import check_request, compiled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from judge_frameworks import Run
    from judge_samples import Sample

to_json = json.JSONEncoder(ensure_ascii=False).encode
from_json = json.JSONDecoder().raw_decode
PASSED = {"report": {"outcome": "passed"}}
PASSED_LINE = to_json(PASSED).encode() + b"\n"
LOSSES = {
    "ended": ("ended", "the program ended before the test did"),
    "garbled": ("error", "the program wrote to the connection with the tests"),
    "too large": (
        "too_large",
        "the result is too large: over 32 MiB or 4 million values",
    ),
    "too deep": ("failed", "the result is nested more than 400 deep"),
}


class Tester:
    def __init__(self, judge: int, partner: int, request: dict[str, Any]) -> None:
        self.judge, self.request = judge, request
        os.chdir(request["working_folder"])
        os.environ["TMPDIR"] = os.environ["HOME"] = request["working_folder"]
        self.files = SuiteFiles(request.get("folder") or "")
        self.files.open_data_from_suite()
        if self.files.folder:
            sys.path[:0] = self.files.folder, os.path.dirname(self.files.folder)
        # The text of the statements, by the file name that they were compiled under.
        self.sources: dict[str, str] = {}
        self.remote: RemoteSubmission | None = None
        self.submission: Any
        if sys.argv[1] == "tests":
            self.submission = Submission(*sys.argv[2:6])
        else:
            self.submission = self.remote = RemoteSubmission(
                partner, self.files, self.tell_of_call
            )

    def tell_of_call(self) -> None:
        if self.request.get("tells_of_calls"):
            self.tell("called")

    def tell(self, message: Any) -> None:
        line = PASSED_LINE
        if message != PASSED:
            line = to_json(message).encode(errors="replace") + b"\n"
        while line:
            line = line[os.write(self.judge, line) :]

    def source_of(self, path: str) -> str | None:
        if not self.files.folder or not self.files.holds(path):
            return self.sources.get(path)
        with import_module("tokenize").open(path) as file:
            return str(file.read())

    def raised_at(self, error: BaseException) -> str | None:
        """Gives None unless the submission raised it."""
        if self.remote:
            return self.remote.codec.places.get(id(error))
        trace, place = error.__traceback__, None
        while trace:
            path = trace.tb_frame.f_code.co_filename
            if self.files.holds(path):
                place = None
            elif path.startswith(self.submission.folder):
                place = f"{os.path.basename(path)}, line {trace.tb_lineno}"
            trace = trace.tb_next
        return place

    def report(self, error: BaseException | None) -> dict[str, Any]:
        """What became of the connection counts for more than anything that the test made of it."""
        remote, line = self.remote, None
        try:
            if error is not None:
                line = failed_line(error, self.source_of)
                if remote:
                    remote.check_failure(error, line)
            elif remote:
                remote.mirrors.referee.confirm_denials()
        except BaseException as later:
            error = later if error is None else error
        if remote and remote.obstacle:
            return {"outcome": "cannot_cross", "message": remote.obstacle}
        if remote and remote.lost:
            outcome, message = LOSSES[remote.lost]
            call = remote.last_call
            during = str(call) if call and not call.result else ""
            return {
                "outcome": outcome,
                "message": message,
                "call": during,
                "is_last": True,
            }
        if error is None:
            return {"outcome": "passed"}
        if isinstance(error, BrokenSuite):
            return {"outcome": "broken", "message": str(error)}
        raised_at = self.raised_at(error)
        report = describe(error, raised_at, remote.last_call if remote else None, line)
        if report["outcome"] == "error":
            self.show_traceback(error, raised_at is not None)
        if isinstance(error, MemoryError) and raised_at is not None:
            report["outcome"] = "out_of_memory"
        return {**report, "is_last": bool(remote and remote.lost)}

    def show_traceback(self, error: BaseException, is_theirs: bool) -> None:
        """It goes to the submission's standard error, and so has none of the tests' lines."""
        if not self.remote:
            self.submission.show_forgiven()
            if is_theirs:
                self.submission.show(error)
            return
        try:
            self.remote.ask("show", error if is_theirs else None)
        except BaseException:
            return


class Statements:
    """They run in order, in one module, against one import of the submission."""

    def __init__(self, tester: Tester) -> None:
        self.tester = tester
        module = sys.modules[STATEMENTS_MODULE] = ModuleType(STATEMENTS_MODULE)
        self.names = vars(module)
        # `unittest.main` would take our own arguments for the names of tests.
        del sys.argv[1:]
        self.failure_to_start: dict[str, Any] | None = None
        self.has_started = False
        self.setup: str = tester.request.get("setup") or ""
        # All of the request's statements, in its first run.
        self.upcoming: list[str] = []
        self.compiled_ahead: dict[str, Any] = {}
        self.theirs: SubmissionNames
        self.unittest_errors: list[BaseException] | None = None

    def check(self) -> dict[str, Any]:
        """The code is kept: between two calls the processor's caches are cold, and compiling is slow."""
        try:
            self.compiled_ahead = check_request(self.setup, self.upcoming)
        except BrokenSuite as error:
            return self.tester.report(error)
        return self.tester.report(None)

    def execute(self, source: str, code: Any) -> None:
        self.tester.sources[code.co_filename] = source
        remote, names = self.tester.remote, self.names
        if remote:
            remote.start_test()
            self.follow_patches(remote, source)
        if "unittest" in source and self.unittest_errors is None:
            self.unittest_errors = import_module("judge_frameworks").collect_errors()
        wanted = self.theirs.begin(source, code)
        # PyPy ignores a module's own built-ins, so there the names are looked up beforehand.
        if sys.implementation.name != "cpython":
            wanted += names_used(code)
        lent = {}
        for name in wanted:
            try:
                if name not in names:
                    names[name] = lent[name] = self.theirs[name]
            except (KeyError, ImportError):
                continue
        try:
            exec(code, names)
        finally:
            # The submission may give such a name to something else.
            for name, value in lent.items():
                if names.get(name) is value and sys.implementation.name == "cpython":
                    del names[name]

    def start(self) -> None:
        tester = self.tester
        setup = compiled(self.setup, "<setup>", "the setup")
        self.theirs = SubmissionNames(tester, tester.submission.load())
        self.theirs.refuse_doubt([self.setup, *self.upcoming])
        self.names["__builtins__"] = self.theirs
        try:
            self.execute(self.setup, setup)
        except Exception as error:
            if self.theirs.was_used and not self.is_failed_import(error):
                raise
            raise BrokenSuite(f"the setup failed: {text_of(error)}") from None
        self.names.pop(tester.request.get("function") or "", None)

    def run(self, statement: str) -> dict[str, Any]:
        if not self.has_started:
            self.has_started = True
            try:
                self.start()
            except BaseException as error:
                self.failure_to_start = {
                    **self.tester.report(error),
                    "is_for_all": True,
                }
        if self.failure_to_start:
            return self.failure_to_start
        failure: BaseException | None = None
        try:
            code = self.compiled_ahead.get(statement)
            self.execute(statement, code or compiled(statement, "<test>", "a test"))
        except BaseException as error:
            if not isinstance(error, SystemExit) or not self.is_own(error):
                failure = error
            # So a script gives its verdict, and `unittest.main` does.
            elif error.code not in (None, 0):
                failure = AssertionError(f"the test exited with {shown(error.code)}")
        # A runner only prints these, unless it is told to exit.
        if self.unittest_errors:
            failure = self.unittest_errors[0]
            self.unittest_errors.clear()
        return self.report(failure) if failure is not None else self.tester.report(None)

    def is_failed_import(self, error: BaseException) -> bool:
        """Whether the tests' own import failed, and not for want of a name in the submission."""
        tester = self.tester
        if not isinstance(error, ImportError) or tester.raised_at(error) is not None:
            return False
        return bool(
            tester.remote or not (error.path or "").startswith(tester.submission.folder)
        )

    def report(self, error: BaseException) -> dict[str, Any]:
        tester = self.tester
        if self.is_failed_import(error):
            why = f"a test's import failed: {text_of(error)}. The program's own names need no import"
            return {**tester.report(BrokenSuite(why)), "is_for_all": True}
        report = tester.report(error)
        # Only in a request's first run is it known that the program has had no part in anything.
        is_before_any_use = bool(self.upcoming) and not self.theirs.was_used
        if (
            is_before_any_use
            and not self.theirs.shadowed
            and report["outcome"] == "error"
        ):
            why = f"a test failed before it used the program: {text_of(error)}"
            return {**tester.report(BrokenSuite(why)), "is_for_all": True}
        if not self.theirs.shadowed or tester.raised_at(error) is not None:
            return report
        line = failed_line(error, tester.source_of)
        for name in sorted(self.theirs.shadowed & line.names()) if line else ():
            # The built-in may have been given what only the submission's function takes.
            if isinstance(error, TypeError) and self.theirs.own[name]:
                return {**tester.report(in_doubt(name)), "is_for_all": True}
            report["message"] += f"\n{in_doubt(name)}"
        return report

    def is_own(self, error: BaseException) -> bool:
        """Whether the statement raised it, with no part taken by the submission."""
        trace, paths = error.__traceback__, []
        while trace:
            paths.append(trace.tb_frame.f_code.co_filename)
            trace = trace.tb_next
        theirs = OUR_FOLDER, getattr(self.tester.submission, "folder", OUR_FOLDER)
        return not any(
            path.startswith(theirs) for path in paths[paths.index("<test>") :]
        )

    def follow_patches(self, remote: RemoteSubmission, source: str) -> None:
        words = [word for word in FOLLOWED_WORDS if word in source]
        if words:
            remote.follow(words)
        if "patch" in source:
            import ast

            from judge_survey import patched

            trees = ast.parse(self.setup), ast.parse(source)
            remote.watch(
                list(patched([one for tree in trees for one in ast.walk(tree)]))
            )


class Suite:
    def __init__(self, tester: Tester) -> None:
        self.tester, self.files = tester, tester.files

    def install_finder(self, plan: dict[str, Any], submission: Any) -> SubmissionFinder:
        remote = self.tester.remote
        refuse = remote.cannot_cross if remote else CannotCross
        is_proof = bool(self.tester.request.get("is_proof"))
        finder = SubmissionFinder(
            plan["modules"], submission, is_proof, refuse, self.files.holds
        )
        finder.install()
        return finder

    def framework(self, plan: dict[str, Any]) -> Any:
        from judge_frameworks import FRAMEWORKS

        return FRAMEWORKS[plan["framework"]](self.files.folder)

    def listing(self, entry: str | None, known: list[str]) -> dict[str, Any]:
        from judge_survey import survey

        try:
            plan = survey(self.files, entry, known)
            if "doctest" in plan["words"]:
                why = "the suite takes tests from the submission's docstrings, so they could differ for each submission"
                refuse_doctests(stands_in, lambda: BrokenSuite(why))
            self.install_finder(plan, None)
            tests = list(self.framework(plan).collect(plan["files"]))
        except BrokenSuite as error:
            return {"report": {"outcome": "broken", "message": str(error)}}
        except BaseException as error:
            line = failed_line(error, self.tester.source_of)
            message = text_of(error) + (f"\n{line.place()}" if line else "")
            return {"report": {"outcome": "broken", "message": message}}
        listed = [
            {
                "id": to_json(test.id),
                "name": test.name,
                "source": self.source_of(test),
                "is_skipped": test.is_skipped,
                "weight": getattr(test.function, "__weight__", None),
                "visibility": getattr(test.function, "__visibility__", None),
            }
            for test in tests
        ]
        preload = ["unittest", "unittest.mock"]
        if plan["framework"] == "pytest":
            preload += ["pytest"]
        return {"listing": {"tests": listed, "plan": to_json(plan), "preload": preload}}

    def source_of(self, test: Any) -> str:
        """A sample's source is shown to students, so it has no decorator with other tests' values."""
        import inspect
        import re
        import textwrap

        try:
            source = textwrap.dedent(inspect.getsource(test.function))
        except (OSError, TypeError):
            return str(test.name)
        start = re.search(r"^(async )?def ", source, re.MULTILINE)
        return source[start.start() :] if start else str(test.name)

    def copy_submission(self, modules: list[str]) -> None:
        """Tests may read the submission's files or start them, as on the student's own machine."""
        import shutil

        submission = self.tester.submission
        if os.path.commonpath([submission.folder, os.getcwd()]) != os.getcwd():
            copy = shutil.copyfile
            shutil.copytree(
                submission.folder, ".", dirs_exist_ok=True, copy_function=copy
            )
        if len(modules) == 1 and not submission.has_file(f"{modules[0]}.py"):
            shutil.copyfile(submission.path, f"{modules[0]}.py")

    def serve_gradescope(self, modules: list[str]) -> None:
        """Its check looks in a folder that only Gradescope has."""
        submission = self.tester.submission
        any_name = f"{modules[0]}.py" if len(modules) == 1 else ""

        def check_submitted_files(paths: list[str], base: str = "") -> list[str]:
            return [
                one for one in paths if one != any_name and not submission.has_file(one)
            ]

        files = import_module("gradescope_utils.autograder_utils.files")
        vars(files)["check_submitted_files"] = check_submitted_files

    def watch_sample(self, run: Run, finder: SubmissionFinder) -> Sample:
        from judge_samples import Sample

        tester = self.tester
        sample = Sample(self.files, run, lambda: tester.tell("shared_values"))
        sample.watch_files()
        if tester.remote:
            tester.remote.on_value = sample.note_value
        else:
            finder.after_loading = lambda: sample.trace_calls(tester.submission.folder)
        return sample

    def run(self, id: str) -> dict[str, Any]:
        from judge_frameworks import Run

        tester, remote = self.tester, self.tester.remote
        plan = json.loads(tester.request["plan"])
        framework = self.framework(plan)
        finder = self.install_finder(plan, tester.submission)
        if plan["uses_gradescope"]:
            self.serve_gradescope(plan["modules"])
        if remote:
            self.files.guard(plan["modules"], remote.cannot_cross)
            remote.watch(plan["watched"])
            remote.follow(plan["words"])
        else:
            self.copy_submission(plan["modules"])
            self.files.copy_data_for_programs()
        # Later subtests, and `tearDown`, go on calling after the failure that is shown.
        calls = []
        run = Run(lambda: calls.append(remote.last_call if remote else None))
        if remote:
            run.on_start = remote.true_type.install
        sample = self.watch_sample(run, finder) if tester.request["is_sample"] else None
        try:
            framework.run(json.loads(id), run)
        except BaseException as error:
            run.add_error(error)
        if sample and run.errors:
            sample.note_failure(run.errors[0])
        if remote and calls and not remote.lost:
            remote.last_call = calls[0]
        report = tester.report(run.errors[0] if run.errors else None)
        if report["outcome"] == "passed" and not run.has_passed:
            report = {"outcome": "failed", "message": run.remark[:2000]}
        score = getattr(run.function, "__score__", None)
        weight = getattr(run.function, "__weight__", None)
        is_scored = report["outcome"] in ("passed", "failed", "error")
        if (
            is_scored
            and type(score) in (int, float)
            and weight
            and not report.get("is_last")
        ):
            report["share"] = min(max(0.0, score / weight), 1.0)
            report.setdefault(
                "message", f"the test gave {shown(score)} of {weight} points"
            )
        hidden = getattr(run.function, "__hide_errors__", None)
        if hidden and report["outcome"] in ("failed", "error"):
            report.update(message=str(hidden), expected="", returned="")
        return report


def main() -> None:
    judge, partner = take_standard_streams()
    lines = io.BufferedReader(io.FileIO(judge, closefd=False))
    tester = Tester(judge, partner, json.loads(lines.readline()))
    # The statements' module takes the place of this one, which is still running.
    sys.modules["judge_start"] = sys.modules["__main__"]
    tests = Suite(tester) if tester.files.folder else Statements(tester)
    for line in lines:
        command, _ = from_json(line.decode())
        if isinstance(tests, Statements) and "upcoming" in command:
            tests.upcoming = command["upcoming"]
            continue
        if isinstance(tests, Statements) and command == "check":
            reply = {"report": tests.check()}
        elif "run" in command:
            reply = {"report": tests.run(command["run"])}
        else:
            reply = Suite(tester).listing(**command["list"])
        flush_printed()
        tester.tell(reply)
    os._exit(0)
