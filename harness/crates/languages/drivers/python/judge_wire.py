"""Turns values into JSON for the other process, and its JSON into values.

None, booleans, small integers, floats and strings stand for themselves. Any other value is a list:

    ["integer", HEX]
    ["value", KIND, PARTS]                   an immutable plain value, as `judge_values` lists them
    ["container", NUMBER, KIND, HEADER, PARTS]
    ["list", NUMBER, PARTS]                  the commonest container, in short
    ["shared", NUMBER]                       a container that both sides already have
    ["object", NUMBER, CLASS, CONTENTS]
    ["exception", NUMBER, CLASS, ARGUMENTS, ATTRIBUTES, CHAIN, PLACE]
    ["class", NUMBER, MODULE, NAME, BASES, MEMBERS]
    ["mine", NUMBER], ["yours", NUMBER]      an object or class that has crossed before
    ["named", MODULE, NAME]                  a library's function, class or module; only tests send it

A container stays shared for as long as both sides hold it. Each message starts with the changes
that the sender has made to such containers, so they act as one object.
"""

from __future__ import annotations

import builtins
import operator
import sys
import types
from importlib import import_module

from judge_proxies import Mirrors, is_dunder, names_to_mirror
from judge_values import (
    EXTENSIBLE,
    KINDS,
    SCALARS,
    Mutable,
    class_called,
    extended_name,
    keys_and_values,
    kind_name,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MAX_BYTES = 32 << 20
MAX_VALUES = 4_000_000
MAX_DEPTH = 400
# A recursion may raise each exception from the last.
MAX_CHAIN = 50
CHARACTERS_PER_VALUE = MAX_BYTES // MAX_VALUES
LIST = KINDS["builtins.list"]
SIZED = list, tuple, dict, set, frozenset
LARGEST_PLAIN_INTEGER = 1 << 256
# To raise one of their exceptions is to tell the framework to skip a test, or to excuse it.
FRAMEWORKS = {"unittest", "pytest", "_pytest"}
# PyPy has no such count, so there it is left to the other side to let a container go.
count_references = getattr(sys, "getrefcount", lambda _: sys.maxsize)


class TooLarge(Exception):
    pass


class Shared:
    """A container that both sides have, with its parts as the other side last knew them."""

    __slots__ = "cls", "kind", "number", "parts", "value"

    def __init__(
        self, number: int, kind: Any, cls: Any, value: Any, parts: list[Any]
    ) -> None:
        self.number = number
        self.kind: Mutable = kind
        self.cls = cls
        self.value = value
        self.parts = parts

    def note_changes(self) -> bool:
        now = self.kind.parts(self.cls, self.value)
        same = operator.eq if self.kind.is_raw else operator.is_
        if len(now) == len(self.parts) and all(map(same, now, self.parts)):
            return False
        self.parts = now
        return True

    def fill(self, parts: list[Any]) -> None:
        self.kind.fill(self.cls, self.value, parts)
        self.parts = self.kind.parts(self.cls, self.value)


def standard_class(module: str, name: str) -> Any:
    """The class of our own that the other side's class of this name is taken for, if any."""
    package = module.partition(".")[0]
    if f"{package}.{name}" in KINDS or f"{package}.{name}" in EXTENSIBLE:
        return class_called(f"{package}.{name}")
    if module == "builtins" and name in ("object", "type", "bool", "NoneType"):
        return getattr(builtins, name, type(None))
    if package in FRAMEWORKS or package.startswith(("judge_", "__main__")):
        return None
    names = getattr(sys.modules.get(module), "__dict__", None)
    # What stands for a module of the submission's has a view instead.
    found = names.get(name) if type(names) is dict else None
    is_exception = type(found) is type and issubclass(found, BaseException)
    return found if is_exception else None


class Codec:
    """All that has crossed, as one side knows it.

    `library_name` gives the module and the name of what the other side can import for itself, and
    `place_of` says where an exception was raised.
    """

    def __init__(
        self,
        mirrors: Mirrors,
        library_name: Callable[[Any], tuple[str, str] | None],
        place_of: Callable[[BaseException], str],
    ) -> None:
        self.mirrors, self.library_name, self.place_of = mirrors, library_name, place_of
        self.is_tester = mirrors.is_wary
        self.mine: list[Any] = []
        self.my_numbers: dict[int, int] = {}
        self.theirs: dict[int, Any] = {}
        self.their_numbers: dict[int, int] = {}
        self.shared: dict[int, Shared] = {}
        self.shared_by_id: dict[int, Shared] = {}
        # The tester's containers have even numbers, and the submission's odd ones.
        self.last_number = int(not self.is_tester)
        # Where each of the other side's exceptions was raised, by its `id`.
        self.places: dict[int, str] = {}
        self.room = 0
        # Each plain value of this message, how it is written if it comes again, and how much it holds.
        self.sizes: dict[int, tuple[Any, Any, int]] = {}

    def pack(self, values: list[Any], with_changes: bool) -> list[Any]:
        """Gives the changes to shared containers, the values, and the containers that we no longer hold."""
        self.room = sys.maxsize if self.is_tester else MAX_VALUES
        if not with_changes or not self.shared:
            packed = [[], self.encode_all(values, 0), []]
        else:
            changed = [one for one in self.shared.values() if one.note_changes()]
            changes = [[one.number, self.encode_all(one.parts, 1)] for one in changed]
            encoded = self.encode_all(values, 0)
            changed.clear()
            self.sizes.clear()
            packed = [changes, encoded, self.drop_unused()]
        self.sizes.clear()
        return packed

    def drop_unused(self) -> list[int]:
        """A container comes before those in it, so they are free by their turn."""
        unused = []
        for number in list(self.shared):
            # One reference is the table's, and one is the argument.
            if count_references(self.shared[number].value) <= 2:
                unused.append(number)
                self.forget(number)
        return unused

    def forget(self, number: int) -> None:
        if number in self.shared:
            self.shared_by_id.pop(id(self.shared.pop(number).value), None)

    def share(self, number: int, name: str, value: Any) -> Shared:
        if number in self.shared:
            self.forget(number)
        shared = Shared(number, KINDS[name], class_called(name), value, [])
        self.shared[number] = self.shared_by_id[id(value)] = shared
        return shared

    def spend(self, values: int) -> None:
        self.room -= values
        if self.room < 0:
            raise TooLarge

    def encode_all(self, values: Any, depth: int) -> list[Any]:
        self.room -= len(values)
        if self.room < 0:
            raise TooLarge
        if depth > MAX_DEPTH:
            raise RecursionError
        if len(values) > 8:
            classes = set(map(type, values))
            if classes == {str}:
                self.spend(sum(map(len, values)) // CHARACTERS_PER_VALUE)
                return list(values)
            if classes == {int} and max(map(abs, values)) < LARGEST_PLAIN_INTEGER:
                return list(values)
            if classes <= {float, bool, type(None)}:
                return list(values)
        encoded = []
        for value in values:
            cls = type(value)
            if cls is int:
                if abs(value) >= LARGEST_PLAIN_INTEGER:
                    self.spend(value.bit_length() // (4 * CHARACTERS_PER_VALUE))
                    value = ["integer", hex(value)]
            elif cls is str:
                if len(value) >= CHARACTERS_PER_VALUE:
                    self.spend(len(value) // CHARACTERS_PER_VALUE)
            elif cls not in SCALARS:
                value = self.encode(value, depth + 1)
            encoded.append(value)
        return encoded

    def encode(self, value: Any, depth: int) -> Any:
        key = id(value)
        if key in self.their_numbers:
            return ["yours", self.their_numbers[key]]
        if key in self.my_numbers:
            return ["mine", self.my_numbers[key]]
        if key in self.sizes:
            _, again, size = self.sizes[key]
            self.spend(size)
            return again
        if key in self.shared_by_id:
            return ["shared", self.shared_by_id[key].number]
        room = self.room
        # Most containers are lists, which need little of what the other kinds do.
        if type(value) is list and len(value) <= room:
            self.last_number = number = self.last_number + 2
            shared = Shared(number, LIST, list, value, value[:])
            self.shared[number] = self.shared_by_id[key] = shared
            parts = self.encode_all(shared.parts, depth)
            self.sizes[key] = value, ["shared", number], room - self.room
            return ["list", number, parts]
        name = kind_name(value)
        if not name:
            return self.encode_reference(value, depth)
        kind = KINDS[name]
        # To take it apart would need as much memory again.
        if type(value) in SIZED and len(value) > room:
            raise TooLarge
        if (
            type(value) in (bytes, bytearray)
            and len(value) > room * CHARACTERS_PER_VALUE
        ):
            raise TooLarge
        if isinstance(kind, Mutable):
            shared = self.share_new(name, value)
            header = self.encode_all(kind.header(value), depth)
            parts = self.encode_all(shared.parts, depth)
            first = ["container", shared.number, name, header, parts]
            again = ["shared", shared.number]
        else:
            first = again = ["value", name, self.encode_all(kind.parts(value), depth)]
        self.sizes[key] = value, again, room - self.room
        return first

    def share_new(self, name: str, value: Any) -> Shared:
        self.last_number += 2
        shared = self.share(self.last_number, name, value)
        shared.note_changes()
        return shared

    def lend(self, value: Any) -> int:
        self.my_numbers[id(value)] = len(self.mine)
        self.mine.append(value)
        return len(self.mine) - 1

    def encode_reference(self, value: Any, depth: int) -> Any:
        # These lead to every variable of the tests.
        if type(value) in (types.TracebackType, types.FrameType):
            return None
        named = self.library_name(value)
        if named:
            return ["named", *named]
        if issubclass(type(value), type):
            return self.encode_class(value)
        cls = self.encode_class(type(value))
        self.spend(10)
        if issubclass(type(value), BaseException):
            return self.encode_exception(value, cls, depth)
        number, name = self.lend(value), extended_name(type(value))
        contents: list[Any] = []
        if isinstance(KINDS.get(name), Mutable):
            shared = self.share_new(name, value)
            contents = [shared.number, *shared.parts]
        elif name == "builtins.frozenset":
            contents = [frozenset(value)]
        elif name:
            contents = list(class_called(name).__getnewargs__(value))
        return ["object", number, cls, self.encode_all(contents, depth)]

    def encode_class(self, cls: type) -> Any:
        if id(cls) in self.their_numbers:
            return ["yours", self.their_numbers[id(cls)]]
        if id(cls) in self.my_numbers:
            return ["mine", self.my_numbers[id(cls)]]
        bases = [self.encode_class(base) for base in cls.__bases__]
        module, members = str(cls.__module__), names_to_mirror(cls)
        return ["class", self.lend(cls), module, cls.__name__, bases, members]

    def encode_exception(self, error: BaseException, cls: Any, depth: int) -> Any:
        own = {}
        if standard_class(str(type(error).__module__), type(error).__name__):
            own = dict(vars(error))
            for name in "filename", "name", "path":
                if getattr(error, name, None) is not None:
                    own[name] = getattr(error, name)
        elif "__notes__" in vars(error):
            own["__notes__"] = vars(error)["__notes__"]
        arguments = self.encode_all(error.args, depth)
        attributes = self.encode_all(keys_and_values(dict, own), depth)
        # The chain may lead back to it.
        number = self.lend(error)
        # What a test was handling is no business of the submission's.
        context = None if self.is_tester else error.__context__
        links = [error.__cause__, context] if depth < MAX_CHAIN else [None, None]
        chain = self.encode_all([*links, error.__suppress_context__], depth)
        place = self.place_of(error)
        return ["exception", number, cls, arguments, attributes, chain, place]

    def apply_changes(self, changes: list[Any]) -> None:
        for number, encoded in changes:
            parts = self.decode_all(encoded)
            if number in self.shared:
                self.shared[number].fill(parts)

    def decode_all(self, encoded: list[Any]) -> list[Any]:
        if type(encoded) is not list:
            raise ValueError("not a list")
        if SCALARS.issuperset(map(type, encoded)):
            return encoded
        values = []
        for item in encoded:
            if type(item) not in SCALARS:
                item = DECODERS[item[0]](self, *item[1:])
            values.append(item)
        return values

    def decode_value(self, name: str, parts: list[Any]) -> Any:
        kind: Any = KINDS[name]
        return kind.build(class_called(name), self.decode_all(parts))

    def decode_list(self, number: int, parts: list[Any]) -> Any:
        if number in self.shared:
            self.forget(number)
        value: list[Any] = []
        shared = Shared(number, LIST, list, value, [])
        self.shared[number] = self.shared_by_id[id(value)] = shared
        shared.parts = value[:] = self.decode_all(parts)
        return value

    def decode_container(
        self, number: int, name: str, header: list[Any], parts: list[Any]
    ) -> Any:
        kind: Any = KINDS[name]
        value = kind.empty(class_called(name), *self.decode_all(header))
        shared = self.share(number, name, value)
        shared.fill(self.decode_all(parts))
        return value

    def borrow(self, number: int, stand_in: Any) -> Any:
        if number in self.theirs:
            raise ValueError("a number was used twice")
        self.theirs[number] = stand_in
        self.their_numbers[id(stand_in)] = number
        return stand_in

    def decode_class(
        self, number: int, module: str, name: str, bases: list[Any], members: list[str]
    ) -> Any:
        known = self.decode_all(bases)
        standard = standard_class(module, name)
        if standard:
            self.theirs[number] = standard
            return standard
        known = [base for one in known for base in self.as_bases(one)]
        return self.borrow(number, self.mirrors.mirror(module, name, known, members))

    def as_bases(self, cls: Any) -> list[type]:
        """A mirror must not inherit the code of a class that the tests have lent."""
        if type(cls) is self.mirrors.metaclass or issubclass(cls, BaseException):
            return [cls]
        if not standard_class(cls.__module__, cls.__name__) or cls in (object, type):
            return []
        return [cls if extended_name(cls) else self.mirrors.likeness(cls)]

    def decode_object(self, number: int, encoded_class: Any, contents: Any) -> Any:
        [cls] = self.decode_all([encoded_class])
        if type(cls) is not self.mirrors.metaclass:
            # It is of a plain class, but holds what cannot be copied, as an array of objects does.
            cls = self.mirrors.likeness(cls)
        name = extended_name(cls)
        if not name:
            return self.borrow(number, object.__new__(cls))
        base = class_called(name)
        if not isinstance(KINDS.get(name), Mutable):
            return self.borrow(number, base.__new__(cls, *self.decode_all(contents)))
        proxy = self.borrow(number, base.__new__(cls))
        self.share(contents[0], name, proxy).fill(self.decode_all(contents[1:]))
        return proxy

    def decode_exception(self, number: int, encoded_class: Any, *parts: Any) -> Any:
        [cls] = self.decode_all([encoded_class])
        if not issubclass(cls, BaseException):
            raise TypeError("not an exception")
        arguments, attributes = map(self.decode_all, parts[:2])
        built_in: Any = next(
            base
            for base in cls.__mro__
            if base.__module__ == "builtins" and type(base) is type
        )
        error = built_in.__new__(cls, *arguments)
        try:
            built_in.__init__(error, *arguments)
        except TypeError:
            # A subclass may take other arguments than its built-in base does.
            BaseException.__init__(error, *arguments)
        is_standard = type(cls) is not self.mirrors.metaclass
        for name, value in zip(attributes[::2], attributes[1::2]):
            if name == "__notes__" or (is_standard and not is_dunder(name)):
                setattr(error, name, value)
        self.places[id(error)] = str(parts[3])
        self.borrow(number, error)
        chain = self.decode_all(parts[2])
        error.__cause__, error.__context__, error.__suppress_context__ = chain
        return error

    def decode_named(self, module: str, name: str) -> Any:
        if self.is_tester:
            raise ValueError("the submission named something")
        found = import_module(module)
        return operator.attrgetter(name)(found) if name else found


DECODERS: dict[str, Callable[..., Any]] = {
    "integer": lambda _, digits: int(digits, 16),
    "value": Codec.decode_value,
    "list": Codec.decode_list,
    "container": Codec.decode_container,
    "shared": lambda codec, number: codec.shared[number].value,
    "object": Codec.decode_object,
    "exception": Codec.decode_exception,
    "class": Codec.decode_class,
    "mine": lambda codec, number: codec.theirs[number],
    "yours": lambda codec, number: codec.mine[number],
    "named": Codec.decode_named,
}
