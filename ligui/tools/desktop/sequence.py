"""A short timed list of inputs to one app, approved once."""

from collections.abc import Mapping
from dataclasses import replace

from ligui.core.elements import Place
from ligui.core.errors import BadArguments, Delivery, ToolError
from ligui.core.tool import Effect, Fill, Result
from ligui.tools.desktop import aiming
from ligui.tools.desktop.arguments import LONGEST_WAIT, ComputerArguments
from ligui.tools.desktop.keyboard import caution_for
from ligui.tools.desktop.plan import Plan, Planner, Request


async def plan_sequence(planners: Mapping[str, Planner], request: Request) -> Plan:
    steps, target = request.args.steps or [], await aiming.keyboard_target(request)
    seconds = sum((step.duration or 0) * (step.count or 1) for step in steps)
    if seconds > LONGEST_WAIT:
        raise BadArguments(f"A sequence lasts at most {LONGEST_WAIT} s, and this one {seconds:g} s.")
    plans = [await planners[step.action](_request_for(request, step, target.place)) for step in steps]

    async def run(fill: Fill) -> Result:
        for done, plan in enumerate(plans):
            try:
                await _check_receiver(request, plan, target.place)
                await plan.run(fill)
            except ToolError as error:
                delivery = Delivery.SENT if done else error.delivery
                raise ToolError(f"Stopped after {done} of {len(plans)} steps. {error}", delivery=delivery) from error
        held = request.desk.hands.held
        return Result(f"Sent {len(plans)} steps." + (f" Held down: {', '.join(held)}." if held else ""))

    replay = aiming.replay(request, target)
    if replay:
        replay |= {"space": "screen", "steps": [_in_screen_pixels(request, step) for step in steps]}
    summary = "In order: " + "; ".join(plan.summary for plan in plans)
    held = [step.key for step in steps if step.action == "keydown"]
    caution = next(filter(None, (caution_for(request, *held, step.key) for step in steps)), None)
    return Plan(summary, run, targets=[target], replay=replay, caution=caution, seconds=seconds)


def _request_for(request: Request, step: ComputerArguments, window: Place) -> Request:
    hwnd = int(window.id) if window.id and step.action in ("key", "keydown", "rawmove") else None
    return replace(request, args=step.model_copy(update={"hwnd": hwnd}), in_sequence=True)


def _in_screen_pixels(request: Request, step: ComputerArguments) -> dict[str, object]:
    point = {} if step.x is None or step.y is None else request.space.to_screen(step.x, step.y)._asdict()
    return step.spelt(without="space") | point


async def _check_receiver(request: Request, plan: Plan, approved: Place) -> None:
    """An earlier step may have opened a dialog of the same app, which is fine, or moved on to another app."""
    if plan.effect is Effect.LOOK:
        return
    desk = request.desk
    at = (plan.targets[0].spot or await desk.backend.cursor()) if plan.pointer else None
    receiver = await desk.screen.place(at)
    aiming.refuse_approvals(request, receiver)
    if receiver.app != approved.app and request.caller.kind != "code":
        raise ToolError(f"{str(receiver) or 'The bare desktop'} would receive the next, not {approved}.")
