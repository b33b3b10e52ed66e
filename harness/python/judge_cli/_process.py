"""Keeps one `judge batch` running, and matches its answers to the requests.

One thread owns the process and its pipes. Other threads only add to its queue and wake it.
"""

from __future__ import annotations

import contextlib
import itertools
import json
import logging
import os
import select
import subprocess
import threading
import weakref
from collections import deque
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from ._results import Result

# A request that was under way in this many deaths of the judge is sent by itself. If the judge then
# dies once more, that request is the cause, and no other is blamed.
DEATHS_BEFORE_ALONE = 2

log = logging.getLogger("judge_cli")

# A fork while a judge starts would copy pipes that it cannot know of, and `Popen` would wait until
# the forked process ends.
_starting = threading.Lock()
_processes: weakref.WeakSet[BatchProcess] = weakref.WeakSet()


def _leave_all_to_parent() -> None:
    _starting.release()
    for process in _processes:
        process.leave_to_parent()


os.register_at_fork(
    before=_starting.acquire,
    after_in_parent=_starting.release,
    after_in_child=_leave_all_to_parent,
)


@dataclass
class Request:
    number: int
    line: bytes
    users_id: Any
    future: Future[Result] = field(default_factory=Future)
    deaths: int = 0

    def answer(self, answer: dict[str, Any]) -> None:
        result = Result({**answer, "id": self.users_id})
        # Until now its caller could cancel it.
        if self.future.set_running_or_notify_cancel():
            self.future.set_result(result)


def plain_value(value: Any) -> Any:
    """Paths and numpy's arrays and numbers, as JSON can hold them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a request cannot hold a {type(value).__name__}")


class Child:
    """One life of the judge's process."""

    def __init__(self, command: list[str], folder: str) -> None:
        pipe = subprocess.PIPE
        # In a session of its own, it is not ended by a Ctrl-C that the caller means to handle.
        self.process = subprocess.Popen(
            command,
            bufsize=0,
            cwd=folder,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            start_new_session=True,
        )
        stdin, stdout, stderr = (
            self.process.stdin,
            self.process.stdout,
            self.process.stderr,
        )
        assert stdin and stdout and stderr
        self.stdin, self.stdout, self.stderr = stdin, stdout, stderr
        for stream in stdin, stdout, stderr:
            os.set_blocking(stream.fileno(), False)
        self.sent: dict[int, Request] = {}
        self.unwritten = memoryview(b"")
        self.unfinished_line = bytearray()
        self.last_words = b""
        self.has_answered = False

    def write(self) -> None:
        try:
            written = os.write(self.stdin.fileno(), self.unwritten)
        except BlockingIOError:
            return
        except BrokenPipeError:
            # Its death is seen when its output ends.
            written = len(self.unwritten)
        self.unwritten = self.unwritten[written:]

    def read_answers(self) -> bool:
        """Says whether the output goes on."""
        chunk = os.read(self.stdout.fileno(), 1 << 20)
        self.unfinished_line += chunk
        if b"\n" in chunk:
            *lines, self.unfinished_line = self.unfinished_line.split(b"\n")
            for answer in map(json.loads, lines):
                self.has_answered = True
                self.sent.pop(answer["id"]).answer(answer)
        return bool(chunk)

    def read_notes(self) -> None:
        said = self.stderr.read()
        if said:
            self.last_words = (self.last_words + said)[-2000:]
            log.warning("%s", said.decode(errors="replace").rstrip())

    def works_in_vain(self, jobs: int) -> bool:
        """Says whether all that it has begun is cancelled. It holds two requests a job."""
        begun = itertools.islice(self.sent.values(), 2 * jobs)
        return bool(self.sent) and all(request.future.cancelled() for request in begun)

    def close_pipes(self) -> None:
        for stream in self.stdin, self.stdout, self.stderr:
            stream.close()

    def end(self) -> int:
        """Gives the exit code. An idle judge ends with its input, and may have a last note."""
        self.stdin.close()
        if self.sent:
            self.process.terminate()
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
        code = self.process.wait()
        self.read_notes()
        self.close_pipes()
        return code


