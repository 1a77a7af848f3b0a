"""Folding the steps that a run did for each item of a list into one `for_each`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ligui.core.errors import UsageError
from ligui.workflows import templates
from ligui.workflows.binding import occurrences
from ligui.workflows.drafts import Draft
from ligui.workflows.script import TARGET_ARGUMENTS, Target
from ligui.workflows.templates import NUMBER, Hole

_NUMBER = str(Hole(NUMBER))


@dataclass
class Loop:
    name: str
    body: list[Draft]
    """As they were for the first item that had them."""
    last: Draft
    """The last of all that were folded."""


def fold(steps: list[Draft | Loop], name: str, items: Sequence[Sequence[Draft]]) -> list[Draft | Loop]:
    """`items` holds, for each item, the drafts that use its values."""
    spans = [(steps.index(item[0]), steps.index(item[-1]) + 1) for item in items]
    start, end = spans[0][0], spans[-1][1]
    between = steps[spans[0][1] : spans[1][0]]
    # What comes between two items belongs to each, if it also follows the last or leads to the first.
    trailing = _in_common(between, steps[end:])
    leading = _in_common(between[trailing:][::-1], steps[:start][::-1])
    joining = len(between) - trailing - leading
    rounds = [steps[first - leading - (joining if i else 0) : last + trailing] for i, (first, last) in enumerate(spans)]
    folded = [step for steps_of_item in rounds for step in steps_of_item]
    length = len(rounds[0]) + joining
    if folded != steps[start - leading : end + trailing] or any(len(later) != length for later in rounds[1:]):
        raise _unlike(name, "a different number of steps")
    drafts = [step for step in folded if isinstance(step, Draft)]
    if drafts != folded:
        raise _unlike(name, "another list's steps in between")
    columns = zip([None] * joining + rounds[0], *rounds[1:], strict=True)
    body = [_common(name, column) for column in columns]
    last = drafts[-1]
    last.reads = [read for draft in drafts for read in draft.reads]
    return [*steps[: start - leading], Loop(name, body, last), *steps[end + trailing :]]


def _in_common(these: Sequence[Draft | Loop], those: Sequence[Draft | Loop]) -> int:
    for count, (one, other) in enumerate(zip(these, those, strict=False)):
        if isinstance(one, Loop) or isinstance(other, Loop) or _outline(one) != _outline(other):
            return count
    return min(len(these), len(those))


def _outline(draft: Draft) -> object:
    """What stays the same from one line to the next."""
    target = draft.arguments.get("fields", [draft.arguments])[0].get("target")
    return draft.action, (target.get("role"), target.get("name")) if isinstance(target, dict) else draft.arguments


def _common(name: str, column: Sequence[Any]) -> Draft:
    """One step that gives each item's, with the item's number where they differ."""
    done: dict[int, Draft] = {number: draft for number, draft in enumerate(column, 1) if draft}
    first, last = done[min(done)], done[max(done)]
    for way in range(len(_NUMBERINGS)):
        general = _numbered(_aims(last), max(done), way)
        if all(d.action == last.action and _gives(general, number, _aims(d)) for number, d in done.items()):
            focus = general.pop("focus")
            return replace(first, arguments=general, focus=focus, reads=[], skip_first=column[0] is None)
    raise _unlike(name, f"steps that differ in more than their values: {first.summary}; {last.summary}")


def _aims(draft: Draft) -> dict[str, Any]:
    return draft.arguments | {"focus": draft.focus}


def _map_targets(node: Any, change: Any, key: str = "") -> Any:
    if isinstance(node, dict):
        is_target = key in TARGET_ARGUMENTS or key == "focus"
        return change(node) if is_target else {k: _map_targets(item, change, k) for k, item in node.items()}
    return [_map_targets(item, change) for item in node] if isinstance(node, list) else node


_NUMBERINGS = (None, "growing", "fixed")
"""The same target every time; the newest of a growing number of lines; one of a fixed number."""


def _numbered(aims: dict[str, Any], number: int, way: int) -> Any:
    def general(target: Target) -> Target:
        target = dict(target)
        for key in target.keys() & {"name", "near"}:
            for start, end in reversed(occurrences(str(number), target[key])):
                target[key] = target[key][:start] + _NUMBER + target[key][end:]
        if "nth" in target and target["nth"][0] == number and "near" not in target:
            target["nth"] = [_NUMBER, _NUMBER if _NUMBERINGS[way] == "growing" else target["nth"][1]]
        return target

    return _map_targets(aims, general if _NUMBERINGS[way] else dict)


def _gives(general: dict[str, Any], number: int, aims: dict[str, Any]) -> bool:
    def spelt(node: Any) -> Iterator[tuple[templates.Path, str]]:
        for path, text in templates.texts(_map_targets(node, lambda target: {k: str(v) for k, v in target.items()})):
            yield path, text.replace(f"'{_NUMBER}'", str(number)).replace(_NUMBER, str(number))

    wanted, found = dict(spelt(general)), dict(spelt(aims))
    # While there was one line, nothing had to tell it from others.
    needless = {
        path
        for path, text in wanted.items()
        if number == 1 and path not in found and (text == "[1, 1]" or (path[-1] == "near" and text.isdecimal()))
    }
    return {path: text for path, text in wanted.items() if path not in needless} == found


def _unlike(name: str, problem: str) -> UsageError:
    return UsageError(
        f'The run did not treat the items of "{name}" alike: it has {problem}. '
        "Record a run that does the same for each, or write the for_each step by hand."
    )
