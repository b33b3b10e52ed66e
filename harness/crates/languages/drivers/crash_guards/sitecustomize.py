"""Tells by the exit code what exception a program died of.

Python imports this as it starts, or runs it with a tool as its first argument. Python 2 does too,
so the types are in comments.
"""

# A driver runs whatever the tool holds, and must see every way in which that fails.
# ruff: noqa: S102, BLE001

import atexit
import os
import sys

CANNOT_PARSE = (EOFError, LookupError, OverflowError, StopIteration, ValueError)


def die(error):
    # type: (object) -> None
    code = 242 if isinstance(error, CANNOT_PARSE) else 243
    try:
        sys.stderr.flush()
        sys.stdout.flush()
    finally:
        os._exit(241 if isinstance(error, AssertionError) else code)


def die_if_crashed():
    # type: () -> None
    if hasattr(sys, "last_value"):
        die(sys.last_value)


def show_and_die(error, frames):
    # type: (BaseException | None, object) -> None
    import traceback

    if isinstance(error, Exception):
        traceback.print_exception(type(error), error, frames)  # type: ignore[call-overload]
        die(error)


def run_tool():
    # type: () -> None
    import threading

    # By itself, Python would go on to exit with 0, by which a checker accepts the output.
    threading.excepthook = lambda end: show_and_die(end.exc_value, end.exc_traceback)
    del sys.argv[0]
    path = sys.argv[0]
    sys.path[0] = os.path.dirname(path)
    module = sys.modules["__main__"] = type(sys)("__main__")
    module.__file__ = path
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, vars(module))
    except Exception as error:
        frames = sys.exc_info()[2]
        show_and_die(error, frames and frames.tb_next)


# Python 2 empties a module that nothing refers to.
this_module = sys.modules["judge_crash_guard"] = sys.modules.pop(__name__)
if __name__ == "__main__":
    run_tool()
else:
    atexit.register(die_if_crashed)
    # This file hides the installation's own of the same name, which must still run.
    sys.path.remove(os.path.dirname(__file__))
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = this_module
