"""The actions of single keys and chords."""

import asyncio

from ligui.core.errors import BadArguments
from ligui.core.tool import Fill, Result
from ligui.tools.desktop import aiming
from ligui.tools.desktop.backend import HOTKEYS
from ligui.tools.desktop.keys import is_for_the_system, parse_chord
from ligui.tools.desktop.plan import Plan, Request, lasting


async def key(request: Request) -> Plan:
    args, keys, hands = request.args, _chord(request), request.desk.hands
    count = args.count or 1

    async def run(_: Fill) -> Result:
        if keys[-1] in hands.keys:
            await hands.key_up(keys[-1])
        for _press in range(count):
            async with hands.holding(keys):
                await asyncio.sleep(args.duration or 0)
        if args.settle is not False and (keys[-1] == "enter" or keys[:-1] == ["alt"]):
            await request.desk.let_dialog_close(plan.targets[0].place)
        return _holding(request, "Pressed.")

    times = f" {count} times" if count > 1 else ""
    plan = await _plan(request, Plan(f"Press {'+'.join(keys)}{times}{lasting(args.duration)}", run))
    plan.seconds = count * (args.duration or 0)
    return plan


async def keydown(request: Request) -> Plan:
    if request.args.duration:
        return await key(request)
    keys = _chord(request)

    async def run(_: Fill) -> Result:
        for name in keys:
            await request.desk.hands.key_down(name)
        return _holding(request, "")

    return await _plan(request, Plan(f"Hold {'+'.join(keys)}", run))


async def keyup(request: Request) -> Plan:
    keys = parse_chord(request.args.key or "")

    async def run(_: Fill) -> Result:
        for name in reversed(keys):
            await request.desk.hands.key_up(name)
        return _holding(request, "Released.")

    return Plan(f"Release {'+'.join(keys)}", run, place=await aiming.working_place(request))


async def releaseall(request: Request) -> Plan:
    async def run(_: Fill) -> Result:
        await request.desk.hands.release_all()
        return Result("Nothing is held.")

    return Plan("Release every key and button", run, place=await aiming.working_place(request))


def caution_for(request: Request, *chords: str | None) -> str | None:
    """Leave to work in one app is no leave to start others."""
    keys = [*request.desk.hands.keys, *(key for chord in chords if chord for key in parse_chord(chord))]
    return "These keys go to the desktop itself, not to the app." if is_for_the_system(keys) else None


def _chord(request: Request) -> list[str]:
    keys = parse_chord(request.args.key or "")
    pressed = {*keys, *request.desk.hands.keys}
    if request.caller.kind != "code" and any(pressed >= set(parse_chord(chord)) for chord in HOTKEYS.values()):
        raise BadArguments(f"{'+'.join(keys)} makes one of the person's hotkeys, so nothing was pressed.")
    return keys


async def _plan(request: Request, plan: Plan) -> Plan:
    target = await aiming.keyboard_target(request)
    plan.targets, plan.replay = [target], aiming.replay(request, target)
    plan.caution = caution_for(request, request.args.key)
    return plan


def _holding(request: Request, said: str) -> Result:
    held = request.desk.hands.held
    return Result(f"{said} Held down: {', '.join(held)}.".strip() if held else said)
