"""From a journal's steps to the actions worth repeating, each with what was on show before and after it."""

import re
from collections.abc import Collection, Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, is_dataclass, replace
from typing import Any

from ligui.core.elements import FIELD_ROLES, Element, Locator, Place, quote
from ligui.core.errors import Delivery, TargetError
from ligui.core.events import Step
from ligui.core.tool import Effect
from ligui.surface import matching
from ligui.surface.protocol import Snapshot
from ligui.workflows.conditions import shown_texts
from ligui.workflows.script import TARGET_ARGUMENTS, Ask, Prompt, Read, SurfaceName, Target

_PLACE_FIELDS = ("site", "app", "window")
_KEYBOARD = ("type", "key", "press_key")
_ANSWERED = "The person answered"
_DOWNLOADED = re.compile("^Downloaded ", re.MULTILINE)


@dataclass(eq=False)
class Draft:
    source: Step
    surface: SurfaceName
    action: str
    arguments: dict[str, Any]
    before: Snapshot
    after: Snapshot
    """The last that was seen before the next action, so a slow app's answer is in it."""
    focus: Target | None = None
    awaited: str | None = None
    """A text that the run waited for after it."""
    asks: list[Ask] = field(default_factory=list)
    """Come before it."""
    reads: list[Read] = field(default_factory=list)
    skip_first: bool = False
    downloads: bool = False
    summary: str = ""

    def __post_init__(self) -> None:
        self.summary = self.summary or self.source.summary

    @property
    def place(self) -> Place:
        return self.source.place or self.before.place

    @property
    def presses(self) -> bool:
        """It is the kind of action that can submit something."""
        if self.action == "type":
            return bool(self.arguments.get("submit")) or self.arguments.get("text", "").endswith("\n")
        is_enter = str(self.arguments.get("key", "")).casefold() in ("enter", "return")
        return is_enter or self.action in ("click", "invoke")


@dataclass
class Drafting:
    drafts: list[Draft] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    answers: dict[str, tuple[str, int]] = field(default_factory=dict)
    """By name, what a person answered and the first draft that can have used it."""


def draft(
    steps: Sequence[Step], known: Collection[str] = (), *, opening: bool = True, only: Container[int] | None = None
) -> Drafting:
    """`known` holds the parameters' values, by which a table's row is best recognised."""
    made = Drafting()
    seen = dict.fromkeys(("desktop", "browser"), Snapshot(Place(), []))
    asks: list[Ask] = []
    for step in steps:
        surface = _surface_of(step)
        if only is not None and step.number not in only:
            if surface and step.place_after and step.seen:
                seen[surface] = Snapshot(step.place_after, list(step.seen))
        elif step.ok and step.tool == "ask_user" and step.text.startswith(_ANSWERED):
            asks.append(_asked(step, made))
        elif step.ok and surface:
            before = seen[surface]
            if step.place_after and (step.seen or step.effect is not Effect.LOOK):
                seen[surface] = Snapshot(step.place_after, list(step.seen))
            if step.effect is not Effect.LOOK or _times_a_hold(step, made.drafts):
                for new in _drafts_of(step, surface, before, seen[surface], known):
                    new.asks, asks = asks, []
                    made.drafts += _opening(new, made.drafts) if opening else []
                    _add(new, made)
            elif latest := next((d for d in reversed(made.drafts) if d.surface == surface), None):
                latest.after = seen[surface]
                latest.awaited = step.arguments.get("text") if "wait_for" in _action_of(step) else latest.awaited
            if surface == "browser" and made.drafts and _DOWNLOADED.search(step.text):
                made.drafts[-1].downloads = made.drafts[-1].surface == "browser"
        elif step.delivery is not Delivery.NOT_SENT and step.effect not in (Effect.REMEMBER, Effect.WORKFLOW):
            why = "a workflow holds only desktop and browser steps" if step.ok else "it failed, but may have acted"
            made.notes.append(f"Step {step.number} of the run is left out, since {why}: {step.summary}.")
    return made


def target_of(locator: Locator | dict[str, Any]) -> Target:
    """As the file holds it: only the fields that say something, and no place."""
    entries = asdict(locator) if is_dataclass(locator) else locator
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in entries.items()
        if value is not None and key not in _PLACE_FIELDS
    }


