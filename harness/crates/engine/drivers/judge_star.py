"""Keeps a grader's own names, and the built-ins, through its `from solution import *`."""

import builtins


class Names:
    """A grader's names before the import. It may be asking the submission for any of `asked`."""

    def __init__(self, scope: "dict[str, object]", asked: "list[str]") -> None:
        self.scope, self.before, self.asked = scope, dict(scope), asked

    def restore(self) -> None:
        for name, value in list(self.scope.items()):
            if name in self.before:
                if name not in self.asked:
                    self.scope[name] = self.before[name]
            elif hasattr(builtins, name) and not (
                name in self.asked and callable(value)
            ):
                del self.scope[name]
