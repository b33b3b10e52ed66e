"""Ends a forked program as a new interpreter would, only sooner where nothing could tell."""

import atexit
import gc
import io
import os
import sys
import threading
import time
import weakref
from types import BuiltinFunctionType, FunctionType, GeneratorType, TracebackType
from typing import Any

from judge_preloading import PreloadedModules
from judge_serving import libc

OUR_FOLDER = os.path.dirname(__file__)
STREAMS = sys.stdout, sys.stderr
PLAIN = {list, tuple, dict, set, FunctionType}
# A program that has run for longer than this gains little from an early exit, and may have many objects.
SHORT_RUN_SECONDS = 0.03


has_exit_function = False


def watch_for_the_end(preloaded: PreloadedModules) -> None:
    """Notes whether the program gives `atexit` a function, and gives it two that run after those."""
    # A preloaded module's cache may hold the program's objects, which must still be finalized.
    atexit.register(gc.unfreeze)
    atexit.register(preloaded.release)
    real_register = atexit.register

    def register(function: Any, /, *arguments: Any, **keywords: Any) -> Any:
        global has_exit_function
        has_exit_function = True
        return real_register(function, *arguments, **keywords)

    atexit.register = register


def without_our_frames(trace: "TracebackType | None") -> "TracebackType | None":
    theirs = []
    while trace is not None:
        if not trace.tb_frame.f_code.co_filename.startswith(OUR_FOLDER):
            theirs.append(trace)
        trace = trace.tb_next
    for entry in reversed(theirs):
        entry.tb_next, trace = trace, entry
    return trace


def forget_script() -> None:
    """CPython removes these names when a script ends, before it waits for threads."""
    try:
        names = sys.modules["__main__"].__dict__
    except (KeyError, AttributeError):
        return
    for name in "__file__", "__cached__":
        names.pop(name, None)


def leave_our_frames_out_of_the_traceback() -> None:
    """CPython is about to call `sys.excepthook`, which may be the program's own."""
    their_hook = getattr(sys, "excepthook", sys.__excepthook__)

    def hook(kind: Any, error: BaseException, trace: "TracebackType | None") -> None:
        sys.excepthook = their_hook
        error.__traceback__ = without_our_frames(trace)
        their_hook(kind, error, error.__traceback__)
        forget_script()

    sys.excepthook = hook


def has_finalizer(thing: Any) -> bool:
    """Whether destroying an object could run the program's code, or write anything."""
    kind = type(thing)
    if kind is GeneratorType:
        # An expression has no `try` or `with` to leave.
        return thing.gi_frame is not None and thing.gi_code.co_name != "<genexpr>"
    if kind in (io.BytesIO, io.StringIO):
        return False
    if kind in (io.FileIO, io.BufferedReader, io.TextIOWrapper):
        return not thing.closed and bool(thing.writable())
    if issubclass(kind, weakref.ref):
        # The caches of abstract classes have callbacks of their own, which are bound to a reference.
        callback = thing.__callback__
        is_of_cache = (
            type(callback) is BuiltinFunctionType
            and type(callback.__self__) is weakref.ref
        )
        return callback is not None and not is_of_cache
    if issubclass(kind, type):
        # The collector does not list the instances of a class that gives them no attributes.
        return hasattr(thing, "__del__")
    return kind in weakref.ProxyTypes or hasattr(kind, "__del__")


def has_more_to_do(preloaded: PreloadedModules) -> bool:
    """Whether anything could come of the interpreter's teardown, beyond flushing the two streams."""
    imported = sys.modules.keys() - preloaded.at_start
    return (
        (sys.stdout, sys.stderr) != STREAMS
        or threading.active_count() > 1
        or has_exit_function
        # With `gc`, a program could have taken objects off the collector's lists.
        or "gc" in imported
        # Any other module may have asked to be called at the end in a way that cannot be seen.
        or not imported <= preloaded.brought_by.keys()
        or any(
            has_finalizer(thing)
            for thing in gc.get_objects()
            if type(thing) not in PLAIN
        )
    )


def exit_early_if_unnoticeable(code: object, preloaded: PreloadedModules) -> None:
    """Teardown writes to every object, and so copies every page of the server, which costs several
    times as much as a short run. `code` is what the program ended with."""
    if code is None:
        code = 0
    try:
        if type(code) is not int or not 0 <= code < 256:
            return
        if time.process_time() > SHORT_RUN_SECONDS or has_more_to_do(preloaded):
            return
        for stream in STREAMS:
            stream.flush()
    except Exception:  # noqa: BLE001
        # The teardown meets the same trouble, and reports it in its own way.
        return
    # Unlike `os._exit`, this also flushes what C code has printed.
    libc.exit(code)
