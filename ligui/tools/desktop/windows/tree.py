"""A window's elements under a deadline: from UI Automation, else from its plain controls."""

from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from ligui.core.elements import Element, quote
from ligui.core.errors import Delivery, ToolError
from ligui.tools.desktop.backend import Window
from ligui.tools.desktop.windows import com, controls, uia, windows
from ligui.tools.desktop.windows.com import Com, ComError
from ligui.tools.desktop.windows.controls import NoAnswer
from ligui.tools.desktop.windows.native import check, ffi, handle, helper, reason_for
from ligui.tools.desktop.windows.worker import within

_DEADLINE = 5.0
_ANSWER_MS = 2000
_MOST_ELEMENTS = 5000
_KEPT_NODES = 4 * _MOST_ELEMENTS
_LEAVES = {"text", "img", "separator", "textbox", "checkbox", "radio", "progressbar"}
_LISTS = {"list", "tree", "table"}
_ITEMS = {"listitem", "treeitem", "row"}

Reading = tuple[list[Element], list[str]]
"""Elements, and notes on what could not be read."""


class Tree:
    def __init__(self) -> None:
        com.keep_apartment()
        self._nodes: OrderedDict[str, Com] = OrderedDict()

    async def status(self) -> str:
        return "UI Automation, then MSAA" if await within(_DEADLINE, lambda: self._automation) else "MSAA only"

    async def read(self, window: Window, *, everything: bool) -> Reading:
        root = Element("window", window.title, box=window.box, visible=not window.minimized, key=f"42.{window.id}")
        if obstacle := helper().ligui_obstacle(handle(window.id)):
            return [root], [f"{quote(window.title)} cannot be read: {reason_for(obstacle)}."]
        try:
            found, notes = await self._elements(window, everything)
        except (TimeoutError, NoAnswer):
            return [root], [f"{window.app} {quote(window.title)} does not answer, so its elements are missing."]
        if len(found) >= _MOST_ELEMENTS:
            notes.append(f"Only the first {_MOST_ELEMENTS} elements were read.")
        return _nested(root, [e for e in found if e.role != "generic" or e.name or e.value or e.states]), notes

    async def focused(self, window: Window) -> Element | None:
        with suppress(TimeoutError, NoAnswer, ComError):
            if element := await within(_DEADLINE, self._focused, window):
                return element
        elements, _ = await self.read(window, everything=False)
        return next((element for element in reversed(elements) if "focused" in element.states), None)

    async def set_value(self, element: Element, value: str) -> bool:
        return await self._act(element, lambda: controls.set_value(element, value), lambda n: uia.set_value(n, value))

    async def insert(self, element: Element, text: str) -> bool:
        return await self._act(element, lambda: controls.insert(element, text), lambda _: False)

    async def invoke(self, element: Element, verb: str | None) -> bool:
        return await self._act(element, lambda: controls.invoke(element, verb), lambda node: uia.invoke(node, verb))

    async def reveal(self, element: Element) -> None:
        await self._act(element, lambda: controls.reveal(element), uia.reveal)

    def forget(self) -> None:
        self._nodes.clear()

    @cached_property
    def _automation(self) -> uia.Automation | None:
        with suppress(ComError):
            return uia.Automation()
        return None

    async def _elements(self, window: Window, everything: bool) -> Reading:
        roots, notes = [handle(window.id), *windows.popups(window)], []
        try:
            nodes = await within(_DEADLINE, self._automated, roots, everything)
        except TimeoutError:
            nodes, notes = [], [f"UI Automation took over {_DEADLINE:g} s, so only plain controls are listed."]
        self._keep(nodes)
        # A menu can be both a window of its own and a descendant of its owner.
        found = list({element.key: element for element, _ in nodes}.values())
        return found or await within(_DEADLINE, _plain_controls, roots), notes

    def _automated(self, roots: list[Any], everything: bool) -> list[uia.Node]:
        if not helper().ligui_answers(roots[0], _ANSWER_MS):
            raise NoAnswer
        nodes = []
        for root in roots:
            with suppress(ComError):
                if self._automation:
                    nodes += self._automation.descendants(root, everything=everything, limit=_MOST_ELEMENTS)
        return nodes

    def _focused(self, window: Window) -> Element | None:
        control = helper().ligui_focused_control(handle(window.id))
        # UI Automation cuts a plain field's value short.
        if controls.is_text_field(control):
            return controls.describe(control, control)
        if not (window.active and self._automation):
            return None
        element, node = self._automation.focused()
        self._nodes[element.key] = node
        return None if element.role in ("generic", "dialog") else element

    def _keep(self, nodes: list[uia.Node]) -> None:
        for element, node in nodes:
            self._nodes[element.key] = node
            self._nodes.move_to_end(element.key)
        while len(self._nodes) > _KEPT_NODES:
            self._nodes.popitem(last=False)

    async def _act(self, element: Element, by_message: Callable[[], bool], by_pattern: Callable[[Com], object]) -> bool:
        node = self._nodes.get(element.key)
        check(helper().ligui_obstacle(ffi.NULL))
        try:
            return await within(_DEADLINE, lambda: by_message() or bool(node and by_pattern(node)))
        except (TimeoutError, NoAnswer):
            message = f"{element} was asked, but its app has not answered. It may have opened a dialog: look again."
            raise ToolError(message, delivery=Delivery.UNKNOWN) from None
        except ComError as error:
            raise ToolError(f"{element} refused that (error {error}).", delivery=Delivery.UNKNOWN) from error


def _plain_controls(roots: list[Any]) -> list[Element]:
    focus = helper().ligui_focused_control(roots[0])
    return list(islice((element for root in roots for element in controls.descendants(root, focus)), _MOST_ELEMENTS))


def _nested(root: Element, elements: list[Element]) -> list[Element]:
    """The one request gives reading order but no parents, so an element belongs to the latest box around it."""
    around = [root]
    for element in elements:
        while len(around) > 1 and not _contains(around[-1], element):
            around.pop()
        element.depth, element.visible = len(around), element.visible and root.visible
        if element.role not in _LEAVES:
            around.append(element)
    return [root, *elements]


def _contains(outer: Element, inner: Element) -> bool:
    if not inner.visible and outer.role in _LISTS and inner.role in _ITEMS:
        return True
    return bool(outer.box and inner.box and outer.box.overlap(inner.box) == inner.box)
