"""What every action of the computer tool starts from, and what it makes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ligui.core.caller import Caller
from ligui.core.elements import Place
from ligui.core.tool import Effect, Fill, Result
from ligui.surface.space import Space
from ligui.surface.targets import Target
from ligui.tools.desktop.arguments import ComputerArguments
from ligui.tools.desktop.desk import Desk


@dataclass(frozen=True)
class Request:
    desk: Desk
    caller: Caller
    args: ComputerArguments
    space: Space
    in_sequence: bool = False
    """Its point is taken as it is: what lies there now may be gone when its turn comes."""


@dataclass
class Plan:
    """Becomes an `Action`. Before `run`, the first target is made the one that receives the input."""

    summary: str
    run: Callable[[Fill], Awaitable[Result]]
    effect: Effect = Effect.INPUT
    targets: Sequence[Target] = ()
    place: Place | None = None
    """For an action that concerns a window and sends it no input."""
    pointer: bool = False
    """It goes to what lies under the pointer, whichever window has the focus."""
    typed: str = ""
    replay: dict[str, Any] | None = None
    caution: str | None = None
    seconds: float = 0.0
    """How long it is meant to take."""
    watches: bool = False
    """It only looks, yet returns what changed meanwhile."""


Planner = Callable[[Request], Awaitable[Plan]]


def lasting(duration: float | None) -> str:
    return f" for {duration:g} s" if duration else ""
