"""Loads a submission and finds its function, for function cases and for tests alike."""

# A driver runs whatever the submission holds, and reports whatever it raises.
# ruff: noqa: S102

from __future__ import annotations
import __future__

import _ast
import builtins
import io
import os
import sys

from judge_annotations import mend, names_bound_in, walk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType, ModuleType
    from typing import Any, NoReturn

OUR_FOLDER = os.path.dirname(__file__)
POSTPONED_ANNOTATIONS = __future__.annotations.compiler_flag
TAKES_ANY_NUMBER = 0x04
LEETCODE = "leetcode"


class InputWanted(BaseException):
    """Ends a top-level statement that asks for input."""


class NoSuchFunction(NameError):
    pass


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


class EmptyInput(io.TextIOWrapper):
    refuses = False

    def readline(self, size: int | None = -1, /) -> Any:
        return refuse_input() if EmptyInput.refuses else ""


def take_standard_streams() -> tuple[int, int]:
    """Gives the real input and output. From now on the one is empty, and the other is standard error."""
    taken = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdin = EmptyInput(io.BufferedReader(io.FileIO(0, closefd=False)), "utf-8")
    return taken


def flush_printed() -> None:
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except (AttributeError, OSError, ValueError):
            # The submission has closed or replaced it.
            pass


def show(failure: BaseException, folder: str) -> None:
    """Prints a traceback that has none of our frames, with paths from this folder."""
    import traceback

    shown = traceback.TracebackException.from_exception(failure)
    shown.stack[:] = [
        frame for frame in shown.stack if not frame.filename.startswith(OUR_FOLDER)
    ]
    text = "".join(shown.format()).replace(os.path.join(folder, ""), "")
    os.write(2, text.encode(errors="replace"))


def is_trial(statement: Any, name: str) -> bool:
    """Whether a statement prints or asserts a call of the function, which could be slow."""
    called = getattr(getattr(statement, "value", None), "func", None)
    prints = isinstance(statement, _ast.Expr) and getattr(called, "id", None) == "print"
    return (prints or isinstance(statement, _ast.Assert)) and any(
        name in (getattr(node, "id", None), getattr(node, "attr", None))
        for node in walk(statement)
    )


def code_of(function: Any) -> Any:
    """The code below any decorators, or None if it was not written in Python."""
    for _ in range(100):
        if not hasattr(function, "__wrapped__"):
            break
        function = function.__wrapped__
    return getattr(function, "__code__", None)


def accepts(function: Any, count: int) -> bool:
    code = getattr(function, "__code__", None)
    if code is None:
        return True
    optional = len(function.__defaults__ or ())
    has_room = count <= code.co_argcount or code.co_flags & TAKES_ANY_NUMBER
    return bool(has_room and count >= code.co_argcount - optional)


def lacks_self(method: Any, count: int) -> bool:
    code = getattr(method, "__code__", None)
    return bool(
        code and code.co_argcount == count and code.co_varnames[:1] != ("self",)
    )


