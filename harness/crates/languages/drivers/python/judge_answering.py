"""The submission's process under tests: it does what the tester asks, until that has gone."""

from __future__ import annotations

import io
import os
import sys
from importlib import import_module

from judge_loading import Submission, flush_printed, take_standard_streams
from judge_peer import Disconnected, Peer
from judge_surroundings import SubmissionsSide
from judge_wire import MAX_BYTES, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class CapturedStream(io.TextIOBase):
    """Keeps what is printed for the next message, while a test is capturing it."""

    encoding = "utf-8"

    def __init__(self, name: str, peer: AnsweringPeer) -> None:
        self.name, self.peer = name, peer

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        self.peer.keep_printed(self.name, str.__str__(text))
        return len(text)


def call_library(module: str, name: str, keywords: Any, *arguments: Any) -> Any:
    return getattr(import_module(module), name)(*arguments, **keywords)


class AnsweringPeer(Peer):
    def __init__(self, socket: int, submission: Submission) -> None:
        super().__init__(socket, is_tester=False)
        self.submission, self.process = submission, os.getpid()
        self.printed: list[Any] = []
        self.printed_size = 0
        # What the tests' patches have replaced, by module and name.
        self.originals: dict[tuple[str, str], Any] = {}
        # The functions and classes that the tester has looked up, and need not ask for again.
        self.remembered: list[tuple[dict[str, Any], str, Any]] = []
        self.surroundings = SubmissionsSide()
        self.operations: dict[str, Any] = {
            "load": submission.load,
            "import": submission.import_module,
            "function": submission.function,
            "global": self.global_name,
            "own names": submission.own_names,
            "has file": submission.has_file,
            "has folder": submission.has_folder,
            "library": call_library,
            "surroundings": self.change_surroundings,
            "show": self.show,
            "patch": self.patch,
            "restore": self.restore,
            "capture": lambda name: self.patch("sys", name, CapturedStream(name, self)),
        }

    def global_name(self, module: Any, name: str) -> Any:
        value = getattr(module, name)
        if callable(value):
            self.remembered.append((vars(module), name, value))
        return value

    def change_surroundings(self, topic: str, changes: dict[str, Any]) -> None:
        getattr(self.surroundings, topic)(changes)

    def show(self, failure: BaseException | None) -> None:
        self.submission.show_forgiven()
        if failure is not None:
            self.submission.show(failure)

    def patch(self, module: str, name: str, value: Any) -> None:
        owner = import_module(module)
        *path, last = name.split(".")
        for step in path:
            owner = getattr(owner, step)
        self.originals.setdefault((module, name), getattr(owner, last))
        setattr(owner, last, value)

    def restore(self, module: str, name: str) -> None:
        self.patch(module, name, self.originals[module, name])

    def keep_printed(self, stream: str, text: str) -> None:
        self.printed_size += len(text)
        if self.printed_size > MAX_BYTES:
            self.give_up("too large")
        if self.printed and self.printed[-1][0] == stream:
            self.printed[-1][1].append(text)
        else:
            self.printed.append((stream, [text]))

    def take_news(self) -> list[Any]:
        news = []
        if self.printed:
            news = [[stream, "".join(pieces)] for stream, pieces in self.printed]
            self.printed, self.printed_size = [], 0
        for names, name, value in self.remembered:
            if names.get(name) is not value:
                self.remembered = []
                return [*news, ["rebound", ""]]
        return news

    def place_of(self, error: BaseException) -> str:
        place, trace = "", error.__traceback__
        while trace:
            path = trace.tb_frame.f_code.co_filename
            if path.startswith(self.submission.folder):
                place = f"{os.path.basename(path)}, line {trace.tb_lineno}"
            trace = trace.tb_next
        return place

    def carry_out(self, operation: str, values: list[Any]) -> Any:
        try:
            if operation in self.operations:
                return self.operations[operation](*values)
            return super().carry_out(operation, values)
        finally:
            if self.surroundings.events:
                self.ask("replay", *self.surroundings.take_events())

    def give_up(self, why: str) -> None:
        self.send_json([why, [], [], [], []])
        os._exit(0)

    def send(self, what: str, values: list[Any]) -> None:
        flush_printed()
        # A child that the submission forked may return to us too.
        if os.getpid() != self.process:
            os._exit(0)
        try:
            super().send(what, values)
        except TooLarge:
            self.give_up("too large")
        except RecursionError:
            self.give_up("too deep")


def main() -> None:
    socket, _ = take_standard_streams()
    peer = AnsweringPeer(socket, Submission(*sys.argv[2:6]))
    try:
        while True:
            peer.answer(*peer.receive())
    except Disconnected:
        pass
    # A thread that the submission left running must not hold up the result.
    os._exit(0)
