"""A surface as callers see it: refs, masked pictures, and what changed."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from ligui.core.caller import Caller
from ligui.core.elements import Element, Place
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Result
from ligui.surface import imaging, text
from ligui.surface.protocol import Snapshot, Surface
from ligui.surface.refs import Refs
from ligui.surface.space import Space, fit

NO_CHANGE = "Sent; no change seen yet."
_RECORDED_ELEMENTS = 1000


class Scene:
    def __init__(self, surface: Surface, *, private: bool, text_cap: int = text.TEXT_CAP) -> None:
        self.surface = surface
        self.private = private
        self.text_cap = text_cap
        self.refs = Refs()
        self._shown: WeakKeyDictionary[Caller, Snapshot] = WeakKeyDictionary()
        self._secret_boxes: dict[str, list[Box]] = {}
        self._unpainted: list[Any] = []

    async def space(self, caller: Caller) -> Space:
        return Space.of(await self.surface.bounds(), caller)

    async def snapshot(self, caller: Caller, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        snapshot = await self.surface.read(within, everything=everything)
        self.refs.assign(snapshot)
        if caller.secrets.names:
            self._secret_boxes[snapshot.place.id] = [
                element.box
                for element in snapshot.elements
                if element.box and element.visible
                if caller.secrets.shown_in(f"{element.name}\n{element.value or ''}")
            ]
        return snapshot

    async def picture(self, caller: Caller, region: Box | None = None, edge: int | None = None) -> Screenshot:
        await self.painted()
        region = region or await self.surface.bounds()
        return await self._masked(await self.surface.capture(region, fit(region, edge or caller.image_edge)))

    async def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        async for frame in self.surface.frames(edge):
            yield await self._masked(frame)

    async def painted(self) -> None:
        """Finish the wait that an action whose result nobody read has put off."""
        if self._unpainted:
            await self.surface.settle(self._unpainted.pop(), painted=True)

    def show(self, caller: Caller, snapshot: Snapshot) -> Snapshot:
        """The snapshot for the caller's eyes. Later changes are told against it."""
        # Before any text is cut short, since half a secret would not be recognised.
        self._shown[caller] = shown = caller.secrets.redact(snapshot) if caller.secrets.names else snapshot
        return shown

    async def observe(self, caller: Caller, since: Any, result: Result) -> Result:
        """Wait for an input's effect and add it to the result, as far as the caller reads it."""
        repainted = await self.surface.settle(since, painted=caller.observes)
        self._unpainted = [] if caller.observes else [since]
        if not caller.observes:
            return result
        before = self._shown.get(caller)
        after = self.show(caller, await self.snapshot(caller))
        changes = text.changes(before, after, cap=self.text_cap)
        changed = repainted or bool(changes and before)
        return replace(
            result,
            text="\n".join(filter(None, [result.text, "" if changed else NO_CHANGE, changes])),
            picture=await self.picture(caller) if caller.sees or caller.records else None,
            changed=changed,
            place=after.place,
            seen=recorded(after),
        )

    async def _masked(self, shot: Screenshot) -> Screenshot:
        boxes = [
            *await self.surface.forbidden(),
            *(b for boxes in self._secret_boxes.values() for b in boxes),
        ]
        return replace(imaging.mask(shot, boxes), private=self.private)


def recorded(snapshot: Snapshot) -> list[Element]:
    """As much of a snapshot as the journal keeps."""
    elements = snapshot.elements
    if len(elements) > _RECORDED_ELEMENTS:
        elements = [element for element in elements if element.visible]
    return elements[:_RECORDED_ELEMENTS]