def focused_in(snapshot: Snapshot) -> Element | None:
    return next((element for element in reversed(snapshot.elements) if "focused" in element.states), None)


def _drafts_of(
    step: Step, surface: SurfaceName, before: Snapshot, after: Snapshot, known: Collection[str]
) -> Iterator[Draft]:
    action = _action_of(step)
    arguments = _lasting(step.replay or step.arguments, before, known)
    if surface == "desktop":
        del arguments["action"]
    if action == "fill_form":
        for entry in arguments["fields"]:
            aim = Locator(**entry["target"]) if isinstance(entry["target"], dict) else quote(entry["target"])
            summary = f"Fill {aim} with {quote(entry['value'])}"
            yield Draft(step, surface, *_one_field(entry), before, after, summary=summary)
    elif action != "clipboard" or "text" in arguments:
        focus = _focus(arguments, before) if action in _KEYBOARD and "target" not in arguments else None
        yield from _by_field(Draft(step, surface, action, arguments, before, after, focus))


def _by_field(typing: Draft) -> list[Draft]:
    """Text that tabs through a form becomes a step for each field, if each piece can be seen in its field."""
    if not _tabs_through(typing):
        return [typing]
    first, *rest = typing.arguments["text"].split("\t")
    drafts = [replace(typing, arguments=typing.arguments | {"text": first}, summary=f"Type {quote(first)}")]
    for piece in rest:
        holders = [e for e in typing.after.elements if e.role in FIELD_ROLES and e.value == piece.removesuffix("\n")]
        if piece.strip() and len(holders) != 1:
            return [typing]
        focus = target_of(matching.describe(holders[0], typing.after)) if piece.strip() else None
        drafts += [_sibling(typing, "key", {"key": "tab"}, None, "Press tab")]
        drafts += [_sibling(typing, "type", {"text": piece}, focus, f"Type {quote(piece)}")] if piece else []
    return drafts


def _sibling(of: Draft, action: str, arguments: dict[str, Any], focus: Target | None, summary: str) -> Draft:
    return Draft(of.source, of.surface, action, arguments, of.before, of.after, focus, summary=summary)


def _tabs_through(draft: Draft) -> bool:
    field = focused_in(draft.after)
    takes_tabs = draft.place.terminal or (field is not None and "\t" in (field.value or ""))
    return (draft.surface, draft.action) == ("desktop", "type") and "\t" in draft.arguments["text"] and not takes_tabs


def _cautions(draft: Draft) -> Iterator[str]:
    field = focused_in(draft.after)
    if _tabs_through(draft):
        yield f"This step moves between fields with Tab, so it depends on their order: {draft.summary}."
    if {"x", "startX"} & draft.arguments.keys() and draft.action != "window":
        yield f"This step aims at a fixed position, so it will not follow a moved window: {draft.summary}."
    if draft.action == "type" and field and "password" in field.states and "{{" not in draft.arguments["text"]:
        yield f"What the run typed into {field} is kept as plain text. Replace it with a secret's {{{{name}}}}."


def _opening(new: Draft, drafts: Sequence[Draft]) -> list[Draft]:
    """The way to a page that was open before the run began."""
    is_first = new.surface == "browser" and not any(other.surface == "browser" for other in drafts)
    if not is_first or new.action == "navigate" or "url" in new.arguments or not new.place.url.startswith("http"):
        return []
    arguments = {"url": new.place.url}
    return [
        Draft(new.source, "browser", "navigate", arguments, new.before, new.before, summary=f"Open {new.place.url}")
    ]


def _add(new: Draft, made: Drafting) -> None:
    last = made.drafts[-1] if made.drafts else None
    if last and _types_on(last, new):
        last.arguments["text"] += new.arguments["text"]
        last.after, last.summary = new.after, f"Type {quote(last.arguments['text'])}"
        last.source = replace(last.source, arguments=last.source.arguments | {"text": last.arguments["text"]})
        return
    if last and last.presses and (last.action, last.arguments, last.focus) == (new.action, new.arguments, new.focus):
        repeated = f"The run repeated a step that may submit something: {new.summary}."
        if last.source.changed is False:
            made.notes.append(f"{repeated} The first showed no effect, so it is kept once.")
            last.after = new.after
            return
        made.notes.append(f"{repeated} Both are kept; delete one if once is enough.")
    made.drafts.append(new)
    made.notes += _cautions(new)


