"""The submission as the tests' process reaches it. All that it says or asks for is checked here."""

from __future__ import annotations

import operator
import sys
import types
from importlib import import_module

import judge_inspection
import judge_surroundings
from judge_comparing import full_name
from judge_failures import Call, FailedLine
from judge_lending import NEVER_LENT, Lending
from judge_peer import OPERATIONS, Disconnected, Peer
from judge_proxies import SPECIAL_METHODS, CannotCross
from judge_values import KINDS, Immutable, kind_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from judge_files import SuiteFiles

ALWAYS_WATCHED = ["builtins.input", "builtins.print", "builtins.open", "sys.stdin"]
STREAMS = "stdout", "stderr"
NAMEABLE = (
    *(type, types.FunctionType, types.BuiltinFunctionType),
    *(types.MethodDescriptorType, types.WrapperDescriptorType),
)
# No honest program needs these of a test's function, so to want them is its own failure.
SECRETS = "__globals__", "__closure__", "__builtins__"

TOPICS = {
    word: topic for topic, words in judge_surroundings.WORDS.items() for word in words
}
# The words by which tests show that they need more than calls to cross.
FOLLOWED_WORDS = {"argv", "seed", "numpy", *TOPICS, *judge_inspection.WORDS}


class Watch:
    """A library's attribute that a test may patch, and what the submission has in its place."""

    def __init__(self, dotted: str) -> None:
        self.module, _, self.name = dotted.partition(".")
        self.owner = import_module(self.module)
        # A package need not import its own modules, as `urllib` does not `request`.
        while "." in self.name and hasattr(self.owner, "__path__"):
            inner, _, rest = self.name.partition(".")
            try:
                self.owner = import_module(f"{self.module}.{inner}")
            except ImportError:
                break
            self.module, self.name = f"{self.module}.{inner}", rest
        self.get = operator.attrgetter(self.name)
        self.original = self.theirs = self.get(self.owner)


