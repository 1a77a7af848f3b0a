"""What should be true after a step, learnt from what the run saw, and loosened to fit other values."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from urllib.parse import unquote, urlsplit

from ligui.core.elements import FIELD_ROLES, Element
from ligui.surface import matching
from ligui.surface.layout import CELLS, LAYERS, Layout
from ligui.surface.protocol import Snapshot
from ligui.workflows import templates
from ligui.workflows.binding import Slot, occurrences, with_holes
from ligui.workflows.conditions import evidence, is_busy, shown_texts, texts_of
from ligui.workflows.drafts import Draft, focused_in, target_of
from ligui.workflows.script import Condition, Target
from ligui.workflows.templates import ANYTHING, CODE

Span = tuple[int, int]

_NEWS = frozenset({"status", "alert", "log"})
_DIALOGS = LAYERS - {"menu"}
_STATIC = CELLS | _NEWS | _DIALOGS | {"text", "heading", "listitem", "paragraph", "terminal"}
_NUMBERED = re.compile(r"[A-Za-z0-9#$€£¥_-]*\d(?:[A-Za-z0-9_.,:-]*[A-Za-z0-9])?")
_SECRET = re.compile(r"\{\{[\w-]+\}\}")
_WILDCARD_RUN = re.compile(r"\$\{(?:\*|\.\.\.)\}(?:\s*\$\{(?:\*|\.\.\.)\})+")
_FILE = re.compile(r"[/\\]([^/\\]+\.\w+)$")
_MONTH = "(Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_CALENDAR = re.compile(
    r"\b((Mon|Tue|Wed|Thu|Fri|Sat|Sun)(day|sday|nesday|rsday|urday)?(?=,? (\w+ )?\d)|(?<=\d )[AaPp][Mm]"
    rf"|(?<=\d ){_MONTH}|{_MONTH}(?=\.? \d))\b"
)
_WORD = re.compile(r"[^\W\d_]+")
_SUCCESS = re.compile(
    r"(?i)\b(thank|success|erfolgreich|gespeichert|merci|gracias)|成功|已(保存|提交|创建|添加|完成)"
    r"|\w (saved|created|added|submitted|filed|sent|received|completed?|confirmed|placed|updated|booked|recorded)\b"
)
_BAR = " | "
_LONGEST = 160
_ALIKE = 0.8


def generalised(text: str, slots: Sequence[Slot], given: dict[Span, str] | None = None) -> str:
    """A pattern for the text, with holes for the parameters and wildcards for what will differ next time."""
    holes = dict(given or {})

    def claim(spans: Sequence[Span], name: str) -> None:
        for start, end in spans:
            if not any(left < end and start < right for left, right in holes):
                holes[start, end] = name

    claim([found.span() for found in _SECRET.finditer(text)], ANYTHING)
    for slot in sorted(slots, key=lambda slot: -len(slot.value)):
        value = " ".join(slot.value.split())
        spans, has_letters = occurrences(value, text), any(map(str.isalpha, value))
        if slot.telling or (has_letters and len(spans) == 1):
            claim(spans, slot.name if slot.item is None else ANYTHING)
        if has_letters:
            claim(occurrences(value, text, re.IGNORECASE if slot.telling else 0), ANYTHING)
    for slot in slots:
        if file := _FILE.search(slot.value):
            claim(occurrences(file[1], text), ANYTHING)
    claim([found.span() for found in _CALENDAR.finditer(text)], ANYTHING)
    # Blanked, so that a number is found even where it touches a value.
    rest = "".join(" " if any(a <= i < b for a, b in holes) else c for i, c in enumerate(text))
    claim([found.span() for found in _NUMBERED.finditer(rest)], CODE)
    return _WILDCARD_RUN.sub(lambda run: "${...}" if ANYTHING in run[0] else run[0], with_holes(text, holes))


class Learner:
    def __init__(self, draft: Draft, slots: Sequence[Slot]) -> None:
        self._draft, self._slots = draft, slots
        self._values = {slot.name: slot.value for slot in slots}

    def expectation(self, typed_before: Sequence[Draft]) -> Condition | None:
        """For a step that others follow. Only what does not depend on the data, or a good row would halt."""
        draft = self._draft
        if draft.action == "type" and not draft.presses:
            return self._first(self._field_value()) if draft.surface == "desktop" or draft.focus else None
        if draft.action in ("navigate", "launch", "focus") or not draft.before.place.id:
            return None
        return self._first(
            [
                *self._awaited(),
                *self._new_place(),
                *self._new_texts(_DIALOGS | (_NEWS if draft.presses else set())),
                *self._emptied(typed_before),
            ]
        )

    def final_check(self, typed_before: Sequence[Draft]) -> Condition | None:
        """The best sign that the whole task went through."""
        news, others = list(self._new_texts(_NEWS)), list(self._new_texts(_STATIC))
        titles = list(self._new_title())
        naming = [sign for sign in (*news, *titles, *others) if self._names_a_value(sign)]
        return self._first(
            [
                *self._field_value(),
                *(sign for sign in news if sign in naming),
                *news,
                *(sign for sign in naming if not _is_bare(sign)),
                *(backed for sign in naming if _is_bare(sign) for backed in self._backed(sign)),
                *self._awaited(),
                *(titles if self._draft.surface == "desktop" else ()),
                *self._new_texts(frozenset({"heading"})),
                *others,
                *self._new_place(),
                *self._closed(),
                *self._emptied(typed_before),
            ]
        )

    def _backed(self, bare: Condition) -> Iterator[Condition]:
        """A value by itself also stands on a page that refuses it, so words of success or an address go with it."""
        for sign in self._new_texts(_STATIC - CELLS):
            if sign.says and _SUCCESS.search(templates.literal(sign.says)):
                yield Condition(says=sign.says, shows=bare.says or bare.shows)
        words = {word for slot in self._slots for word in _WORD.findall(slot.value.casefold())}
        for place in self._new_place():
            # An address may spell a value in its own way, as /people/ada-lovelace does.
            if place.url and words.isdisjoint(_WORD.findall(templates.literal(place.url).casefold())):
                yield bare.model_copy(update={"url": place.url})
        yield bare

    def _first(self, signs: Sequence[Condition] | Iterator[Condition]) -> Condition | None:
        """One that the step made true, or failing that, true in a new way."""
        draft, values = self._draft, self._values
        before = draft.before if draft.action not in ("navigate", "launch") else Snapshot(draft.before.place, [])
        renewed = None
        for sign in signs:
            earlier, later = evidence(sign, before, values), evidence(sign, draft.after, values)
            if later and not earlier:
                return sign
            renewed = renewed or (sign if set(later) - set(earlier) else None)
        return renewed

    def _new_texts(self, roles: frozenset[str]) -> Iterator[Condition]:
        draft = self._draft
        old = set() if draft.action == "navigate" else set(shown_texts(draft.before))
        layout = Layout(draft.after.elements)
        texts = [
            text
            for index, element in enumerate(draft.after.elements)
            if element.role in roles or (element.role == "text" and layout.enclosing(index, roles & _NEWS) is not None)
            for text in texts_of(element)
        ]
        for text in self._after_echo(texts):
            is_lasting = len(text) <= _LONGEST and not text.endswith(("…", "...")) and not is_busy(text)
            if text not in old and is_lasting and _is_worded(sign := self._pattern(text)):
                yield self._telling_part(sign) if _BAR in sign else Condition(says=sign)

    def _telling_part(self, pattern: str) -> Condition:
        """A status bar tells several things. Beside a name they are its size or kind, which differ for the next."""
        parts = (Condition(shows=part) for part in pattern.split(_BAR) if part.strip())
        return next(filter(self._names_a_value, parts), Condition(says=pattern))

    def _after_echo(self, texts: list[str]) -> list[str]:
        """A terminal shows what was typed whether or not it worked. Only what follows that counts."""
        typed = "".join(self._draft.source.arguments.get("text", "").split()) if self._draft.place.terminal else ""
        echoes = [i for i, text in enumerate(texts) if typed and _ends_like("".join(text.split()), typed)]
        return texts[echoes[0] + 1 :] if echoes else texts

    def _awaited(self) -> Iterator[Condition]:
        if self._draft.awaited:
            yield Condition(shows=self._pattern(self._draft.awaited))

    def _new_place(self) -> Iterator[Condition]:
        before, after = self._draft.before.place, self._draft.after.place
        path = urlsplit(after.url).path
        if after.url and path.strip("/") and path != urlsplit(before.url).path:
            yield Condition(url=self._pattern(unquote(path)))
        elif not after.url and after.id != before.id and after.app == before.app:
            yield from self._new_title()

    def _new_title(self) -> Iterator[Condition]:
        title = self._draft.after.place.title
        if title != self._draft.before.place.title and _is_worded(sign := self._pattern(title)):
            yield Condition(title=sign)

    def _closed(self) -> Iterator[Condition]:
        before = self._draft.before
        closes_window = before.place.id != self._draft.after.place.id
        for element in before.elements:
            if element.role in _DIALOGS or (closes_window and element.role in _STATIC):
                yield from (Condition(gone=s) for s in map(self._pattern, texts_of(element)) if _is_worded(s))

    def _field_value(self) -> Iterator[Condition]:
        """Typing on a desktop adds to what a field holds, so the whole is checked."""
        draft = self._draft
        field = focused_in(draft.after)
        if draft.action == "type" and field and field.value and field.value == draft.source.arguments.get("text"):
            yield Condition(target=_lasting_target(field, draft.after), value=draft.arguments["text"])

    def _emptied(self, typed_before: Sequence[Draft]) -> Iterator[Condition]:
        """A form that clears itself must have done so before the next values go in."""
        for typed in (self._draft, *typed_before[::-1]) if self._draft.presses else ():
            target = typed.arguments.get("target") or typed.focus
            if typed.action == "type" and isinstance(target, dict) and target.get("role") in FIELD_ROLES:
                if not any(templates.holes(text) for _, text in templates.texts(target)):
                    yield Condition(target=target, value="")
                return

    def _names_a_value(self, sign: Condition) -> bool:
        return any(hole.name in self._values for hole in templates.holes(sign.says or sign.shows or sign.title or ""))

    def _pattern(self, text: str) -> str:
        return generalised(text, self._slots)


def _lasting_target(element: Element, snapshot: Snapshot) -> Target:
    target: Target = templates.map_texts(
        target_of(matching.describe(element, snapshot)), lambda _, text: templates.escape(text)
    )
    return target


def _ends_like(line: str, typed: str) -> bool:
    """Allowing for a letter that OCR misread."""
    return SequenceMatcher(None, line[-len(typed) :], typed).ratio() > _ALIKE


def _is_bare(sign: Condition) -> bool:
    return not (sign.title or any(map(str.isalpha, templates.literal(sign.says or sign.shows or ""))))


def _is_worded(pattern: str) -> bool:
    """More than wildcards."""
    named = any(hole.name not in templates.WILDCARDS for hole in templates.holes(pattern))
    return named or sum(map(str.isalpha, templates.literal(pattern))) > 1
