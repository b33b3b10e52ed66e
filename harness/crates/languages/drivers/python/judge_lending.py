"""Decides what the submission may do with an object of the tests, whose methods run in their process.

A library's method could evaluate text there, or read the tests. So only what is listed here is lent.
"""

from __future__ import annotations

import sys
import types
from collections import UserString

from judge_proxies import SPECIAL_METHODS, is_dunder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from judge_files import SuiteFiles

# No public method of their objects runs text or opens a file by name.
SAFE_MODULES = {
    *("builtins", "abc", "typing", "enum", "numbers", "dataclasses", "contextlib"),
    *("collections", "collections.abc", "_collections", "itertools", "re"),
    *("functools", "operator", "io", "_io", "tempfile", "csv", "_csv"),
    *("random", "_random", "queue", "_queue", "threading", "_thread"),
    *("time", "ipaddress", "urllib.parse", "http", "unittest.mock"),
}
SAFE_CLASSES = {
    *("argparse.Namespace", "argparse._AttributeHolder", "types.SimpleNamespace"),
    *("numpy.random._generator.Generator", "numpy.random.mtrand.RandomState"),
}
SAFE_FUNCTIONS = (
    *(int, float, str, bool, list, tuple, set, dict),
    *(print, len, abs, max, min, sum, sorted, round, pow),
)
# With one of these in hand, the submission could read or change the tests.
NEVER_LENT = types.CodeType, types.FrameType, types.ModuleType
DESCRIPTORS = types.GetSetDescriptorType, types.MemberDescriptorType
METHODS = types.MethodType, types.BuiltinMethodType, types.MethodWrapperType
# With these it could rewrite what a mock has recorded.
MOCK_CONTROLS = "configure_mock", "attach_mock", "reset_mock", "mock_add_spec"
PUBLIC_DUNDERS = {"__name__", "__qualname__", "__module__", "__doc__", "__members__"}
PUBLIC_DUNDERS |= SPECIAL_METHODS


class Lending:
    def __init__(self, files: SuiteFiles, is_theirs: Callable[[Any], bool]) -> None:
        self.files, self.is_theirs = files, is_theirs
        self.known: dict[type, bool] = {}

    def is_tests_own(self, definition: Any) -> bool:
        return self.files.is_of_tests(sys.modules.get(definition.__module__))

    def has_safe_methods(self, cls: type) -> bool:
        if cls not in self.known:
            self.known[cls] = issubclass(cls, BaseException) or all(
                base.__module__ in SAFE_MODULES
                or f"{base.__module__}.{base.__name__}" in SAFE_CLASSES
                or self.is_tests_own(base)
                for base in cls.__mro__
            )
        return self.known[cls]

    def is_safe(self, target: Any) -> bool:
        cls = type(target)
        if self.is_theirs(target) or any(target is one for one in SAFE_FUNCTIONS):
            return True
        # The class of a lent object crosses with it, but to call `FileIO` would open any file.
        if issubclass(cls, type):
            is_known = issubclass(target, BaseException) or self.is_tests_own(target)
            return is_known and self.has_safe_methods(target)
        # A test may pass a method of its own, or an assertion, as a callback.
        if cls is types.MethodType:
            function = target.__func__
            if self.is_safe(function) or function.__module__ == "unittest.case":
                return True
        if cls in METHODS:
            owner = target.__self__
            if isinstance(owner, types.ModuleType):
                return owner.__name__ in ("math", "_operator")
            if isinstance(owner, type):
                return self.has_safe_methods(owner)
            return owner is not None and self.is_safe(owner)
        if cls is types.FunctionType:
            # `create_autospec` makes a function that calls a mock.
            if "mock" in vars(target):
                return self.is_safe(target.mock)
            # A temporary file wraps the methods of the real one.
            if target.__globals__.get("__name__") == "tempfile":
                return self.is_safe(vars(target).get("__wrapped__", open))
            is_own = self.files.holds(target.__code__.co_filename)
            return (
                is_own
                or self.is_tests_own(target)
                or target.__module__ == "unittest.mock"
            )
        if cls in DESCRIPTORS or not self.has_safe_methods(cls):
            return False
        return all(map(self.is_safe, self.wrapped_by(target)))

    def wrapped_by(self, target: Any) -> list[Any]:
        """What a library's object passes its calls on to."""
        if self.is_tests_own(type(target)):
            return []
        names = getattr(target, "__dict__", {})
        wrapped = [names.get(name) for name in ("_mock_wraps", "__wrapped__")]
        if type(target).__module__ == "functools":
            wrapped.append(getattr(target, "func", None))
        if callable(names.get("_mock_side_effect")):
            wrapped.append(names["_mock_side_effect"])
        return [one for one in wrapped if one is not None]

    def may_reach(self, operation: str, target: Any, name: str) -> bool:
        """An instance of the tests' own class, such as a tree's node, is open. Others have a public face."""
        cls = type(target)
        # The fields of a format string can lead to any attribute.
        if name in ("format", "format_map") and isinstance(target, (str, UserString)):
            return False
        if not issubclass(cls, type) and self.is_tests_own(cls):
            return not is_dunder(name) or (
                operation == "getattr" and name in ("__dict__", *PUBLIC_DUNDERS)
            )
        is_public = not name.startswith("_") and name not in MOCK_CONTROLS
        if operation == "getattr":
            return is_public or name in PUBLIC_DUNDERS
        if cls is types.FunctionType:
            return is_public and "mock" not in (name, *vars(target))
        return is_public and cls.__module__ == "argparse"
