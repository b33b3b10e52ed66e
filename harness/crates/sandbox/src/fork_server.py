"""Stops CPython in the middle of its start, and forks it there once for each job.

The interpreter imports this file as `sitecustomize`. Each child takes on its job, confines itself,
and returns from the import. So CPython's own `main` runs the script and shuts down, with no frame
of ours below it. Only children read jobs, so the server's memory never holds anything of one.
"""

import os
import sys

MODULES_AT_START = set(sys.modules)
FINDERS_AT_START = set(sys.path_importer_cache)
STARTUP_NANOSECONDS = __import__("time").process_time_ns()

# `ctypes` itself would import a dozen modules, and every page of them makes a fork slower.
_ctypes = __import__("_ctypes")

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The launcher asks for a fork on the first socket, and sends the child its job on the second.
CONTROL, JOBS = 3, 4
LARGEST_JOB = 1 << 15
# The server is started on a script of this name, which marks the place of a job's in `PyConfig`.
PLACEHOLDER = "/judge-fork-server"

# A child becomes the launcher's own, like any program: PARENT, CHILD_CLEARTID, CHILD_SETTID, SIGCHLD.
CLONE_FLAGS = 0x8000 | 0x200000 | 0x1000000 | 17
IS_X86 = os.uname().machine == "x86_64"
SYS_CLONE, SYS_SECCOMP = (56, 317) if IS_X86 else (220, 277)
SYS_LANDLOCK_RESTRICT_SELF = 446
SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW = 1, 4
PR_SET_PDEATHSIG, PR_SET_MM, PR_SET_MM_MAP, PR_GET_TID_ADDRESS = 1, 35, 14, 40
SIGKILL = 9

WORD = type("Word", (_ctypes._SimpleCData,), {"_type_": "l"})
POINTER = type("Pointer", (_ctypes._SimpleCData,), {"_type_": "P"})
THIS_PROCESS = type("Library", (), {"_handle": _ctypes.dlopen(None)})


def c_function(name: str, arguments: int) -> "Any":
    """Finds a C function. It takes numbers or bytes, and keeps the interpreter's lock."""
    flags = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_PYTHONAPI
    shape = {"_flags_": flags, "_restype_": WORD, "_argtypes_": (POINTER,) * arguments}
    return type(name, (_ctypes.CFuncPtr,), shape)((name, THIS_PROCESS))


syscall, prctl = c_function("syscall", 6), c_function("prctl", 5)
recvmsg, memmove = c_function("recvmsg", 3), c_function("memmove", 3)
calloc, sbrk = c_function("calloc", 2), c_function("sbrk", 1)
widen = c_function("Py_DecodeLocale", 2)
before_fork = c_function("PyOS_BeforeFork", 0)
after_fork_in_child = c_function("PyOS_AfterFork_Child", 0)
after_fork_in_parent = c_function("PyOS_AfterFork_Parent", 0)


def require(status: int) -> None:
    if status & 0xFFFFFFFF:
        raise OSError("a system call failed")


def words(*values: int) -> bytes:
    return b"".join([value.to_bytes(8, "little") for value in values])


def numbers(data: bytes, size: int) -> "list[int]":
    return [
        int.from_bytes(data[at : at + size], "little")
        for at in range(0, len(data), size)
    ]


def peek(address: int, length: int) -> bytes:
    data = bytes(length)
    memmove(data, address, length)
    return data


def keep(data: bytes) -> int:
    """Copies bytes to memory that is never freed, and gives its address."""
    return int(memmove(calloc(len(data), 1), data, len(data)))


def cover_tracks() -> None:
    """Undoes the import of this file, and runs the system's own `sitecustomize` in its place."""
    # A program that imports what we did must pay for it, as it would in a new interpreter.
    for name in set(sys.modules) - MODULES_AT_START | {__name__}:
        del sys.modules[name]
    folder = os.environ.pop("PYTHONPATH")
    for path in set(sys.path_importer_cache) - FINDERS_AT_START | {folder}:
        del sys.path_importer_cache[path]
    sys.path.remove(folder)
    sys.modules["site"].execsitecustomize()


