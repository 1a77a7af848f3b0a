"""A surface as callers see it: refs, masked pictures, and what changed."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from ligui.core.caller import Caller, SpaceName
from ligui.core.elements import Element, Place
from ligui.core.errors import ToolError
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Result
from ligui.surface import imaging, text
from ligui.surface.protocol import Snapshot, Surface
from ligui.surface.refs import Refs
from ligui.surface.space import Space, fit

NO_CHANGE = "Sent; no change seen yet."
_KNOWN = "You have seen this window, and its refs still hold."
_RECORDED_ELEMENTS = 1000
_REMEMBERED_PLACES = 4


class Scene:
    def __init__(
        self, surface: Surface, *, private: bool, text_cap: int = text.TEXT_CAP, image_edge: int | None = None
    ) -> None:
        self.surface = surface
        self.private = private
        self.text_cap = text_cap
        self.refs = Refs()
        self._image_edge = image_edge
        self._shown: WeakKeyDictionary[Caller, list[Snapshot]] = WeakKeyDictionary()
        """The last that each caller saw of its last few places, the latest first."""
        self._secret_boxes: dict[str, list[Box]] = {}
        self._unpainted: list[Any] = []

    def edge(self, caller: Caller) -> int:
        return self._image_edge or caller.image_edge

    def shows_pictures(self, caller: Caller) -> bool:
        return caller.sees

    async def space(self, caller: Caller, name: SpaceName | None = None) -> Space:
        return Space.of(await self.surface.bounds(), caller, name, self.edge(caller))

    async def snapshot(self, caller: Caller, within: Place | None = None, *, everything: bool = False) -> Snapshot:
        snapshot = await self._read(caller, within, everything)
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
        shot = await self.surface.capture(region, fit(region, edge or self.edge(caller)))
        return self.without_secrets(shot, await self._hidden_from(caller))

    async def frames(self, edge: int) -> AsyncIterator[Screenshot]:
        async for frame in self.surface.frames(edge):
            yield self.without_secrets(frame, await self.surface.forbidden())

    async def frame_of(self, place: Place) -> Box | None:
        """The box from whose corner spots in a place can be measured. A page has none, since it scrolls."""
        return None

    async def painted(self) -> None:
        """Finish the wait that an action whose result nobody read has put off."""
        if self._unpainted:
            await self.surface.settle(self._unpainted.pop(), painted=True)

    def show(self, caller: Caller, snapshot: Snapshot) -> Snapshot:
        """The snapshot for the caller's eyes. Later changes are told against it."""
        # Before any text is cut short, since half a secret would not be recognised.
        shown = caller.secrets.redact(snapshot) if caller.secrets.names else snapshot
        others = [other for other in self._shown.get(caller, []) if other.place.id != shown.place.id]
        self._shown[caller] = [shown, *others][:_REMEMBERED_PLACES]
        return shown

    async def observe(
        self, caller: Caller, since: Any, result: Result, *, shows: bool = True, sent: bool = True
    ) -> Result:
        """Wait for an input's effect and add it to the result, as far as the caller reads it."""
        shows = shows and caller.observes
        repainted = await self.surface.settle(since, painted=shows)
        self._unpainted = [] if shows else [since]
        if not shows:
            return result
        before = self._shown.get(caller, [])
        after = self.show(caller, await self._aftermath(caller, since))
        await self.find_secrets(caller, already_read=after.place)
        changes = self._changes(before, after)
        changed = repainted or bool(changes and before)
        unchanged = NO_CHANGE if sent else "No change seen."
        # A recorded step keeps its picture for the report, unless the model would be sent it against a setting.
        pictured = self.shows_pictures(caller) or (caller.records and not caller.sees)
        return replace(
            result,
            text="\n".join(filter(None, [result.text, "" if changed else unchanged, changes])),
            picture=await self.picture(caller) if pictured else None,
            changed=changed,
            place=after.place,
            seen=recorded(after),
        )

    async def find_secrets(self, caller: Caller, also: Place | None = None, already_read: Place | None = None) -> None:
        """Learn where secrets show now. Call it before a picture that no snapshot has just preceded."""
        if not caller.secrets.names:
            self._secret_boxes.clear()  # An earlier run's, which nothing would keep up to date.
            return
        places = {place.id: place for place in (*await self._showing(), also) if place}
        self._secret_boxes = {key: boxes for key, boxes in self._secret_boxes.items() if key in places or not boxes}
        for place in places.values():
            if already_read is None or place.id != already_read.id:
                with suppress(ToolError):  # It has closed, and its last boxes will do.
                    await self.snapshot(caller, place)

    def without_secrets(self, shot: Screenshot, others: Sequence[Box] = ()) -> Screenshot:
        boxes = [*others, *(box for boxes in self._secret_boxes.values() for box in boxes)]
        return replace(imaging.mask(shot, boxes), private=self.private)

    async def _aftermath(self, caller: Caller, since: Any) -> Snapshot:
        return await self.snapshot(caller)

    def _changes(self, before: Sequence[Snapshot], after: Snapshot) -> str:
        """A window is not listed anew each time that one of its dialogs closes."""
        known = next((old for old in before[1:] if old.place.id == after.place.id and not old.place.url), None)
        if known is None or not known.elements:
            return text.changes(before[0] if before else None, after, cap=self.text_cap)
        heading = text.heading(after)
        changes = text.changes(known, after, cap=self.text_cap).removeprefix(heading).lstrip("\n")
        is_whole = changes.startswith("- ")
        return "\n".join(filter(None, [heading, "" if is_whole else _KNOWN, changes]))

    async def _hidden_from(self, caller: Caller) -> Sequence[Box]:
        return await self.surface.forbidden()

    async def _read(self, caller: Caller, within: Place | None, everything: bool) -> Snapshot:
        return await self.surface.read(within, everything=everything)

    async def _showing(self) -> Sequence[Place]:
        """The places in which a picture of the whole surface could show a secret."""
        return [await self.surface.place()]


def recorded(snapshot: Snapshot) -> list[Element]:
    """As much of a snapshot as the journal keeps."""
    elements = snapshot.elements
    if len(elements) > _RECORDED_ELEMENTS:
        elements = [element for element in elements if element.visible]
    return elements[:_RECORDED_ELEMENTS]
