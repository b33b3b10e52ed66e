"""The files that tests use.

The tests work in the submission's working folder, so each sees what the other writes. The suite lies
elsewhere, and the submission gets a file of it only when a test passes that file's name.
"""

from __future__ import annotations

import builtins
import io
import operator
import os
import sys
from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# Statements are a script, and may keep their checks under `if __name__ == "__main__"`.
STATEMENTS_MODULE = "__main__"


class SuiteFiles:
    def __init__(self, folder: str) -> None:
        """`folder` is empty if the tests are statements."""
        self.folder, self.working_folder = folder, os.getcwd()
        self.sources: list[str] = []
        # Each data file's real path, by the paths that a test could give for it.
        self.data: dict[str, str] = {}
        for parent, _, names in os.walk(folder) if folder else ():
            for path in (os.path.join(parent, name) for name in sorted(names)):
                if path.endswith(".py"):
                    self.sources.append(path)
                    continue
                for start in folder, os.path.dirname(folder):
                    self.data[os.path.relpath(path, start)] = path
                self.data[path] = path
        # It is called before a test reads a data file, with the path that it gave and the real one.
        self.on_read: Callable[[Any, str], None] = lambda *_: None

    def holds(self, path: str) -> bool:
        if self.folder:
            return path.startswith(self.folder + os.sep)
        return path in ("<setup>", "<test>")

    def is_of_tests(self, module: Any) -> bool:
        names = getattr(module, "__dict__", {})
        if not self.folder:
            return names.get("__name__") == STATEMENTS_MODULE
        return self.holds(names.get("__file__") or "")

    def data_file(self, named: Any) -> str | None:
        if not self.data or type(named).__name__ not in ("str", "PosixPath"):
            return None
        if type(named).__module__.partition(".")[0] not in ("builtins", "pathlib"):
            return None
        return self.data.get(os.path.normpath(named))

    def hand_over_all(self, argument: Any) -> Any:
        """It may be a list of paths, or the keywords. A container is replaced only if a path must be."""
        if type(argument) not in (list, tuple, dict) or not self.data:
            return self.hand_over(argument)
        parts = list(argument.values() if type(argument) is dict else argument)
        handed = list(map(self.hand_over, parts))
        if all(map(operator.is_, parts, handed)):
            return argument
        return type(argument)(
            zip(argument, handed) if type(argument) is dict else handed
        )

    def hand_over(self, argument: Any) -> Any:
        """If an argument names a data file, puts that in the working folder and gives its path there."""
        # This is what pytest's `tmpdir` gives. The submission may use no object of pytest's.
        if type(argument).__module__ in ("_pytest._py.path", "py._path.local"):
            return import_module("pathlib").Path(argument)
        real = self.data_file(argument)
        if real is None:
            return argument
        if os.path.isabs(argument):
            inner = os.path.relpath(real, self.folder)
            argument = type(argument)(os.path.join(self.working_folder, inner))
        if not os.path.lexists(argument):
            os.makedirs(os.path.dirname(argument) or ".", exist_ok=True)
            with io.FileIO(real) as original, io.FileIO(argument, "x") as copy:
                copy.write(original.read())
        return argument

    def open_data_from_suite(self) -> None:
        """A test may open a data file by a relative path, as if it ran in the suite's folder."""
        real_open = builtins.open

        def open(file: Any, mode: str = "r", *more: Any, **keywords: Any) -> Any:
            real = self.data_file(file)
            if real and set(mode) & set("wax+"):
                # From now on the test means what it has written.
                del self.data[os.path.normpath(file)]
            elif real:
                self.on_read(file, real)
                file = real
            return real_open(file, mode, *more, **keywords)

        if self.data:
            vars(builtins)["open"] = vars(io)["open"] = open

    def guard(self, modules: list[str], cannot_cross: Callable[[str], Any]) -> None:
        """The submission's code must never run here, nor its links lead a test out of the folder."""
        names = {*modules, *(name.rpartition(".")[2] + ".py" for name in modules)}
        inside = os.path.realpath(self.working_folder) + os.sep

        def check_open(path: str) -> None:
            if not os.path.abspath(path).startswith(inside) or self.holds(path):
                return
            if not (os.path.realpath(path) + os.sep).startswith(inside):
                raise PermissionError(f"{path} is a link out of the working folder")
            if path.endswith((".py", ".pyc", ".so")):
                raise cannot_cross(f"it reads {os.path.basename(path)}")

        def check_data(named: Any, real: str) -> None:
            """The test could mean an output of the submission's, or an answer that it must not replace."""
            if os.path.normpath(named) not in brought and os.path.isfile(named):
                with io.FileIO(named) as theirs, io.FileIO(real) as ours:
                    original = ours.read()
                    if theirs.read(len(original) + 1) != original:
                        why = f"it reads {named}, a file of the suite that the submission has written too"
                        raise cannot_cross(why)

        brought = set(filter(os.path.lexists, self.data))
        self.on_read = check_data

        def check_command(command: Any) -> None:
            words = " ".join(map(os.fsdecode, command)).split()
            for name in names.intersection(map(os.path.basename, words)):
                raise cannot_cross(f"it starts {name} as a program")

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open" and not isinstance(arguments[0], int):
                check_open(os.fsdecode(arguments[0]))
            elif event == "import" and arguments[1]:
                check_open(arguments[1])
            elif event == "subprocess.Popen":
                check_command(arguments[1])
            elif event == "os.system":
                check_command(arguments[:1])

        sys.addaudithook(hook)
