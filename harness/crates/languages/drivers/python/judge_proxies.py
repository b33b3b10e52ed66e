"""Stands in for the objects and classes of the other process.

Each of its classes gets a mirror here with the same name and bases, so `isinstance` and `except`
need not ask it. An instance of a mirror is a proxy, which passes on whatever is done to it.
"""

from __future__ import annotations

import types

from judge_values import extended_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator
    from typing import Any


def dunders(words: str) -> set[str]:
    return {f"__{word}__" for word in words.split()}


OPERATORS = "add sub mul matmul truediv floordiv mod pow lshift rshift and or xor"
COMPARISONS = dunders("eq ne lt le gt ge")
SUBTRACTIONS = dunders("sub rsub isub")
MEASURES = dunders("abs round float int index complex pow mul truediv")
TO_TEXT = dunders("str repr format")
SPECIAL_METHODS = {
    *COMPARISONS,
    *TO_TEXT,
    *(f"__{side}{name}__" for name in OPERATORS.split() for side in ("", "r", "i")),
    *dunders("""
        divmod rdivmod neg pos abs invert round floor ceil trunc int float complex index bool bytes
        hash len iter next reversed contains getitem setitem delitem enter exit call await fspath
    """),
}
# What `isinstance` may take a proxy for. None of these has a value that a test could compare.
POSES = {
    cls.__name__: cls
    for cls in (
        *(types.FunctionType, types.GeneratorType, types.CoroutineType),
        *(map, filter, zip, enumerate, property, staticmethod, classmethod),
    )
}
# What a class may have of these is no concern of Python's own, so a mirror asks for them.
CLASS_DUNDERS = dunders("members annotations slots abstractmethods match_args")


class CannotCross(BaseException):
    """The tests do something that needs the submission in their own process."""


def is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def names_to_mirror(cls: type) -> list[str]:
    """The special methods of a class itself. If it extends a plain class, its public names too."""
    has_contents = extended_name(cls) != ""
    return [
        name
        for name, value in vars(cls).items()
        if (name in SPECIAL_METHODS and value is not None)
        or (has_contents and not name.startswith("_"))
    ]


def bind(function: Any, owner: Any, cls: Any = None) -> Any:
    """A function that is put in a class, as a patch is, becomes a method."""
    return function if owner is None else types.MethodType(function, owner)


class Mirrors:
    """`ask` has the other process do something. If `is_wary`, that process is the submission's."""

    def __init__(self, ask: Callable[..., Any], is_wary: bool) -> None:
        self.ask, self.is_wary = ask, is_wary
        # The proxies that came of subtracting a number, by their `id`.
        self.differences: set[int] = set()

        class Mirror(type):
            def __new__(cls, name: str, *_: Any) -> Any:
                why = f"the class {name} extends a class of the other process"
                raise ask("cannot cross", why)

            def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
                return ask("call", cls, keywords or None, *arguments)

            def __getattr__(cls, name: str) -> Any:
                if is_dunder(name) and name not in CLASS_DUNDERS:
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

            if is_wary:
                __init__ = property(lambda cls: ask("getattr", cls, "__init__"))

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

    def mirror(
        self, module: str, name: str, bases: list[type], names: list[str]
    ) -> type:
        bases = [base for base in bases if base is not object]
        if not any(type(base) is self.metaclass for base in bases):
            bases.insert(0, self.root)
        is_exception = any(issubclass(base, BaseException) for base in bases)
        has_contents = any(extended_name(base) for base in bases)
        members: dict[str, Any] = {"__module__": module, "__doc__": self.documentation}
        if has_contents or is_exception:
            # It is compared, hashed and read as the copy that it is.
            for member in names:
                if member in TO_TEXT:
                    members[member] = self.special_method(member)
                elif not member.startswith("_"):
                    members[member] = self.attribute(member)
        else:
            members["__dict__"] = self.attribute("__dict__")
            for member in SPECIAL_METHODS.intersection(names):
                members[member] = self.special_method(member)
            if not any(type(base) is self.metaclass for base in bases):
                members["__repr__"] = self.special_method("__repr__")
            if module == "builtins" and name in POSES:
                members["__class__"] = property(lambda _: POSES[name])
                if name == "function":
                    members["__get__"] = bind
                elif name == "coroutine":
                    members["send"] = self.finish_coroutine()
        mirror: type = type.__new__(self.metaclass, name, tuple(bases), members)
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
                return self.apply_warily(proxy, name, arguments)
            return self.ask("special", proxy, name, *arguments)

        return {"__call__": call, "__await__": wait}.get(name, method)

    def apply_warily(self, proxy: Any, name: str, arguments: tuple[Any, ...]) -> Any:
        """A submission's object has no say in whether it equals a test's value, or is close to it."""
        is_with_ours = bool(arguments) and not self.is_proxy(arguments[0])
        if name in COMPARISONS and is_with_ours:
            return NotImplemented
        result = self.ask("special", proxy, name, *arguments)
        # `abs(result - expected) < 1e-6` is a comparison too.
        is_difference = name in SUBTRACTIONS and is_with_ours
        if not is_difference and id(proxy) not in self.differences:
            return result
        if self.is_proxy(result) and not extended_name(type(result)):
            self.differences.add(id(result))
        elif (is_difference or name in MEASURES) and result is not NotImplemented:
            raise TypeError(
                f"a {type(proxy).__name__} cannot be compared with a number"
            )
        return result