def _types_on(last: Draft, new: Draft) -> bool:
    """A person's typing arrives in pieces, cut at every pause."""
    alike = [(d.source.by, d.action, d.place.id, d.arguments.keys()) for d in (last, new)]
    return alike[0] == alike[1] and alike[0][:2] == ("person", "type") and "target" not in new.arguments


def _lasting(arguments: dict[str, Any], before: Snapshot, known: Collection[str]) -> dict[str, Any]:
    lasting: dict[str, Any] = {}
    for key, value in arguments.items():
        if key in TARGET_ARGUMENTS and isinstance(value, Locator | dict):
            value = _recognisable(target_of(value), before, known) or None
        elif isinstance(value, list):
            value = [_lasting(item, before, known) if isinstance(item, dict) else item for item in value]
        if value is not None and not key.casefold().endswith("element"):
            lasting[key] = value
    return lasting


def _recognisable(target: Target, before: Snapshot, known: Collection[str]) -> Target:
    """A row is found again by a parameter's value, where it shows one, and not by what else it held that day."""
    if "near" in target and "offset" not in target:
        with suppress(TargetError):
            element = matching.find(Locator(**target), before)
            if (
                element.name in known
                and len(matching.matches(Locator(element.role, element.name), before.elements)) < 2
            ):
                return target_of(Locator(element.role, element.name))
            better = matching.describe(element, before, prefer=known)
            return target_of(better) if better.near in known else target
    return target


def _one_field(entry: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    if isinstance(entry["target"], dict) and entry["target"].get("role") in ("textbox", "searchbox", "spinbutton"):
        return "type", {"target": entry["target"], "text": entry["value"]}
    return "fill_form", {"fields": [entry]}


def _focus(arguments: dict[str, Any], before: Snapshot) -> Target | None:
    """Keys go where the focus is, and a form's order may change."""
    element = focused_in(before)
    key = str(arguments.get("key", "")).casefold()
    if element is None or (key and key not in ("enter", "return", "space", " ")):
        return None
    if element.role not in FIELD_ROLES and not (key and element.role in ("button", "link")):
        return None
    locator = matching.describe(element, before)
    return target_of(locator) if locator.name or not locator.nth else None


def _asked(step: Step, made: Drafting) -> Ask:
    hidden = bool(step.arguments.get("secret"))
    if hidden:
        name = step.text.partition("{{")[2].partition("}}")[0]
    else:
        name = f"reply_{len(made.answers) + 1}"
        made.answers[name] = (step.text.partition(": ")[2], len(made.drafts))
    return Ask(ask=Prompt(into=name, question=step.arguments["question"].replace("${", "$ {"), hidden=hidden))


def _times_a_hold(step: Step, drafts: list[Draft]) -> bool:
    """A wait is part of the action only while a key or a button is down."""
    return _action_of(step) == "wait" and bool(drafts) and drafts[-1].action in ("keydown", "down")


def _surface_of(step: Step) -> SurfaceName | None:
    return "desktop" if step.tool == "computer" else "browser" if step.tool.startswith("browser_") else None


def _action_of(step: Step) -> str:
    return str(step.arguments.get("action")) if step.tool == "computer" else step.tool.removeprefix("browser_")


def dismisses_cookies(draft: Draft) -> bool:
    """A click after which a notice about cookies is gone. Tomorrow the notice may not come."""

    def mentions(snapshot: Snapshot) -> int:
        return sum("cookie" in text.casefold() for text in shown_texts(snapshot))

    name = (draft.source.locator.name or "") if draft.source.locator and draft.action == "click" else ""
    answers = any(word in name.casefold() for word in ("accept", "reject", "agree", "allow", "decline", "got it"))
    return answers and mentions(draft.after) < mentions(draft.before)
