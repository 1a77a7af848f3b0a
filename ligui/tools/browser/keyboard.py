"""Tools that type, fill in forms, press keys and hand over files."""

import re
from dataclasses import replace
from typing import Any

from playwright.async_api import Error

from ligui.core.elements import FIELD_ROLES, Locator, Place, quote
from ligui.core.errors import AmbiguousTarget, BadArguments, Delivery, StaleTarget, ToolError
from ligui.core.tool import Action, Fill, Result
from ligui.surface import matching
from ligui.surface.targets import Target
from ligui.tools.browser import arguments, pointer
from ligui.tools.browser.fields import Field, strike
from ligui.tools.browser.redrawn import FollowedField
from ligui.tools.browser.stage import Stage, caution_for, element_of, lasting, replay_of
from ligui.tools.browser.tab import REQUEST_TIME

_MODIFIERS = {"ctrl": "Control", "cmd": "Meta", "win": "Meta", "super": "Meta", "option": "Alt"}
_MODIFIERS |= {name.lower(): name for name in ("Control", "Alt", "Shift", "Meta", "ControlOrMeta")}
_KEYS = _MODIFIERS | {"return": "Enter", "esc": "Escape", "del": "Delete"}
_KEYS |= {way.lower(): f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")}
_KEYS |= {name.lower(): name for name in ("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown")}
_LONGEST_STRUCK = 5000
_NO_FIELD = "No field had the focus, so the keys went to the page itself."


async def type_text(stage: Stage, args: arguments.Type) -> Action:
    _check_text(args.text, _LONGEST_STRUCK if args.slowly or args.aim is None else arguments.LONGEST_TEXT)
    ending = " and press Enter" if args.submit else ""
    if args.aim is None:
        return await _type_at_focus(stage, args, f"Type {quote(args.text)}{ending}")
    target = await _field(stage, args.aim)

    async def send(fill: Fill) -> Result:
        remark = await FollowedField(stage, target).write(fill(args.text), slowly=args.slowly)
        if args.submit:
            await _submit(stage)
        return Result(remark)

    return await stage.action(
        f"Type {quote(args.text)} into {target}{ending}",
        send,
        [target],
        typed=[(args.text, await stage.receiving(target))],
        replay=replay_of(args, target=lasting(args.aim, target)),
    )


async def fill_form(stage: Stage, args: arguments.FillForm) -> Action:
    if not args.fields:
        raise BadArguments("Give at least one field, with its target and its value.")
    values = [str(field.value).lower() if isinstance(field.value, bool) else field.value for field in args.fields]
    for value in values:
        _check_text(value, arguments.LONGEST_TEXT)
    found = [await _field(stage, field.aim) for field in args.fields]
    places = [await stage.receiving(target) for target in found]
    if len({place.site for place in places}) > 1:
        raise BadArguments("These fields belong to different sites. Fill each site's in a call of its own.")

    async def send(fill: Fill) -> Result:
        remarks = []
        for done, (target, value) in enumerate(zip(found, values, strict=True)):
            try:
                remarks.append(await _put(stage, target, args.fields[done], fill(value), places[done]))
            except ToolError as error:
                if not done:
                    raise
                raise ToolError(f"{error} The {done} before it went in.", delivery=Delivery.SENT) from error
        return Result("\n".join(filter(None, remarks)))

    aims = [lasting(field.aim, target) for field, target in zip(args.fields, found, strict=True)]
    replay = {"fields": [{"target": aim, "value": value} for aim, value in zip(aims, values, strict=True)]}
    summary = "Fill " + ", ".join(f"{target} with {quote(value)}" for target, value in zip(found, values, strict=True))
    typed = list(zip(values, places, strict=True))
    return await stage.action(summary, send, found, typed=typed, replay=None if None in aims else replay)


async def select_option(stage: Stage, args: arguments.SelectOption) -> Action:
    target = await _field(stage, args.aim)

    async def send(fill: Fill) -> None:
        await Field(stage, target).select([fill(value) for value in args.values])

    place = await stage.receiving(target)
    return await stage.action(
        f"Select {', '.join(map(quote, args.values)) or 'nothing'} in {target}",
        send,
        [target],
        typed=[(value, place) for value in args.values],
        replay=replay_of(args, target=lasting(args.aim, target)),
    )


async def press_key(stage: Stage, args: arguments.PressKey) -> Action:
    *held, key = [_key_name(name) for name in re.split(r"(?<=[^+])\+", args.key)]
    if not key or not set(held) <= set(_MODIFIERS.values()):
        raise BadArguments(f"{quote(args.key)} is not a key. Write one such as Enter, a, ArrowLeft or Control+a.")

    async def send(_: Fill) -> None:
        tab = await stage.front()
        await pointer.watch_drawing(stage)
        async with pointer.holding(tab, held):
            try:
                await tab.send(tab.page.keyboard.press(key))
            except Error as error:
                if "Unknown key" not in error.message:
                    raise
                raise BadArguments(f"No key is named {quote(key)}. For text, use browser_type.") from None

    return await stage.action(f"Press {quote('+'.join([*held, key]))}", send, keeps_focus=True)


async def file_upload(stage: Stage, args: arguments.FileUpload) -> Action:
    paths = [stage.path(name) for name in args.paths or ()]
    if missing := [str(path) for path in paths if not path.is_file()]:
        raise BadArguments(f"There is no file {', '.join(missing)}.")
    tab, details = await stage.front(), dict[str, Any]()
    found = [] if args.aim is None else [await stage.target(args.aim)]
    if found:
        details = {
            "place": await stage.receiving(found[0]),
            "replay": replay_of(args, target=lasting(args.aim, found[0])),
        }
    elif tab.chooser:
        details = {"place": stage.place(tab, await tab.chooser.element.owner_frame())}
    else:
        raise ToolError("No file chooser is open. Click the upload button first, or give it as the target.")
    shown = tab.chooser

    async def send(_: Fill) -> None:
        if found:
            async with tab.page.expect_file_chooser(timeout=REQUEST_TIME * 1000):
                await pointer.press(stage, found[0])
        chooser, tab.chooser = tab.chooser, None
        if chooser is None or not (found or chooser is shown):
            raise StaleTarget("The file chooser has closed. Open it again.")
        if paths:
            await tab.send(chooser.set_files(paths))

    summary = f"Upload {', '.join(quote(str(path)) for path in paths)}" if paths else "Cancel the file chooser"
    caution = stage.outside(paths) or caution_for(details["place"].url)
    return await stage.action(summary + "".join(f" with {t}" for t in found), send, found, caution=caution, **details)


async def _type_at_focus(stage: Stage, args: arguments.Type, summary: str) -> Action:
    """At the caret, adding to what is there."""
    tab = await stage.front()
    snapshot = await stage.scene.snapshot(stage.caller)
    frame, key = await stage.surface.receiver(tab)
    focused = next((element for element in snapshot.elements if element.key == key), None)
    found = [Target(snapshot.place, focused, snapshot=snapshot)] if focused else []

    async def send(fill: Fill) -> Result:
        text = re.sub(r"\r\n?", "\n", fill(args.text))
        if (await stage.surface.receiver(tab)) != (frame, key):
            raise StaleTarget("Not sent: the focus has moved. Give a target.")
        if "\n" in text and not (focused and "multiline" in focused.states):
            raise BadArguments("The text has a line break, and no field of several lines has the focus.")
        await pointer.watch_drawing(stage)
        await strike(tab, text)
        remark = await Field(stage, found[0]).check_holds(text) if found else _NO_FIELD
        if args.submit:
            await _submit(stage)
        return Result(remark)

    place = stage.place(tab, frame)
    return await stage.action(summary, send, found, place=place, typed=[(args.text, place)], keeps_focus=True)


async def _field(stage: Stage, aim: str | Locator | None) -> Target:
    """A name that a field shares with a heading or a column means the field."""
    try:
        return await stage.target(aim)
    except AmbiguousTarget:
        if not isinstance(aim, Locator) or aim.role:
            raise
        elements = (await stage.scene.snapshot(stage.caller)).elements
        roles = FIELD_ROLES & {element.role for element in matching.matches(aim, elements)}
        if len(roles) != 1:
            raise
        return await stage.target(replace(aim, role=min(roles)))


async def _put(stage: Stage, target: Target, given: arguments.FormField, value: str, place: Place) -> str:
    """Filling one field may make the page draw the others anew. The new one stands for the old."""
    try:
        return await FollowedField(stage, target).put(value)
    except StaleTarget:
        again = await _field(stage, lasting(given.aim, target) or element_of(target).ref)
        if (await stage.receiving(again)).site != place.site:
            raise
        return await FollowedField(stage, again).put(value)


async def _submit(stage: Stage) -> None:
    tab = await stage.front()
    if not tab.dialog:
        await tab.send(tab.page.keyboard.press("Enter"))


def _check_text(text: str, limit: int) -> None:
    if len(text) > limit:
        raise BadArguments(f"The text has {len(text):,} characters. At most {limit:,} can be typed that way.")
    if stray := re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]", text):
        raise BadArguments(f"The text holds U+{ord(stray[0]):04X}, which is no character. For keys, use press_key.")


def _key_name(name: str) -> str:
    return name if len(name) < 2 else _KEYS.get(name.lower().replace("_", ""), name[0].upper() + name[1:])
