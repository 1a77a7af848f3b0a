"""The `computer` tool: one desktop, opened at the first call and shared with its person."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from ligui.core.caller import Caller
from ligui.core.errors import Delivery, LiguiError, ToolError
from ligui.core.events import ApprovalAsked, Event, Paused
from ligui.core.runtime import close_at_exit, closed
from ligui.core.tool import Action, Call, Effect, Fill, Result, Tool
from ligui.surface.action import SurfaceAction
from ligui.surface.toolset import Gesture, SurfaceToolset
from ligui.tools.desktop import aiming, reach
from ligui.tools.desktop.actions import DESCRIPTION, PLANNERS
from ligui.tools.desktop.arguments import ComputerArguments
from ligui.tools.desktop.connect import Kind, connect
from ligui.tools.desktop.desk import Desk
from ligui.tools.desktop.plan import Plan, Request
from ligui.tools.desktop.presence import Presence
from ligui.tools.desktop.settings import DesktopSettings

TOOL = "computer"


@dataclass(kw_only=True)
class DesktopAction(SurfaceAction):
    presence: Presence | None

    async def confirm(self) -> None:
        if self.presence:
            await self.presence.caught_up()
        points = [target.point for target in self.targets if target.point and target.crop]
        async with self.presence.clear_of(points) if self.presence else nullcontext():
            await super().confirm()

    async def observe(self, result: Result) -> Result:
        result = await super().observe(result)
        if isinstance(self.scene, Desk) and self.caller.kind == "model":
            self.scene.expected_in_front[self.caller] = await self.scene.screen.working_window()
        return result


class DesktopToolset(SurfaceToolset):
    name = "desktop"

    def __init__(self, kind: Kind, settings: DesktopSettings) -> None:
        super().__init__()
        self.tools = [Tool(TOOL, DESCRIPTION, ComputerArguments, self._prepare)]
        self.kind = kind
        self.settings = settings
        self._presence: Presence | None = None
        self._runs: dict[Caller, ExitStack] = {}
        self._busy = 0
        self._idling: asyncio.Future[None] | None = None
        self._releasing: asyncio.Future[None] | None = None

    async def desk(self) -> Desk:
        scene = await self.open()
        assert isinstance(scene, Desk)
        return scene

    async def begin(self, caller: Caller) -> None:
        listening = self._runs.setdefault(caller, ExitStack())
        listening.enter_context(caller.events.heard_by(partial(self._hear, caller)))
        if isinstance(self.scene, Desk):
            self.scene.expected_in_front.pop(caller, None)

    async def release(self) -> None:
        if isinstance(self.scene, Desk):
            await self.scene.hands.release()
        if self._presence:
            self._presence.relax()

    async def end(self, caller: Caller) -> None:
        self._runs.pop(caller, ExitStack()).close()
        if not self._runs:
            await self._let_go()

    async def close(self) -> None:
        await self._let_go()
        desk, self.scene, self._presence = self.scene, None, None
        closed(self.close)
        if self._idling:
            self._idling.cancel()
        if isinstance(desk, Desk):
            await desk.backend.close()

    def call_for(self, gesture: Gesture) -> Call:
        at: dict[str, Any] = {**gesture.point._asdict(), "space": "screen"} if gesture.point else {}
        pressed = {"button": gesture.button} if gesture.button != "left" else {}
        end_x, end_y = gesture.end or (None, None)
        fields: dict[str, dict[str, Any]] = {
            "click": at | pressed | ({"count": gesture.count} if gesture.count > 1 else {}),
            "drag": at | pressed | {"to_x": end_x, "to_y": end_y},
            "scroll": at | {"amount": gesture.notches},
            "type": {"text": gesture.text},
            "key": {"key": gesture.text},
        }
        return Call(TOOL, {"action": gesture.kind, **fields[gesture.kind]})

    async def _start(self) -> Desk:
        desk = Desk(await connect(self.kind, self.settings), self.settings, private=self.kind == "screen")
        self._presence = Presence(desk) if desk.private else None
        close_at_exit(self.close)
        return desk

    async def _prepare(self, args: ComputerArguments, caller: Caller) -> Action:
        desk = await self.desk()
        async with self._in_time(desk, caller.wait, Delivery.NOT_SENT):
            if self._presence and caller in self._runs:
                self._presence.attend(caller.control)
                await self._presence.caught_up()
            request = Request(desk, caller, args, await desk.space(caller, args.space))
            async with self._presence.clear_of(aiming.points(request)) if self._presence else nullcontext():
                plan = await PLANNERS[args.action](request)
        place = plan.place or (plan.targets[0].place if plan.targets else None)
        return DesktopAction(
            summary=plan.summary,
            effect=plan.effect,
            send=partial(self._send, request, plan),
            place=place,
            typed=[(plan.typed, place)] if plan.typed and place else (),
            replay=plan.replay,
            caution=plan.caution,
            scene=desk,
            presence=self._presence,
            caller=caller,
            targets=plan.targets,
            settles=args.settle is not False and (plan.watches or plan.effect in (Effect.INPUT, Effect.LAUNCH)),
            shows=self.settings.observe_after_action,
        )

    async def _send(self, request: Request, plan: Plan, fill: Fill) -> Result:
        desk, caller, acts = request.desk, request.caller, plan.effect is not Effect.LOOK
        async with AsyncExitStack() as stack:
            seconds = plan.seconds + (request.args.duration or 0)
            await stack.enter_async_context(
                self._in_time(desk, seconds, Delivery.UNKNOWN if acts else Delivery.NOT_SENT)
            )
            if self._presence and request.args.action == "screenshot" and desk.shows_pictures(caller):
                await stack.enter_async_context(self._presence.out_of_sight())
            if not acts:
                return await plan.run(fill)
            if self._presence and caller.kind != "person":
                is_input = plan.effect is Effect.INPUT
                await stack.enter_async_context(
                    self._presence.acting(caller, in_run=caller in self._runs, is_input=is_input)
                )
                if plan.targets and request.args.action != "up":
                    await desk.backend.outwait_stray_modifiers()
            if plan.targets:
                await (reach.by_pointer if plan.pointer else reach.by_keyboard)(request, plan.targets[0])
            await desk.hands.lower()
            result = await plan.run(fill)
            if self.settings.release_after_action:
                await desk.hands.release()
            return result

    @asynccontextmanager
    async def _in_time(self, desk: Desk, extra: float, delivery: Delivery) -> AsyncIterator[None]:
        """Ends a call that hangs, and gives up a desktop that has died so that the next call opens a new one."""
        self._busy += 1
        try:
            async with asyncio.timeout(limit := self.settings.timeout + extra):
                yield
        except Exception as error:
            if not desk.backend.alive:
                if self.scene is desk:
                    await self.close()
                then = "starts a new, empty one" if self.kind == "virtual" else "connects again"
                raise ToolError(f"The desktop has ended. The next call {then}.", delivery=delivery) from error
            if isinstance(error, TimeoutError):
                raise ToolError(f"The desktop did not answer within {limit:g} s.", delivery=delivery) from None
            raise
        finally:
            self._busy -= 1
            if self._idling:
                self._idling.cancel()
            if self.scene and self.settings.release_after_idle:
                self._idling = asyncio.ensure_future(self._let_go_when_idle())

    async def _let_go_when_idle(self) -> None:
        while True:
            await asyncio.sleep(self.settings.release_after_idle)
            if not (self._busy or (self._presence and self._presence.awaits_person)):
                return await asyncio.shield(self._let_go())

    async def _let_go(self) -> None:
        await self._release_quietly()
        if self._presence:
            await self._presence.withdraw(for_good=not self._runs)

    async def _release_quietly(self) -> None:
        with suppress(LiguiError):  # With the desktop gone, nothing is down.
            await self.release()

    def _hear(self, caller: Caller, event: Event) -> None:
        if isinstance(event, Paused):
            self._releasing = asyncio.ensure_future(self._release_quietly())
        if self._presence:
            ours = isinstance(event, ApprovalAsked) and event.proposal.tool == TOOL
            self._presence.hear(caller.control, event, concerns_us=ours)
