"""Keeps a submission's object from saying whether it equals a test's value, or is close to it.

Where its say would have mattered, the test cannot cross. Only an object that would say the same of
anything fails for it, and one that a test expects to equal a plain value.
"""

# An operator of the submission's may raise anything.
# ruff: noqa: BLE001

from __future__ import annotations

from judge_values import SCALARS, class_called, extended_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

EQUALITIES = {"__eq__", "__ne__"}
COMPARISONS = {*EQUALITIES, "__lt__", "__le__", "__gt__", "__ge__"}
SUBTRACTIONS = {"__sub__", "__rsub__", "__isub__"}
MEASURES = {
    *("__abs__", "__round__", "__float__", "__int__", "__index__", "__complex__"),
    *("__pow__", "__mul__", "__truediv__"),
}
MAX_DENIALS = 20


def full_name(cls: type) -> tuple[str, str]:
    return cls.__module__, cls.__name__


def is_flat(value: Any) -> bool:
    """Whether the submission can be given a slice of it, or itself, and change nothing."""
    if type(value) in (tuple, list):
        return SCALARS.issuperset(map(type, value))
    return type(value) in SCALARS


def apply_to_copy(proxy: Any, name: str, arguments: tuple[Any, ...]) -> Any:
    """What the plain class that it extends makes of its contents."""
    plain = extended_name(type(proxy))
    method = getattr(class_called(plain), name, None) if plain else None
    return method(proxy, *arguments) if method else NotImplemented


class Referee:
    def __init__(
        self, ask: Callable[..., Any], is_proxy: Callable[[Any], bool]
    ) -> None:
        self.ask, self.is_proxy = ask, is_proxy
        # For each proxy that came of subtracting a test's value, by its `id`: the object and its method.
        self.differences: dict[int, tuple[Any, str]] = {}
        # The comparisons in this test that were taken as unequal, with no word from the object.
        self.denials: list[tuple[Any, str, Any]] = []

    def apply(self, proxy: Any, name: str, arguments: tuple[Any, ...]) -> Any:
        is_with_ours = bool(arguments) and not self.is_proxy(arguments[0])
        if name in COMPARISONS and is_with_ours:
            return self.compare(proxy, name, arguments[0])
        # `abs(result - expected) < 1e-6` is a comparison too.
        is_difference = name in SUBTRACTIONS and is_with_ours
        origin = (proxy, name) if is_difference else self.differences.get(id(proxy))
        if origin is None:
            return self.ask("special", proxy, name, *arguments)
        expected = NotImplemented
        if is_difference or name in MEASURES:
            expected = apply_to_copy(proxy, name.replace("isub", "sub"), arguments)
        result = self.ask("special", proxy, name, *arguments)
        has_value = not self.is_proxy(result) or extended_name(type(result)) != ""
        is_measure = has_value and (is_difference or name in MEASURES)
        is_doubted = is_measure and result is not NotImplemented
        if is_doubted and (expected is NotImplemented or expected != result):
            raise self.refusal(*origin)
        if self.is_proxy(result):
            self.differences[id(result)] = origin
        return result

    def compare(self, proxy: Any, name: str, ours: Any) -> Any:
        if extended_name(type(proxy)):
            return apply_to_copy(proxy, name, (ours,))
        module, class_name = full_name(type(proxy))
        if module.partition(".")[0] in ("pandas", "numpy") and is_flat(ours):
            raise self.ask("cannot cross", f"it compares a {class_name}")
        if (module, class_name) == full_name(type(ours)):
            raise self.ask("cannot cross", f"it compares a {class_name} of each side")
        if not is_flat(ours):
            return NotImplemented
        ours = ours[:] if type(ours) is list else ours
        if name in EQUALITIES:
            if len(self.denials) < MAX_DENIALS:
                self.denials.append((proxy, name, ours))
        elif self.ask("special", proxy, name, ours) is not NotImplemented:
            raise self.refusal(proxy, name)
        return NotImplemented

    def says_yes(self, proxy: Any, name: str, value: Any) -> bool:
        answer = self.ask("special", proxy, name, value)
        if answer is NotImplemented:
            return False
        return name not in EQUALITIES or bool(answer) == (name == "__eq__")

    def refusal(self, proxy: Any, name: str) -> BaseException:
        class_name = type(proxy).__name__
        try:
            takes_anything = self.says_yes(proxy, name, ...)
        except Exception:
            takes_anything = False
        if takes_anything and name in EQUALITIES:
            return AssertionError(f"a {class_name} claims to equal anything")
        if takes_anything:
            return TypeError(f"a {class_name} cannot be compared with a number")
        why = f"it has a {class_name} compare itself with a value of the test's"
        error: BaseException = self.ask("cannot cross", why)
        return error

    def confirm_denials(self) -> None:
        """Is for a test that has passed. Any sooner, it would give the expected values away."""
        while self.denials:
            proxy, name, ours = self.denials.pop()
            if self.says_yes(proxy, name, ours):
                raise self.refusal(proxy, name)
