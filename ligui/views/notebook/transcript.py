"""A run's events as the entries that the page lists."""

from typing import Any

from pydantic_core import to_jsonable_python

from ligui.core.approval import Proposal
from ligui.core.events import (
    Event,
    ModelAsked,
    ModelReplied,
    ModelStreamed,
    Notice,
    RunFinished,
    Status,
    Steered,
    Step,
    StepFinished,
    StepStarted,
)
from ligui.journal.record import Record
from ligui.views.notebook.markup import bounded, diff_card, markdown, visible
from ligui.views.usage import usage_figures

Entry = dict[str, Any]

_LONGEST_OUTPUT = 3_000
_LONGEST_THINKING = 20_000
_PAST_DIFF_ROWS = 200
_PROPOSED_DIFF_ROWS = 10_000


class Transcript:
    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._changed: dict[str, None] = {}
        self._reply: Entry | None = None
        self._last_reply: ModelReplied | None = None

    def hear(self, event: Event) -> None:
        match event:
            case ModelAsked():
                self._write_reply("", "")
            case ModelStreamed():
                reply = self._reply or self._write_reply("", "")
                reply["thinking" if event.thinking else "text"] += event.text
                self._put(reply)
            case ModelReplied():
                self._write_reply(event.text, event.thinking)
                self._end_reply()
                self._last_reply = event
            case StepStarted() | StepFinished():
                self._put(_step_entry(event.step, running=isinstance(event, StepStarted)))
            case Steered():
                self._put({"kind": "steer", "text": event.text})
            case Notice():
                self._put({"kind": "notice", "text": event.text})
            case RunFinished():
                self._end_reply()
                said = self._last_reply.text.strip() if self._last_reply else ""
                if event.answer.strip() not in ("", said):
                    kind = "reply" if event.status is Status.DONE else "notice"
                    self._put({"kind": kind, "text": event.answer, "thinking": ""})

    def take(self, *, everything: bool = False) -> list[Entry]:
        """The entries that changed since the last time."""
        keys, self._changed = self._entries if everything else self._changed, {}
        return [_drawn(self._entries[key]) for key in keys]

    def figures(self, record: Record) -> list[str]:
        return usage_figures(record, self._last_reply)

    def _write_reply(self, text: str, thinking: str) -> Entry:
        self._reply = self._reply or {"kind": "reply"}
        self._reply.update(text=text, thinking=thinking, streaming=True)
        self._put(self._reply)
        return self._reply

    def _end_reply(self) -> None:
        if self._reply:
            self._reply["streaming"] = False
            self._put(self._reply)
        self._reply = None

    def _put(self, entry: Entry) -> None:
        key = entry.setdefault("id", f"entry-{len(self._entries)}")
        self._entries[key] = entry
        self._changed[key] = None


def step_key(step: Step) -> str:
    return f"step-{step.number}"


def proposal_card(proposal: Proposal) -> Entry:
    return {
        "kind": "approval",
        "id": proposal.id,
        "summary": visible(proposal.summary),
        "place": visible(str(proposal.place or "")),
        "effect": proposal.effect.value,
        "tool": proposal.tool,
        "arguments": to_jsonable_python(proposal.arguments, fallback=str, inf_nan_mode="strings"),
        "caution": proposal.caution,
        "scope": proposal.scope and visible(proposal.scope),
        "scopeKind": "site" if proposal.place and proposal.place.site else "app",
        "upcoming": [visible(summary) for summary in proposal.upcoming],
        "diff": proposal.diff and diff_card(proposal.diff, _PROPOSED_DIFF_ROWS),
        "picture": proposal.picture is not None,
    }


def _step_entry(step: Step, *, running: bool) -> Entry:
    return {
        "kind": "step",
        "id": step_key(step),
        "number": step.numeral,
        "byHand": step.by == "person",
        "summary": bounded(step.summary or step.tool, _LONGEST_OUTPUT),
        "place": str(step.place or ""),
        "outcome": "running" if running else step.outcome.value,
        "approvedBy": step.approved_by,
        "seconds": step.seconds,
        "text": bounded(step.text, _LONGEST_OUTPUT),
        "diff": step.diff and diff_card(step.diff, _PAST_DIFF_ROWS),
        "picture": not running and bool(step.before or step.picture),
    }


def _drawn(entry: Entry) -> Entry:
    if entry["kind"] != "reply":
        return entry
    drawn = {"html": markdown(entry["text"]), "thinking": bounded(entry["thinking"], _LONGEST_THINKING)}
    return {key: value for key, value in entry.items() if key != "text"} | drawn
