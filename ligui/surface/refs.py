"""Short names for elements, which hold for as long as the element stays what it was."""

import itertools
from collections import OrderedDict

from ligui.core.elements import Place
from ligui.surface.protocol import Snapshot

_KEPT = 100_000


class Refs:
    def __init__(self) -> None:
        self._numbers = itertools.count(1)
        self._by_identity: OrderedDict[tuple[str, str, str, str], str] = OrderedDict()
        self._places: dict[str, Place] = {}

    def assign(self, snapshot: Snapshot) -> None:
        for element in snapshot.elements:
            # Lists reuse their rows for other content, so a new name makes a new element.
            identity = (snapshot.place.id, element.key, element.role, element.name)
            element.ref = self._by_identity.pop(identity, "") or f"e{next(self._numbers)}"
            self._by_identity[identity] = element.ref
            self._places[element.ref] = snapshot.place
        while len(self._by_identity) > max(_KEPT, len(snapshot.elements)):
            del self._places[self._by_identity.popitem(last=False)[1]]

    def place_of(self, ref: str) -> Place | None:
        return self._places.get(ref)
