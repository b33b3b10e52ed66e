"""Imports modules before the fork, and hides each until the program imports it.

Left in `sys.modules`, they would change what a program does: `collections.abc` would work without
its import, and a folder that the program puts on `sys.path` would lose to the standard library.
"""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import FrameType, ModuleType
    from typing import Any

USUAL = """
    __future__ array bisect cmath collections collections.abc copy dataclasses datetime decimal enum
    fractions functools heapq itertools json math operator queue random re statistics string struct
    threading time typing
"""


def with_parents(name: str) -> "list[str]":
    """`a`, `a.b` and `a.b.c` for `a.b.c`."""
    parts = name.split(".")
    return [".".join(parts[: end + 1]) for end in range(len(parts))]


def module_being_imported(frame: "FrameType | None") -> str:
    while frame is not None:
        name = frame.f_globals.get("__name__")
        if frame.f_code.co_name == "<module>" and name in sys.modules:
            return str(name)
        frame = frame.f_back
    return "__main__"


class ImportRecorder:
    """From the moment it is made, notes which modules each module brings in."""

    def __init__(self, modules_at_start: "set[str]") -> None:
        self.at_start = modules_at_start
        self.seen = set(sys.modules)
        self.brings: dict[str, set[str]] = {}
        self.tried: set[str] = set()
        self.plain_import = builtins.__import__
        builtins.__import__ = self.record

    def take_new_modules(self) -> "set[str]":
        new = sys.modules.keys() - self.seen
        self.seen |= new
        return new

    def record(
        self,
        name: str,
        globals: "Any" = None,
        locals: "Any" = None,
        fromlist: "Any" = (),
        level: int = 0,
    ) -> "ModuleType":
        importer = module_being_imported(sys._getframe(1))
        brought = self.brings.setdefault(importer, set())
        # A module may also put others into `sys.modules` by hand, as `typing` does `typing.re`.
        brought |= self.take_new_modules()
        if level == 0:
            self.tried.add(name.partition(".")[0])
        module = self.plain_import(name, globals, locals, fromlist, level)
        if level > 0:
            name = module.__name__
        named = {*with_parents(name), *(f"{name}.{item}" for item in fromlist or ())}
        brought |= named
        self.brings.setdefault(name, set()).update(self.take_new_modules() - named)
        return module

    def brought_by(self, name: str) -> "set[str]":
        found: set[str] = set()
        waiting = [name]
        while waiting:
            name = waiting.pop()
            if name not in found and name in sys.modules and name not in self.at_start:
                found.add(name)
                waiting += [*with_parents(name), *self.brings.get(name, ())]
        return found

    def preload(self, name: str) -> None:
        """A module that is not installed is left for the program to fail on."""
        before = set(sys.modules)
        try:
            __import__(name)
        except ImportError:
            return
        if name not in before:
            self.brings.setdefault(name, set()).update(sys.modules.keys() - before)

    def preload_from(self, folder: str, name: str) -> None:
        """The folder is that of the jobs' script, so its files are the very modules that are loaded."""
        import os

        sys.path.insert(0, folder)
        self.preload(name)
        sys.path_importer_cache.pop(sys.path.pop(0), None)
        self.tried -= {file.partition(".")[0] for file in os.listdir(folder)}

    def preload_and_hide(self, more: "list[str]") -> "PreloadedModules":
        import copy

        del sys.path_importer_cache[sys.path.pop(0)]
        own_modules = [name for name in sys.modules if name.startswith("judge_")]
        for entry in ["importlib.machinery", *USUAL.split(), *more]:
            folder, _, name = entry.rpartition("/")
            if folder:
                self.preload_from(folder, name)
            else:
                self.preload(name)
        builtins.__import__ = self.plain_import

        for name in own_modules:
            del sys.modules[name]
        names = [name for name in sys.modules if name not in self.at_start]
        preloaded = PreloadedModules(self.at_start, self.tried - self.at_start)
        for name in names:
            preloaded.brought_by[name] = self.brought_by(name)
            spec = copy.copy(getattr(sys.modules[name], "__spec__", None))
            if spec is not None and spec.name == name:
                spec.loader = PreloadedLoader(preloaded, spec.loader)
                preloaded.specs[name] = spec
        preloaded.hide(names)
        return preloaded


class PreloadedModules:
    """A finder, which answers an import with the module that is already loaded."""

    def __init__(self, modules_at_start: "set[str]", names: "set[str]") -> None:
        self.at_start = modules_at_start
        # A program with a module of one of these names would have changed what was loaded.
        self.top_level_names = names
        self.hidden: dict[str, ModuleType] = {}
        self.specs: dict[str, ModuleSpec] = {}
        self.brought_by: dict[str, set[str]] = {}
        self.path: list[str] = []
        self.path_finder = sys.modules["importlib.machinery"].PathFinder

    def hide(self, names: "list[str]") -> None:
        for name in names:
            parent, _, last = name.rpartition(".")
            comes_with_parent = name in self.brought_by.get(parent, ())
            if parent in sys.modules and not comes_with_parent:
                attributes = vars(sys.modules[parent])
                if attributes.get(last) is sys.modules[name]:
                    del attributes[last]
        self.hidden = {name: sys.modules.pop(name) for name in names}
        sys.meta_path.insert(0, self)

    def release(self) -> None:
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        self.hidden.clear()

    def is_on_path(self, name: str) -> bool:
        """Whether the program's `sys.path` still leads to the module that was loaded."""
        spec = self.specs.get(name)
        if spec is None or not spec.has_location or "." in name:
            return True
        found = self.path_finder.find_spec(name)
        return found is not None and found.origin == spec.origin

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if name not in self.hidden:
            return None
        for other in self.brought_by[name]:
            if other not in self.hidden:
                continue
            is_replaced = other in sys.modules
            if is_replaced or (sys.path != self.path and not self.is_on_path(other)):
                return None
        return self.specs.get(name)

    def reveal(self, imported: str) -> None:
        names = self.brought_by[imported] & self.hidden.keys()
        for name in names:
            sys.modules[name] = self.hidden.pop(name)
        for name in names:
            parent, _, last = name.rpartition(".")
            if parent in sys.modules:
                vars(sys.modules[parent]).setdefault(last, sys.modules[name])
        # Every fork has the same state. Python's own `random` is seeded anew by `os.fork`.
        if "numpy.random" in names:
            sys.modules["numpy.random"].seed()


class PreloadedLoader:
    """Loads a hidden module, and leaves all else, such as `get_data`, to the module's real loader."""

    def __init__(self, preloaded: PreloadedModules, real: object) -> None:
        self.preloaded, self.real = preloaded, real

    def __getattr__(self, name: str) -> "Any":
        return getattr(self.real, name)

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, blank: "ModuleType") -> None:
        """The import gives whatever `sys.modules` then holds under the name."""
        self.preloaded.reveal(blank.__name__)
