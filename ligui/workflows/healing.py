"""Having a model do a step whose target is gone, and keeping what it did as a repair."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence

from ligui.core.elements import quote
from ligui.core.errors import ToolError
from ligui.core.events import Step
from ligui.core.tool import Action, Effect, Toolset
from ligui.workflows import templates
from ligui.workflows.binding import Binder, Slot
from ligui.workflows.drafts import draft
from ligui.workflows.script import Act, Script
from ligui.workflows.watched import Watched

Healer = Callable[[str, Toolset], Awaitable[Sequence[Step]]]
"""Has a model do a task with the toolset, and gives its steps. Raises unless the model finished."""

_TASK = """\
A recorded workflow has halted, and you are to do its one halted step by other means.
The workflow's purpose: {purpose}
The halted step, of which nothing was sent: {step}
Why it halted: {reason}
Already done, and never to be done again: {done}
Look at the {surface} first. Do that one step, with exactly its values, and nothing that comes after it; \
the workflow does the rest. If you are not sure which element is meant, give up."""
_RECENT = 10


async def mend(
    healer: Healer,
    toolset: Toolset,
    script: Script,
    step: Act,
    *,
    call: str,
    reason: str,
    sent: Sequence[str],
    values: Mapping[str, str],
) -> list[Act]:
    """`sent` holds the summaries of the actions that have gone out. Returns the steps that replace `step`."""

    async def refuse_repeats(action: Action) -> None:
        if action.effect is not Effect.LOOK and action.summary in sent:
            raise ToolError(f"Refused: the workflow has already done this: {action.summary}.")

    task = _TASK.format(
        purpose=quote(script.description or script.name),
        step=call,
        reason=reason,
        done="; ".join(sent[-_RECENT:]) or "nothing",
        surface=step.surface,
    )
    repair = _as_steps(await healer(task, Watched(toolset, refuse_repeats)), step, values)
    if not repair:
        raise ToolError(f"{reason} The model did nothing in its place.")
    if unused := _holes([step]) - _holes(repair) - {templates.NUMBER}:
        raise ToolError(f"{reason} What the model did in its place does not use the value of {unused.pop()}.")
    return repair


def _as_steps(done: Sequence[Step], step: Act, values: Mapping[str, str]) -> list[Act]:
    drafts = draft(done, set(values.values()), opening=False).drafts
    slots = [Slot(name, values[name]) for name in _holes([step]) - {templates.NUMBER}]
    Binder(drafts).bind(slots, all_used=False)
    kept = step.model_copy(update={"expect": None, "save_as": None})
    return [
        (step if made is drafts[-1] else kept).model_copy(
            update={"verb": f"{made.surface}.{made.action}", "arguments": made.arguments, "focus": made.focus}
        )
        for made in drafts
    ]


def _holes(steps: Collection[Act]) -> set[str]:
    written = templates.texts([step.arguments for step in steps])
    return {hole.name for _, text in written for hole in templates.holes(text)} - templates.WILDCARDS.keys()
