"""Finding each parameter's value in the recorded steps, and putting a hole in its place."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any
from urllib.parse import unquote, unquote_plus

from ligui.core.elements import quote
from ligui.core.errors import UsageError
from ligui.workflows import templates
from ligui.workflows.drafts import Draft
from ligui.workflows.parameters import Values
from ligui.workflows.script import TARGET_ARGUMENTS
from ligui.workflows.templates import EDGE, Hole, Path

_ENTERED = {"text", "value", "values", "promptText", "args", "paths", "title", "target", "filename", "url"}
_LABELLED = {"textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider"}
_TICKS = ("true", "false")
_SITE = re.compile(r"[a-z][a-z0-9+.-]*://[^/?#]*", re.IGNORECASE)
_ADDRESS_PART = re.compile(r"[^/?#&=]+")
_SECRET = re.compile(r"\{\{[\w-]+\}\}")


@dataclass(frozen=True)
class Slot:
    """One value that the run used."""

    name: str
    value: str
    item: int | None = None
    """Its item's index, in a list parameter."""
    known_from: int | None = None
    """For a value that was read or asked for: the first draft that can have used it."""

    @property
    def telling(self) -> bool:
        """Whether it is unlikely to stand in a longer text by chance, as "1" and "A" may."""
        return len(self.value.encode()) >= (3 if any(map(str.isalpha, self.value)) else 4)

    def __str__(self) -> str:
        return f"{self.name}={quote(self.value)}"


class _Kind(Enum):
    ENTERED = auto()
    ADDRESS = auto()
    NAME = auto()


@dataclass(frozen=True)
class _Hit:
    draft: int
    path: Path
    start: int
    end: int
    kind: _Kind
    whole: bool


def slots_of(values: Values) -> list[Slot]:
    slots = []
    for name, value in values.items():
        if isinstance(value, str):
            slots.append(Slot(name, value))
        for index, item in enumerate(() if isinstance(value, str) else value):
            entries = {name: item} if isinstance(item, str) else {f"{name}.{key}": text for key, text in item.items()}
            slots += [Slot(key, text, index) for key, text in entries.items()]
    return slots


def occurrences(value: str, text: str, flags: int = 0) -> list[tuple[int, int]]:
    """Where a value stands in a text as whole words or a whole number."""
    return [found.span() for found in re.finditer(f"{EDGE}{re.escape(value)}{EDGE}", text, flags)] if value else []


class Binder:
    def __init__(self, drafts: Sequence[Draft]) -> None:
        self._drafts = drafts
        self.bound: dict[_Hit, Slot] = {}
        self.notes: list[str] = []

    def bind(self, slots: Sequence[Slot], *, all_used: bool = True) -> None:
        """Turns the drafts' arguments into templates. Longer values go first, since one may contain another."""
        by_value: dict[str, list[Slot]] = defaultdict(list)
        for slot in slots:
            if slot.known_from is None or slot.value not in by_value:
                by_value[slot.value].append(slot)
        for value in sorted(by_value, key=len, reverse=True):
            self._bind_value(by_value[value], all_used=all_used)
        for index, draft in enumerate(self._drafts):
            draft.arguments = self._with_holes(index, draft.arguments)
            draft.focus = draft.focus and templates.map_texts(draft.focus, lambda _, text: templates.escape(text))

    def items_of(self, draft: int) -> set[tuple[str, int]]:
        """The lists, and which of their items, that a draft uses."""
        used = (slot for hit, slot in self.bound.items() if hit.draft == draft)
        return {(slot.name.partition(".")[0], slot.item) for slot in used if slot.item is not None}

    @property
    def bindings(self) -> list[str]:
        ordered = sorted(self.bound.items(), key=lambda pair: pair[0].draft)
        return list(dict.fromkeys(f"{slot}: {self._drafts[hit.draft].summary}" for hit, slot in ordered))

    def _bind_value(self, slots: list[Slot], *, all_used: bool) -> None:
        slot = slots[0]
        hits = [hit for hit in self._hits(slot) if hit.draft >= (slot.known_from or 0) and not self._is_taken(hit)]
        if not hits:
            if slot.known_from is None and all_used:
                raise UsageError(
                    f"The parameter {slot} matches nothing that the run typed, chose, opened or clicked. "
                    "Pass the value exactly as the run used it."
                )
        elif slot.value in _TICKS and len(slots) + len(hits) > 2 and all(each.item is None for each in slots):
            self._by_label(slots, hits)
        elif len(slots) > 1:
            self._share_out(slots, hits)
        else:
            chosen = hits if slot.telling else self._likely(slot, hits)
            self.bound |= dict.fromkeys(chosen, slot)
            left = [hit for hit in hits if hit not in chosen and slot.known_from is None and slot.item is None]
            self.notes += [f"{slot} is taken not to be part of: {self._where([hit])}." for hit in left]

    def _by_label(self, slots: list[Slot], hits: list[_Hit]) -> None:
        """Every ticked box holds "true", so each goes to the parameter that is named after it."""
        for slot in slots:
            named = [hit for hit in hits if _words(slot.name) <= _words(self._label(hit)) and hit not in self.bound]
            if len({self._field(hit) for hit in named}) != 1:
                raise UsageError(
                    f"The parameter {slot} is ambiguous: it fits {self._where(hits)}. Name it after its box's label."
                )
            self.bound |= dict.fromkeys(named, slot)

    def _label(self, hit: _Hit) -> str:
        written = templates.texts(self._drafts[hit.draft].arguments)
        return " ".join(text for path, text in written if path[-1] in ("name", "near"))

    def _share_out(self, slots: list[Slot], hits: list[_Hit]) -> None:
        """Items of one list may have the same value in the same field, and their order then tells them apart."""
        entered = [hit for hit in hits if hit.whole and hit.kind is _Kind.ENTERED]
        if len({slot.name for slot in slots}) > 1 or len(entered) != len(slots):
            raise UsageError(
                f"It is ambiguous which of {' and '.join(map(str, slots))} is meant in: {self._where(hits)}. "
                "Record a run in which the values differ."
            )
        self.bound |= dict(zip(entered, slots, strict=True))

    def _likely(self, slot: Slot, hits: list[_Hit]) -> list[_Hit]:
        """A short value binds where it stands whole, in one place. Failing that, where it stands at all."""
        is_number = not any(map(str.isalpha, slot.value))
        is_ordinal = is_number and len(slot.value) < 3
        whole = [hit for hit in hits if hit.whole and not (is_ordinal and hit.path[-1] == "near")]
        if slot.known_from is not None:
            return [hit for hit in whole if hit.kind is _Kind.ENTERED]
        rivals = whole if is_number else [hit for hit in whole if hit.kind is _Kind.ENTERED]
        if len({self._field(hit) for hit in (rivals if whole else hits)}) > 1:
            raise UsageError(
                f"The parameter {slot} is ambiguous: it fits {self._where(rivals or hits)}. "
                "Record a run with a value that nothing else has."
            )
        named = [hit for hit in hits if hit.kind is _Kind.NAME and not hit.whole and len(slot.value) > 1]
        return [*whole, *named] if whole else hits

    def _hits(self, slot: Slot) -> Iterator[_Hit]:
        for index, draft in enumerate(self._drafts):
            for path, text in templates.texts(draft.arguments):
                kind = _kind_of(path, text, draft.arguments)
                if kind is None:
                    continue
                hidden = [found.span() for found in _SECRET.finditer(text)]
                for start, end, whole in (_in_address if kind is _Kind.ADDRESS else _in_text)(slot, text):
                    if not any(left < end and start < right for left, right in hidden):
                        yield _Hit(index, path, start, end, kind, whole)

    def _is_taken(self, hit: _Hit) -> bool:
        same_text = (other for other in self.bound if (other.draft, other.path) == (hit.draft, hit.path))
        return any(other.start < hit.end and hit.start < other.end for other in same_text)

    def _field(self, hit: _Hit) -> str:
        """The same for a step that the run merely tried again."""
        draft = self._drafts[hit.draft]
        return repr((draft.arguments, draft.focus, hit.path, hit.start))

    def _where(self, hits: Sequence[_Hit]) -> str:
        return "; ".join(dict.fromkeys(self._drafts[hit.draft].summary for hit in hits))

    def _with_holes(self, index: int, arguments: dict[str, Any]) -> Any:
        def rewrite(path: Path, text: str) -> str:
            here = {(h.start, h.end): s.name for h, s in self.bound.items() if (h.draft, h.path) == (index, path)}
            return with_holes(text, here)

        return templates.map_texts(arguments, rewrite)


