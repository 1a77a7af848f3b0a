"""From a run's record to a script."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from ligui.core.elements import Element, origin_of
from ligui.core.errors import TargetError, UsageError
from ligui.core.events import Status
from ligui.journal.record import Record
from ligui.surface import matching
from ligui.workflows import templates
from ligui.workflows.binding import Binder, Slot, occurrences, slots_of, with_holes
from ligui.workflows.conditions import locator_for
from ligui.workflows.drafts import Draft, dismisses_cookies, draft, focused_in
from ligui.workflows.entries import FILLING, same_entry, same_field, stays_in_form
from ligui.workflows.expectations import Learner
from ligui.workflows.loops import Loop, fold
from ligui.workflows.loosening import loosen_names, set_ticks
from ligui.workflows.outputs import add_reads
from ligui.workflows.parameters import Parameter, Values, as_items, checked
from ligui.workflows.script import Act, Check, Condition, ForEach, Home, Script, Simple
from ligui.workflows.signing_in import sign_in_steps
from ligui.workflows.templates import Hole

_NAME = re.compile(r"[^\W\d][\w-]*")
_SECRET = re.compile(r"\{\{([\w-]+)\}\}")
_NAME_WORDS = 5
_DOWNLOADS = "downloads/"
_UNVERIFIED = (
    "Nothing on the screen showed that the last step worked, so replays will end as unverified. "
    "Add a `check` step at the end."
)


@dataclass(frozen=True)
class Recording:
    script: Script
    bindings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def record_script(
    record: Record, given: Mapping[str, Any], name: str | None = None, only: Container[int] | None = None
) -> Recording:
    """`only` holds the numbers of the steps to keep."""
    parameters = {key: _parameter(key, value) for key, value in given.items()}
    values = checked(parameters, given)
    slots = slots_of(values)
    made = draft(record.steps, {slot.value for slot in slots}, only=only)
    drafts, notes = made.drafts, made.notes
    if not drafts:
        where = "on a desktop or in a browser" + ("" if only is None else " in those steps")
        raise UsageError(f"Run {record.id} did nothing {where}, so there is nothing to keep.")
    if record.status is Status.RUNNING and only is None:
        notes.insert(0, f"The run is still going on. This is all of it up to step {record.steps[-1].number}.")
    elif record.status is not Status.DONE and only is None:
        notes.insert(0, f"The run ended as {record.status}, so the workflow may not do the whole task.")
    read_slots, missing = add_reads(record.output, drafts, slots)
    notes += [f"Not found on the screen, so a replay will not return: {', '.join(missing)}."] if missing else []
    answers = [Slot(key, text, known_from=index) for key, (text, index) in made.answers.items()]
    set_ticks(drafts)
    notes += _open_already(drafts)
    binder = Binder(drafts)
    binder.bind([*slots, *answers, *read_slots])
    loosen_names(drafts, slots)
    writer = _Writer(drafts, slots)
    steps = list(writer.steps(_folded(drafts, binder, values)))
    script = Script(
        name=name or _name_for(record.task, slots),
        description=_description(record.task, slots),
        site=writer.site,
        app=writer.app,
        parameters={key: _with_example(parameter, values[key]) for key, parameter in parameters.items()},
        secrets=_homes(drafts, record.secret_names),
        steps=tuple(steps),
    )
    return Recording(script, binder.bindings, [*notes, *binder.notes, *([] if writer.verifies else [_UNVERIFIED])])


class _Writer:
    def __init__(self, drafts: Sequence[Draft], slots: Sequence[Slot]) -> None:
        self._drafts, self._slots = drafts, slots
        self.site, self.app = self._usual_scope("browser"), self._usual_scope("desktop")
        self.verifies = drafts[-1].downloads
        self._signing_in = sign_in_steps(drafts)

    def steps(self, folded: Sequence[Draft | Loop]) -> Iterator[Simple | ForEach]:
        for step in folded:
            last = step.last if isinstance(step, Loop) else step
            if isinstance(step, Loop):
                # Within the loop, an item's values are parameters like any other.
                own = [replace(s, item=None) for s in self._slots if s.item == 0 and s.name.split(".")[0] == step.name]
                body = [made for inner in step.body for made in self._acts(inner, [*own, *self._slots])]
                yield ForEach(for_each=step.name, steps=tuple(body))
            else:
                yield from self._acts(step, self._slots, is_last=step is folded[-1])
            if step is folded[-1] and (check := Learner(last, self._slots).final_check(self._typed_before(last))):
                self.verifies = True
                yield Check(check=check)
            yield from last.reads

    def _acts(self, draft: Draft, slots: Sequence[Slot], *, is_last: bool = False) -> Iterator[Simple]:
        yield from draft.asks
        optional = dismisses_cookies(draft) or draft in self._signing_in
        expect: Condition | None = None
        if not (is_last or optional or draft.skip_first or any(map(_is_numbered, _templates(draft)))):
            expect = Learner(draft, slots).expectation(self._typed_before(draft))
        key, usual = ("site", self.site) if draft.surface == "browser" else ("app", self.app)
        scope = self._scope(draft)
        yield Act.model_validate(
            {
                "verb": f"{draft.surface}.{draft.action}",
                "arguments": draft.arguments,
                "window": self._window(draft),
                "focus": draft.focus,
                "expect": expect,
                "may_change": self._was_rewritten(draft),
                "save_as": _DOWNLOADS if draft.downloads else None,
                "optional": optional,
                "skip_first": draft.skip_first,
                key: None if scope in (None, usual) else scope,
            }
        )

    def _was_rewritten(self, draft: Draft) -> bool:
        """Whether the app changed the field again before the form was sent."""
        target = draft.arguments.get("target") or draft.focus or draft.arguments.get("fields", [{}])[0].get("target")
        if draft.action not in FILLING or draft.presses or not isinstance(target, dict):
            return False
        later = [other for other in self._drafts if other.source.number > draft.source.number]
        until = next((i for i, other in enumerate(later) if not stays_in_form(_aimed_at(other))), len(later))
        with suppress(TargetError, KeyError):
            field = matching.find(locator_for(target, {slot.name: slot.value for slot in self._slots}), draft.after)
            values = (e.value for other in later[: until + 1] if (e := same_field(field, other.before)))
            return any(not same_entry(field.value or "", value or "") for value in values)
        return False

    def _typed_before(self, draft: Draft) -> list[Draft]:
        earlier = (other for other in self._drafts if other.source.number < draft.source.number)
        return [other for other in earlier if other.surface == draft.surface and other.action == "type"]

    def _scope(self, draft: Draft) -> str | None:
        """The step's site or app. A site that a parameter chose follows that parameter."""
        if draft.action in ("navigate", "launch"):
            return None
        site = draft.place.site
        chosen = [slot for slot in self._slots if slot.item is None and "://" in slot.value]
        by = next((slot for slot in chosen if site and origin_of(slot.value) == site and self._opens(slot)), None)
        return str(Hole(by.name)) if by else templates.escape(site or draft.place.app)

    def _window(self, draft: Draft) -> str | None:
        """Needed only where the step turns to another of the app's windows than the one in front."""
        place, front = draft.place, draft.before.place
        used = {other.place.id for other in self._drafts if other.place.app == place.app and other.place.id}
        if draft.surface != "desktop" or not place.id or place.id == front.id or len(used) < 2:
            return None
        telling = [slot for slot in self._slots if slot.telling and slot.item is None]
        return with_holes(
            place.title, {s: slot.name for slot in telling for s in occurrences(slot.value, place.title)[:1]}
        )

    def _opens(self, slot: Slot) -> bool:
        return any(str(d.arguments.get("url")).startswith(str(Hole(slot.name))) for d in self._drafts)

    def _usual_scope(self, surface: str) -> str | None:
        scopes = Counter(filter(None, (self._scope(draft) for draft in self._drafts if draft.surface == surface)))
        return scopes.most_common(1)[0][0] if scopes else None


