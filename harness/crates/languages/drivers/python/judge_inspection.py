"""Makes the functions that look inside an object tell the truth about one of the submission's.

By themselves they would describe its proxy. Each is replaced only for tests that name it.
"""

from __future__ import annotations

import builtins
import sys
from importlib import import_module

from judge_comparing import full_name
from judge_modules import StandIn, SubmissionModule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The submission's process runs these for its own objects. Each has the name of its module.
ASKED = {
    **dict.fromkeys(["is_dataclass", "fields", "asdict", "astuple"], "dataclasses"),
    "dataclasses": "dataclasses",
    **dict.fromkeys(["isabstract", "ismethod", "iscoroutinefunction"], "inspect"),
}
CLASS_CHECKS = "isinstance", "issubclass", "assertIsInstance", "assertNotIsInstance"
SOURCE_READERS = "getsource", "getsourcelines"
STACK_READERS = "currentframe", "_getframe", "stack", "extract_stack", "format_stack"
TABLE_CHECKS = "assert_frame_equal", "assert_series_equal", "assert_index_equal"
WORDS = [
    *ASKED,
    *CLASS_CHECKS,
    *SOURCE_READERS,
    *STACK_READERS,
    *TABLE_CHECKS,
    "doctest",
]


def divert(
    owner: Any, name: str, is_theirs: Callable[[Any], bool], instead: Callable[..., Any]
) -> None:
    """Has `instead` take the calls of a function in which one of the arguments is the submission's."""
    real = getattr(owner, name)

    def diverted(*arguments: Any, **keywords: Any) -> Any:
        function = instead if any(map(is_theirs, arguments)) else real
        return function(*arguments, **keywords)

    setattr(owner, name, diverted)


def refuse_doctests(is_theirs: Callable[[Any], bool], error: Callable[[], Any]) -> None:
    """The examples in the submission's docstrings are its code, which must not run among the tests."""

    def refuse(*_: Any, **__: Any) -> None:
        raise error()

    divert(import_module("doctest").DocTestFinder, "find", is_theirs, refuse)


def stands_in(value: Any) -> bool:
    return type(value) in (StandIn, SubmissionModule)


class TrueType:
    """It is `type` in the tests' own code, and gives a library's class where that would give its mirror."""

    def __init__(self, remote: Any) -> None:
        self.remote = remote

    def install(self) -> None:
        for module in list(sys.modules.values()):
            if not stands_in(module) and self.remote.files.is_of_tests(module):
                vars(module).setdefault("type", self)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if len(arguments) != 1:
            name, bases, members = arguments
            module = {"__module__": sys._getframe(1).f_globals["__name__"]}
            return type(name, bases, {**module, **members}, **keywords)
        cls, metaclass = type(arguments[0]), self.remote.mirrors.metaclass
        if cls is metaclass:
            cls = self.remote.ask("library", "builtins", "type", {}, *arguments)
        if type(cls) is metaclass:
            cls = self.namesake(cls)
        elif cls is SubmissionModule:
            cls = type(sys)
        return self if cls is type else cls

    def namesake(self, mirror: type) -> type:
        """A test may call what it gets, so the submission cannot pick just any class."""
        module, name = full_name(mirror)
        if module == "builtins":
            classes = object.__subclasses__()
            found = [one for one in classes if full_name(one) == (module, name)]
            return found[0] if found else mirror
        owner = sys.modules.get(module)
        ours = None if stands_in(owner) else getattr(owner, name, None)
        frame: Any = sys._getframe()
        while frame and isinstance(ours, type):
            code = frame.f_code
            is_named = name in code.co_names or id(ours) in map(
                id, frame.f_locals.values()
            )
            if is_named and self.remote.files.holds(code.co_filename):
                return ours
            frame = frame.f_back
        return mirror

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, type)

    def __subclasscheck__(self, cls: Any) -> bool:
        return issubclass(cls, type)

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return (type,)

    def __getattribute__(self, name: str) -> Any:
        is_ours = name in ("remote", "install", "namesake", "__mro_entries__")
        return object.__getattribute__(self, name) if is_ours else getattr(type, name)

    def __getitem__(self, key: Any) -> Any:
        return type[key]

    def __repr__(self) -> str:
        return repr(type)


class Inspection:
    def __init__(self, remote: Any) -> None:
        self.remote, self.metaclass = remote, remote.mirrors.metaclass

    def is_theirs(self, value: Any) -> bool:
        return self.remote.mirrors.is_theirs(value) or stands_in(value)

    def follow(self, word: str) -> None:
        cannot_cross = self.remote.cannot_cross
        if word in ASKED:
            self.ask_there(ASKED[word], "replace" if word == "dataclasses" else word)
        elif word in CLASS_CHECKS:
            name = "issubclass" if word == "issubclass" else "isinstance"
            self.match_by_name(name)
        elif word in SOURCE_READERS:
            self.refuse("inspect", word, "it reads the submission's source")
        elif word in TABLE_CHECKS:
            self.refuse("pandas.testing", word, "it compares pandas objects")
        elif word in STACK_READERS:
            sys.addaudithook(self.refuse_stack)
        else:
            why = "it runs the examples in the submission's docstrings"
            refuse_doctests(self.is_theirs, lambda: cannot_cross(why))

    def refuse(self, module: str, name: str, why: str) -> None:
        def refuse(*_: Any, **__: Any) -> None:
            raise self.remote.cannot_cross(why)

        # The name may be that of a function of the tests' own.
        try:
            divert(import_module(module), name, self.is_theirs, refuse)
        except ImportError:
            return

    def refuse_stack(self, event: str, _: object) -> None:
        """A test's callback would not find the submission among its callers."""
        if event != "sys._getframe" or not self.remote.callbacks_running:
            return
        # To ask for a frame would bring us here again.
        try:
            raise LookupError
        except LookupError as error:
            frame: Any = error.__traceback__.tb_frame.f_back  # type: ignore[union-attr]
        while frame.f_globals.get("__name__") in ("inspect", "traceback"):
            frame = frame.f_back
        if self.remote.files.holds(frame.f_code.co_filename):
            why = "it looks for the submission in the call stack"
            raise self.remote.cannot_cross(why)

    def ask_there(self, module: str, name: str) -> None:
        def ask(*arguments: Any, **keywords: Any) -> Any:
            return self.remote.ask("library", module, name, keywords, *arguments)

        divert(import_module(module), name, self.is_theirs, ask)

    def extends(self, mirror: type, wanted: Any) -> bool:
        if type(wanted) is tuple:
            return any(self.extends(mirror, one) for one in wanted)
        name = getattr(wanted, "__module__", ""), getattr(wanted, "__name__", "")
        return type(wanted) is not self.metaclass and any(
            type(base) is self.metaclass and (base.__module__, base.__name__) == name
            for base in mirror.__mro__
        )

    def match_by_name(self, name: str) -> None:
        """A library's class, such as `Enum`, is only mirrored among the bases of the submission's."""
        real, metaclass = getattr(builtins, name), self.metaclass

        def check(value: Any, wanted: Any, /) -> bool:
            if real(value, wanted):
                return True
            cls = value if name == "issubclass" else type(value)
            if type(cls) is not metaclass:
                return False
            # A library that was told so would go on to use the insides of the object.
            caller = sys._getframe(1)
            is_test = self.remote.files.holds(caller.f_code.co_filename)
            is_assertion = caller.f_globals.get("__name__") == "unittest.case"
            return (is_test or is_assertion) and self.extends(cls, wanted)

        if real.__module__ != __name__:
            setattr(builtins, name, check)
