"""Reads the statements of a batch request, for faults that no program could mend.

To parse a statement costs more than to run it. So a look at its text first picks out those that could
have a fault, and only their trees decide.
"""

from __future__ import annotations

import _ast
from types import CodeType

from judge_annotations import walk
from judge_modules import BrokenSuite, is_standard_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

DEFINITIONS = _ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef
# The starts of the names of functions that fail a test, and of those that only give an answer.
ASSERTERS = "assert", "fail", "raises", "warns", "exit", "quit"
COMPARERS = "isclose", "allclose", "array_equal", "isinstance"
UNITTEST_LOADERS = {"main", "TestLoader", "defaultTestLoader"}


def compiled(source: str, path: str, label: str) -> CodeType:
    try:
        return compile(source, path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise BrokenSuite(f"{label} is not valid Python: {error}") from None


def parsed(source: str) -> Any:
    return compile(source, "<test>", "exec", _ast.PyCF_ONLY_AST, True)


def name_of(node: Any) -> str:
    return str(getattr(node, "id", None) or getattr(node, "attr", ""))


def is_assertion(node: Any) -> bool:
    if isinstance(node, _ast.Call):
        return name_of(node.func).startswith(ASSERTERS)
    return isinstance(node, (_ast.Assert, _ast.Raise))


def imports_library(node: Any) -> bool:
    """One from outside the standard library could hold the assertions."""
    if isinstance(node, _ast.Import):
        names = [alias.name for alias in node.names]
    else:
        names = [node.module or ""] if isinstance(node, _ast.ImportFrom) else []
    return not all(is_standard_module(name.partition(".")[0]) for name in names)


def is_comparison(node: Any) -> bool:
    if isinstance(node, _ast.Call):
        return name_of(node.func) in COMPARERS
    return isinstance(node, _ast.Compare)


def is_unasserted(expression: Any) -> bool:
    """Whether it works out a truth value, and at most prints it."""
    if isinstance(expression, _ast.Call) and name_of(expression.func) == "print":
        return any(map(is_comparison, walk(expression)))
    if isinstance(expression, _ast.Tuple):
        return any(map(is_unasserted, expression.elts))
    if isinstance(expression, _ast.UnaryOp):
        return isinstance(expression.op, _ast.Not)
    if isinstance(expression, _ast.BoolOp):
        return is_unasserted(expression.values[-1])
    return is_comparison(expression)


def check_statement(source: str, label: str) -> None:
    is_in_brackets = source.startswith(("assert(", "assert ("))
    if "assert" in source and "#" not in source[:1] and not is_in_brackets:
        return
    body = parsed(source).body
    if not body:
        raise BrokenSuite(f"{label} is blank")
    if is_in_brackets and isinstance(body[0].test, _ast.Tuple):
        raise BrokenSuite(f"{label} cannot fail, as it asserts a tuple")
    values = [one.value for one in body if isinstance(one, _ast.Expr)]
    if any(map(is_unasserted, values)) and not any(map(is_assertion, walk(body))):
        raise BrokenSuite(f"{label} compares, but asserts nothing; write `assert`")


def tests_defined(source: str, code: CodeType) -> Iterator[tuple[str, bool]]:
    """Each function or class that is named as a test and may go unused, and whether it is a class."""
    for inner in code.co_consts:
        if not isinstance(inner, CodeType) or f"\n{inner.co_name}(" in source:
            continue
        is_class = "__module__" in inner.co_names
        if is_class and any(name.startswith("test") for name in inner.co_names):
            yield inner.co_name, True
        elif not is_class and inner.co_name.startswith(("test", "check")):
            yield inner.co_name, False


def is_used(wanted: set[str], sources: list[str]) -> bool:
    likely = [one for one in sources if any(name in one for name in wanted)]
    # The use comes after the definition, which is often much longer.
    return any(
        name_of(node) in wanted for one in likely[::-1] for node in walk(parsed(one))
    )


def check_request(setup: str, statements: list[str]) -> dict[str, CodeType]:
    """Gives the code of each statement."""
    codes, sources = {}, [setup, *statements]
    for number, source in enumerate(statements, 1):
        label = f"test {number}"
        codes[source] = code = compiled(source, "<test>", label)
        check_statement(source, label)
        for name, is_class in tests_defined(source, code):
            runners = UNITTEST_LOADERS if is_class else set()
            if not is_used({name, "globals", "locals", *runners}, sources):
                how = "`unittest.main()`" if is_class else "a call of it"
                raise BrokenSuite(
                    f"{label} defines {name}, but nothing runs that; add {how}, or give `tests` the path of a suite"
                )
    if not any("assert" in source for source in sources):
        compiled(setup, "<setup>", "the setup")
        nodes = [node for source in sources for node in walk(parsed(source))]
        if not any(is_assertion(node) or imports_library(node) for node in nodes):
            raise BrokenSuite("the tests assert nothing; write `assert`")
    return codes
