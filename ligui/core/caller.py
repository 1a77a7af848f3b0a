"""Who is calling, and so which stages of a call apply."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ligui.core.approval import Asker
from ligui.core.control import Control
from ligui.core.elements import Place
from ligui.core.events import Events
from ligui.core.secrets import Secrets

SpaceName = Literal["image", "grid", "screen"]
"""Positions are pixels of the full screenshot as sent, thousandths of it, or the screen's own pixels."""

IMAGE_EDGE = 1280
"""Under every provider's limit, so none shrinks a picture behind our back."""
TARGET_WAIT = 10.0


@dataclass(eq=False, kw_only=True)
class Caller:
    """The defaults describe the user's own code."""

    kind: Literal["code", "model", "workflow", "person"] = "code"
    space: SpaceName = "screen"
    observes: bool = False
    """An action returns the settled screen and what changed."""
    sees: bool = True
    """Can use a picture."""
    records: bool = False
    """Its steps may become a workflow, so each needs a `Locator`."""
    image_edge: int = IMAGE_EDGE
    wait: float = TARGET_WAIT
    """Seconds to wait for a named target to appear."""
    secrets: Secrets = field(default_factory=Secrets)
    events: Events = field(init=False)
    control: Control = field(init=False)
    ask: Asker | None = None
    refuses: Callable[[Place], bool] = lambda place: False
    """Whether the policy keeps it away from a place, which matters when a page goes there by itself."""
    has_read_outside: bool = False
    """It has read a screen, a page or a file, so what it wants to remember may be a stranger's words."""

    def __post_init__(self) -> None:
        self.start_run()

    @classmethod
    def model(cls, *, secrets: Secrets | None = None, space: SpaceName = "image", records: bool = False) -> "Caller":
        return cls(kind="model", space=space, observes=True, records=records, wait=1.0, secrets=secrets or Secrets())

    def start_run(self) -> None:
        self.events = Events(self.secrets)
        self.control = Control(self.events)

    def join(self, other: "Caller") -> "Caller":
        """Take part in the other's run: its record, its secrets and its Stop."""
        self.secrets, self.events, self.control = other.secrets, other.events, other.control
        self.ask = other.ask
        return self