class RemoteSubmission(Peer):
    def __init__(
        self, socket: int, files: SuiteFiles, on_first_call: Callable[[], None]
    ) -> None:
        super().__init__(socket, is_tester=True)
        self.files, self.on_first_call = files, on_first_call
        self.watches: list[Watch] = []
        self.watch([*ALWAYS_WATCHED, *(f"sys.{name}" for name in STREAMS)])
        # The state of each module of random numbers that a test has seeded since the last request.
        self.seeded: dict[tuple[str, str], Any] = {}
        self.followed: set[str] = set()
        self.surroundings = judge_surroundings.TestsSide(files.working_folder)
        # A test cannot undo these by catching the exception.
        self.lost = ""
        self.obstacle = ""
        self.lending = Lending(files, self.mirrors.is_theirs)
        # The error that the submission last got for an attribute that it would have in one process.
        self.withheld: AttributeError | None = None
        self.true_type = judge_inspection.TrueType(self)
        # It is called whenever the tests give the submission a value.
        self.on_value: Callable[[], None] | None = None
        self.callbacks_running = 0
        self.last_call: Call | None = None
        # What to call a proxy when a call of it is shown, by its `id`.
        self.labels: dict[int, str] = {}
        # The submission's functions and classes, for as long as it has rebound none of them.
        self.globals: dict[str, Any] = {}

    def watch(self, dotted_names: list[str]) -> None:
        for dotted in dotted_names:
            if all(dotted != f"{one.module}.{one.name}" for one in self.watches):
                try:
                    watch = Watch(dotted)
                except (ImportError, AttributeError, ValueError):
                    continue
                if not self.files.is_of_tests(watch.owner):
                    self.watches.append(watch)

    def follow(self, words: list[str]) -> None:
        """`words` are those of the `FOLLOWED_WORDS` that the tests use."""
        for word in sorted(set(words) - self.followed):
            self.followed.add(word)
            if word == "argv":
                # A list that has crossed stays shared, so a test may also change it in place.
                self.watch(["sys.argv"])
                sys.argv = ["main.py"]
            elif word in ("seed", "numpy"):
                if word == "seed":
                    self.follow_seeds("random", "getstate", "setstate")
                if {"seed", "numpy"} <= self.followed:
                    self.follow_seeds("numpy.random", "get_state", "set_state")
            elif word in TOPICS:
                self.surroundings.known.setdefault(TOPICS[word], None)
            else:
                judge_inspection.Inspection(self).follow(word)

    def follow_seeds(self, module: str, getter: str, setter: str) -> None:
        """A test that seeds `random` means the submission to draw from that."""
        try:
            random = import_module(module)
        except ImportError:
            return
        real_seed = random.seed

        def seed(*arguments: Any, **keywords: Any) -> None:
            real_seed(*arguments, **keywords)
            self.seeded[module, setter] = getattr(random, getter)()

        vars(random)["seed"] = seed

    def start_test(self) -> None:
        self.last_call = None
        self.mirrors.referee.denials.clear()

    def pass_on_patches(self) -> None:
        for watch in self.watches:
            now = watch.get(watch.owner)
            if now is watch.theirs:
                continue
            watch.theirs = now
            if now is watch.original:
                super().ask("restore", watch.module, watch.name)
            elif watch.module == "sys" and watch.name in STREAMS:
                super().ask("capture", watch.name)
            else:
                super().ask("patch", watch.module, watch.name, now)
        while self.seeded:
            setter, state = self.seeded.popitem()
            super().ask("library", *setter, {}, state)
        if self.surroundings.known:
            for topic, changes in self.surroundings.changes():
                super().ask("surroundings", topic, changes)

    def ask(self, operation: str, *values: Any) -> Any:
        if self.lost:
            raise Disconnected(self.lost)
        if self.on_value and self.gives_value(operation, values):
            self.on_value()
        call = None
        if operation == "call":
            if self.last_call is None:
                self.on_first_call()
            if self.files.folder:
                values = tuple(map(self.files.hand_over_all, values))
            call = Call(self.label_of(values[0]), values[2:], values[1] or {})
            self.last_call = call
        try:
            self.pass_on_patches()
            result = super().ask(operation, *values)
        except Disconnected as why:
            self.lost = self.lost or str(why)
            raise
        if call:
            call.result, self.last_call = [result], call
        elif operation in ("getattr", "global") and self.mirrors.is_proxy(result):
            self.labels[id(result)] = values[1]
        return result

    def gives_value(self, operation: str, values: tuple[Any, ...]) -> bool:
        if operation not in ("call", "special", "setattr"):
            return False
        has_keywords = operation == "call" and values[1]
        return has_keywords or not all(map(self.mirrors.is_proxy, values[2:]))

    def label_of(self, target: Any) -> str:
        if type(target) is self.mirrors.metaclass:
            return str(target.__name__)
        return self.labels.get(id(target), type(target).__name__)

    def send(self, what: str, values: list[Any]) -> None:
        try:
            super().send(what, values)
        except RecursionError:
            self.lost = "too deep"
            raise Disconnected(self.lost) from None

    def cannot_cross(self, why: str) -> BaseException:
        self.obstacle = self.obstacle or why
        return CannotCross(why)

    def accept(self, what: str, news: list[Any], has_changes: bool) -> None:
        if what in ("too large", "too deep"):
            raise Disconnected(what)
        for topic, text in news:
            if topic == "rebound":
                self.globals.clear()
            elif topic in STREAMS and type(text) is str:
                getattr(sys, topic).write(text)
        if has_changes and self.last_call and self.messages_open == 1:
            self.last_call.keep_arguments()

    def library_name(self, value: Any) -> tuple[str, str] | None:
        """The submission calls its own copy of a library's function, such as `open` or `str.format`."""
        if issubclass(type(value), types.ModuleType):
            return value.__name__, ""
        if value is self.true_type:
            return "builtins", "type"
        if type(value).__name__ == "ufunc" and value.__name__ in vars(
            sys.modules["numpy"]
        ):
            return "numpy", value.__name__
        if not issubclass(type(value), NAMEABLE):
            return None
        module = getattr(getattr(value, "__objclass__", value), "__module__", None)
        owner = sys.modules.get(module or "")
        if owner is None or self.files.is_of_tests(owner):
            return None
        try:
            found = operator.attrgetter(value.__qualname__)(owner)
        except AttributeError:
            return None
        return (owner.__name__, value.__qualname__) if found is value else None

    def carry_out(self, operation: str, values: list[Any]) -> Any:
        """The submission may use what the tests have lent it, but only by its public face."""
        if operation == "replay" and self.surroundings.known:
            for event, failure in values:
                self.surroundings.replay(event, failure)
            return None
        if operation not in (*OPERATIONS, "await") or not values:
            raise Disconnected("garbled")
        target = values[0]
        if id(target) not in self.codec.my_numbers:
            raise Disconnected("garbled")
        # A method that is safe may call what it is given, as `sort` does its key.
        given = (
            [*values[2:], *(values[1] or {}).values()] if operation == "call" else []
        )
        lent = [one for one in given if id(one) in self.codec.my_numbers]
        for used in target, *filter(callable, lent):
            if not self.lending.is_safe(used):
                cls = used if isinstance(used, type) else type(used)
                raise self.cannot_cross(f"the submission uses a test's {cls.__name__}")
        if operation == "special" and values[1] not in SPECIAL_METHODS:
            raise Disconnected("garbled")
        if operation in ("getattr", "setattr", "delattr"):
            self.check_attribute(operation, target, values[1])
        self.callbacks_running += 1
        try:
            result = super().carry_out(operation, values)
        finally:
            self.callbacks_running -= 1
        if issubclass(type(result), NEVER_LENT):
            raise AttributeError("the tests are private")  # noqa: TRY004
        return result

    def check_attribute(self, operation: str, target: Any, name: Any) -> None:
        if type(name) is not str:
            raise Disconnected("garbled")
        if name == "__dataclass_fields__" and hasattr(target, name):
            raise self.cannot_cross("the submission takes a test's dataclass apart")
        if not self.lending.may_reach(operation, target, name):
            error = AttributeError(
                f"{type(target).__name__!r} object has no attribute {name!r}"
            )
            if name not in SECRETS and (operation != "getattr" or name in dir(target)):
                self.withheld = error
            raise error

    def check_failure(self, error: BaseException, line: FailedLine | None) -> None:
        """Notes an obstacle if the failure came of there being two processes."""
        if error is self.withheld:
            self.cannot_cross("the submission needs the insides of a test's object")
        elif isinstance(error, FileNotFoundError) and self.lacked_data(error):
            name = error.filename
            self.cannot_cross(f"the submission opens {name}, which no test passed it")
        elif line and isinstance(error, AssertionError):
            pair = line.identified(self.last_call.result if self.last_call else [])
            if pair and self.may_be_one(*pair):
                self.cannot_cross("it asks whether a copied value is the same object")

    def lacked_data(self, error: OSError) -> bool:
        is_theirs = id(error) in self.codec.places
        return is_theirs and self.files.data_file(error.filename) is not None

    def may_be_one(self, first: Any, second: Any) -> bool:
        is_proxy = self.mirrors.is_proxy
        if full_name(type(first)) != full_name(type(second)):
            return False
        if is_proxy(first) or is_proxy(second):
            # A library's own object, such as `len`, exists once on each side.
            return is_proxy(first) != is_proxy(second) and repr(first) == repr(second)
        is_copied = isinstance(KINDS.get(kind_name(first)), Immutable)
        return (is_copied or type(first) in (str, int, float)) and first == second

    def load(self) -> Any:
        return self.ask("load")

    def global_name(self, module: Any, name: str) -> Any:
        value = self.ask("global", module, name)
        if callable(value):
            self.globals[name] = value
        return value

    def import_module(self, name: str, is_only_one: bool) -> Any:
        return self.ask("import", name, is_only_one)

    def function(self, module: Any) -> Any:
        return self.ask("function", module)

    def own_names(self, module: Any) -> Any:
        return self.ask("own names", module)

    def has_file(self, name: str) -> bool:
        return self.ask("has file", name) is True

    def has_folder(self, name: str) -> bool:
        return self.ask("has folder", name) is True
