"""What a workflow takes, and the texts that its values become."""

import datetime
import math
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

from pydantic import BaseModel, ConfigDict

from ligui.core.errors import UsageError, suggest

Values = dict[str, Any]
"""By parameter: a text, a list of texts, or a list of texts by field."""

MAX_CHARACTERS = 100_000
MAX_ITEMS = 10_000


class Part(BaseModel):
    """Base of all that a workflow's file holds."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Parameter(Part):
    description: str = ""
    example: str | None = None
    default: str | None = None
    format: str | None = None
    """For a date, as in strftime; for a number, a format specification such as `.2f`."""
    fields: tuple[str, ...] | None = None
    """Makes it a list, whose items have these fields. With none named, each item is one value."""
    formats: dict[str, str] = {}


def checked(parameters: Mapping[str, Parameter], given: Mapping[str, Any]) -> Values:
    """The values as they will be typed, or an error that names what is wrong with them."""
    defaults = {name: parameter.default for name, parameter in parameters.items() if parameter.default is not None}
    given = {**defaults, **given}
    _require_exactly(parameters, given, "parameter")
    return {name: _checked(name, parameter, given[name]) for name, parameter in parameters.items()}


def as_text(name: str, value: Any, style: str | None = None) -> str:
    """As a person would write it: 12 and not 12.0, a date with no time of day."""
    if value is None or (isinstance(value, Real | datetime.date) and value != value):
        raise UsageError(f'"{name}" has no value. Pass one, or "" to leave it empty.')
    if style and value != "":
        return _formatted(name, value, style)
    match value:
        case str() if len(value) > MAX_CHARACTERS:
            raise UsageError(f'"{name}" has {len(value):,} characters; the limit is {MAX_CHARACTERS:,}.')
        case bool():
            return str(value).lower()
        case float() if math.isfinite(value):
            return str(int(value)) if value.is_integer() else format(Decimal(f"{value:.15g}"), "f")
        case datetime.datetime():
            return str(value.date() if value.time() == datetime.time() else value)
        case Mapping() | list() | tuple() | set() | bytes():
            raise UsageError(f'"{name}" takes one value, not a {type(value).__name__}.')
    return str(value)


def as_items(value: Any) -> list[Any] | None:
    """A list or a DataFrame as its items, and None for a single value."""
    if hasattr(value, "columns"):
        return list(value.to_dict("records"))
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping) else None


def _checked(name: str, parameter: Parameter, value: Any) -> Any:
    if parameter.fields is None:
        return as_text(name, value, parameter.format)
    items = as_items(value)
    if items is None or not 0 < len(items) <= MAX_ITEMS:
        got = f"{len(items):,} items" if items is not None else repr(value)
        raise UsageError(f'"{name}" takes a list of 1 to {MAX_ITEMS:,} items, not {got}.')
    if not parameter.fields:
        return [as_text(name, item, parameter.format) for item in items]
    for number, item in enumerate(items, 1):
        if not isinstance(item, Mapping):
            raise UsageError(f'Item {number} of "{name}" must have the fields {", ".join(parameter.fields)}.')
        _require_exactly(parameter.fields, item, "field", f' in item {number} of "{name}"')
    return [
        {field: as_text(f"{name}.{field}", item[field], parameter.formats.get(field)) for field in parameter.fields}
        for item in items
    ]


def _require_exactly(known: Iterable[str], given: Mapping[str, Any], kind: str, where: str = "") -> None:
    known = list(known)
    for name in given:
        if name not in known:
            hint = suggest(str(name), known) or f" It takes: {', '.join(known) or 'none'}."
            raise UsageError(f'The workflow has no {kind} "{name}"{where}.{hint}')
    if missing := [name for name in known if name not in given]:
        raise UsageError(f"The workflow needs a value for {', '.join(missing)}{where}.")


def _formatted(name: str, value: Any, style: str) -> str:
    is_date = "%" in style[:-1]
    try:
        if isinstance(value, str):
            if is_date and _is_written_as(value, style):
                return value
            value = datetime.datetime.fromisoformat(value) if is_date else _number(value)
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        return format(value, style)
    except (ValueError, TypeError, ArithmeticError):
        wanted = "a date such as 2026-01-31" if is_date else "a number such as 1234.5"
        raise UsageError(f'"{name}" is {value!r}, which the format {style!r} cannot write. Pass {wanted}.') from None


def _number(text: str) -> int | Decimal:
    number = Decimal(text)
    return int(number) if number == int(number) else number


def _is_written_as(text: str, style: str) -> bool:
    try:
        return datetime.datetime.strptime(text, style).strftime(style) == text
    except ValueError:
        return False
