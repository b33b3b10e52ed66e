"""Runs a source as a module of its package, as `python3 -m` does: `package.py SOURCE NAME DEPTH`.

The package is called NAME, whatever its copy's folder is called. SOURCE lies DEPTH folders below it.
"""

# A driver runs whatever the submission holds.
# ruff: noqa: S102

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, spec_from_file_location


def main() -> None:
    _, path, name, depth = sys.argv[:4]
    sys.argv[:4] = [path]
    sys.path[0] = folder = os.path.dirname(os.path.abspath(path))
    below: list[str] = []
    for _level in range(int(depth)):
        folder, part = os.path.split(folder)
        below.insert(0, part)

    start = os.path.join(folder, "__init__.py")
    spec = spec_from_file_location(name, start) if os.path.isfile(start) else None
    spec = spec or ModuleSpec(name, None)
    spec.submodule_search_locations = [folder]
    sys.modules[name] = module_from_spec(spec)
    if spec.loader and os.path.isfile(start):
        spec.loader.exec_module(sys.modules[name])

    module = type(sys)("__main__")
    module.__file__, module.__package__ = path, ".".join([name, *below])
    # With these, a process that `multiprocessing` spawns finds the module by its name.
    stem = os.path.splitext(os.path.basename(path))[0]
    if "." not in stem:
        module.__spec__ = ModuleSpec(f"{module.__package__}.{stem}", None, origin=path)
        sys.path.insert(1, os.path.dirname(folder))
    import_module(module.__package__)
    sys.modules["package driver"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    exec(code, vars(module))


main()
