"""Calls one function of a submission: `function.py SOURCE NAME`.

Each line of standard input is an argument in JSON, and standard output gets the result alone.
What the submission prints goes to standard error. So does a last line that starts with `judge: `,
which the judge adds to a failure's message.
"""

# A driver runs whatever the submission holds, and reports whatever it raises.
# ruff: noqa: S102, BLE001

from __future__ import annotations
import __future__

import _ast
import builtins
import io
import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, NoReturn


class InputWanted(BaseException):
    """Ends a top-level statement that asks for input."""


class CountingWriter(io.FileIO):
    written = 0

    def write(self, data: Any) -> int:
        CountingWriter.written += len(data)
        return super().write(data)


def note(text: str) -> None:
    os.write(2, f"\njudge: {text}\n".encode(errors="replace"))


def stop_statement(frame: FrameType, event: str, _: object) -> Any:
    if event == "line":
        raise InputWanted
    return stop_statement


def refuse_input() -> NoReturn:
    # A loop that asks again after a bare `except:` is ended as it enters the handler.
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_globals is not globals():
        frame.f_trace = stop_statement
        frame = frame.f_back
    sys.settrace(lambda *_: None)
    raise InputWanted


def mentions(node: object, name: str) -> bool:
    if isinstance(node, list):
        return any(mentions(item, name) for item in node)
    if not isinstance(node, _ast.AST):
        return False
    if name in (getattr(node, "id", None), getattr(node, "attr", None)):
        return True
    return any(mentions(getattr(node, field, None), name) for field in node._fields)


def is_trial(statement: Any, name: str) -> bool:
    """Whether a statement prints or asserts a call of the function, which could be slow."""
    called = getattr(getattr(statement, "value", None), "func", None)
    prints = isinstance(statement, _ast.Expr) and getattr(called, "id", None) == "print"
    return (prints or isinstance(statement, _ast.Assert)) and mentions(statement, name)


def load(path: str, name: str) -> tuple[dict[str, Any], list[BaseException]]:
    """Runs the top-level statements one by one, so that one which fails spoils no other."""
    module = type(sys)("submission")
    module.__file__ = path
    sys.modules["submission"] = module
    with open(path, "rb") as file:
        tree: Any = compile(file.read(), path, "exec", _ast.PyCF_ONLY_AST)
    failures: list[BaseException] = []
    is_loading, real_input = True, input
    builtins.input = lambda prompt="": (
        refuse_input() if is_loading else real_input(prompt)
    )

    class StandardInput(io.TextIOWrapper):
        def readline(self, size: int | None = -1, /) -> Any:
            return refuse_input() if is_loading else ""

    sys.stdin = StandardInput(io.BufferedReader(io.FileIO(0, closefd=False)), "utf-8")
    for statement in tree.body[:]:
        if is_trial(statement, name):
            continue
        tree.body, defined = [statement], vars(module).get(name)
        try:
            # Annotations are not evaluated, as `List[int]` is often left with no import.
            exec(
                compile(tree, path, "exec", __future__.annotations.compiler_flag),
                vars(module),
            )
        except MemoryError:
            raise
        except Exception as failure:
            failures.append(failure)
        except (InputWanted, SystemExit):
            pass
        sys.settrace(None)
        # A trial such as `add = add(1, 2)` must not lose the function.
        if callable(defined) and not callable(vars(module).get(name)):
            vars(module)[name] = defined
    is_loading = False
    return vars(module), failures


def show(failure: BaseException) -> None:
    import traceback

    own_frames = failure.__traceback__.tb_next if failure.__traceback__ else None
    traceback.print_exception(type(failure), failure, own_frames)
    sys.stderr.flush()


def owner_of(names: dict[str, Any], name: str) -> type | None:
    """The class whose method is meant, if it is no plain function."""
    classes = [value for value in names.values() if isinstance(value, type)]
    owners = [
        one for one in classes if one.__module__ == "submission" and hasattr(one, name)
    ]
    solution = [one for one in owners if one.__name__ == "Solution"]
    return next(iter(solution or ([] if callable(names.get(name)) else owners)), None)


def plain(value: Any) -> Any:
    """NumPy's numbers and arrays stand for the built-in ones."""
    if not hasattr(value, "tolist"):
        raise TypeError
    return value.tolist()


def main() -> int:
    path, name = sys.argv[1:3]
    sys.argv, sys.path[0] = [path], os.path.dirname(path)
    lines = sys.stdin.buffer.read().split(b"\n")
    arguments = [
        json.loads(line.decode(), strict=False) for line in lines if line.strip()
    ]
    results = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = printed = io.TextIOWrapper(
        CountingWriter(1, "w", closefd=False),
        "utf-8",
        "backslashreplace",
        line_buffering=True,
    )
    names, failures = load(path, name)
    owner = owner_of(names, name)
    if owner is None and not callable(names.get(name)):
        for failure in failures[:1]:
            show(failure)
        note(f"there is no function called {name}")
        return 1
    printed.flush()
    before = CountingWriter.written
    try:
        if owner is None:
            function = names[name]
        else:
            # A method that was written without `self` is called on the class.
            code = getattr(getattr(owner, name), "__code__", None)
            lacks_self = code and code.co_argcount == len(arguments)
            lacks_self = lacks_self and code and code.co_varnames[:1] != ("self",)
            function = getattr(owner if lacks_self else owner(), name)
        result = function(*arguments)
        if type(result).__name__ == "coroutine":
            import asyncio

            result = asyncio.run(result)
    except Exception as failure:
        printed.flush()
        for earlier in failures[:1] if isinstance(failure, NameError) else []:
            show(earlier)
        show(failure)
        if isinstance(failure, EOFError):
            note("the function asks for input, but it gets its values as arguments")
        return 1
    printed.flush()
    if result is None and CountingWriter.written > before:
        note("the function prints its result instead of returning it: use `return`")
    try:
        text = json.dumps(result, ensure_ascii=False, default=plain)
    except (TypeError, ValueError):
        text = f"<{type(result).__name__}> {result!r}"
    with results:
        results.write(text + "\n")
    return 0


# A thread that the top level left running must not hold up the result.
os._exit(main())