class CommandLine:
    """Changes what CPython will run. `PyConfig` differs between versions, so its fields are found
    by what they hold. In every version, `run_command` lies two words before `run_filename`."""

    def __init__(self) -> None:
        config = c_function("_Py_GetConfig", 0)()
        memory = os.open("/proc/self/mem", os.O_RDONLY)

        def read(address: int, count: int, size: int) -> "list[int]":
            try:
                return numbers(os.pread(memory, count * size, address), size)
            except (OSError, OverflowError):
                return []

        def is_placeholder(address: int) -> bool:
            return read(address, len(PLACEHOLDER) + 1, 4) == [*map(ord, PLACEHOLDER), 0]

        fields = read(config, 64, 8)
        [self.run_filename] = [
            config + 8 * at for at, field in enumerate(fields) if is_placeholder(field)
        ]
        # `argv` is a length, and a pointer to that many strings.
        lists = [fields[at + 1] for at, length in enumerate(fields[:-1]) if length == 1]
        [self.argv] = [
            items for items in lists if any(map(is_placeholder, read(items, 1, 8)))
        ]
        os.close(memory)
        with open("/proc/self/cmdline", "rb") as file:
            self.words_before_script = file.read().count(b"\0") - 1

    def replace(self, line: "list[bytes]") -> None:
        if hasattr(sys, "orig_argv"):
            sys.orig_argv[:] = map(os.fsdecode, line)
        script, *arguments = line[self.words_before_script :]
        memmove(self.argv, words(widen(script, 0)), 8)
        if script == b"-c":
            memmove(
                self.run_filename - 16,
                words(widen(arguments.pop(0) + b"\n", 0), 0, 0),
                24,
            )
        else:
            memmove(self.run_filename, words(widen(script, 0)), 8)
        sys.argv[:] = map(os.fsdecode, [script, *arguments])


class JobReader:
    """Receives a job in a child, and takes the steps that `spawn.rs` takes before an exec.

    A job is three offsets, a seccomp filter, the command line, the variables and the folder. It
    comes with the standard streams and a Landlock ruleset. The launcher sets the limits itself."""

    def __init__(self) -> None:
        self.command_line = CommandLine()
        self.body, self.rights = calloc(LARGEST_JOB, 1), calloc(32, 1)
        buffer = keep(words(self.body, LARGEST_JOB))
        self.header = keep(words(0, 0, buffer, 1, self.rights, 32, 0))
        with open("/proc/self/stat", "rb") as file:
            stat = [b""] * 3 + file.read().rpartition(b")")[2].split()
        self.segments = words(*[int(stat[field]) for field in (26, 27, 45, 46, 47)])
        self.stack = int(stat[28])

    def take(self) -> None:
        job = peek(self.body, recvmsg(JOBS, self.header, 0))
        [rights_end] = numbers(peek(self.rights, 8), 8)
        descriptors = numbers(peek(self.rights + 16, rights_end - 16), 4)
        filter_end, argv_end, env_end = numbers(job[:24], 8)

        require(prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0))
        for stream in range(3):
            os.dup2(descriptors[stream], stream)
        os.chdir(job[env_end:])
        if filter_end > 24:
            program = words((filter_end - 24) // 8, self.body + 24)
            mode, flags = SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW
            require(syscall(SYS_SECCOMP, mode, flags, program, 0, 0))
        for ruleset in descriptors[3:]:
            require(syscall(SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0, 0, 0))

        self.command_line.replace(job[filter_end : argv_end - 1].split(b"\0"))
        for variable in job[argv_end:env_end].split(b"\0"):
            if variable.startswith((b"HOME=", b"TMPDIR=")):
                name, _, value = variable.partition(b"=")
                os.environb[name] = value
        self.show_in_proc(
            self.body + filter_end, self.body + argv_end, self.body + env_end
        )
        os.write(JOBS, b"!")
        for descriptor in CONTROL, JOBS, *descriptors:
            os.close(descriptor)

    def show_in_proc(self, argv: int, env: int, end: int) -> None:
        """Has /proc give the job's command line and variables. The structure is `prctl_mm_map`."""
        layout = self.segments + words(
            sbrk(0), self.stack, argv, env, env, end, 0, 0xFFFFFFFF << 32
        )
        prctl(PR_SET_MM, PR_SET_MM_MAP, layout, len(layout), 0)


def serve() -> None:
    """Returns only in a child that is ready to run its job."""
    reader = JobReader()
    # The C library keeps a copy of the thread's id, which `clone` must update as `fork` would.
    found = bytes(8)
    require(prctl(PR_GET_TID_ADDRESS, found, 0, 0, 0))
    [thread_id] = numbers(found, 8)
    clone = (
        SYS_CLONE,
        CLONE_FLAGS,
        0,
        0,
        *((thread_id, 0) if IS_X86 else (0, thread_id)),
    )
    if len(os.listdir("/proc/self/task")) > 1:
        raise OSError("a thread would be lost in the fork")

    os.write(CONTROL, words(STARTUP_NANOSECONDS))
    while os.read(CONTROL, 1):
        before_fork()
        child = syscall(*clone)
        if child == 0:
            after_fork_in_child()
            reader.take()
            return
        os.write(CONTROL, words(max(child, 0)))
        after_fork_in_parent()
    os._exit(0)


try:
    cover_tracks()
    serve()
except BaseException:  # noqa: BLE001
    # Nothing of the job may run now. The launcher hears no reply, and starts it the ordinary way.
    os._exit(1)
if __name__ not in sys.modules:
    # `site` takes this to mean that there is no such module.
    raise ImportError(name=__name__)
