"""Gives an uncaught exception an exit code of its own. Python imports this as it starts.

Python 2 does too, so the types are in comments.
"""

import atexit
import os
import sys


def exit_if_crashed():
    # type: () -> None
    if hasattr(sys, "last_value"):
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(113)


atexit.register(exit_if_crashed)

# This file hides the installation's own of the same name, which must still run.
sys.path.remove(os.path.dirname(__file__))
this_module = sys.modules.pop(__name__)
try:
    __import__(__name__)
except ImportError:
    sys.modules[__name__] = this_module
else:
    # Python 2 empties a module that nothing refers to.
    sys.modules["judge_crash_guard"] = this_module
