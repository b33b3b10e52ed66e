"""Does what its input names. Each way prints "mark", often at the last moment that it could."""

import sys

MODULES = sorted(sys.modules)

import os


def look() -> None:
    import gc
    import resource
    import signal
    import zlib

    def read(path: str) -> str:
        with open(path) as file:
            return file.read().replace(os.getcwd(), "HERE")

    streams = sys.stdin, sys.stdout, sys.stderr
    sights = {
        "main": (__name__, __file__, sorted(globals()), sys._getframe(1).f_back),
        "arguments": (
            sys.argv,
            getattr(sys, "orig_argv", 0),
            sys.flags,
            read("/proc/self/cmdline"),
        ),
        "modules": (MODULES, sys.path, sorted(sys.path_importer_cache)),
        "variables": (
            str(os.environ).replace(os.getcwd(), "HERE"),
            read("/proc/self/environ"),
        ),
        "streams": [(repr(one), one.seekable(), one.fileno()) for one in streams],
        "descriptors": os.listdir("/proc/self/fd"),
        "limits": (
            read("/proc/self/limits"),
            resource.getrusage(resource.RUSAGE_CHILDREN),
        ),
        "signals": (
            [signal.getsignal(at) for at in range(1, 32)],
            signal.pthread_sigmask(0, []),
        ),
        "process": (os.getpgrp() == os.getpid(), os.listdir(), hash("a")),
        "collector": (gc.isenabled(), gc.get_threshold(), gc.callbacks),
    }
    # A report keeps only the end of standard error, so each sight is cut down to a checksum.
    for name, sight in sights.items():
        text = repr(sight).replace(os.path.dirname(__file__), "BUILD")
        print("mark", name, zlib.crc32(text.encode()), file=sys.stderr)


class Noisy:
    def __call__(self, *_: object) -> None:
        os.write(1, b"mark\n")


def with_finalizer() -> object:
    return type("Last", (), {"__del__": Noisy()})()


def depth() -> int:
    try:
        return depth() + 1
    except RecursionError:
        return 0


def unfinished():  # type: ignore[no-untyped-def]
    try:
        yield
    finally:
        print("mark")


way = input()
kept: object = None
if way == "look":
    look()
elif way == "fall-off":
    print("mark", end="")
elif way == "exit-code":
    print("mark", file=sys.stderr)
    sys.exit(7)
elif way == "exit-text":
    sys.exit("mark")
elif way == "raise":
    raise ValueError("mark")
elif way == "interrupt":
    raise KeyboardInterrupt("mark")
elif way == "atexit":
    __import__("atexit").register(print, "mark")
elif way == "late-thread":
    __import__("threading").Timer(0.05, print, ["mark"]).start()
elif way == "unflushed":
    kept = out = open(1, "w")  # noqa: SIM115
    out.write("mark")
elif way == "finalizer":
    kept = with_finalizer()
elif way == "generator":
    kept = waiting = unfinished()  # type: ignore[no-untyped-call]
    next(waiting)
elif way == "weakref":
    kept = Noisy()
    callback = eval("lambda _: write(1, b'mark')", {"write": os.write})
    vars(sys)["watcher"] = __import__("weakref").ref(kept, callback)
elif way == "kept-by-module":
    vars(sys)["last"] = out = open(1, "w")  # noqa: SIM115
    out.write("mark")
    del out
elif way == "much-garbage":
    kept = out = open(1, "w")  # noqa: SIM115
    out.write("mark")
    garbage = [[at] for at in range(30_000)]
elif way == "own-stdout":
    sys.stdout = __import__("io").TextIOWrapper(sys.stdout.buffer)
    print("mark")
elif way == "closed-stdout":
    print("mark", file=sys.stderr)
    print("lost")
    os.close(1)
elif way == "c-stdio":
    __import__("ctypes").CDLL(None).printf(b"mark")
elif way == "recursion":
    print("mark", depth())
elif way == "signal-main":
    import signal
    import threading

    signal.signal(signal.SIGUSR1, Noisy())
    sender = threading.Thread(
        target=signal.pthread_kill, args=(threading.get_ident(), 10)
    )
    sender.start()
    sender.join()
elif way == "child":
    if os.fork():
        os.wait()
    print("mark")
