"""Forks this interpreter once for each job, and tells the launcher how the fork ended.

Only a fork reads its job, so the server's memory never holds anything of one. The launcher's
`fork_server/messages.rs` describes the messages.
"""

import ctypes
import gc
import os
import resource
import socket
import struct
import sys
import time

from judge_preloading import PreloadedModules

CONTROL, JOBS = 3, 4
LARGEST_JOB = 1 << 15
# A fork gives this reply, in place of its CPU time, to have the job started in a new interpreter.
DECLINED = -1

SYS_SECCOMP = 317 if os.uname().machine == "x86_64" else 277
SYS_LANDLOCK_RESTRICT_SELF = 446
SET_MODE_FILTER, FLAG_SPEC_ALLOW = 1, 4
PR_SET_PDEATHSIG, SIGKILL = 1, 9

libc = ctypes.CDLL(None)
libc.syscall.argtypes = [ctypes.c_void_p] * 4
libc.prctl.argtypes = [ctypes.c_int, ctypes.c_ulong]
libc.exit.argtypes = [ctypes.c_int]


class Job:
    def __init__(self, message: bytes) -> None:
        filter_end, command_end, arguments_end, env_end = struct.unpack_from(
            "4Q", message
        )
        self.signal_filter = message[32:filter_end]
        # The interpreter and its options.
        self.command = os.fsdecode(message[filter_end : command_end - 1]).split("\0")
        # The script or `-c`, and all that follows it.
        self.arguments = os.fsdecode(message[command_end : arguments_end - 1]).split(
            "\0"
        )
        self.variables = message[arguments_end:env_end].split(b"\0")
        self.working_folder, self.import_folder = os.fsdecode(message[env_end:]).split(
            "\0"
        )


def tell(channel: int, *numbers: int) -> None:
    os.write(channel, struct.pack(f"{len(numbers)}q", *numbers))


def require(status: int) -> None:
    if status != 0:
        raise OSError("a system call failed")


def confine(job: Job, descriptors: "tuple[int, ...]") -> None:
    """Takes the steps that `spawn.rs` takes before an exec. The launcher has set the limits."""
    for stream in range(3):
        os.dup2(descriptors[stream], stream)
    os.chdir(job.working_folder)
    if job.signal_filter:
        code = ctypes.create_string_buffer(job.signal_filter)
        program = struct.pack("HP", len(job.signal_filter) // 8, ctypes.addressof(code))
        require(libc.syscall(SYS_SECCOMP, SET_MODE_FILTER, FLAG_SPEC_ALLOW, program))
    for ruleset in descriptors[3:]:
        require(libc.syscall(SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0))


def take_job(jobs: socket.socket, preloaded: PreloadedModules) -> Job:
    """In a fork, receives the job and enters its sandbox."""
    require(libc.prctl(PR_SET_PDEATHSIG, SIGKILL))
    os.setpgid(0, 0)
    tell(JOBS, os.getpid())
    message, [(_, _, rights)], _, _ = jobs.recvmsg(LARGEST_JOB, socket.CMSG_SPACE(16))
    job, descriptors = Job(message), struct.unpack(f"{len(rights) // 4}i", rights)
    confine(job, descriptors)
    own_files = os.listdir(job.import_folder or ".")
    if any(name.partition(".")[0] in preloaded.top_level_names for name in own_files):
        tell(JOBS, DECLINED)
        os._exit(0)
    del sys.modules["resource"]
    sys.path.insert(0, job.import_folder)
    preloaded.path = list(sys.path)
    for variable in job.variables:
        if variable.startswith((b"HOME=", b"TMPDIR=")):
            name, _, value = variable.partition(b"=")
            os.environb[name] = value
    tell(JOBS, time.process_time_ns())
    for descriptor in CONTROL, jobs.detach(), *descriptors:
        os.close(descriptor)
    return job


def serve(
    preloaded: PreloadedModules, startup_nanoseconds: int, startup_kib: int
) -> Job:
    """Returns only in a fork that is confined, and ready to run its job."""
    if len(os.listdir("/proc/self/task")) > 1:
        raise OSError("a thread would be lost in the fork")
    jobs = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET, 0, JOBS)
    # `wait4` imports this each time.
    sys.modules["resource"] = resource
    # From here on the collector sees only the program's objects, and writes to none of these pages.
    gc.collect()
    gc.freeze()
    own_memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    tell(CONTROL, startup_nanoseconds, startup_kib, time.process_time_ns(), own_memory)
    while os.read(CONTROL, 1):
        child = os.fork()
        if child == 0:
            try:
                return take_job(jobs, preloaded)
            except BaseException:  # noqa: BLE001
                # Nothing of the job has run, so the launcher can start it the ordinary way.
                os._exit(1)
        _, status, usage = os.wait4(child, 0)
        tell(
            CONTROL,
            status,
            int((usage.ru_utime + usage.ru_stime) * 1e9),
            usage.ru_maxrss,
        )
    os._exit(0)
