"""Keeps our frames from counting against a program's recursion limit.

`sys` holds these functions to the very end, and with them all that this module imports. So it
imports nothing else, which could keep the program's objects from being finalized.
"""

import sys

LARGEST_INT = 2**31 - 1


def room() -> int:
    """How many more calls fit on the stack."""
    try:
        return room() + 1
    except RecursionError:
        return 0


def allow_for_frames(room_of_main: int, room_of_program: int) -> None:
    """Lets a program recurse exactly as deep as if nothing lay below it."""
    extra = room_of_main - room_of_program
    set_real_limit, limit = sys.setrecursionlimit, sys.getrecursionlimit()

    def setrecursionlimit(new_limit: int, /) -> None:
        nonlocal limit
        set_real_limit(new_limit)
        limit = int(new_limit)
        set_real_limit(min(limit + extra, LARGEST_INT))

    def getrecursionlimit() -> int:
        return limit

    setrecursionlimit(limit)
    sys.setrecursionlimit, sys.getrecursionlimit = setrecursionlimit, getrecursionlimit
