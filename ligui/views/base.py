"""What every view of a live run is given, and what it may do."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from ligui.core.approval import Decision, Proposal, Question
from ligui.core.control import Control
from ligui.core.errors import NobodyToAsk
from ligui.core.events import Event
from ligui.core.secrets import Secrets
from ligui.core.tool import Call, Result
from ligui.journal.record import Record
from ligui.surface.toolset import SurfaceToolset


@dataclass(frozen=True)
class Stage:
    record: Record
    """Running totals, current before the view hears each event. The events themselves are in the journal."""
    control: Control
    secrets: Secrets
    surfaces: Sequence[SurfaceToolset]
    by_hand: Callable[[Call], Awaitable[Result]]
    """Does a call as the person, and adds it to the run."""
    blocking: bool = True
    """The thread that opened the view waits for the run and calls `idle`; not so for `arun` and `start`."""


class View:
    """As it stands, it shows nothing and has nobody to ask."""

    def open(self, stage: Stage) -> None:
        """On the user's thread, before the run starts."""

    def idle(self) -> None:
        """On the user's thread, about every 20 ms while it waits for the run."""

    def __call__(self, event: Event) -> None:
        """On the loop thread, so it must not block."""

    async def approve(self, proposal: Proposal) -> Decision:
        raise NobodyToAsk

    async def ask(self, question: Question) -> str:
        raise NobodyToAsk

    async def close(self) -> None:
        """On the loop thread, after the last event, however the run ended."""
