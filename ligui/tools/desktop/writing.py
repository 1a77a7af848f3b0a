"""Putting text into a field, and reading it back."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress

from ligui.core.elements import Element, quote
from ligui.core.errors import BadArguments, Delivery, ToolError, UnfitValue
from ligui.core.tool import Effect, Fill, Result
from ligui.surface.outline import subtree
from ligui.surface.targets import Target
from ligui.surface.ticks import is_ticked
from ligui.tools.desktop import aiming, reach
from ligui.tools.desktop.plan import Plan, Request

LONG_TEXT = 256
_SECONDS_PER_CHARACTER = 0.05
_READ_BACK_PATIENCE = 2.0
_FOCUS_PATIENCE = 1.0
_SHOWN = 200
_OPTIONS_LISTED = 40
_TEXT_ROLES = {"textbox", "searchbox", "combobox", "spinbutton"}
_NUMBER_ROLES = {"spinbutton", "slider"}
_TOGGLE_ROLES = {"checkbox", "switch", "radio", "menuitemcheckbox", "menuitemradio"}
_UNTYPABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


async def type_text(request: Request) -> Plan:
    text = _typable(request.args.text or "")
    target = await aiming.target(request) or await aiming.keyboard_target(request)
    aimed = bool(target.element or target.point)
    aiming.refuse_disabled(target)
    if not (target.place.id or await request.desk.backend.windows()):
        raise ToolError("Not sent: no window is open to take the text. Launch an app first.")

    async def run(fill: Fill) -> Result:
        if aimed and await _put_caret_in(request, target) and target.point is None:
            await _press(request, "ctrl", "end")
        return await _type(request, target, _typable(fill(text)))

    summary = f"Type {quote(text)}" + (f" into {aiming.describe(request, target)}" if aimed else "")
    return _plan(request, Plan(summary, run, typed=text), target)


async def set_value(request: Request) -> Plan:
    target, value = await aiming.required_target(request), _typable(request.args.value or "")
    element = _enabled(target)
    if "readonly" in element.states:
        raise ToolError(f"Not sent: {target} is read-only.")
    ticked = is_ticked(value, target) if element.role in _TOGGLE_ROLES else None

    async def run(fill: Fill) -> Result:
        if ticked is not None:
            return await _toggle(request, target, ticked)
        return await _replace(request, target, _typable(fill(value)))

    return _plan(request, Plan(f"Set {target} to {quote(value)}", run, typed=value), target)


async def invoke(request: Request) -> Plan:
    target, verb = await aiming.required_target(request), request.args.verb
    element = _enabled(target)

    async def run(_: Fill) -> Result:
        if not await request.desk.backend.invoke(element, verb):
            if verb:
                raise ToolError(f"Not sent: {target} has no action {quote(verb)}.")
            await _click(request, target)
        return Result("Invoked.")

    return _plan(request, Plan(f"Invoke {quote(verb) + ' on ' if verb else ''}{target}", run), target)


async def clipboard(request: Request) -> Plan:
    backend, text = request.desk.backend, request.args.text
    if text and request.caller.secrets.named_in(text):
        raise BadArguments("A secret never goes to the clipboard, which every app can read. Use type.")

    async def read(_: Fill) -> Result:
        held = await backend.clipboard()
        shown, cap = request.caller.secrets.redact(held), request.desk.text_cap
        more = f" ({len(shown) - cap} more characters left out.)" if len(shown) > cap else ""
        return Result(f"The clipboard holds {quote(shown[:cap])}.{more}", held)

    async def write(fill: Fill) -> Result:
        await backend.set_clipboard(fill(text or ""))
        return Result("Copied.")

    if text is None:
        return Plan("Read the clipboard", read, Effect.CLIPBOARD)
    return Plan(f"Put {quote(text)} on the clipboard", write, Effect.CLIPBOARD)


def _plan(request: Request, plan: Plan, target: Target) -> Plan:
    plan.targets, plan.replay = [target], aiming.replay(request, target)
    plan.seconds = len(plan.typed) * _SECONDS_PER_CHARACTER
    return plan


def _enabled(target: Target) -> Element:
    if target.element is None:
        raise BadArguments("That needs an element: a ref, or role and name.")
    aiming.refuse_disabled(target)
    return target.element


def _typable(text: str) -> str:
    text = _one_newline(text)
    if found := _UNTYPABLE.search(text):
        raise BadArguments(f"U+{ord(found[0]):04X} cannot be typed, so nothing was. For keys, use the key action.")
    return text


def _one_newline(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


async def _press(request: Request, *keys: str) -> None:
    async with request.desk.hands.holding(keys):
        pass


async def _click(request: Request, target: Target) -> None:
    await reach.by_pointer(request, target)
    assert target.spot
    await request.desk.hands.glide(target.spot, 0)
    async with request.desk.hands.holding(button="left"):
        pass


async def _put_caret_in(request: Request, target: Target) -> bool:
    """Click the target unless it has the focus. True if the click left the caret somewhere in a field's text."""
    desk, element = request.desk, target.element
    if element and target.point is None and "focused" in element.states:
        return False
    since = await desk.screen.checkpoint()
    await _click(request, target)
    await desk.screen.settle(since, painted=False)
    if element is None or element.role not in _TEXT_ROLES:
        return False
    deadline = time.monotonic() + _FOCUS_PATIENCE
    while (focused := await desk.backend.focused(target.place)) and focused.key != element.key:
        if time.monotonic() > deadline:
            # A combo box or a spin button hands the focus to the field inside it.
            if focused.box and target.spot and focused.box.holds(target.spot):
                break
            raise ToolError(
                f"{target} was clicked, but {focused} has the focus. Nothing was typed.", delivery=Delivery.SENT
            )
        await asyncio.sleep(aiming.POLL)
    return element.value != ""