class BatchProcess:
    def __init__(self, command: list[str], folder: str, jobs: int) -> None:
        self.command, self.folder, self.jobs = command, folder, jobs
        self.numbers = itertools.count()
        self.is_closed = False
        self.child: Child | None = None
        self.start_afresh()
        _processes.add(self)

    def start_afresh(self) -> None:
        # The garbage collector may end a `map`, and so cancel requests, in a thread that holds this.
        self.lock = threading.RLock()
        self.queue: deque[Request] = deque()
        self.thread: threading.Thread | None = None

    def leave_to_parent(self) -> None:
        """Call this in a forked process, whose copy of the pipe would keep the parent's judge alive."""
        if self.child is not None:
            self.child.close_pipes()
            self.child = None
        self.start_afresh()

    def submit(self, fields: dict[str, Any]) -> Future[Result]:
        request = Request(next(self.numbers), b"", fields.pop("id", None))
        try:
            # The judge can name the request even if it refuses the rest of the line.
            numbered = {"id": request.number, **fields}
            text = json.dumps(numbered, default=plain_value, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            request.answer({"error": str(error), "is_bad_request": True})
            return request.future
        request.line = f"{text}\n".encode()
        request.future.add_done_callback(self.wake_if_cancelled)
        with self.lock:
            if self.is_closed:
                raise RuntimeError("the judge is closed")
            if self.thread is None:
                self.woken, self.waker = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
                self.thread = threading.Thread(
                    target=self.serve, name="judge", daemon=True
                )
                self.thread.start()
            self.queue.append(request)
            self.wake()
        return request.future

    def wake(self) -> None:
        with contextlib.suppress(BlockingIOError):
            os.write(self.waker, b"!")

    def wake_if_cancelled(self, future: Future[Result]) -> None:
        if future.cancelled():
            with self.lock:
                if self.thread is not None and not self.is_closed:
                    self.wake()

    def close(self) -> None:
        with self.lock:
            was_closed, self.is_closed = self.is_closed, True
            if self.thread is not None and not was_closed:
                self.wake()
        if self.thread not in (None, threading.current_thread()):
            assert self.thread
            self.thread.join()

    def serve(self) -> None:
        why = "the judge was closed before it answered"
        try:
            while not self.is_closed:
                self.step()
        except Exception as error:  # noqa: BLE001
            # Nobody may be left waiting for this thread.
            why = f"the client of the judge failed: {error!r}"
        with self.lock:
            self.is_closed = True
            os.close(self.woken)
            os.close(self.waker)
        if self.child is not None:
            self.child.end()
            self.queue.extend(self.child.sent.values())
        self.fail_queue(why)

    def fail_queue(self, why: str) -> None:
        while self.queue:
            self.queue.popleft().answer({"error": why})

    def step(self) -> None:
        # The only way to stop a request that was sent is to end the judge.
        if self.child is not None and self.child.works_in_vain(self.jobs):
            self.child.end()
            self.queue.extendleft(reversed(self.child.sent.values()))
            self.child = None
        while self.queue and self.queue[0].future.cancelled():
            self.queue.popleft()
        if self.child is None and self.queue:
            try:
                with _starting:
                    self.child = Child(self.command, self.folder)
            except OSError as error:
                self.fail_queue(f"cannot start the judge: {error}")
        child, poll = self.child, select.poll()
        poll.register(self.woken, select.POLLIN)
        if child is not None:
            self.send(child)
            poll.register(child.stdout, select.POLLIN)
            poll.register(child.stderr, select.POLLIN)
            if child.unwritten:
                poll.register(child.stdin, select.POLLOUT)
        ready = dict(poll.poll())
        if self.woken in ready:
            os.read(self.woken, 1 << 16)
        if child is not None and child.stderr.fileno() in ready:
            child.read_notes()
        if (
            child is not None
            and child.stdout.fileno() in ready
            and not child.read_answers()
        ):
            self.recover_from_death(child)

    def send(self, child: Child) -> None:
        """Writes until the pipe is full, which is how the judge holds a client back."""
        if child.unwritten:
            child.write()
        while self.queue and not child.unwritten:
            oldest = next(iter(child.sent.values()), None)
            if (
                oldest
                and max(oldest.deaths, self.queue[0].deaths) >= DEATHS_BEFORE_ALONE
            ):
                return
            request = self.queue.popleft()
            if not request.future.cancelled():
                child.sent[request.number] = request
                child.unwritten = memoryview(request.line)
                child.write()

    def recover_from_death(self, child: Child) -> None:
        self.child = None
        code = child.end()
        said = child.last_words.decode(errors="replace").strip()
        why = f"the judge ended with status {code}: {said}".rstrip(": ")
        for request in reversed(child.sent.values()):
            request.deaths += 1
            if request.deaths > DEATHS_BEFORE_ALONE:
                request.answer({"error": why})
            else:
                self.queue.appendleft(request)
        # These codes are its own refusal to start, which another try would only repeat.
        if code in (2, 3) and not child.has_answered:
            self.fail_queue(why)