class Submission:
    """The program in `path`, and the other files of its folder."""

    def __init__(self, path: str, prelude: str, function: str, loading: str) -> None:
        self.path, self.prelude, self.function_name = path, prelude, function
        self.folder, self.starting_folder = os.path.dirname(path), os.getcwd()
        self.is_forgiving = loading == "forgiving"
        # What the top level raised, and was forgiven.
        self.failures: list[BaseException] = []
        # What the submission itself last gave the function's name to.
        self.defined: Any = None
        self.from_prelude: set[int] = set()
        self.has_entered = False
        self.our_arguments = sys.argv

    def enter(self) -> None:
        """Lets the submission import its own files, even those named like a module that we use."""
        if self.has_entered:
            return
        self.has_entered = True
        # A test may have put its own there.
        if sys.argv is self.our_arguments:
            sys.argv = [self.path]
        sys.path.insert(0, self.folder)
        for file in os.listdir(self.folder):
            name = file.removesuffix(".py")
            is_main = file == os.path.basename(self.path)
            if name != file and not is_main and name not in sys.builtin_module_names:
                sys.modules.pop(name, None)

    def run_prelude(self, names: dict[str, Any]) -> None:
        if self.prelude == LEETCODE:
            import judge_leetcode

            judge_leetcode.provide(names, self.path)
        elif self.prelude:
            with io.FileIO(self.prelude) as file:
                code = compile(file.read(), self.prelude, "exec", dont_inherit=True)
            exec(code, names)
            self.from_prelude = {id(value) for value in names.values()}

    def load(self, name: str = "submission", path: str = "") -> ModuleType:
        """Imports the main source, or the one in `path`, as a module of this name."""
        module = type(sys)(name)
        module.__file__ = path or self.path
        module.__package__ = name.rpartition(".")[0]
        self.run_prelude(vars(module))
        self.enter()
        sys.modules[name] = module
        self.defined = None
        EmptyInput.refuses = self.is_forgiving
        try:
            self.run_top_level(module.__file__, vars(module))
        finally:
            EmptyInput.refuses = False
        return module

    def run_top_level(self, path: str, names: dict[str, Any]) -> None:
        """Runs the statements one by one, so that one which fails need spoil no other."""
        with io.FileIO(path) as file:
            tree: Any = compile(file.read(), path, "exec", _ast.PyCF_ONLY_AST, True)
        program, flags, name = tree.body, 0, self.function_name
        for statement in program:
            is_constant = isinstance(statement, _ast.Expr) and isinstance(
                statement.value, _ast.Constant
            )
            # By itself, any string would be taken for the docstring.
            if is_constant and statement is not program[0]:
                continue
            if self.is_forgiving and name and is_trial(statement, name):
                continue
            if not flags:
                mend(statement, program, names)
            tree.body, before = [statement], names.get(name)
            code = compile(tree, path, "exec", flags, True)
            flags |= code.co_flags & POSTPONED_ANNOTATIONS
            self.run_statement(code, names)
            after = names.get(name)
            if after is not before and callable(after):
                if self.is_own(after) or self.assigns(statement):
                    self.defined = after
            elif self.is_forgiving and after is not before and callable(before):
                # A trial such as `add = add(1, 2)` must not lose the function.
                names[name] = before

    def run_statement(self, code: Any, names: dict[str, Any]) -> None:
        try:
            exec(code, names)
        except MemoryError:
            raise
        except InputWanted:
            sys.settrace(None)
        except (Exception, SystemExit) as failure:
            if not self.is_forgiving:
                raise
            if not isinstance(failure, SystemExit):
                self.failures.append(failure)

    def is_own(self, function: Any) -> bool:
        code = code_of(function)
        if code is None or code.co_filename == self.prelude:
            return False
        return bool(code.co_filename.startswith(self.folder + os.sep))

    def assigns(self, statement: Any) -> bool:
        """Whether a statement binds the function's name, and not by importing it."""
        imported = [node for node in walk(statement) if isinstance(node, _ast.alias)]
        return self.function_name in (
            names_bound_in(statement) - names_bound_in(imported)
        )

    def classes_with_method(self, module: ModuleType) -> list[Any]:
        def is_written_here(owner: type) -> bool:
            if id(owner) in self.from_prelude:
                return False
            path = getattr(sys.modules.get(owner.__module__), "__file__", None)
            return bool(path and path.startswith(self.folder + os.sep))

        classes = [value for value in vars(module).values() if isinstance(value, type)]
        return [
            owner
            for owner in dict.fromkeys(classes)
            if any(
                self.function_name in vars(base) and is_written_here(base)
                for base in owner.__mro__
            )
        ]

    def function(self, module: ModuleType, count: int | None = None) -> Any:
        """The function that the submission defines for the task. `count` is the number of its arguments."""
        name, owners = self.function_name, self.classes_with_method(module)

        def fits(owner: Any) -> bool:
            if count is None:
                return True
            if owner is None:
                return accepts(self.defined, count)
            method = getattr(owner, name)
            return accepts(method, count + 1) or lacks_self(method, count)

        # None stands for the module. Other classes' methods are helpers if either of these is there.
        candidates = [owner for owner in owners if owner.__name__ == "Solution"]
        if self.defined is not None:
            candidates.append(None)
        if candidates:
            owner = next(filter(fits, candidates), candidates[0])
        else:
            owner = self.only_class(list(filter(fits, owners)) or owners)
        if owner is None:
            return self.defined
        if count is not None and lacks_self(getattr(owner, name), count):
            return getattr(owner, name)
        return getattr(owner(), name)

    def only_class(self, owners: list[Any]) -> Any:
        name = self.function_name
        derived = [
            owner
            for owner in owners
            if not any(
                other is not owner and owner in other.__mro__ for other in owners
            )
        ]
        if len(derived) == 1:
            return derived[0]
        if derived:
            listed = " and ".join(owner.__name__ for owner in derived)
            raise NoSuchFunction(
                f"{listed} each have a method called {name}; put the one to call in a class Solution"
            )
        raise NoSuchFunction(f"there is no function called {name}")

    def import_module(self, name: str, is_only_one: bool) -> ModuleType:
        """The module that tests import by this name. If they import only one, its file may have any name."""
        from importlib import import_module

        stem = os.path.join(self.folder, *name.split("."))
        parent = name.rpartition(".")[0]
        if os.path.isdir(stem) and not os.path.isfile(stem + ".py"):
            self.enter()
            return import_module(name)
        if os.path.isfile(stem + ".py"):
            spec = getattr(sys.modules.get(name), "__spec__", None)
            # Another of its modules has imported it, and the tests must see the same classes.
            if spec and spec.origin == stem + ".py":
                return sys.modules[name]
            module = self.load(name, stem + ".py")
        elif is_only_one:
            module = self.load(name)
        else:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if parent in sys.modules:
            setattr(sys.modules[parent], name.rpartition(".")[2], module)
        return module

    def own_names(self, module: ModuleType) -> dict[str, bool]:
        """Whether each can be called. Modules are left out, and so are imports such as `math.pow`."""

        def is_imported(value: Any) -> bool:
            return (
                callable(value) and getattr(value, "__module__", "") != module.__name__
            )

        return {
            name: callable(value)
            for name, value in vars(module).items()
            if not name.startswith("__")
            and type(value) is not type(sys)
            and not (name in vars(builtins) and is_imported(value))
        }

    def has_file(self, name: str) -> bool:
        return os.path.isfile(os.path.join(self.folder, name))

    def has_folder(self, name: str) -> bool:
        return os.path.isdir(os.path.join(self.folder, name))

    def show(self, failure: BaseException) -> None:
        show(failure, self.starting_folder)

    def show_forgiven(self) -> None:
        """A statement that was skipped is the likely reason why a name is missing."""
        for failure in self.failures[:1]:
            self.show(failure)
        self.failures.clear()
