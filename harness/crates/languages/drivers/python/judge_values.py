"""The plain values, which cross between the two processes by copy: how each is taken apart and rebuilt.

The receiver builds a real instance of the standard class from parts that are plain themselves, so
a copy behaves as that class does, whatever the sender meant by it.
"""

from __future__ import annotations

import sys
from collections import OrderedDict
from importlib import import_module
from itertools import chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

SCALARS = {type(None), bool, int, float, str}


class Immutable:
    def __init__(
        self,
        parts: Callable[[Any], Any],
        build: Callable[[Any, list[Any]], Any] = lambda cls, parts: cls(*parts),
    ) -> None:
        self.parts, self.build = parts, build


class Mutable:
    """It is made empty from its `header` and then filled, so it can hold itself, and be filled again.

    `parts` and `fill` get the standard class, and use only its methods on an instance of a subclass.
    """

    def __init__(
        self,
        parts: Callable[[Any, Any], list[Any]],
        fill: Callable[[Any, Any, list[Any]], object],
        header: Callable[[Any], list[Any]] = lambda _: [],
        empty: Callable[..., Any] = lambda cls, *header: cls(*header),
        is_raw: bool = False,
    ) -> None:
        self.parts, self.fill, self.header, self.empty = parts, fill, header, empty
        # Whether its one part is its bytes, and not an object that it holds.
        self.is_raw = is_raw


def items(cls: Any, value: Any) -> list[Any]:
    return list(cls.__iter__(value))


def keys_and_values(cls: Any, value: Any) -> list[Any]:
    return list(chain.from_iterable(cls.items(value)))


def fill_sequence(cls: Any, value: Any, parts: list[Any]) -> None:
    cls.clear(value)
    cls.extend(value, parts)


def fill_set(cls: Any, value: Any, parts: list[Any]) -> None:
    cls.clear(value)
    cls.update(value, parts)


def fill_mapping(cls: Any, value: Any, parts: list[Any]) -> None:
    cls.clear(value)
    for key, item in zip(parts[::2], parts[1::2]):
        cls.__setitem__(value, key, item)


def fill_namespace(cls: Any, value: Any, parts: list[Any]) -> None:
    # NumPy would read the memory at an address that the other process names.
    if any(str.startswith(name, "__array") for name in parts[::2]):
        raise ValueError("an array's interface")
    fill_mapping(dict, vars(value), parts)


def wrapper_of(attribute: str) -> Mutable:
    return Mutable(
        lambda _, value: [getattr(value, attribute)],
        lambda _, value, parts: setattr(value, attribute, *parts),
        empty=object.__new__,
    )


def viewed_mapping(view: Any) -> list[Any]:
    """The copy must show later changes too, so the mapping itself crosses."""
    if sys.implementation.name != "cpython":
        return [dict(view)]
    return list(import_module("gc").get_referents(view))


def as_text(raw: Any) -> list[Any]:
    return [bytes(raw).decode("latin-1")]


def as_bytes(parts: list[Any]) -> bytes:
    return str.encode(parts[0], "latin-1")


def fill_bytes(cls: Any, value: Any, parts: list[Any]) -> None:
    value[:] = as_bytes(parts)


def fill_array(cls: Any, value: Any, parts: list[Any]) -> None:
    value[:] = cls(value.typecode, as_bytes(parts))


def is_numeric_or_text(dtype: Any) -> bool:
    """The bytes of any other NumPy type could be taken for pointers."""
    return dtype.kind in "biufcSU"


def numpy_values(dtype: str, parts: list[Any]) -> Any:
    numpy = import_module("numpy")
    if not is_numeric_or_text(numpy.dtype(str(dtype))):
        raise ValueError(dtype)
    return numpy.frombuffer(as_bytes(parts), str(dtype))


def empty_ndarray(cls: Any, dtype: str, *shape: int) -> Any:
    return import_module("numpy").zeros(shape, numpy_values(dtype, [""]).dtype)


def fill_ndarray(cls: Any, value: Any, parts: list[Any]) -> None:
    value[...] = numpy_values(value.dtype.str, parts).reshape(value.shape)


def fields(names: str) -> Callable[[Any], list[Any]]:
    return lambda value: [getattr(value, name) for name in names.split()]


def with_fold(cls: Any, parts: list[Any]) -> Any:
    return cls(*parts[1:], fold=parts[0])


def from_items(cls: Any, parts: list[Any]) -> Any:
    return cls(parts)


def fraction(cls: Any, parts: list[Any]) -> Any:
    return cls(int.__index__(parts[0]), int.__index__(parts[1]))


CLOCK = "hour minute second microsecond tzinfo"
MAPPING = Mutable(keys_and_values, fill_mapping)
PATH = Immutable(lambda path: [str(path)])
NUMPY_SCALAR = "numpy.generic"

