"""Decides whose each name in a request's statements is: Python's, or the submission's."""

from __future__ import annotations

import _ast
import builtins
import sys
from importlib import import_module

from judge_annotations import names_bound_in, walk
from judge_modules import BrokenSuite, is_standard_module, names_spelled
from judge_proxies import is_dunder
from judge_request import DEFINITIONS, is_assertion, parsed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType
    from typing import Any


def is_pythons(name: str) -> bool:
    return name in vars(builtins) or is_standard_module(name)


def has_member(module: Any, name: str) -> bool:
    """If it is a module of that package, as in `unittest.mock`, it is imported."""
    if hasattr(module, name):
        return True
    if not hasattr(module, "__path__"):
        return False
    try:
        import_module(f"{module.__name__}.{name}")
    except ImportError:
        return False
    return True


def steps(tree: Any) -> Iterator[tuple[set[str], bool]]:
    """The names that meet in each step of a program, and whether that step asserts something."""
    parts: list[Any]
    for node in walk(tree):
        if isinstance(node, (_ast.If, _ast.While, _ast.Assert)):
            parts = [node.test]
        elif isinstance(node, (_ast.For, _ast.AsyncFor)):
            parts = [node.target, node.iter]
        elif isinstance(node, _ast.stmt):
            parts = [node]
        else:
            continue
        if isinstance(node, DEFINITIONS):
            # What a function is given and what it gives meet its name.
            returns = [one for one in walk(node) if isinstance(one, _ast.Return)]
            parts = [getattr(node, "args", []), returns]
        inside = list(walk(parts))
        names = {one.id for one in inside if isinstance(one, _ast.Name)}
        names.update(one.arg for one in inside if isinstance(one, _ast.arg))
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        guarded = node.body if isinstance(node, _ast.If) else []
        asserts = isinstance(node, _ast.Assert) or any(map(is_assertion, inside))
        yield names, asserts or any(isinstance(one, _ast.Raise) for one in guarded)


def asserted_alone(sources: list[str], own: set[str]) -> set[str]:
    """The names that lead to an assertion which no name of the submission's leads to.

    Such are `sum` in `assert sum([1]) == 1`, and not `len` in `assert len(f()) == 1`.
    `own` has the submission's names, but for those of built-ins.
    """
    trees = [parsed(source) for source in sources]
    bound = names_bound_in(trees)
    # Steps that share a variable make one group.
    groups: list[tuple[set[str], bool]] = []
    for names, asserts in steps(trees):
        variables = (names & bound) - {"self"}
        for other, also_asserts in groups if variables else ():
            if variables & other:
                names, asserts = names | other, asserts or also_asserts
        if variables:
            groups = [group for group in groups if not variables & group[0]]
        groups.append((names, asserts))
    alone = set()
    for names, asserts in groups:
        if asserts and all(
            is_pythons(name) and name not in own for name in names - bound
        ):
            alone |= names - bound
    return alone


def in_doubt(name: str) -> BrokenSuite:
    return BrokenSuite(
        f"`{name}` is a built-in, but the program defines it too; set `function` to the name that the tests are about"
    )


class SubmissionNames(dict[str, object]):
    """The built-ins of statements, and behind those the standard modules and the submission's names."""

    def __init__(self, tester: Any, module: Any) -> None:
        # The interpreter looks some of these up without calling `__missing__`.
        super().__init__(
            (name, value) for name, value in vars(builtins).items() if is_dunder(name)
        )
        self.tester, self.module = tester, module
        self.function = tester.request.get("function")
        # Whether each of the submission's own names can be called.
        self.own: dict[str, bool] = dict(tester.submission.own_names(module))
        # The built-ins that the submission has too, unless the request has said which name it means.
        self.shadowed = set() if self.function else self.own.keys() & vars(builtins)
        # The setup, and the statements that have begun.
        self.sources: list[str] = []
        self.spelled: set[str] = set()
        self.was_used = False

    def refuse_doubt(self, sources: list[str]) -> None:
        if any(name in source for name in self.shadowed for source in sources):
            alone = asserted_alone(sources, self.own.keys() - self.shadowed)
            for name in sorted(self.shadowed & alone):
                raise in_doubt(name)

    def begin(self, source: str, code: CodeType) -> list[str]:
        """Gives the submission's names that the statement may look for in `globals()`."""
        self.sources.append(source)
        if (
            "globals" in source
            or "locals" in source
            or "vars()" in source
            or "dir()" in source
        ):
            self.spelled |= names_spelled(code) | {""}
        if not self.spelled:
            return []
        self.note_use()
        return [
            name
            for name, is_callable in self.own.items()
            if (is_callable or name in self.spelled)
            and (name == self.function or not is_pythons(name))
        ]

    def note_use(self) -> None:
        if not self.was_used:
            self.was_used = True
            self.tester.tell("used")

    def means_module(self, name: str) -> bool:
        """Whether the latest statement to have the name takes a member from it that the module has."""
        for source in reversed(self.sources):
            nodes = list(walk(parsed(source))) if name in source else []
            if any(getattr(node, "id", None) == name for node in nodes):
                return any(
                    isinstance(node, _ast.Attribute)
                    and getattr(node.value, "id", None) == name
                    and has_member(import_module(name), node.attr)
                    for node in nodes
                )
        return True

    def standard_module(self, name: str, code: CodeType) -> Any:
        module = import_module(name)
        for member in code.co_names:
            if f"{name}.{member}" in self.sources[-1]:
                has_member(module, member)
        return module

    def __missing__(self, name: str) -> Any:
        tester, remote = self.tester, self.tester.remote
        if name == self.function:
            self.note_use()
            value = self[name] = tester.submission.function(self.module)
            if remote:
                remote.labels[id(value)] = name
            return value
        if name == "type" and remote:
            return remote.true_type
        if name in vars(builtins):
            return vars(builtins)[name]
        if remote and name in remote.globals:
            return remote.globals[name]
        is_module = is_standard_module(name)
        if is_module and (name not in self.own or self.means_module(name)):
            return self.standard_module(name, sys._getframe(1).f_code)
        self.note_use()
        try:
            # It must not be remembered, if another statement could mean the module.
            if remote and not is_module:
                return remote.global_name(self.module, name)
            return getattr(self.module, name)
        except AttributeError:
            raise KeyError(name) from None
