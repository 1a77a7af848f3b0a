"""The report: one HTML file that needs nothing else and runs no script."""

import json
import time
from html import escape
from importlib.resources import files
from typing import Any

from ligui.core.events import Event, ModelReplied, Notice, Paused, Steered, Step, StepFinished, StepStarted
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.theme import css_variables
from ligui.journal.record import Record
from ligui.views.figures import duration
from ligui.views.report.parts import picture_tag, totals, verdict

_PICTURE_EDGE = 1280
_NO_SCRIPTS = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report_page(record: Record) -> str:
    styles = css_variables() + files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(record.started))
    figures = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in totals(record).items())
    unshown = {step.number: step for step in record.steps}
    halts = [unshown.pop(step.number) for step in record.steps if step.label and step.tool == "halt"]
    at_the_halt = "".join(_figure(step.summary, step.picture, None) for step in halts if step.picture)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_NO_SCRIPTS}">
<title>厉鬼 run {escape(record.id)}</title><style>{styles}</style></head>
<body><header>
<p class="meta"><b class="brand">厉鬼</b> {escape(record.id)} · {started} · {escape(record.model or "no model")}</p>
<h1>{escape(record.task)}</h1>
<p class="ending {record.status}"><b>{record.status.replace("_", " ")}</b> <span>{escape(record.answer)}</span></p>
{at_the_halt}{_output(record.output)}<dl>{figures}</dl></header>
<main>{"".join(_entry(event, unshown) for event in record.events)}</main></body></html>
"""


def _entry(event: Event, unshown: dict[int, Step]) -> str:
    match event:
        case StepStarted() | StepFinished() if event.step.number in unshown:
            return _step(unshown.pop(event.step.number))
        case ModelReplied():
            return _folded("Thinking", event.thinking) + _words("said", event.text)
        case Steered():
            return _words("aside", f"The person said: {event.text}")
        case Notice():
            return _words("aside", event.text)
        case Paused():
            return _words("aside", event.reason)
    return ""


def _step(step: Step) -> str:
    facts = filter(None, [str(step.place or ""), verdict(step), duration(step.seconds)])
    pictures = [
        ("Before, with the target marked" if step.mark else "Before", step.before, step.mark),
        ("After", step.picture, None),
    ]
    figures = "".join(_figure(caption, shot, mark) for caption, shot, mark in pictures if shot)
    result = "" if step.text == "Done." else step.text
    return f"""<section class="step {step.outcome}"><div class="heading">
<h2><span class="number">{escape(step.numeral)}</span>{escape(step.summary)}</h2>
<p class="meta">{escape(" · ".join(facts))}</p></div><div class="pictures">{figures}</div>
{_folded("Diff", step.diff or "")}{_folded("Result", result, opened=not step.ok)}</section>"""


def _figure(caption: str, shot: Screenshot, mark: Box | None) -> str:
    picture = picture_tag(shot, mark, _PICTURE_EDGE, caption)
    return f"<figure>{picture}<figcaption>{escape(caption)}</figcaption></figure>"


def _output(output: Any) -> str:
    shown = "" if output in (None, {}) else json.dumps(output, ensure_ascii=False, indent=2, default=str)
    return _folded("Output", shown, opened=True)


def _words(kind: str, text: str) -> str:
    return f'<p class="{kind}">{escape(text)}</p>' if text.strip() else ""


def _folded(title: str, text: str, *, opened: bool = False) -> str:
    attribute = " open" if opened else ""
    return f"<details{attribute}><summary>{title}</summary><pre>{escape(text)}</pre></details>" if text else ""
