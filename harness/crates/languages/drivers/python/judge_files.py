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
    from collections.abc import Callable, Iterable
    from typing import Any

# Statements are a script, and may keep their checks under `if __name__ == "__main__"`.
STATEMENTS_MODULE = "__main__"

# What parts the words of a shell's command.
SEPARATORS = str.maketrans(dict.fromkeys("\"'<>|&;()=", " "))


class Entries:
    """What `os.scandir` gives."""

    def __init__(self, entries: Iterable[Any]) -> None:
        self.entries = iter(entries)

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        return next(self.entries)

    def close(self, *_: object) -> None:
        pass

    __enter__, __exit__ = __iter__, close


def normal_path(named: Any) -> str:
    """The path in its normal form, or nothing if it is not a plain path."""
    if type(named).__name__ not in ("str", "PosixPath"):
        return ""
    if type(named).__module__.partition(".")[0] not in ("builtins", "pathlib"):
        return ""
    return str(os.path.normpath(named))


def copy_file(real: str, path: Any) -> None:
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with io.FileIO(real) as original, io.FileIO(path, "x") as copy:
        copy.write(original.read())


class SuiteFiles:
    def __init__(self, folder: str) -> None:
        """`folder` is empty if the tests are statements."""
        self.folder, self.working_folder = folder, os.getcwd()
        self.sources: list[str] = []
        # Each data file's real path, by the paths that a test could give for it.
        self.data: dict[str, str] = {}
        # The same for the folders that hold them, by relative paths only.
        self.folders: dict[str, str] = {}
        for parent, _, names in os.walk(folder) if folder else ():
            for path in (os.path.join(parent, name) for name in sorted(names)):
                if path.endswith(".py"):
                    self.sources.append(path)
                    continue
                for start in folder, os.path.dirname(folder):
                    inner = os.path.relpath(path, start)
                    self.data[inner] = path
                    while inner := os.path.dirname(inner):
                        self.folders[inner] = os.path.join(start, inner)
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
        return self.data.get(normal_path(named)) if self.data else None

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
            copy_file(real, argument)
        return argument

    def open_data_from_suite(self) -> None:
        """A test may use a data file by a relative path, as if it ran in the suite's folder."""
        if not self.data:
            return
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

        vars(builtins)["open"] = vars(io)["open"] = open
        for name in "stat", "access":
            self.replace(name, self.look_at)
        for name in "listdir", "scandir":
            self.replace(name, self.list_folder)
        for name in "remove", "unlink":
            self.replace(name, self.remove)

    def replace(self, name: str, method: Callable[..., Any]) -> None:
        """Has `method` stand for a function of `os`, which it gets as its first argument."""
        real = getattr(os, name)

        def call(_: object, path: Any = ".", *more: Any, **keywords: Any) -> Any:
            if keywords.get("dir_fd") is not None or not normal_path(path):
                return real(path, *more, **keywords)
            return method(real, path, *more, **keywords)

        # Like the real one, a bound method stays as it is when a class stores it.
        bound = call.__get__(self)
        setattr(os, name, bound)
        for kind in os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks:
            if real in kind:
                kind.add(bound)

    def data_folder(self, named: Any) -> str | None:
        """The folder is made in the working folder too, as either side may then write there."""
        path = normal_path(named)
        if os.getcwd() != self.working_folder:
            return None
        if path in self.folders:
            parts = path.split(os.sep)
            for count in range(len(parts)):
                if not os.path.lexists(inner := os.path.join(*parts[: count + 1])):
                    os.mkdir(inner)
        return self.folder if path == "." else self.folders.get(path)

    def look_at(self, function: Any, named: Any, *more: Any, **keywords: Any) -> Any:
        if real := self.data_file(named):
            self.on_read(named, real)
        else:
            self.data_folder(named)
        return function(real or named, *more, **keywords)

    def list_folder(self, function: Any, named: Any) -> Any:
        real = self.data_folder(named)
        if real is None:
            return function(named)
        entries = {getattr(one, "name", one): one for one in function(named)}
        for one in function(real):
            name = getattr(one, "name", one)
            path = os.path.normpath(os.path.join(named, name))
            if path in self.data or path in self.folders:
                entries.setdefault(name, one)
        is_names = function.__name__ == "listdir"
        return list(entries) if is_names else Entries(entries.values())

    def remove(self, function: Any, named: Any, **keywords: Any) -> None:
        if not self.data.pop(normal_path(named), None) or os.path.lexists(named):
            function(named, **keywords)

    def copy_data_for_programs(self) -> None:
        """Is for a shared process. A program that it starts sees only the working folder."""

        def hook(event: str, _: object) -> None:
            if event not in ("subprocess.Popen", "os.system"):
                return
            for inner in [one for one in self.data if not os.path.isabs(one)]:
                real = self.data.pop(inner)
                path = os.path.join(self.working_folder, inner)
                if os.path.lexists(path):
                    os.remove(path)
                copy_file(real, path)

        if self.data:
            sys.addaudithook(hook)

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
            if os.path.normpath(named) in brought or not os.path.lexists(named):
                return
            # The full path, as a relative one would lead to the suite's file.
            path = os.path.abspath(named)
            if not self.holds(path) and os.path.isfile(path):
                with io.FileIO(named) as theirs, io.FileIO(real) as ours:
                    original = ours.read()
                    if theirs.read(len(original) + 1) != original:
                        why = f"it reads {named}, a file of the suite that the submission has written too"
                        raise cannot_cross(why)

        brought = set(filter(os.path.lexists, self.data))
        self.on_read = check_data

        def check_command(command: Any, folder: Any = None) -> None:
            parts = list(map(os.fsdecode, command))
            words = " ".join(parts).split()
            for name in names.intersection(map(os.path.basename, words)):
                raise cannot_cross(f"it starts {name} as a program")
            start = os.path.abspath(os.fsdecode(folder or "."))
            for word in *parts, *" ".join(parts).translate(SEPARATORS).split():
                path = os.path.relpath(os.path.join(start, word), self.working_folder)
                is_pattern = "*" in word and os.path.dirname(path) in self.folders
                if path in self.data or path in self.folders or is_pattern:
                    raise cannot_cross(f"it gives the suite's {path} to a program")

        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "open" and not isinstance(arguments[0], int):
                check_open(os.fsdecode(arguments[0]))
            elif event == "import" and arguments[1]:
                check_open(arguments[1])
            elif event == "subprocess.Popen":
                check_command(*arguments[1:3])
            elif event == "os.system":
                check_command(arguments[:1])

        sys.addaudithook(hook)