async def _type(request: Request, target: Target, text: str) -> Result:
    desk, mode, place = request.desk, request.args.mode or "auto", target.place
    field = await desk.backend.focused(place)
    is_secret = request.caller.secrets.shown_in(text)
    typed = "Typed into" if is_secret else f"Typed {len(text)} characters into"
    # Only a whole snapshot gives a field the name of the label beside it.
    named = target.element if field and target.element and target.element.key == field.key else field
    typed += f" {named} in {place}" if field else f" {str(place) or 'no known window, so it may be lost'}"
    await desk.hands.lift()
    readable = field if field and text and not place.terminal and _can_read_back(field, text) else None
    # A backend may insert by way of the clipboard, where no secret must go.
    at_once = mode == "auto" and len(text) >= LONG_TEXT and not is_secret
    if not (readable and at_once and await desk.backend.insert(readable, text)):
        await desk.backend.type(text, place, "auto" if mode == "keys" else mode)
    await desk.hands.lower()
    if text.endswith("\n") and not readable and request.args.settle is not False:
        await desk.let_dialog_close(place)
    confirmed = readable and await _read_back(request, target, readable, text)
    said = f"{typed}; {'read back exactly' if confirmed else 'not read back'}."
    return Result(said, said)


def _can_read_back(field: Element, text: str) -> bool:
    if field.role not in _TEXT_ROLES or field.value is None or "readonly" in field.states:
        return False
    # Tab may move on, and Enter submits a field of one line.
    return "\t" not in text and ("\n" not in text or "multiline" in field.states)


async def _read_back(request: Request, target: Target, before: Element, text: str) -> bool:
    """False where nothing can be known, as when the focus has moved on. Raises if the field differs."""
    wanted, earlier = _comparable(text), _comparable(before.value or "")
    last, deadline = earlier, time.monotonic() + _READ_BACK_PATIENCE
    while True:
        field = await request.desk.backend.focused(target.place)
        if field is None or field.key != before.key or field.value is None or "\ufffc" in field.value:
            return False
        value = _comparable(field.value)
        if wanted in value and value != earlier:
            return True
        if value != last:
            last, deadline = value, time.monotonic() + _READ_BACK_PATIENCE
        if time.monotonic() > deadline:
            if wanted in value:
                return False  # It may have replaced a selection of the same text.
            if "\n" in wanted and value == wanted.rpartition("\n")[2]:
                return False  # Enter has sent a message, or begun a paragraph.
            raise _differs(request, field, text)
        await asyncio.sleep(aiming.POLL)


async def _replace(request: Request, target: Target, value: str) -> Result:
    element = _enabled(target)
    if not await request.desk.backend.set_value(element, value):
        if element.role not in _TEXT_ROLES:
            raise ToolError(f"Not sent: {target} cannot be set to that. Use type or click on it.")
        if element.role == "combobox" and (options := await _fixed_options(request, target, everything=True)):
            await _pick(request, target, value, [option.name for option in options])
        else:
            await _overwrite(request, target, value)
    now = await _when(request, target, lambda now: now.value is None or _has_value(now, value))
    if now is None or now.value is None:
        return Result("Set; not read back.")
    if not _has_value(now, value):
        raise _differs(request, now, value)
    return Result("Set and read back.")


