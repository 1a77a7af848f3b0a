"""The typed stream that a run emits. The journal and every view only read it."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from ligui.core.approval import Decision, Proposal
from ligui.core.elements import Element, Locator, Place
from ligui.core.errors import Delivery
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.secrets import Secrets
from ligui.core.tool import Effect


class Status(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    STOPPED = "stopped"
    NEEDS_APPROVAL = "needs_approval"
    NEEDS_INPUT = "needs_input"
    STUCK = "stuck"
    UNVERIFIED = "unverified"
    MAX_STEPS = "max_steps"
    MAX_COST = "max_cost"
    MAX_TIME = "max_time"

    def __repr__(self) -> str:
        return repr(self.value)


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    REJECTED = "rejected"
    DENIED = "denied"
    """By the policy."""
    TIMEOUT = "timeout"
    """Nobody answered in time."""
    NEEDS_APPROVAL = "needs_approval"
    HALTED = "halted"
    SKIPPED = "skipped"
    """An earlier call of the same reply did not succeed."""

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Usage:
    requests: int = 0
    input_tokens: int = 0
    """Includes `cached_tokens`."""
    cached_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """In US dollars; None when a price is unknown."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


@dataclass(kw_only=True, repr=False)
class Step:
    """One call and what came of it."""

    number: int
    label: str = ""
    """In a replay, the number of the workflow's step that it belongs to."""
    call_id: str = ""
    by: str = "model"
    """Who chose it: model, workflow, person or code."""
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    replay: dict[str, Any] | None = None
    """The arguments with a `Locator` for each ref or point, where they differ."""
    summary: str = ""
    effect: Effect = Effect.UNKNOWN
    place: Place | None = None
    locator: Locator | None = None
    before: Screenshot | None = None
    mark: Box | None = None
    diff: str | None = None
    approved_by: str | None = None
    outcome: Outcome = Outcome.OK
    delivery: Delivery = Delivery.NOT_SENT
    text: str = ""
    picture: Screenshot | None = None
    changed: bool | None = None
    place_after: Place | None = None
    seen: tuple[Element, ...] = ()
    seconds: float = 0.0
    """Without the wait for approval."""

    @property
    def ok(self) -> bool:
        return self.outcome is Outcome.OK

    @property
    def numeral(self) -> str:
        """What a person calls it by."""
        return self.label or str(self.number)

    def __repr__(self) -> str:
        return f"<Step {self.number} {self.outcome}: {self.summary or self.tool}>"


@dataclass(frozen=True)
class Event:
    at: float = field(default_factory=time.time, kw_only=True)


@dataclass(frozen=True)
class RunStarted(Event):
    run_id: str
    task: str
    model: str | None = None
    """None for a replay."""
    conversation: str | None = None
    secret_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class ModelAsked(Event):
    """A request goes out. What streamed since the last `ModelReplied` is void."""


@dataclass(frozen=True)
class ModelStreamed(Event):
    text: str
    thinking: bool = False


@dataclass(frozen=True)
class ModelReplied(Event):
    text: str
    thinking: str
    usage: Usage
    seconds: float
    context_window: int | None = None


@dataclass(frozen=True)
class ApprovalAsked(Event):
    proposal: Proposal


@dataclass(frozen=True)
class ApprovalAnswered(Event):
    proposal_id: str
    decision: Decision


@dataclass(frozen=True)
class StepStarted(Event):
    """The action is about to be sent."""

    step: Step


@dataclass(frozen=True)
class StepFinished(Event):
    step: Step


@dataclass(frozen=True)
class Steered(Event):
    text: str


@dataclass(frozen=True)
class Paused(Event):
    reason: str


@dataclass(frozen=True)
class Resumed(Event):
    pass


@dataclass(frozen=True)
class Notice(Event):
    """Something that the person should know, such as a retry."""

    text: str


@dataclass(frozen=True)
class RunFinished(Event):
    status: Status
    answer: str = ""
    output: Any = None
    """As JSON values."""


Listener = Callable[[Event], None]


class Events:
    """Hands each event, with secrets removed, to every listener. Used on the loop thread only."""

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._listeners: list[Listener] = []
        self.step_numbers = itertools.count(1)

    @contextmanager
    def heard_by(self, *listeners: Listener) -> Iterator[None]:
        self._listeners += listeners
        try:
            yield
        finally:
            for listener in listeners:
                self._listeners.remove(listener)

    def emit(self, event: Event) -> None:
        if self._listeners:
            event = self._secrets.fit_to_leave(event)
            for listener in tuple(self._listeners):
                listener(event)
