"""The main script of a waiting interpreter. In each fork of it, this runs one program.

The program is run from here, at the top level, so that as little as possible lies below it on the
stack. However it ends, CPython sees that same end: this script returns, or raises what it raised.
"""

import sys

# What a new interpreter has. Nothing of ours may come before these lines.
main_names = dict(globals())
modules_at_start = set(sys.modules)
startup_nanoseconds = __import__("time").process_time_ns()
startup_kib = __import__("resource").getrusage(0).ru_maxrss

import judge_preloading

imports = judge_preloading.ImportRecorder(modules_at_start)

import judge_ending
import judge_program
import judge_recursion
import judge_serving

judge_recursion.allow_for_frames(judge_recursion.room(), eval("judge_recursion.room()"))
preloaded = imports.preload_and_hide(sys.argv[1:])
judge_ending.watch_for_the_end(preloaded)
job = judge_serving.serve(preloaded, startup_nanoseconds, startup_kib)

try:
    exec(*judge_program.load(job, main_names))  # noqa: S102
except SystemExit as ending:
    judge_ending.exit_early_if_unnoticeable(ending.code, preloaded)
    raise
except BaseException:
    judge_ending.leave_our_frames_out_of_the_traceback()
    raise
judge_ending.forget_script()
judge_ending.exit_early_if_unnoticeable(0, preloaded)
