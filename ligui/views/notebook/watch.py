"""The live view of one surface, outside any agent's run."""

from collections.abc import Callable

from ligui.core.events import Event
from ligui.journal.record import Record
from ligui.surface.toolset import SurfaceToolset
from ligui.views.base import Stage, View
from ligui.views.notebook.commands import Command, Press
from ligui.views.notebook.hand import Hand
from ligui.views.notebook.host import current_host
from ligui.views.notebook.panel import Panel, record_bundle


class WatchView(View):
    """It outlives the demonstrations that are made in it, each of which opens it as its view."""

    def __init__(self, surface: SurfaceToolset, hand: Hand, on_press: Callable[[str], None]) -> None:
        self._name, self._on_press = surface.name, on_press
        self._panel = Panel(current_host(), "watch", Record(), self._obey, [surface], hand)
        self._panel.set(task=f"Live {surface.name}", handsOn=True)
        self._panel.link.show({"text/plain": f"Live view of the {surface.name}"})

    def open(self, stage: Stage) -> None:
        self.stage = stage
        self._panel.begin_again(stage.record)

    def __call__(self, event: Event) -> None:
        self._panel.hear(event)

    def leave(self, demonstration: Record | None) -> None:
        ended = {"text/plain": f"The live view of the {self._name} has ended."}
        self._panel.close(record_bundle(demonstration) if demonstration else ended)

    def _obey(self, command: Command) -> None:
        if isinstance(command, Press):
            self._on_press(command.type)
