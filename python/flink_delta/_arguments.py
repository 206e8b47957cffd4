"""Turns Python's forms of arguments into Java's."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, Union

from pyflink.java_gateway import get_gateway
from pyflink.util.java_utils import to_jarray

Location = Union[str, "os.PathLike[str]"]
OptionValue = Union[str, int, float, bool]
Columns = Union[str, Sequence[str]]


def option(key: str, value: OptionValue) -> str:
    """Spells a value as a WITH clause does."""
    if not isinstance(value, (str, int, float)):
        raise TypeError(f"The option '{key}' takes text, a number or a bool, not {_kind(value)}.")
    return str(value).lower() if isinstance(value, bool) else str(value)


def options(values: Mapping[str, OptionValue]) -> dict[str, str]:
    """Spells each value as a WITH clause does."""
    return {key: option(key, value) for key, value in values.items()}


def sql(name: str, text: str) -> str:
    """Returns SQL text. Py4J would report any other type as a missing method."""
    if not isinstance(text, str):
        raise TypeError(f"{name} must be a str of SQL, not {_kind(text)}.")
    return text


def condition(text: str | None) -> tuple[str, ...]:
    """Returns the arguments that choose Java's overload with a condition, or the one without."""
    return () if text is None else (sql("The condition", text),)


def assignments(name: str, values: Mapping[str, str] | None) -> dict[str, str]:
    """Returns an expression for each column."""
    if not isinstance(values, Mapping):
        raise TypeError(f"'{name}' must be a dict from columns to SQL, not {_kind(values)}.")
    return {column: sql(f"The value of '{column}'", value) for column, value in values.items()}


def columns(given: Sequence[Columns]) -> Any:
    """Returns a `String[]` of names, which are given one by one or as a list."""
    names = [name for item in given for name in ([item] if isinstance(item, str) else item)]
    return to_jarray(get_gateway().jvm.String, names)


def _kind(value: object) -> str:
    return type(value).__name__
