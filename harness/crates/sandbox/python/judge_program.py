"""Makes a fork look to its program as a new interpreter would."""

import os
import sys
from importlib.machinery import BuiltinImporter, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

from judge_serving import Job

# The first call sets up much that every fork would otherwise pay for.
compile("def f(a): return [a]", "", "exec")


def load(job: Job, main_names: "dict[str, Any]") -> "tuple[CodeType, dict[str, Any]]":
    """Gives the program's code, and the globals of a new `__main__` to run it in."""
    main = sys.modules["__main__"] = ModuleType("__main__")
    names = vars(main)
    names.update(main_names, __doc__=None)
    del names["sys"]
    if hasattr(sys, "orig_argv"):
        sys.orig_argv[:] = [*job.command, *job.arguments]
    script, *arguments = job.arguments
    source: str | bytes
    if script == "-c":
        source, file_name = arguments.pop(0), "<string>"
        names["__loader__"] = BuiltinImporter
        for name in "__file__", "__cached__":
            names.pop(name, None)
    else:
        file_name = os.path.join(job.working_folder, script)
        with open(file_name, "rb", buffering=0) as file:
            source = file.read()
        names.update(
            __file__=file_name, __loader__=SourceFileLoader("__main__", file_name)
        )
    sys.argv[:] = [script, *arguments]
    return compile(source, file_name, "exec", dont_inherit=True), names