def with_holes(text: str, holes: Mapping[tuple[int, int], str]) -> str:
    pieces, done = [], 0
    for (start, end), name in sorted(holes.items()):
        pieces += [templates.escape(text[done:start]), str(Hole(name))]
        done = end
    return "".join(pieces) + templates.escape(text[done:])


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))


def _kind_of(path: Path, text: str, arguments: dict[str, Any]) -> _Kind | None:
    if len(path) > 1 and path[-2] in TARGET_ARGUMENTS:
        target: Any = arguments
        for part in path[:-1]:
            target = target[part]
        is_label = path[-1] == "name" and target.get("role") in _LABELLED
        return _Kind.NAME if path[-1] in ("name", "near", "text") and not is_label else None
    field = templates.field_of(path)
    if templates.is_address(field, text):
        return _Kind.ADDRESS
    return _Kind.ENTERED if field in _ENTERED else None


def _in_text(slot: Slot, text: str) -> Iterator[tuple[int, int, bool]]:
    if text == slot.value:
        yield 0, len(text), True
        return
    for start, end in occurrences(slot.value, text):
        # Tab and Enter end a field, so what lies between them is a whole value.
        yield start, end, text[start - 1 : start] in "\t\n" and text[end : end + 1] in "\t\n"


def _in_address(slot: Slot, address: str) -> Iterator[tuple[int, int, bool]]:
    """The site is touched only by a value that is an address itself."""
    opens_it = _SITE.match(slot.value) and (0, len(slot.value)) in occurrences(slot.value, address)
    if opens_it or address == slot.value:
        yield 0, len(slot.value), True
        return
    site = _SITE.match(address) or _ADDRESS_PART.match(address)
    for part in _ADDRESS_PART.finditer(address, site.end() if site else 0):
        if address[part.end() : part.end() + 1] == "=":
            continue
        if slot.value in (unquote(part[0]), unquote_plus(part[0])):
            yield *part.span(), True
        elif slot.telling:
            for start, end in _encoded_occurrences(slot.value, part[0]):
                yield part.start() + start, part.start() + end, False


def _encoded_occurrences(value: str, encoded: str) -> Iterator[tuple[int, int]]:
    """Spans of the encoded text whose decoding is the value."""
    units = list(re.finditer(r"(?i)%[c-f][0-9a-f](?:%[89ab][0-9a-f])+|%[0-7][0-9a-f]|.", encoded))
    for start, end in occurrences(value, "".join(unquote_plus(unit[0])[0] for unit in units)):
        yield units[start].start(), units[end - 1].end()
