"""What the code from `Workflow.to_python()` needs beside `Desktop` and `Browser`."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeVar
from urllib.parse import quote

from ligui.core.caller import TARGET_WAIT
from ligui.core.elements import Locator
from ligui.core.errors import BadArguments, Delivery, TargetError, TargetNotFound, ToolError
from ligui.surface.protocol import Snapshot
from ligui.workflows import calls, conditions
from ligui.workflows.parameters import Parameter, checked
from ligui.workflows.script import Condition, Reading, Target
from ligui.workflows.witness import STALE, Witness

T = TypeVar("T")

_POLL = 0.05


class Viewable(Protocol):
    def snapshot(self) -> Snapshot: ...


def text(name: str, value: Any, **declared: Any) -> Any:
    """A parameter's value as it is typed."""
    return checked({name: Parameter(**declared)}, {name: value})[name]


def in_address(value: str) -> str:
    return quote(value, safe="")


def one_line(value: str) -> str:
    if re.search("[\t\r\n]", value):
        raise BadArguments(f"{value!r} holds a line break or a tab, which would act as a key. Use set_value.")
    return value


def naming(value: str) -> str:
    if not value.strip():
        raise BadArguments("A value that says which element is meant is empty.")
    return value


def check(
    surface: Viewable,
    *,
    values: Mapping[str, str] | None = None,
    since: Snapshot | None = None,
    wait: float = TARGET_WAIT,
    **clauses: Any,
) -> None:
    """Wait until the condition holds and, given an earlier snapshot, holds in a way that it did not then."""
    condition, witness = Condition(**clauses), Witness()
    if since:
        witness.note(since)

    def judge(snapshot: Snapshot) -> None:
        if not conditions.evidence(condition, snapshot, values or {}):
            raise TargetNotFound(f"Waited {wait:g} s in vain until {conditions.wording(condition, values or {})}.")
        if since and not witness.vouches(condition, snapshot, values or {}):
            raise TargetError(STALE)

    _until(surface, judge, wait)


def read(surface: Viewable, *, values: Mapping[str, str] | None = None, wait: float = TARGET_WAIT, **how: Any) -> Any:
    reading = Reading(into="value", **how)
    return _until(surface, lambda snapshot: conditions.read(reading, snapshot, values or {}), wait)


def target(surface: Viewable, pattern: Target, values: Mapping[str, str], wait: float = TARGET_WAIT) -> Locator:
    """The one element whose name fits a name with wildcards."""
    found = _until(surface, lambda snapshot: conditions.find(pattern, values, snapshot), wait)
    return replace(conditions.locator_for(pattern, values), name=found.name)


def keep(downloads: Sequence[Path], name: str, values: Mapping[str, str]) -> list[str]:
    if not downloads:
        raise ToolError("No download followed.", delivery=Delivery.SENT)
    return [str(calls.keep_download(download, name, values)) for download in downloads]


def _until(surface: Viewable, judge: Callable[[Snapshot], T], wait: float) -> T:
    deadline = time.monotonic() + wait
    while True:
        try:
            return judge(surface.snapshot())
        except TargetError:
            if time.monotonic() > deadline:
                raise
        time.sleep(_POLL)
