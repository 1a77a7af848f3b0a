"""Changing an element through its app, with no keys and no pointer."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from dbus_fast import Variant

from ligui.core.elements import Element
from ligui.core.errors import Delivery, StaleTarget, ToolError, UnfitValue
from ligui.tools.desktop.x11.atspi.bus import Bus, assignment, attribute, method
from ligui.tools.desktop.x11.atspi.wire import Address, Call

_TIMEOUT = 5.0
_MODAL_TIMEOUT = 1.0
_ANYWHERE = 6
_EDITABLE = "org.a11y.atspi.EditableText"


class Actions:
    def __init__(self, bus: Callable[[], Awaitable[Bus | None]]) -> None:
        self._bus = bus

    async def set_value(self, element: Element, value: str) -> bool:
        if not (to := await self._address(element)) or {"readonly", "disabled"} & set(element.states):
            return False
        if element.role in ("slider", "spinbutton"):
            return await self._set_number(element, to, value)
        if element.role == "combobox":
            if await self._choose(element, to, value):
                return True
            # Qt would say that it has set the text, and do nothing.
            if _EDITABLE not in (await self._ask(element, method(to, "Accessible.GetInterfaces")) or ()):
                return False
        return bool(await self._send(element, method(to, "EditableText.SetTextContents", "s", value)))

    async def insert(self, element: Element, text: str) -> bool:
        """At the caret. With a selection it declines, since typing would replace that."""
        if not (to := await self._address(element)) or {"readonly", "disabled"} & set(element.states):
            return False
        caret = await self._ask(element, attribute(to, "Text.CaretOffset"))
        if caret is None or caret < 0 or await self._ask(element, method(to, "Text.GetNSelections")):
            return False
        before = await self._ask(element, attribute(to, "Text.CharacterCount"))
        # GTK takes the length in bytes, and Qt stops at the end of the text anyway.
        await self._send(element, method(to, "EditableText.InsertText", "isi", caret, text, len(text.encode())))
        added = (await self._ask(element, attribute(to, "Text.CharacterCount")) or 0) - (before or 0)
        if added:
            await self._ask(element, method(to, "Text.SetCaretOffset", "i", caret + added))
        return bool(added)

    async def takes_a_paste(self, element: Element) -> bool:
        """Ctrl+V means something else in many programs, so only a web page's field counts."""
        if not (to := await self._address(element)):
            return False
        attributes = await self._ask(element, method(to, "Accessible.GetAttributes")) or {}
        return attributes.get("tag") in ("input", "textarea")

    async def text(self, element: Element) -> str | None:
        text = await self._send(element, method(Address.of_key(element.key), "Text.GetText", "ii", 0, -1))
        return None if text is None else str(text)

    async def invoke(self, element: Element, action: str | None) -> bool:
        if not (to := await self._address(element)):
            return False
        count = await self._ask(element, attribute(to, "Action.NActions")) or 0
        names = [str(await self._ask(element, method(to, "Action.GetName", "i", n))).lower() for n in range(count)]
        if action and names and action.lower() not in names:
            raise UnfitValue(f"{element} has no action {action!r}. It has: {', '.join(names)}.")
        if not names:
            return False
        try:
            call = method(to, "Action.DoAction", "i", names.index(action.lower()) if action else 0)
            return bool(await self._call(call, _MODAL_TIMEOUT))
        except TimeoutError:
            return True  # The app has just answered, so it is inside the action: some reply once their dialog closes.

    async def reveal(self, element: Element) -> None:
        if to := await self._address(element):
            await self._ask(element, method(to, "Component.ScrollTo", "u", _ANYWHERE))

    async def _set_number(self, element: Element, to: Address, value: str) -> bool:
        try:
            number = float(value)
        except ValueError:
            raise UnfitValue(f"{element} takes a number, not {value!r}.") from None
        least, most = [await self._ask(element, attribute(to, f"Value.{end}Value")) for end in ("Minimum", "Maximum")]
        if least is not None and most is not None and least < most and not least <= number <= most:
            raise UnfitValue(f"{element} takes a number from {least:g} to {most:g}, not {value}.")
        return bool(await self._send(element, assignment(to, "Value.CurrentValue", Variant("d", number))))

    async def _choose(self, element: Element, to: Address, value: str) -> bool:
        for menu in await self._ask(element, method(to, "Accessible.GetChildren")) or []:
            options = await self._ask(element, method(Address(*menu), "Accessible.GetChildren")) or []
            for index, option in enumerate(options):
                if await self._ask(element, attribute(Address(*option), "Accessible.Name")) == value:
                    return bool(await self._send(element, method(to, "Selection.SelectChild", "i", index)))
        return False

    async def _address(self, element: Element) -> Address | None:
        """None for an element that came from elsewhere, such as OCR."""
        if not element.key.startswith(":"):
            return None
        address = Address.of_key(element.key)
        if await self._ask(element, method(address, "Accessible.GetRole")) is None:
            raise StaleTarget(f"{element} is gone. Take a new snapshot.")
        return address

    async def _ask(self, element: Element, call: Call, delivery: Delivery = Delivery.NOT_SENT) -> Any:
        try:
            return await self._call(call, _TIMEOUT)
        except TimeoutError:
            raise ToolError(f"The app of {element} does not answer.", delivery=delivery) from None

    async def _send(self, element: Element, call: Call) -> Any:
        return await self._ask(element, call, Delivery.UNKNOWN)

    async def _call(self, call: Call, timeout: float) -> Any:
        bus = await self._bus()
        return await asyncio.wait_for(bus.one(call), timeout) if bus else None
