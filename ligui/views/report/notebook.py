"""The record that stays in a notebook. Notebooks get shared, so it is small and holds nothing private."""

from collections.abc import Iterable
from html import escape

from pydantic import BaseModel, ConfigDict

from ligui.core.events import Status, Step
from ligui.core.theme import COLORS
from ligui.journal.record import Record
from ligui.store.settings import read_setting
from ligui.views.figures import counted, duration
from ligui.views.report.parts import picture_tag, totals, verdict

_PICTURE_EDGE = 640
_LISTED_STEPS = 60
_LONGEST_SUMMARY = 200
_WHY = "run.answer says why."
_ENDINGS = {
    Status.NEEDS_APPROVAL: 'Nobody was there to ask. To run unattended, pass approval="auto" or a policy.',
    Status.DONE: "The final check turned true.",
}

# Inline, because a notebook that is not trusted loses its style sheets. Text takes the host's colour.
_LINE = "1px solid rgba(140,110,110,.35)"
_CARD = f"border:{_LINE};border-left:3px solid {COLORS['primary'].dark};border-radius:8px;padding:12px 16px"
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere"
_QUIET = "opacity:.75;font-size:.88em"


class NotebookSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pictures: bool = True
    keep_private: bool = False
    """Also save pictures and text from the user's own screen or logged-in browser."""


def notebook_record(record: Record) -> str:
    settings, steps = read_setting("notebook", NotebookSettings()), record.steps
    hidden = stays_unsaved(steps)
    colour = COLORS["success" if record.status is Status.DONE else "primary"].light
    badge = f"background:{colour};color:#fff;border-radius:4px;padding:1px 8px;font-size:.85em;font-weight:600"
    figures = " · ".join(f"{name} {value}" for name, value in totals(record).items())
    rows = "".join(_row(step, hidden=hidden) for step in steps[-_LISTED_STEPS:])
    shown = next((step.picture for step in reversed(steps) if step.picture), None)
    picture = ""
    if shown and settings.pictures and not hidden:
        picture = picture_tag(shown, None, _PICTURE_EDGE, "The last screen", "max-width:100%;border-radius:6px")
    # A model's answer is what the user asked for. Any other ending is worded from the screen.
    is_asked_for = record.status is Status.DONE and record.model
    answer = _ENDINGS.get(record.status, _WHY) if hidden and not is_asked_for else record.answer
    omitted = "Pictures and text from your own screen or logged-in browser are not saved here. " if hidden else ""
    return f"""<div class="ligui-record tex2jax_ignore mathjax_ignore" style="{_CARD};max-width:900px;line-height:1.5">
<div style="{_TEXT}"><b style="color:{COLORS["primary"].dark};margin-right:8px">厉鬼</b>\
<span style="{badge}">{record.status.replace("_", " ")}</span> <b>{escape(record.task)}</b></div>
<div style="{_TEXT};margin:8px 0">{escape(answer)}</div>{picture}
<details><summary style="cursor:pointer;display:list-item">{counted(len(steps), "step")}</summary>{rows}</details>
<div style="{_QUIET};margin-top:6px">{figures}</div>
<div style="{_QUIET}">{omitted}Full report: ligui runs report {escape(record.id)}</div></div>"""


def stays_unsaved(steps: Iterable[Step]) -> bool:
    """Whether what these steps saw must be kept out of a notebook."""
    return any(map(is_private, steps)) and not keeps_private()


def keeps_private() -> bool:
    return read_setting("notebook", NotebookSettings()).keep_private


def _row(step: Step, *, hidden: bool) -> str:
    summary = f"{step.tool} {step.arguments.get('action', '')}" if hidden else step.summary
    summary = summary if len(summary) <= _LONGEST_SUMMARY else summary[:_LONGEST_SUMMARY] + "…"
    facts = " · ".join(filter(None, [verdict(step), duration(step.seconds)]))
    return (
        f'<div style="{_TEXT};border-top:{_LINE};padding:3px 0">{step.numeral}. {escape(summary)} '
        f'<span style="{_QUIET}">{escape(facts)}</span></div>'
    )


def is_private(step: Step) -> bool:
    return any(part and part.private for part in (step.place, step.place_after, step.picture, step.before))
