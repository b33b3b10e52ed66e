"""What LeetCode gives a Python program without its asking."""

from __future__ import annotations

import io
import sys

from judge_nodes import ListNode, TreeNode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Later ones win, so `pow` and `open` are the built-ins. Each module's own name is bound last of all.
MODULES = """
    string re datetime collections heapq bisect copy math random statistics itertools functools
    operator io sys json builtins typing
"""
RECURSION_LIMIT = 550_000


def provide(names: dict[str, Any], source_path: str) -> None:
    modules = {name: __import__(name) for name in MODULES.split()}
    for module in modules.values():
        public = [name for name in vars(module) if not name.startswith("_")]
        for name in getattr(module, "__all__", public):
            names[name] = getattr(module, name)
    # The copies would not follow a test that patches or captures these.
    for name in vars(modules["builtins"]).keys() & names.keys():
        if not name.startswith("_"):
            del names[name]
    # `typing` has aliases with the names of these classes.
    for name in "Counter", "OrderedDict", "ChainMap":
        names[name] = getattr(modules["collections"], name)
    del modules["builtins"]
    names.update(modules, ListNode=ListNode, TreeNode=TreeNode)
    sys.setrecursionlimit(RECURSION_LIMIT)

    # This one is slow to import, and need not be installed.
    with io.FileIO(source_path) as file:
        if b"Sorted" not in file.read():
            return
    try:
        sorted_containers = __import__("sortedcontainers")
    except ImportError:
        return
    for name in "SortedList", "SortedDict", "SortedSet":
        names[name] = getattr(sorted_containers, name)
