"""Putting a value into a field, and reading it back."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error

from ligui.core.elements import Locator, quote
from ligui.core.errors import Delivery, StaleTarget, ToolError, UnfitValue, suggest
from ligui.surface.targets import Target
from ligui.surface.ticks import is_ticked
from ligui.tools.browser import pointer
from ligui.tools.browser.stage import POLL, Stage, element_of
from ligui.tools.browser.tab import DialogOpen, Tab

TOGGLES = ("checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio")

_PICKER_FORMS = {
    "date": "a date such as 2030-12-31",
    "time": "a time such as 23:59",
    "datetime-local": "a date and time such as 2030-12-31T23:59",
    "month": "a month such as 2030-12",
    "week": "a week such as 2030-W52",
    "color": "a colour such as #ff8800",
    "range": "a number within its range and on its steps",
}
_ONE_LINE = ("text", "search", "email", "url", "tel", "password", "number")
_OPTIONS_LISTED = 20


@dataclass
class Field:
    stage: Stage
    target: Target

    async def put(self, value: str) -> str:
        """Whatever kind of field it is. Returns a remark, or nothing."""
        if element_of(self.target).role in TOGGLES:
            await self.toggle(value)
        elif (await self._facts())["kind"] in ("select", "") and element_of(self.target).role in (
            "combobox",
            "listbox",
        ):
            await self.select([value])
        else:
            return await self.write(value)
        return ""

    async def write(self, text: str, *, slowly: bool = False) -> str:
        """Replace its text."""
        tab, kind = await self.stage.turn_to(self.target), (await self._unlocked())["kind"]
        text = re.sub(r"\r\n?", "\n", text)
        if kind in _PICKER_FORMS:
            with suppress(DialogOpen):
                if not await self._ask("assign", text):
                    raise UnfitValue(f"{self.target} takes {_PICKER_FORMS[kind]}, not {quote(text)}.")
            return await self._read_back(text)
        if kind not in (*_ONE_LINE, "textarea", "editable"):
            raise ToolError(f"{self.target} takes no text. To send keys to it, click it and type with no target.")
        if kind in _ONE_LINE and "\n" in text:
            raise UnfitValue(f"{self.target} holds one line, and the text has a line break. Enter is `submit`.")
        if not await self._ask("focus", True):
            raise ToolError(f"{self.target} does not take the focus, so nothing was typed.")
        if not text:
            await tab.send(tab.page.keyboard.press("Delete"))
        elif slowly:
            await strike(tab, text)
        else:
            await tab.send(tab.page.keyboard.insert_text(text))
        return await self._read_back(text)

    async def check_holds(self, text: str) -> str:
        """After typing at its caret."""
        facts = await self._facts_after()
        if facts and facts["kind"] in (*_ONE_LINE, "textarea") and text not in facts["text"]:
            return f"{self.target} does not hold the text as typed. The page may have moved or changed it."
        return ""

    async def toggle(self, value: str) -> None:
        wanted = is_ticked(value, self.target)
        facts = await self._facts()
        if facts["checked"] == wanted:
            return
        if facts["kind"] == "radio" and not wanted:
            raise UnfitValue(f"{self.target} is cleared only by choosing another of its group.")
        await pointer.press(self.stage, self.target)
        for patient in (False, True):
            if patient:
                await self._ask_page("drawn")
            if (after := await self._facts_after()) is None or after["checked"] == wanted:
                return
        raise ToolError(f"{self.target} was clicked, but did not change.", delivery=Delivery.SENT)

    async def select(self, values: list[str]) -> None:
        tab, facts = await self.stage.turn_to(self.target), await self._unlocked()
        if facts["kind"] != "select":
            return await self._pick_from_list(values)
        if len(values) != 1 and not facts["multiple"]:
            raise UnfitValue(f"{self.target} takes one value, not {len(values)}.")
        indexes = {self._index_of(value, facts["options"]) for value in values}
        await tab.send(self._ask("choose", list(indexes)))
        after = await self._facts_after()
        if after and {index for index, option in enumerate(after["options"]) if option["selected"]} != indexes:
            raise ToolError(f"The page changed the choice in {self.target} again.", delivery=Delivery.SENT)
        return None

    async def _pick_from_list(self, values: list[str]) -> None:
        """A list that the page draws itself."""
        element = element_of(self.target)
        if element.role not in ("combobox", "listbox", "button"):
            raise ToolError(f"{self.target} has no options. Click it, then click the one you want.")
        opens = element.role != "listbox" and "expanded" not in element.states
        if opens:
            await pointer.press(self.stage, self.target)
        for done, value in enumerate(values):
            try:
                option = await self.stage.target(Locator("option", value))
                if await self.stage.receiving(option) != await self.stage.receiving(self.target):
                    raise StaleTarget(f"{option} belongs to another frame than {self.target}.")
                await pointer.press(self.stage, option)
            except ToolError as error:
                error.delivery = Delivery.SENT if opens or done else error.delivery
                raise

    def _index_of(self, value: str, options: list[dict[str, Any]]) -> int:
        plain = " ".join(value.split()).casefold()
        labels = [option["label"] for option in options]
        found = (
            [index for index, label in enumerate(labels) if label == value]
            or [index for index, option in enumerate(options) if option["value"] == value]
            or [index for index, label in enumerate(labels) if label.casefold() == plain]
        )
        if not found:
            hint = suggest(value, labels) or f" It has: {', '.join(map(quote, labels[:_OPTIONS_LISTED]))}."
            raise UnfitValue(f"{self.target} has no option {quote(value)}.{hint}")
        if len(meanings := {options[index]["value"] for index in found}) > 1:
            choices = ", ".join(map(quote, sorted(meanings)))
            raise UnfitValue(f"Several options of {self.target} read {quote(value)}. Give one's value: {choices}.")
        if options[found[0]]["disabled"]:
            raise ToolError(f"The option {quote(value)} of {self.target} is disabled.")
        return found[0]

    async def _read_back(self, text: str) -> str:
        facts = await self._facts_after()
        if facts is None:
            return f"The page moved on before {self.target} could be read back."
        held: str = facts["text"]
        if held == text or (facts["kind"] in ("editable", "color") and held.lower().split() == text.lower().split()):
            return ""
        # Part of a secret would not be recognised as one.
        private = facts["kind"] == "password" or self.stage.caller.secrets.shown_in(text)
        shown = f"{len(held)} characters" if private else quote(held)
        if only_spaced_out(text, held):
            return f"The page formatted the text: {self.target} holds {shown}."
        problem = f"The text did not arrive as typed ({len(text)} characters): {self.target} holds {shown}."
        raise ToolError(problem, delivery=Delivery.SENT)

    async def _unlocked(self) -> dict[str, Any]:
        deadline = time.monotonic() + self.stage.caller.wait
        while (facts := await self._facts())["locked"]:
            if time.monotonic() > deadline:
                raise ToolError(f"{self.target} is {facts['locked']}, so nothing was sent.")
            await asyncio.sleep(POLL)
        return facts

    async def _facts(self) -> dict[str, Any]:
        return dict(await self._ask("field"))

    async def _facts_after(self) -> dict[str, Any] | None:
        """None when the input has taken the field away."""
        with suppress(Error, DialogOpen, StaleTarget):
            return await self._facts()
        return None

    async def _ask(self, question: str, *details: object) -> Any:
        tab = await self.stage.surface.tabs.at(self.target.place)
        return await tab.ask_about(element_of(self.target).key, question, *details)

    async def _ask_page(self, question: str) -> None:
        tab = await self.stage.surface.tabs.at(self.target.place)
        await tab.send(tab.ask(tab.page.main_frame, question))


async def strike(tab: Tab, text: str) -> None:
    """Key by key. A line break or a tab goes in as text, since its key would submit or leave the field."""
    for character in text:
        keyboard = tab.page.keyboard
        await tab.send(keyboard.insert_text(character) if character in "\n\t" else keyboard.type(character))


def only_spaced_out(typed: str, held: str) -> bool:
    """As a phone or card number is. Nothing that could change a number's worth counts."""
    rest = iter(held)
    gaps_only = re.sub(r"[ ()/]|(?<=[\w) ])-", "", held) == re.sub(r"[ ()/]|(?<=[\w) ])-", "", typed)
    return gaps_only and all(character in rest for character in typed)
