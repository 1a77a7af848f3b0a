"""What a person is asked, and what they answer."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol
from uuid import uuid4

from ligui.core.elements import Place
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Effect

APPROVAL_MARK = "⟦ligui⟧"
"""Every window that can show an approval carries this in its title, and no agent may operate one."""
HIDDEN_MARK = "\u2063\u2062\u2063"
"""The same in invisible characters, for a title that must look unchanged."""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """One action that waits for a decision."""

    id: str = field(default_factory=lambda: uuid4().hex)
    """Good for one answer."""
    tool: str
    arguments: dict[str, Any]
    summary: str
    effect: Effect
    place: Place | None = None
    picture: Screenshot | None = None
    mark: Box | None = None
    """In screen pixels; `picture.from_screen` places it."""
    diff: str | None = None
    caution: str | None = None
    scope: str | None = None
    """The app or site that may be allowed for the rest of the run, if this action can be granted."""
    upcoming: tuple[str, ...] = ()
    """The steps that follow in the same reply."""

    @property
    def action(self) -> str | None:
        """The `action` of a `computer` call."""
        return self.arguments.get("action")

    def __str__(self) -> str:
        return f"{self.summary} in {self.place}" if self.place and str(self.place) else self.summary


class Verdict(StrEnum):
    APPROVE = "approve"
    APPROVE_ALL = "approve_all"
    """This step and the upcoming ones, once each."""
    ALLOW_SCOPE = "allow_scope"
    """This step, and input to the proposal's scope until the run ends."""
    REJECT = "reject"
    STOP = "stop"
    TIMEOUT = "timeout"


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    note: str = ""
    """Reaches the model."""
    arguments: dict[str, Any] | None = None
    """Approve the call with these arguments instead."""
    by: str = "person"


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[str, ...] = ()
    hidden: bool = False
    """The answer is a secret, such as a one-time code."""


class Approver(Protocol):
    """Raises `NobodyToAsk` when no person is there. Cancelled when the answer comes another way."""

    async def __call__(self, proposal: Proposal, /) -> Decision: ...


class Asker(Protocol):
    """Raises `NobodyToAsk` when no person is there."""

    async def __call__(self, question: Question, /) -> str: ...
