"""An action on a surface: previewed, confirmed and observed the same way on every backend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ligui.core.caller import Caller
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Effect, Fill, Result
from ligui.surface import targets
from ligui.surface.scene import Scene
from ligui.surface.targets import Target


@dataclass(kw_only=True)
class SurfaceAction(Action):
    """`place`, `locator` and `mark` default to the first target's. Read targets inside `send`: they may move."""

    scene: Scene
    caller: Caller
    targets: Sequence[Target] = ()
    settles: bool = True
    shows: bool = True
    """False where a setting has turned off the observation after an action."""

    def __post_init__(self) -> None:
        if self.targets:
            first = self.targets[0]
            self.place = self.place or first.place
            self.locator = self.locator or first.locator
            self.mark = self.mark or first.mark
        self._since: Any = None
        send = self.send

        async def send_from_checkpoint(fill: Fill) -> Result:
            self._since = await self.scene.surface.checkpoint()
            return await send(fill)

        self.send = send_from_checkpoint

    async def preview(self) -> Screenshot:
        await self.scene.find_secrets(self.caller)
        return await self.scene.picture(self.caller)

    async def confirm(self) -> None:
        for target in reversed(self.targets):  # The first is left in front.
            await targets.confirm(self.scene, self.caller, target)

    async def observe(self, result: Result) -> Result:
        if not self.settles:
            return result
        sent = self.effect is not Effect.LOOK
        return await self.scene.observe(self.caller, self._since, result, shows=self.shows, sent=sent)