KINDS: dict[str, Immutable | Mutable] = {
    "builtins.list": Mutable(items, fill_sequence),
    "builtins.dict": MAPPING,
    "builtins.set": Mutable(items, fill_set),
    "builtins.bytearray": Mutable(
        lambda _, value: as_text(value), fill_bytes, is_raw=True
    ),
    "builtins.tuple": Immutable(lambda value: items(tuple, value), from_items),
    "builtins.frozenset": Immutable(lambda value: items(frozenset, value), from_items),
    "builtins.bytes": Immutable(as_text, lambda _, parts: as_bytes(parts)),
    "builtins.complex": Immutable(fields("real imag")),
    "builtins.range": Immutable(fields("start stop step")),
    "builtins.slice": Immutable(fields("start stop step")),
    "builtins.dict_keys": Immutable(list, lambda _, parts: dict.fromkeys(parts).keys()),
    "builtins.dict_items": Immutable(list, lambda _, parts: dict(parts).items()),
    "builtins.dict_values": Immutable(
        list, lambda _, parts: dict(enumerate(parts)).values()
    ),
    "builtins.odict_keys": Immutable(
        list, lambda _, parts: OrderedDict.fromkeys(parts).keys()
    ),
    "builtins.odict_items": Immutable(
        list, lambda _, parts: OrderedDict(parts).items()
    ),
    "builtins.mappingproxy": Immutable(viewed_mapping),
    "types.SimpleNamespace": Mutable(
        lambda _, value: keys_and_values(dict, vars(value)), fill_namespace
    ),
    "types.GenericAlias": Immutable(fields("__origin__ __args__")),
    "builtins.ellipsis": Immutable(lambda _: []),
    "builtins.NotImplementedType": Immutable(lambda _: []),
    "collections.OrderedDict": MAPPING,
    "collections.Counter": MAPPING,
    "collections.defaultdict": Mutable(
        keys_and_values, fill_mapping, fields("default_factory")
    ),
    "collections.deque": Mutable(
        items, fill_sequence, lambda value: [(), value.maxlen]
    ),
    "collections.ChainMap": wrapper_of("maps"),
    "collections.UserDict": wrapper_of("data"),
    "collections.UserList": wrapper_of("data"),
    "collections.UserString": Immutable(fields("data")),
    "array.array": Mutable(
        lambda _, value: as_text(value), fill_array, fields("typecode"), is_raw=True
    ),
    "decimal.Decimal": Immutable(lambda value: [str(value)]),
    "fractions.Fraction": Immutable(fields("numerator denominator"), fraction),
    "datetime.date": Immutable(fields("year month day")),
    "datetime.time": Immutable(fields(f"fold {CLOCK}"), with_fold),
    "datetime.datetime": Immutable(fields(f"fold year month day {CLOCK}"), with_fold),
    "datetime.timedelta": Immutable(fields("days seconds microseconds")),
    "datetime.timezone": Immutable(lambda zone: zone.__getinitargs__()),
    "zoneinfo.ZoneInfo": Immutable(fields("key")),
    "re.Pattern": Immutable(
        fields("pattern flags"), lambda _, parts: import_module("re").compile(*parts)
    ),
    "uuid.UUID": Immutable(fields("hex")),
    "pathlib.PosixPath": PATH,
    "pathlib.PurePosixPath": PATH,
    "numpy.ndarray": Mutable(
        lambda _, value: as_text(value.tobytes()),
        fill_ndarray,
        lambda value: [value.dtype.str, *value.shape],
        empty_ndarray,
        is_raw=True,
    ),
    NUMPY_SCALAR: Immutable(
        lambda value: [*as_text(value.tobytes()), value.dtype.str],
        lambda _, parts: numpy_values(parts[1], parts)[0],
    ),
}

VIEWS: list[Any] = [{}.keys(), {}.items(), {}.values(), vars(type)]
VIEWS += OrderedDict().keys(), OrderedDict().items()
CLASSES: dict[str, Any] = {
    f"builtins.{cls.__name__}": cls
    for cls in map(type, [*VIEWS, ..., NotImplemented, None])
}
# A subclass of one of these has its contents copied, and the rest of it crosses by reference.
EXTENSIBLE = {
    *("builtins." + name for name in ["int", "float", "str", "bytes", "tuple"]),
    *("builtins." + name for name in ["frozenset", "list", "dict", "set"]),
    *("collections." + name for name in ["OrderedDict", "Counter"]),
    *("collections." + name for name in ["defaultdict", "deque"]),
}
names_of_classes: dict[type, str] = {}


def class_called(name: str) -> Any:
    """`name` must be one that this file lists."""
    if name not in CLASSES:
        module, _, last = name.partition(".")
        CLASSES[name] = getattr(import_module(module), last)
    return CLASSES[name]


def standard_name(cls: type) -> str:
    """The name under which this file lists a class, or else an empty string."""
    if cls not in names_of_classes:
        name = f"{str(cls.__module__).partition('.')[0]}.{cls.__name__}"
        is_listed = name in KINDS or name in EXTENSIBLE
        if name.startswith("numpy.") and issubclass(cls, sys.modules["numpy"].generic):
            name = NUMPY_SCALAR
        elif not is_listed or class_called(name) is not cls:
            name = ""
        names_of_classes[cls] = name
    return names_of_classes[cls]


def kind_name(value: Any) -> str:
    """The key of `KINDS` for a value, or an empty string if it is not plain."""
    name = standard_name(type(value))
    if name.startswith("numpy.") and not is_numeric_or_text(value.dtype):
        return ""
    if name in ("datetime.datetime", "datetime.time"):
        return name if value.tzinfo is None or kind_name(value.tzinfo) else ""
    return name


def extended_name(cls: type) -> str:
    """The name of the plain class that `cls` extends, if any."""
    names = map(standard_name, cls.__mro__)
    return next((name for name in names if name in EXTENSIBLE), "")
