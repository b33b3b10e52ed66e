"""Lets an annotation such as `List[int]` go without its import, and leaves all others as they are."""

from __future__ import annotations

import _ast
import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

FUNCTIONS = _ast.FunctionDef, _ast.AsyncFunctionDef
BLOCKS = "body", "orelse", "finalbody", "handlers", "cases"


def walk(root: Any) -> Iterator[Any]:
    """As `ast.walk`, whose module takes longer to import than most cases take to run."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, _ast.AST):
            yield node
            waiting += [getattr(node, field, None) for field in node._fields]


def names_bound_in(root: Any) -> set[str]:
    names = set()
    for node in walk(root):
        if isinstance(node, _ast.Name) and not isinstance(node.ctx, _ast.Load):
            names.add(node.id)
        elif isinstance(node, _ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, _ast.arg):
            names.add(node.arg)
        elif isinstance(getattr(node, "name", None), str):
            names.add(node.name)
    return names


def annotations_in(
    statement: Any, is_in_function: bool
) -> Iterator[tuple[Any, str, bool]]:
    """The node and the field that hold each annotation, and whether it is evaluated only in a call."""
    if isinstance(statement, FUNCTIONS):
        given = statement.args
        listed = [*given.posonlyargs, *given.args, *given.kwonlyargs]
        for parameter in [*listed, given.vararg, given.kwarg]:
            if parameter and parameter.annotation:
                yield parameter, "annotation", is_in_function
        if statement.returns:
            yield statement, "returns", is_in_function
        is_in_function = True
    elif isinstance(statement, _ast.AnnAssign):
        yield statement, "annotation", is_in_function
    for block in BLOCKS:
        for inner in getattr(statement, block, ()):
            yield from annotations_in(inner, is_in_function)


def mend(statement: Any, program: list[Any], defined: dict[str, Any]) -> None:
    """Rewrites the annotations of a top-level statement that would raise `NameError`."""
    bound: dict[bool, set[str]] = {}
    for holder, field, is_in_function in annotations_in(statement, False):
        annotation = getattr(holder, field)
        used = {node.id for node in walk(annotation) if isinstance(node, _ast.Name)}
        unknown = used - defined.keys() - vars(builtins).keys()
        if not unknown:
            continue
        if is_in_function not in bound:
            # A class has no name yet while its own body runs.
            inside = [getattr(statement, field) for field in statement._fields]
            bound[is_in_function] = names_bound_in(
                program if is_in_function else inside
            )
        unknown -= bound[is_in_function]
        if unknown:
            setattr(holder, field, without(unknown, annotation))


def without(unknown: set[str], annotation: Any) -> Any:
    """Takes the `unknown` names from `typing`, or else leaves the annotation as text."""
    import ast
    import typing

    class FromTyping(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            if node.id not in unknown:
                return node
            return ast.parse(f"__import__('typing').{node.id}", mode="eval").body

    if unknown <= set(typing.__all__):
        mended = FromTyping().visit(annotation)
    else:
        mended = ast.Constant(ast.unparse(annotation))
    for node in ast.walk(mended):
        ast.copy_location(node, annotation)
    return mended
