"""LeetCode's list and tree nodes, and the JSON arrays that stand for them in a case."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ListNode:
    def __init__(self, val: Any = 0, next: Any = None) -> None:
        self.val, self.next = val, next


class TreeNode:
    def __init__(self, val: Any = 0, left: Any = None, right: Any = None) -> None:
        self.val, self.left, self.right = val, left, right


def linked_list(values: list[Any], node_class: Any) -> Any:
    head = None
    for value in reversed(values):
        node = node_class(value)
        node.next, head = head, node
    return head


def tree(values: list[Any], node_class: Any) -> Any:
    """The values come level by level, and null stands for a missing child."""
    nodes = [None if value is None else node_class(value) for value in values]
    children = iter(nodes[1:])
    for node in nodes:
        if node is not None:
            node.left, node.right = next(children, None), next(children, None)
    return nodes[0] if nodes else None


def values_of_list(node: Any) -> list[Any]:
    values, seen = [], set()
    while node is not None:
        if id(node) in seen:
            raise ValueError("the returned list has a cycle")
        seen.add(id(node))
        values.append(node.val)
        node = node.next
    return values


def values_of_tree(root: Any) -> list[Any]:
    nodes, seen = [root], set()
    for node in nodes:
        if node is None:
            continue
        if id(node) in seen and has_cycle(node):
            raise ValueError("the returned tree has a cycle")
        seen.add(id(node))
        nodes += node.left, node.right
    while nodes and nodes[-1] is None:
        nodes.pop()
    return [None if node is None else node.val for node in nodes]


def has_cycle(start: Any) -> bool:
    """Whether a node lies below itself. Two parents may share a subtree without that."""
    waiting, seen = [start.left, start.right], set()
    while waiting:
        node = waiting.pop()
        if node is start:
            return True
        if node is not None and id(node) not in seen:
            seen.add(id(node))
            waiting += node.left, node.right
    return False


def to_json(value: Any) -> Any:
    if type(value).__name__ == "ListNode":
        return values_of_list(value)
    if type(value).__name__ == "TreeNode":
        return values_of_tree(value)
    if isinstance(value, (list, tuple)):
        return [to_json(item) for item in value]
    return value


def declared_types(function: Any) -> list[str]:
    """The type of each parameter and then of the result, as text, from annotations or the docstring."""
    import inspect
    import re

    signature = inspect.signature(function)
    text = function.__doc__ or ""
    documented = dict(re.findall(r":r?type ?(\w*):(.*)", text))
    annotations = {name: one.annotation for name, one in signature.parameters.items()}
    annotations[""] = signature.return_annotation
    return [
        documented.get(name, "") if annotation is signature.empty else str(annotation)
        for name, annotation in annotations.items()
    ]


def is_one_node(declared: str) -> bool:
    is_node = "ListNode" in declared or "TreeNode" in declared
    return is_node and "list[" not in declared.lower()


def from_json(value: Any, declared: str, names: dict[str, Any]) -> Any:
    for default, build in (ListNode, linked_list), (TreeNode, tree):
        if default.__name__ in declared and isinstance(value, list):
            # A submission that has a class of its own expects instances of that.
            node_class = names.get(default.__name__, default)
            if is_one_node(declared):
                return build(value, node_class)
            return [build(item or [], node_class) for item in value]
    return value


def on_json(function: Any) -> Any:
    """Makes a function take and give arrays where it declares nodes."""
    try:
        *parameters, returned = declared_types(function)
    except ValueError:
        return function
    names = getattr(function, "__globals__", {})

    def call(*arguments: Any) -> Any:
        given = [from_json(*pair, names) for pair in zip(arguments, parameters)]
        result = function(*given, *arguments[len(given) :])
        if result is None and is_one_node(returned):
            return []
        # The site checks such a function by what it leaves in its first argument.
        if result is None and returned.strip().startswith("None") and given:
            is_empty = given[0] is None and is_one_node(parameters[0])
            return [] if is_empty else to_json(given[0])
        return to_json(result)

    return call