async def _fixed_options(request: Request, target: Target, *, everything: bool = False) -> list[Element]:
    """Of a combo box that takes nothing else. Typing there would only open its list, which then eats a click."""
    elements = (await request.desk.snapshot(request.caller, target.place, everything=everything)).elements
    at = next((index for index, other in enumerate(elements) if other.key == _enabled(target).key), None)
    parts = [] if at is None else subtree(elements, at)
    takes_text = any(part.role == "textbox" for part in parts)
    return [] if takes_text else [part for part in parts if part.role == "option"]


async def _pick(request: Request, target: Target, value: str, options: list[str]) -> None:
    """As a person would, where the app offers no other way."""
    if value not in options:
        listed = ", ".join(map(quote, options[:_OPTIONS_LISTED])) + (", ..." if options[_OPTIONS_LISTED:] else "")
        raise UnfitValue(f"{target} has no option {quote(value)}. It has: {listed}.")
    screen = request.desk.screen
    since = await screen.checkpoint()
    await _click(request, target)
    await screen.settle(since, painted=True)
    since = await screen.checkpoint()
    for key in ("home", *["down"] * options.index(value)):  # Only to scroll it into view.
        await _press(request, key)
    await screen.settle(since, painted=True)
    option = next((o for o in await _fixed_options(request, target) if o.name == value and o.visible), None)
    if option is None:
        raise ToolError(f"{target} was clicked, but does not show {quote(value)}.", delivery=Delivery.SENT)
    await _click(request, Target(target.place, option))


async def _overwrite(request: Request, target: Target, value: str) -> None:
    """Never with Enter or Tab, which could submit the field or leave it."""
    desk, element = request.desk, _enabled(target)
    await _put_caret_in(request, target)
    await _press(request, "ctrl", "a")
    await desk.hands.lift()
    if not value:
        await _press(request, "backspace")
    elif "\n" not in value and "\t" not in value:
        await desk.backend.type(value, target.place, "auto")
    elif request.caller.secrets.shown_in(value) or not await desk.backend.insert(element, value):
        raise ToolError(f"Not sent: {target} takes a line break or a tab only as a key. If that is meant, use type.")
    await desk.hands.lower()


async def _toggle(request: Request, target: Target, checked: bool) -> Result:
    def is_set(element: Element) -> bool:
        return ("checked" in element.states) == checked

    element = _enabled(target)
    if not is_set(element):
        if not await request.desk.backend.invoke(element, None):
            await _click(request, target)
        if (now := await _when(request, target, is_set)) and not is_set(now):
            raise ToolError(f"{target} was pressed, but did not change.", delivery=Delivery.SENT)
    return Result(f"It is {'checked' if checked else 'unchecked'}.")


async def _when(request: Request, target: Target, holds: Callable[[Element], bool]) -> Element | None:
    """The element once the condition holds, or as it is when patience ends. None if it is gone."""
    element, deadline = _enabled(target), time.monotonic() + _READ_BACK_PATIENCE
    while True:
        snapshot = await request.desk.snapshot(request.caller, target.place, everything=not element.visible)
        now = next((other for other in snapshot.elements if other.key == element.key), None)
        if now and "focused" in now.states and now.role != "combobox" and not holds(now):
            # A snapshot may cut a long value short.
            now = await request.desk.backend.focused(target.place) or now
        if now is None or holds(now) or time.monotonic() > deadline:
            return now
        await asyncio.sleep(aiming.POLL)


def _has_value(element: Element, wanted: str) -> bool:
    if element.role in _NUMBER_ROLES:
        with suppress(ValueError):
            return float(element.value or "") == float(wanted)
    return _comparable(element.value or "") == _comparable(wanted)


def _comparable(text: str) -> str:
    """Browsers keep a typed space as a no-break one."""
    return _one_newline(text).replace("\xa0", " ")


def _differs(request: Request, field: Element, sent: str) -> ToolError:
    secrets = request.caller.secrets
    # Part of a secret would not be recognised and removed.
    holds = "" if secrets.shown_in(sent) else f" It ends with {quote(secrets.redact(field.value or '')[-_SHOWN:])}."
    return ToolError(
        f"{field} does not hold the text exactly: the app changed or refused it.{holds}", delivery=Delivery.SENT
    )
