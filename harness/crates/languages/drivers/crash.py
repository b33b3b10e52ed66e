"""Runs a tool, and tells by the exit code what exception it died of: `crash.py SOURCE ARGS`.

The engine's check/exception.rs lists the codes. Python 2 runs this too, so types are in comments.
"""

# A driver runs whatever the tool holds, and must see every way in which that fails.
# ruff: noqa: S102, BLE001

import os
import sys
import threading

CANNOT_PARSE = (EOFError, LookupError, OverflowError, StopIteration, ValueError)


def die(error, frames):
    # type: (BaseException, object) -> None
    import traceback

    traceback.print_exception(type(error), error, frames)  # type: ignore[call-overload]
    sys.stderr.flush()
    if isinstance(error, AssertionError):
        os._exit(241)
    os._exit(242 if isinstance(error, CANNOT_PARSE) else 243)


def end_thread(ending):
    # type: (threading.ExceptHookArgs) -> None
    """By itself, Python would go on to exit with 0, which accepts the output."""
    error = ending.exc_value
    if isinstance(error, Exception):
        die(error, ending.exc_traceback)


def main():
    # type: () -> None
    del sys.argv[0]
    path = sys.argv[0]
    sys.path[0] = os.path.dirname(path)
    threading.excepthook = end_thread
    module = type(sys)("__main__")
    module.__file__ = path
    sys.modules["crash driver"] = sys.modules["__main__"]
    sys.modules["__main__"] = module
    try:
        with open(path, "rb") as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
        exec(code, vars(module))
    except Exception as error:
        frames = sys.exc_info()[2]
        die(error, frames and frames.tb_next)


main()
