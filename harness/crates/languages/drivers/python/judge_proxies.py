"""Stands in for the objects and classes of the other process.

Each of its classes gets a mirror here with the same name and bases, so `isinstance` and `except`
need not ask it. An instance of a mirror is a proxy, which passes on whatever is done to it.
"""

from __future__ import annotations

import io
import types

from judge_comparing import COMPARISONS, Referee
from judge_values import class_called, extended_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any


def dunders(words: str) -> set[str]:
    return {f"__{word}__" for word in words.split()}


OPERATORS = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor"
TO_TEXT = dunders("str repr format")
SPECIAL_METHODS = {
    *COMPARISONS,
    *TO_TEXT,
    *(f"__{side}{name}__" for name in OPERATORS.split() for side in ("", "r", "i")),
    *dunders("""
        divmod rdivmod neg pos abs invert round floor ceil trunc int float complex index bool bytes
        hash len iter next reversed contains getitem setitem delitem enter exit call await fspath
        missing get set delete set_name aiter anext aenter aexit
    """),
}
# What `isinstance` may take a proxy for. None of these has a value that a test could compare.
POSES = {
    (cls.__module__, cls.__name__): cls
    for cls in (
        *(types.FunctionType, types.GeneratorType, types.CoroutineType),
        *(map, filter, zip, enumerate, property, staticmethod, classmethod),
        *(types.AsyncGeneratorType, io.StringIO, io.BytesIO, io.TextIOWrapper),
    )
}
# What a class may have of these is no concern of Python's own, so a mirror asks for them.
CLASS_DUNDERS = dunders("""
    members annotations slots abstractmethods match_args subclasses
""")
# Those that the submission asks for, of a test's class.
LENT_DUNDERS = dunders("members dataclass_fields")
# A test may look whether a class has one of these, and whether it is the inherited one.
INHERITED = (SPECIAL_METHODS - {"__call__"}) | dunders("init getattr setattr delattr")


class CannotCross(BaseException):
    """The tests do something that needs the submission in their own process."""


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def names_to_mirror(cls: type) -> list[str]:
    """The special methods of a class itself. If it extends a plain class, its public names too."""
    has_contents = extended_name(cls) != ""
    return [
        name
        for name in vars(cls)
        if name in SPECIAL_METHODS
        or name in INHERITED
        or (has_contents and not name.startswith("_"))
    ]


def bind(function: Any, owner: Any, cls: Any = None) -> Any:
    """A function that is put in a class, as a patch is, becomes a method."""
    return function if owner is None else types.MethodType(function, owner)


