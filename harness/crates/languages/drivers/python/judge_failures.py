"""Words a failed test: the call, what it returned, and what the test expected."""

# To show a value runs its `__repr__`, which may be the submission's.
# ruff: noqa: BLE001

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType
    from typing import Any

SHOWN_CHARACTERS = 200
SHOWN_LINES = 12
EQUALITY_METHODS = """
    assertEqual assertIs assertAlmostEqual assertCountEqual assertListEqual assertTupleEqual
    assertSetEqual assertDictEqual assertSequenceEqual assertMultiLineEqual
"""


def clip(text: str, most: int = SHOWN_CHARACTERS) -> str:
    return text if len(text) <= most else text[:most] + "…"


def shown(value: Any) -> str:
    import reprlib

    brief = reprlib.Repr()
    brief.maxlist = brief.maxtuple = brief.maxdict = brief.maxset = 30
    brief.maxstring = brief.maxother = brief.maxlong = SHOWN_CHARACTERS
    brief.maxlevel = 3
    try:
        return clip(brief.repr(value))
    except BaseException:
        return f"<{type(value).__name__}>"


class Call:
    def __init__(
        self, name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> None:
        self.name, self.arguments, self.keywords = name, arguments, keywords
        # It holds the result once there is one.
        self.result: list[Any] = []

    def keep_arguments(self) -> None:
        """Is called before the call's changes to its arguments are made."""
        if not self.result:
            self.arguments = tuple(
                value.copy() if type(value) in (list, dict, set) else value
                for value in self.arguments
            )

    def __str__(self) -> str:
        words = [shown(value) for value in self.arguments]
        words += [f"{name}={shown(value)}" for name, value in self.keywords.items()]
        return f"{clip(self.name)}({clip(', '.join(words))})"


def text_of(error: BaseException) -> str:
    try:
        text = str(error)
    except BaseException:
        text = ""
    lines = [clip(line) for line in clip(text, 4000).strip().splitlines()]
    said = "\n".join(lines[:SHOWN_LINES])
    return type(error).__name__ + (f": {said}" if said else "")


class FailedLine:
    """The statement of the tests at which an exception came."""

    def __init__(self, trace: TracebackType, source: str) -> None:
        import ast

        self.trace, self.text = trace, ""
        self.statement: Any = None
        # The walk reaches inner statements last.
        for node in ast.walk(ast.parse(source)):
            if not isinstance(node, ast.stmt):
                continue
            if node.lineno <= trace.tb_lineno <= (node.end_lineno or 0):
                self.statement = node
        if self.statement:
            first, *_ = ast.unparse(self.statement).splitlines()
            self.text = clip(first)

    def place(self) -> str:
        path = self.trace.tb_frame.f_code.co_filename
        if path.startswith("<"):
            return self.text
        return f"{os.path.basename(path)}, line {self.trace.tb_lineno}: {self.text}"

    def names(self) -> set[str]:
        import ast

        nodes = ast.walk(self.statement) if self.statement else ()
        return {node.id for node in nodes if isinstance(node, ast.Name)}

    def value_of(self, expression: Any) -> list[Any]:
        """Evaluates a part of the statement again, unless that could do anything."""
        import ast

        if any(
            isinstance(node, (ast.Call, ast.Attribute)) for node in ast.walk(expression)
        ):
            return []
        frame = self.trace.tb_frame
        code = compile(ast.Expression(expression), "<value>", "eval")
        try:
            return [eval(code, frame.f_globals, frame.f_locals)]
        except BaseException:
            return []

    def identified(self, result: list[Any]) -> list[Any]:
        """The two values that the statement asserts to be one object, where both are known."""
        import ast

        inner = self.trace.tb_next
        if inner and inner.tb_frame.f_code.co_name == "assertIs":
            names = inner.tb_frame.f_code.co_varnames[1:3]
            return [inner.tb_frame.f_locals[name] for name in names]
        test = getattr(self.statement, "test", None)
        if not isinstance(test, ast.Compare) or not isinstance(test.ops[0], ast.Is):
            return []
        sides = test.left, test.comparators[0]
        pair = [one for side in sides for one in self.value_of(side) or result]
        return pair if len(pair) == 2 and pair[0] is not pair[1] else []

    def compared(self, result: list[Any]) -> tuple[str, str] | None:
        """What the statement got and what it expected, if it asserts that two things are equal."""
        import ast

        inner = self.trace.tb_next
        if inner and inner.tb_frame.f_code.co_name in EQUALITY_METHODS.split():
            code, given = inner.tb_frame.f_code, inner.tb_frame.f_locals
            got, expected = (given[name] for name in code.co_varnames[1:3])
            if result and expected is result[0] and got is not result[0]:
                got, expected = expected, got
            return shown(got), shown(expected)
        test = getattr(self.statement, "test", None)
        if not isinstance(self.statement, ast.Assert) or not isinstance(
            test, ast.Compare
        ):
            return None
        if len(test.ops) != 1 or not isinstance(test.ops[0], (ast.Eq, ast.Is)):
            return None
        left, right = test.left, test.comparators[0]
        left_value, right_value = self.value_of(left), self.value_of(right)
        is_result = bool(result and right_value) and right_value[0] is result[0]
        if is_result or (
            left_value and not right_value and not isinstance(left, ast.Name)
        ):
            left_value, right_value, right = right_value, left_value, left
        got = shown(left_value[0]) if left_value else ""
        return got, shown(right_value[0]) if right_value else clip(ast.unparse(right))


def failed_line(
    error: BaseException, source_of: Callable[[str], str | None]
) -> FailedLine | None:
    found, trace = None, error.__traceback__
    while trace:
        source = source_of(trace.tb_frame.f_code.co_filename)
        if source is not None:
            found = trace, source
        trace = trace.tb_next
    return FailedLine(*found) if found else None


def describe(
    error: BaseException,
    raised_at: str | None,
    call: Call | None,
    line: FailedLine | None,
) -> dict[str, Any]:
    """`raised_at` is set if the exception is the submission's, whose own assertions are crashes."""
    result = call.result if call else []
    is_assertion = isinstance(error, AssertionError) or type(error).__name__ == "Failed"
    report: dict[str, Any] = {"outcome": "failed"}
    said = text_of(error)
    if raised_at is not None or not is_assertion:
        report["outcome"] = "error"
        said += f" ({clip(raised_at)})" if raised_at else ""
        if call and result:
            lines = [said, f"after {call} returned {shown(result[0])}"]
        else:
            lines = [f"{call}: {said}" if call else said]
    else:
        got, expected = (line and line.compared(result)) or ("", "")
        returned = shown(result[0]) if result else ""
        words = [f"returned {returned}"] if returned else []
        if got and got != returned:
            words.append(f"the test got {got}" if returned else f"got {got}")
        if expected:
            words.append(f"expected {expected}")
            report.update(expected=expected, returned=got or returned)
        lines = [(f"{call}: " if call else "") + ", ".join(words)] if words else []
        # The framework's own comparison adds nothing to values that are shown whole.
        if expected and "…" not in lines[0] and "..." not in lines[0] and "\n" in said:
            _, separator, own_words = str(error).rpartition(" : ")
            said = said.splitlines()[0] + (
                clip(separator + own_words) if separator else ""
            )
        if said != "AssertionError" or not lines:
            lines.append(said)
    if line:
        lines.append(line.place())
    return {**report, "message": "\n".join(lines)}