def _open_already(drafts: Sequence[Draft]) -> list[str]:
    on_desktop = [draft for draft in drafts if draft.surface == "desktop"]
    if not on_desktop or any(draft.action == "launch" for draft in on_desktop) or not (app := on_desktop[0].place.app):
        return []
    return [f"The run found {app} open. Open it before a replay, or add a desktop.launch step, which a batch needs."]


def _aimed_at(draft: Draft) -> Element | None:
    locator = draft.source.locator
    return Element(locator.role) if locator and locator.role else focused_in(draft.before) if draft.focus else None


def _templates(draft: Draft) -> list[str]:
    return [text for _, text in templates.texts([draft.arguments, draft.focus])]


def _is_numbered(template: str) -> bool:
    return Hole(templates.NUMBER) in templates.holes(template)


def _folded(drafts: Sequence[Draft], binder: Binder, values: Values) -> list[Draft | Loop]:
    steps: list[Draft | Loop] = list(drafts)
    uses = [binder.items_of(index) for index in range(len(drafts))]
    for name, items in values.items():
        if isinstance(items, list):
            by_item = [
                [d for d, used in zip(drafts, uses, strict=True) if (name, i) in used] for i in range(len(items))
            ]
            steps = fold(steps, name, by_item)
    return steps


def _parameter(name: str, value: Any) -> Parameter:
    items = as_items(value)
    fields = tuple(map(str, items[0])) if items and isinstance(items[0], Mapping) else ()
    for word in (name, *fields):
        if not _NAME.fullmatch(word):
            raise UsageError(
                f"A parameter cannot be named {word!r}. Start with a letter; use letters, digits, _ and -."
            )
    if items is not None and len(items) < 2:
        raise UsageError(f'Record "{name}" with at least two items, so that it is clear which steps repeat.')
    return Parameter(fields=None if items is None else fields)


def _with_example(parameter: Parameter, value: Any) -> Parameter:
    return parameter.model_copy(update={"example": value}) if isinstance(value, str) else parameter


def _homes(drafts: Sequence[Draft], names: Sequence[str]) -> dict[str, Home]:
    homes: dict[str, Home] = {}
    for step in drafts:
        asked = {ask.ask.into for other in drafts for ask in other.asks}
        for name in (name for text in _templates(step) for name in _SECRET.findall(text)):
            # What a person types into a password field becomes a secret in the middle of a run.
            if name not in asked and (name in names or step.source.by == "person"):
                site = step.place.site
                homes.setdefault(name, Home(site=site) if site else Home(app=step.place.app or None))
    return homes


def _description(task: str, slots: Sequence[Slot]) -> str:
    text = " ".join(task.split())
    for slot in sorted((slot for slot in slots if slot.telling), key=lambda slot: -len(slot.value)):
        for start, end in reversed(occurrences(slot.value, text)):
            text = f"{text[:start]}<{slot.name}>{text[end:]}"
    return text[:500]


def _name_for(task: str, slots: Sequence[Slot]) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"<.*?>|\S+://\S+", "", _description(task, slots)).lower())
    return "-".join(words[:_NAME_WORDS])[:48].strip("-") or "workflow"
