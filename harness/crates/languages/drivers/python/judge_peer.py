"""One end of the connection between the tests and the submission.

The two take turns. A message is its length in four bytes, and then the JSON list
`[WHAT, NEWS, CHANGES, VALUES, DROPPED]`. WHAT is `return`, `raise`, or an operation for the
receiver to carry out, during which it may ask for operations of its own. NEWS has what the
submission has printed, and whether it has rebound a global that the tester remembers.
"""

# Whatever an operation raises belongs to the side that asked for it.
# ruff: noqa: BLE001

from __future__ import annotations

import json
from _thread import RLock
from os import read, write

from judge_proxies import CannotCross, Mirrors
from judge_wire import MAX_BYTES, Codec

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

to_json = json.JSONEncoder(
    ensure_ascii=False, check_circular=False, separators=(",", ":")
).encode
from_json = json.JSONDecoder(parse_constant=float).raw_decode


class Disconnected(BaseException):
    """The other process has gone, or cannot be understood any more."""


def apply_special(target: Any, name: str, *arguments: Any) -> Any:
    """As Python does, this looks only in the classes. A mock's special methods are not functions."""
    cls = type(target)
    method = next((vars(one)[name] for one in cls.__mro__ if name in vars(one)), None)
    if method is None:
        raise TypeError(f"{cls.__name__!r} object has no {name}")
    if hasattr(type(method), "__get__"):
        method = type(method).__get__(method, target, cls)
    return method(*arguments)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": lambda target, keywords, *values: target(*values, **(keywords or {})),
    "special": apply_special,
    "getattr": getattr,
    "setattr": setattr,
    "delattr": delattr,
    "dir": dir,
    "copy": lambda target: __import__("copy").copy(target),
    "deepcopy": lambda target: __import__("copy").deepcopy(target),
}


class Peer:
    def __init__(self, socket: int, is_tester: bool) -> None:
        self.socket, self.is_tester = socket, is_tester
        self.mirrors = Mirrors(self.ask, is_tester)
        self.codec = Codec(self.mirrors, self.library_name, self.place_of)
        self.lock = RLock()
        # To hash a proxy for a set, we may have to ask something in the middle of reading a message.
        self.messages_open = 0
        self.dropped: list[int] = []
        self.loop: Any = None

    def library_name(self, value: Any) -> tuple[str, str] | None:
        return None

    def place_of(self, error: BaseException) -> str:
        return ""

    def take_news(self) -> list[Any]:
        return []

    def accept(self, what: str, news: list[Any], has_changes: bool) -> None:
        """Is called for any message but a plain call or result, before its values are read."""

    def carry_out(self, operation: str, values: list[Any]) -> Any:
        if operation == "await":
            return self.wait_for(*values)
        return OPERATIONS[operation](*values)

    def wait_for(self, awaitable: Any) -> Any:
        import asyncio

        async def wait() -> Any:
            return await awaitable

        try:
            asyncio.get_running_loop()
        except RuntimeError:
            # It is kept, as tasks and asynchronous generators outlive one call.
            self.loop = self.loop or asyncio.new_event_loop()
        else:
            return self.step_through(wait())
        return self.loop.run_until_complete(wait())

    def step_through(self, coroutine: Any) -> Any:
        """Our loop is itself waiting for the other process, so it can finish nothing for this."""
        try:
            while coroutine.send(None) is None:
                pass
        except StopIteration as end:
            return end.value
        raise self.cannot_cross("each side waits for the other's event loop")

    def cannot_cross(self, why: str) -> BaseException:
        return CannotCross(why)

    def send(self, what: str, values: list[Any]) -> None:
        packed = self.codec.pack(values, not self.messages_open)
        self.send_json([what, self.take_news(), *packed])

    def send_json(self, message: list[Any]) -> None:
        body = to_json(message).encode("utf-8", "surrogatepass")
        whole = len(body).to_bytes(4, "little") + body
        try:
            sent = write(self.socket, whole)
            while sent < len(whole):
                sent += write(self.socket, memoryview(whole)[sent:])
        except OSError:
            raise Disconnected("ended") from None

    def read_more(self) -> bytes:
        try:
            more = read(self.socket, 1 << 16)
        except OSError:
            more = b""
        if not more:
            raise Disconnected("ended")
        return more

    def read_message(self) -> bytes:
        """As the two take turns, nothing can follow it."""
        start = self.read_more()
        while len(start) < 4:
            start += self.read_more()
        length = int.from_bytes(start[:4], "little")
        if length + 4 == len(start):
            return start[4:]
        if self.is_tester and length > MAX_BYTES:
            raise Disconnected("too large")
        pieces, missing = [start[4:]], length + 4 - len(start)
        while missing > 0:
            pieces.append(self.read_more())
            missing -= len(pieces[-1])
        if missing < 0:
            raise Disconnected("garbled")
        return b"".join(pieces)

    def receive(self) -> tuple[str, list[Any]]:
        body = self.read_message()
        self.messages_open += 1
        try:
            message, _ = from_json(body.decode("utf-8", "surrogatepass"))
            what, news, changes, encoded, dropped = message
            if news or changes or what not in ("call", "return"):
                self.accept(what, news, bool(changes))
                self.codec.apply_changes(changes)
            values = self.codec.decode_all(encoded)
            self.dropped += dropped
            while self.dropped and self.messages_open == 1:
                self.codec.forget(self.dropped.pop())
        except RecursionError:
            raise Disconnected("too deep") from None
        except MemoryError:
            raise
        except Exception as error:
            raise Disconnected("garbled") from error
        finally:
            self.messages_open -= 1
        return what, values

    def answer(self, operation: str, values: list[Any]) -> None:
        try:
            what, result = "return", self.carry_out(operation, values)
        except Disconnected:
            raise
        except BaseException as error:
            what, result = "raise", error
        values.clear()
        self.send(what, [result])

    def ask(self, operation: str, *values: Any) -> Any:
        if operation == "cannot cross":
            return self.cannot_cross(values[0])
        with self.lock:
            self.send(operation, list(values))
            while True:
                what, received = self.receive()
                if what not in ("return", "raise"):
                    self.answer(what, received)
                elif len(received) != 1:
                    raise Disconnected("garbled")
                elif what == "raise":
                    raise received[0]
                else:
                    return received[0]
