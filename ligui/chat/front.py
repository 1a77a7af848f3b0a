"""What a command needs from the place where the conversation is held."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from ligui.api.run import Run
from ligui.surface.toolset import SurfaceToolset

if TYPE_CHECKING:
    from ligui.loop.conversation import Turn

Rows = Sequence[Sequence[str]]


class Front(Protocol):
    """Everything that it is given is text, never markup."""

    tips: Rows
    """What `/help` adds about this place."""

    def say(self, text: str) -> None: ...

    def table(self, rows: Rows) -> None: ...

    def choose(self, title: str, options: Sequence[str], current: str | None = None) -> str | None:
        """One of the options or whatever else was typed; None for no answer."""

    def confirm(self, question: str) -> bool: ...

    def details(self, run: Run | None) -> None:
        """Show the run with its thinking and its output."""

    def recap(self, turns: "Sequence[Turn]") -> None:
        """Remind the person of a conversation that they resume."""

    def watch(self, surface: SurfaceToolset) -> None: ...

    def refill(self, prompt: str) -> None:
        """Put it where the person writes, unsent."""

    def leave(self) -> None: ...