class Mirrors:
    """`ask` has the other process do something. If `is_wary`, that process is the submission's."""

    def __init__(self, ask: Callable[..., Any], is_wary: bool) -> None:
        self.ask, self.is_wary = ask, is_wary
        self.referee = Referee(ask, self.is_proxy)
        self.likenesses: dict[type, type] = {}
        # The `names_to_mirror` of each mirror's class.
        self.own_names: dict[type, list[str]] = {}
        inherited = self.inherited

        class Mirror(type):
            def __new__(cls, name: str, *_: Any) -> Any:
                why = f"the class {name} extends a class of the other process"
                raise ask("cannot cross", why)

            def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
                return ask("call", cls, keywords or None, *arguments)

            def __getattribute__(cls, name: str) -> Any:
                if name == "__mro__":
                    return tuple(one for one in type.mro(cls) if one is not Proxy)
                if is_wary and name in INHERITED:
                    return inherited(cls, name)
                if is_wary and name in CLASS_DUNDERS:
                    return ask("getattr", cls, name)
                return type.__getattribute__(cls, name)

            def __getattr__(cls, name: str) -> Any:
                if is_dunder(name) and (is_wary or name not in LENT_DUNDERS):
                    raise AttributeError(name)
                return ask("getattr", cls, name)

            def __setattr__(cls, name: str, value: Any) -> None:
                ask("setattr", cls, name, value)

            def __delattr__(cls, name: str) -> None:
                ask("delattr", cls, name)

            def __dir__(cls) -> Any:
                return ask("dir", cls)

            @property  # type: ignore[misc]
            def __dict__(cls) -> Any:  # type: ignore[override]
                if is_wary and BaseException not in cls.__mro__:
                    return ask("getattr", cls, "__dict__")
                return vars(type)["__dict__"].__get__(cls)

            @property
            def __bases__(cls) -> Any:  # type: ignore[override]
                bases = vars(type)["__bases__"].__get__(cls)
                return tuple(base for base in bases if base is not Proxy) or (object,)

            @property
            def __signature__(cls) -> Any:
                """Without this, `inspect` would describe our `__call__`."""
                constructor: Any = cls.__init__  # type: ignore[misc]
                if not isinstance(constructor, types.FunctionType):
                    return None
                return __import__("inspect").signature(bind(constructor, cls))

            def __bool__(cls) -> bool:
                return True

            # An enumeration has these.
            def __iter__(cls) -> Any:
                return ask("special", cls, "__iter__")

            def __len__(cls) -> Any:
                return ask("special", cls, "__len__")

            def __getitem__(cls, key: Any) -> Any:
                return ask("special", cls, "__getitem__", key)

        class Proxy:
            __slots__ = ()

            def __getattr__(self, name: str) -> Any:
                # Python's own handling of an exception must work after the other process has gone.
                if is_dunder(name) and isinstance(self, BaseException):
                    raise AttributeError(name)
                # NumPy would read the memory at an address that the other process names.
                if name.startswith("__array"):
                    raise AttributeError(name)
                return ask("getattr", self, name)

            def __setattr__(self, name: str, value: Any) -> None:
                if is_dunder(name) and isinstance(self, BaseException):
                    BaseException.__setattr__(self, name, value)
                else:
                    ask("setattr", self, name, value)

            def __delattr__(self, name: str) -> None:
                ask("delattr", self, name)

            def __dir__(self) -> Any:
                return ask("dir", self)

            def __copy__(self) -> Any:
                return ask("copy", self)

            def __deepcopy__(self, memo: object) -> Any:
                return ask("deepcopy", self)

            def __reduce_ex__(self, protocol: object) -> Any:
                why = "it pickles an object of the other process"
                raise ask("cannot cross", why) if is_wary else TypeError(why)

        class Documentation:
            def __get__(self, proxy: Any, mirror: Any) -> Any:
                return ask("getattr", mirror if proxy is None else proxy, "__doc__")

        self.metaclass, self.root, self.documentation = Mirror, Proxy, Documentation()

    def is_proxy(self, value: Any) -> bool:
        return type(type(value)) is self.metaclass

    def is_theirs(self, value: Any) -> bool:
        return self.metaclass in (type(value), type(type(value)))

    def inherited(self, mirror: type, name: str) -> Any:
        for base in mirror.__mro__:
            if name in self.own_names.get(base, ()):
                return self.ask("getattr", mirror, name)
            if base not in self.own_names and name in vars(base):
                return getattr(base, name)
        raise AttributeError(name)

    def likeness(self, cls: type) -> type:
        """A mirror of a plain class, for those of its instances and subclasses that cannot be copied."""
        if cls not in self.likenesses:
            bases = [self.likeness(one) for one in cls.__bases__ if one is not object]
            names = [] if cls is object else names_to_mirror(cls)
            self.likenesses[cls] = self.mirror(
                cls.__module__, cls.__name__, bases, names
            )
        return self.likenesses[cls]

    def mirror(
        self, module: str, name: str, bases: list[type], names: list[str]
    ) -> type:
        bases = [base for base in bases if base is not object]
        if not any(type(base) is self.metaclass for base in bases):
            bases.insert(0, self.root)
        is_exception = any(issubclass(base, BaseException) for base in bases)
        plain = next(filter(None, map(extended_name, bases)), "")
        members: dict[str, Any] = {"__module__": module, "__doc__": self.documentation}
        if plain == "collections.defaultdict":
            names = [*names, "__missing__", "default_factory"]
        if plain or is_exception:
            # It is read as the copy that it is, except where its class says otherwise.
            passed_on = SPECIAL_METHODS if plain else TO_TEXT | COMPARISONS
            for member in names:
                if member in passed_on:
                    members[member] = self.special_method(member)
                elif not member.startswith("_"):
                    members[member] = self.attribute(member)
            hashed_as = class_called(plain) if plain else object
            if hashed_as.__hash__:
                members["__hash__"] = hashed_as.__hash__
        else:
            members["__dict__"] = self.attribute("__dict__")
            for member in SPECIAL_METHODS.intersection(names):
                members[member] = self.special_method(member)
            if not any(type(base) is self.metaclass for base in bases):
                members["__repr__"] = self.special_method("__repr__")
            if (module, name) in POSES:
                members["__class__"] = property(lambda _: POSES[module, name])
                if name == "function":
                    members["__get__"] = bind
                elif name == "coroutine":
                    members["send"] = self.finish_coroutine()
        mirror: type = type.__new__(self.metaclass, name, tuple(bases), members)
        self.own_names[mirror] = names
        return mirror

    def attribute(self, name: str) -> Any:
        ask = self.ask

        class Attribute:
            def __get__(self, proxy: Any, mirror: Any) -> Any:
                return ask("getattr", mirror if proxy is None else proxy, name)

        return Attribute()

    def finish_coroutine(self) -> Any:
        """What it waits for needs an event loop in its own process, so its first step runs it whole."""

        def send(proxy: Any, _: Any) -> None:
            raise StopIteration(self.ask("await", proxy))

        return send

    def special_method(self, name: str) -> Any:
        def call(proxy: Any, /, *arguments: Any, **keywords: Any) -> Any:
            return self.ask("call", proxy, keywords or None, *arguments)

        def wait(proxy: Any) -> Generator[None, None, Any]:
            yield from ()
            return self.ask("await", proxy)

        def method(proxy: Any, *arguments: Any) -> Any:
            if self.is_wary:
                return self.referee.apply(proxy, name, arguments)
            return self.ask("special", proxy, name, *arguments)

        return {"__call__": call, "__await__": wait}.get(name, method)
