"""A run's events as lines that scroll by. What may still change is the `tail`."""

import time

from rich.console import Group, RenderableType
from rich.spinner import Spinner
from rich.text import Text

from ligui.core import events
from ligui.journal.record import Record
from ligui.views.figures import duration
from ligui.views.terminal import cards
from ligui.views.terminal.screen import Screen
from ligui.views.usage import usage_figures

_SETTLE_EVERY = 0.1
_LONGEST_TAIL = 6_000


class Transcript:
    def __init__(self, screen: Screen, record: Record, *, whole: bool = False) -> None:
        self.whole = whole
        """Thinking and output are unfolded."""
        self._screen, self._record = screen, record
        self._spinner = Spinner("dots", style="edge")
        self._doing = self._place = ""
        self._thinking = self._settled = self._open = ""
        self._thought_shown = self._after_step = False
        self._settled_at = 0.0
        self._seen_diff: str | None = None
        self._last: events.ModelReplied | None = None

    def hear(self, event: events.Event) -> None:
        match event:
            case events.ModelAsked():
                self._begin_reply("Thinking")
            case events.ModelStreamed(thinking=True):
                self._thinking += event.text
            case events.ModelStreamed():
                self._show_thought(self._thinking)
                self._doing, self._open = "Writing", self._open + event.text
                self._settle()
            case events.ModelReplied():
                self._show_thought(event.thinking)
                self._show_prose(event.text.strip().removeprefix(self._settled.strip()))
                self._last = event
                self._begin_reply("")
            case events.ApprovalAsked():
                self._seen_diff, self._after_step = event.proposal.diff, False
            case events.StepStarted():
                self._doing = event.step.summary
            case events.StepFinished(step=step) if step.label and step.tool == "halt":
                pass  # It is only a picture.
            case events.StepFinished(step=step):
                place, diff_seen = str(step.place or ""), step.diff == self._seen_diff
                place_seen, self._place = bool(step.label) and place == self._place, place or self._place
                card = cards.step_card(step, whole=self.whole, diff_seen=diff_seen, place_seen=place_seen)
                self._screen.show(*([card] if self._after_step else ["", card]))
                self._doing, self._after_step = "", True
            case events.Steered():
                self._show(cards.said(event.text))
            case events.Notice():
                self._show(cards.hanging("!", "care", cards.text(event.text, "care")))
            case events.RunFinished():
                self._end(event)

    def tail(self) -> RenderableType:
        parts: list[RenderableType] = []
        if self._open.strip():
            parts += ["", cards.prose(self._open[-_LONGEST_TAIL:])]
        musing = "" if self._thought_shown else self._thinking.strip().rpartition("\n")[2][-60:]
        doing = cards.text(f" {self._doing[:200] or 'Working'}  ") + cards.text(musing, "dim italic")
        line = Text.assemble(self._spinner.render(time.monotonic()), doing, no_wrap=True, overflow="ellipsis")  # type: ignore[arg-type]
        return Group(*parts, "", line)

    def figures(self) -> list[str]:
        return usage_figures(self._record, self._last)

    def _begin_reply(self, doing: str) -> None:
        self._doing, self._thought_shown = doing, False
        self._thinking = self._settled = self._open = ""

    def _settle(self) -> None:
        """A Markdown block can no longer change once the next has begun."""
        if time.monotonic() - self._settled_at < _SETTLE_EVERY:
            return
        lines = self._open.split("\n")
        tokens = cards.PARSER.parse("\n".join(lines[:-1]).replace("\r", " "))
        starts = [token.map[0] for token in tokens if token.level == 0 and token.map]
        if len(starts) > 1:
            done = "\n".join(lines[: starts[-1]]) + "\n"
            self._settled, self._open = self._settled + done, self._open[len(done) :]
            self._show_prose(done)
        self._settled_at = time.monotonic()

    def _show_thought(self, thinking: str) -> None:
        if thinking.strip() and not self._thought_shown:
            self._thought_shown = True
            self._show(cards.thought(thinking, whole=self.whole))

    def _show_prose(self, markdown: str) -> None:
        if markdown.strip():
            self._show(cards.prose(markdown))

    def _show(self, part: RenderableType) -> None:
        self._screen.show("", part)
        self._after_step = False

    def _end(self, ending: events.RunFinished) -> None:
        self._show_prose(self._open)
        self._begin_reply("")
        done = ending.status is events.Status.DONE
        news = "" if self._last and ending.answer.strip() == self._last.text.strip() else ending.answer
        if done:
            self._show_prose(news)
        style = "good" if done else "bad" if ending.status is events.Status.FAILED else "care"
        figures = [duration(self._record.seconds), *self.figures(), self._record.id]
        status = Text(ending.status.replace("_", " ").capitalize(), style)
        line = cards.Flow([status, *(Text(figure, "quiet") for figure in figures)], " · ")
        self._show(cards.hanging("■", style, Group(line, cards.text(news)) if news and not done else line))
