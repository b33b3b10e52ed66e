"""Answers the tests' imports of the submission's modules."""

from __future__ import annotations

import builtins
import sys
from collections.abc import MutableMapping
from importlib.machinery import ModuleSpec
from types import CodeType, FrameType, ModuleType

from judge_proxies import OPERATORS, is_dunder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, NoReturn


class BrokenSuite(BaseException):
    """The tests themselves are at fault."""


def is_standard_module(name: str) -> bool:
    if hasattr(sys, "stdlib_module_names"):
        return name in sys.stdlib_module_names
    import os
    from importlib.machinery import PathFinder

    library = os.path.dirname(os.__file__)
    folders = [library, os.path.join(library, "lib-dynload")]
    is_found = name != "test" and PathFinder.find_spec(name, folders) is not None
    return is_found or name in sys.builtin_module_names


def names_used(code: CodeType) -> set[str]:
    inner = [names_used(one) for one in code.co_consts if isinstance(one, CodeType)]
    return set(code.co_names).union(*inner)


def names_spelled(code: Any) -> set[str]:
    """The names that it has as text, as in `"add" in globals()`."""
    if isinstance(code, CodeType):
        return names_spelled(code.co_consts)
    if isinstance(code, (tuple, frozenset)):
        return set().union(*map(names_spelled, code))
    return {code} if isinstance(code, str) and code.isidentifier() else set()


def wanted_by(importer: FrameType) -> set[str]:
    """What `import *` may bring. It must not replace anything that the tests rely on."""
    used = names_used(importer.f_code)
    if used & {"globals", "locals", "vars", "dir", "eval", "modules"}:
        used |= names_spelled(importer.f_code)
    used -= importer.f_globals.keys()
    return {name for name in used if not name.startswith("_")}


class StandIn:
    """Takes the place of anything of the submission's while the tests are only listed."""

    def __getattr__(self, name: str) -> StandIn:
        if name.startswith(("_", "pytest")):
            raise AttributeError(name)
        return self

    def give_self(self, *arguments: Any, **keywords: Any) -> StandIn:
        return self

    def __iter__(self) -> NoReturn:
        raise BrokenSuite(
            "the suite loops over a value of the submission's as it is imported, so its tests could differ for each submission"
        )

    def __mro_entries__(self, bases: object) -> tuple[type, ...]:
        return (type("StandIn", (), {}),)


for word in f"call getitem neg lt le gt ge {OPERATORS}".split():
    for side in "", "r":
        setattr(StandIn, f"__{side}{word}__", StandIn.give_self)


class NamesOf(MutableMapping[str, object]):
    """What `vars` gives for a module in the other process. Only the values that are used cross."""

    def __init__(self, module: Any) -> None:
        self.module = module

    def __getitem__(self, name: str) -> Any:
        if is_dunder(name):
            raise KeyError(name)
        try:
            return getattr(self.module, name)
        except AttributeError:
            raise KeyError(name) from None

    def __setitem__(self, name: str, value: Any) -> None:
        setattr(self.module, name, value)

    def __delitem__(self, name: str) -> None:
        delattr(self.module, name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in dir(self.module) if not is_dunder(name))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class SubmissionModule(ModuleType):
    """Passes every name on to `__target__`, but those that the import system uses."""

    __target__: Any = None
    __finder__: SubmissionFinder

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return NamesOf(self)

    def __getattr__(self, name: str) -> Any:
        if self.__target__ is None or name == "__path__":
            raise AttributeError(name)
        if name == "__file__":
            return self.__finder__.file_of(self.__name__, sys._getframe(1))
        if name == "__all__":
            return self.__finder__.exported(self.__target__, sys._getframe(1))
        return getattr(self.__target__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if is_dunder(name) or isinstance(value, SubmissionModule):
            super().__setattr__(name, value)
        else:
            setattr(self.__target__, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(self.__target__, name)

    def __dir__(self) -> list[str]:
        return dir(self.__target__)


class SubmissionFinder:
    """A finder and loader for the `modules`, and the packages that hold them.

    `submission` is None while the tests are only listed. `refuse` gives the error for a test that
    cannot be served.
    """

    def __init__(
        self,
        modules: list[str],
        submission: Any,
        is_proof: bool,
        refuse: Callable[[str], BaseException],
        is_of_suite: Callable[[str], bool],
    ) -> None:
        self.modules, self.submission = modules, submission
        self.is_proof, self.refuse, self.is_of_suite = is_proof, refuse, is_of_suite
        self.packages = {name.partition(".")[0] for name in modules}
        self.is_loading = False
        self.after_loading: Callable[[], None] = lambda: None

    def install(self) -> None:
        for name in self.packages:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> ModuleSpec | None:
        # Under `shared_process`, the submission's own imports come here too.
        if name.partition(".")[0] not in self.packages or self.is_loading:
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=self.is_package(name))

    def is_package(self, name: str) -> bool:
        if self.submission is None:
            return True
        is_above = any(module.startswith(name + ".") for module in self.modules)
        return is_above or self.submission.has_folder(name.replace(".", "/"))

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return SubmissionModule(spec.name)

    def load(self, name: str) -> Any:
        if self.submission is None:
            return StandIn()
        self.is_loading = True
        try:
            return self.submission.import_module(name, self.modules == [name])
        except ModuleNotFoundError:
            # A lone file may stand for a module in a package.
            if len(self.modules) == 1 and self.modules[0].startswith(name + "."):
                return ModuleType(name)
            raise
        finally:
            self.is_loading = False

    def exec_module(self, module: SubmissionModule) -> None:
        name = module.__name__
        del sys.modules[name]
        target = self.load(name)
        self.after_loading()
        module.__target__, module.__finder__ = target, self
        if type(target) is not ModuleType or name not in sys.modules:
            sys.modules[name] = module
        elif target.__spec__ is None:
            target.__spec__ = module.__spec__

    def get_code(self, name: str) -> CodeType:
        if not hasattr(self.submission, "path"):
            raise self.refuse(f"it runs {name} with runpy")
        with open(self.submission.path, "rb") as file:
            return compile(file.read(), self.submission.path, "exec", dont_inherit=True)

    def file_of(self, name: str, asker: FrameType) -> str:
        # Libraries ask this of every module.
        if not self.is_of_suite(asker.f_code.co_filename):
            raise AttributeError("__file__")
        if self.submission is None:
            return f"{name}.py"
        if hasattr(self.submission, "path"):
            return str(self.submission.path)
        raise self.refuse(f"it looks for the file of {name}")

    def exported(self, target: Any, importer: FrameType) -> list[str]:
        # The import system also asks, to see whether the names are modules of a package.
        if importer.f_code.co_filename.startswith("<frozen"):
            return []
        wanted = wanted_by(importer)
        if self.submission is None:
            wanted = {name for name in wanted if hasattr(target, name)}
        else:
            wanted &= set(getattr(target, "__all__", None) or dir(target))
            for name in wanted & vars(builtins).keys() if self.is_proof else ():
                raise BrokenSuite(
                    f"`import *` does not replace the built-in `{name}`; import it by name"
                )
        return sorted(wanted - vars(builtins).keys())
