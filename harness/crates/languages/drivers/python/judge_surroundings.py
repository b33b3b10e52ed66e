"""What a test and the submission would share in one process, apart from their values.

The tests' variables, working folder, recursion limit and logging levels go to the submission, and its
log records and warnings come back. To follow any of these costs time on each call, so it is done only
for tests that use one of its `WORDS`.
"""

from __future__ import annotations

import sys
from importlib import import_module
from os import chdir, environ, getcwd, path

from judge_values import SCALARS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WORDS = {
    "variables": ["environ", "setenv", "delenv"],
    "folder": ["chdir"],
    "recursion": ["setrecursionlimit"],
    "logs": ["logging", "caplog", "assertLogs", "assertNoLogs"],
    "warnings": [
        *("warnings", "warns", "recwarn", "deprecated_call", "filterwarnings"),
        *("assertWarns", "assertWarnsRegex"),
    ],
}


class TestsSide:
    def __init__(self, working_folder: str) -> None:
        self.working_folder = working_folder
        # For each topic that is followed, the state that the submission knows of.
        self.known: dict[str, dict[str, Any] | None] = {}
        # What the submission has of each topic from the start.
        self.first = {"variables": self.variables(), "recursion": self.recursion()}

    def variables(self) -> dict[str, Any]:
        # pytest keeps the test's name in one, with the values of its parameters.
        return {name: environ[name] for name in environ if "PYTEST" not in name}

    def folder(self) -> dict[str, Any]:
        inner = path.relpath(getcwd(), self.working_folder)
        return {} if inner.partition("/")[0] in (".", "..") else {"": inner}

    def recursion(self) -> dict[str, Any]:
        return {"": sys.getrecursionlimit()}

    def logs(self) -> dict[str, Any]:
        logging = import_module("logging")
        loggers = {**logging.root.manager.loggerDict, "": logging.root}
        return {
            name: (logger.level, bool(logger.handlers))
            for name, logger in loggers.items()
            if isinstance(logger, logging.Logger)
            and (logger.level or logger.handlers or not name)
        }

    def warnings(self) -> dict[str, Any]:
        return {}

    def changes(self) -> list[tuple[str, dict[str, Any]]]:
        """Each topic that is new or has changed, with its changed keys. None marks one that has gone."""
        changes = []
        for topic, known in self.known.items():
            now = self.known[topic] = getattr(self, topic)()
            if now == known:
                continue
            if known is None:
                known = self.first.get(topic, {})
            keys = [key for key in {**known, **now} if known.get(key) != now.get(key)]
            changes.append((topic, {key: now.get(key) for key in keys}))
        return changes

    def replay(self, event: Any, failure: Any) -> None:
        """`event` is a warning, or the fields of a log record. Either comes from the submission."""
        if isinstance(event, Warning):
            warnings = import_module("warnings")
            warnings.warn_explicit(event, type(event), "<submission>", 0)
            return
        logging = import_module("logging")
        record = logging.makeLogRecord(event)
        if isinstance(failure, BaseException):
            record.exc_info = type(failure), failure, None
        logger = logging.getLogger(record.name)
        if logger.hasHandlers():
            logger.handle(record)


class SubmissionsSide:
    def __init__(self) -> None:
        self.working_folder = getcwd()
        # The warnings, and the log records with their messages, that the tests have yet to get.
        self.events: list[tuple[Any, str]] = []
        self.own_levels: dict[str, int] = {}
        # It stands for the tests' handlers, as `basicConfig` and the last resort look for any.
        self.handler: Any = None

    def variables(self, changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            if value is None:
                environ.pop(name, None)
            else:
                environ[name] = value

    def folder(self, changes: dict[str, Any]) -> None:
        if changes:
            chdir(path.join(self.working_folder, changes[""] or ""))

    def recursion(self, changes: dict[str, Any]) -> None:
        if changes:
            sys.setrecursionlimit(changes[""])

    def logs(self, changes: dict[str, Any]) -> None:
        logging = import_module("logging")
        if self.handler is None:
            self.handler = logging.NullHandler()
            self.keep_records(logging)
        for name, state in changes.items():
            logger = logging.getLogger(name)
            own_level = self.own_levels.setdefault(name, logger.level)
            level, has_handlers = state or (own_level, False)
            logger.setLevel(level)
            logger.removeHandler(self.handler)
            if has_handlers:
                logger.addHandler(self.handler)

    def keep_records(self, logging: Any) -> None:
        real_factory = logging.getLogRecordFactory()

        def factory(*arguments: Any, **keywords: Any) -> Any:
            record = real_factory(*arguments, **keywords)
            try:
                message = record.getMessage()
            except (TypeError, ValueError, KeyError):
                # To `logging`, arguments that do not fit their format are no reason to stop.
                return record
            self.events.append((record, message))
            return record

        logging.setLogRecordFactory(factory)

    def warnings(self, _: object) -> None:
        """The tests' filters decide what becomes of each."""
        warnings: Any = import_module("warnings")
        warnings.simplefilter("always")
        warnings.showwarning = lambda warning, *_: self.events.append((warning, ""))

    def take_events(self) -> list[tuple[Any, Any]]:
        """Gives the arguments of `TestsSide.replay` for each."""
        events, self.events = self.events, []
        taken: list[tuple[Any, Any]] = []
        for event, message in events:
            if isinstance(event, Warning):
                taken.append((event, None))
                continue
            fields = {k: v for k, v in vars(event).items() if type(v) in SCALARS}
            failure = event.exc_info[1] if event.exc_info else None
            taken.append(({**fields, "msg": message}, failure))
        return taken
