"""Asking through `input()`, for a front end that cannot draw the widget."""

import asyncio
import concurrent.futures
import getpass
import json
import queue
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ligui.core.approval import APPROVAL_MARK, Decision, Proposal, Question, Verdict
from ligui.core.errors import NobodyToAsk
from ligui.views.notebook.host import Jupyter
from ligui.views.notebook.link import sources
from ligui.views.notebook.markup import visible

_PICK_UP_WAIT = 3.0
_NOTHING = {"text/plain": ""}


@dataclass
class _Prompt:
    line: str
    aside: str = ""
    """Shown only until the answer comes, since a notebook saves the prompt itself."""
    hidden: bool = False
    answer: concurrent.futures.Future[str] = field(default_factory=concurrent.futures.Future)


class Prompts:
    """Made on the user's thread, which is the only one that may call `input()`."""

    def __init__(self, shell: Any, *, blocking: bool) -> None:
        self._shell, self._blocking = shell, blocking
        self._waiting: queue.SimpleQueue[_Prompt] = queue.SimpleQueue()
        self._kernel_loop = shell.kernel.io_loop
        self._cell_runs = True
        self._title: Jupyter | None = None
        shell.events.register("post_run_cell", self._cell_ended)

    async def approve(self, proposal: Proposal) -> Decision:
        words = {"y": Verdict.APPROVE, "yes": Verdict.APPROVE, "approve": Verdict.APPROVE, "stop": Verdict.STOP}
        words |= {"n": Verdict.REJECT, "no": Verdict.REJECT, "reject": Verdict.REJECT}
        offers = ["y", "n", "stop"]
        if proposal.upcoming:
            words["all"] = Verdict.APPROVE_ALL
            offers.append(f"all (these {len(proposal.upcoming) + 1} steps)")
        if proposal.scope:
            words["allow"] = Verdict.ALLOW_SCOPE
            offers.append("allow (this app or site, for this run)")
        details = [str(proposal), proposal.caution, proposal.diff, *(f"Then: {step}" for step in proposal.upcoming)]
        shown = visible("\n".join(filter(None, details)))
        line = f"Approve? Answer {', '.join(offers)}, or write a note to reject with: "
        private = proposal.place and proposal.place.private
        answer = (await self._ask(_Prompt(line, shown) if private else _Prompt(f"{shown}\n{line}"))).strip()
        return Decision(words[answer.lower()]) if answer.lower() in words else Decision(Verdict.REJECT, answer)

    async def ask(self, question: Question) -> str:
        choices = f" ({' / '.join(question.choices)})" if question.choices else ""
        return await self._ask(_Prompt(visible(f"{question.text}{choices} "), hidden=question.hidden))

    def serve(self) -> None:
        """Put the next waiting prompt to the person."""
        with suppress(queue.Empty):
            prompt = self._waiting.get_nowait()
            if prompt.answer.set_running_or_notify_cancel():
                self._put(prompt)

    def close(self) -> None:
        if self._title:
            self._title.replace(_title_script("releaseTitle"))
            self._title.replace(_NOTHING)

    async def _ask(self, prompt: _Prompt) -> str:
        self._waiting.put(prompt)
        if not self._blocking:
            self._kernel_loop.add_callback(self._serve_awaiting_cell)
        answer = asyncio.wrap_future(prompt.answer)
        try:
            await asyncio.wait([answer], timeout=None if self._blocking else _PICK_UP_WAIT)
            if prompt.answer.cancel():  # No cell is running, so a prompt has nowhere to appear.
                raise NobodyToAsk
            return await answer
        finally:
            answer.cancel()

    def _put(self, prompt: _Prompt) -> None:
        if self._title is None:
            self._title = Jupyter(self._shell)
            self._title.show(None, _title_script("holdTitle"))
        aside = Jupyter(self._shell)
        if prompt.aside:
            aside.show(None, {"text/plain": prompt.aside})
        try:
            prompt.answer.set_result((getpass.getpass if prompt.hidden else input)(prompt.line))
        except (EOFError, NotImplementedError):
            prompt.answer.set_exception(NobodyToAsk())
        finally:
            aside.replace(_NOTHING)

    def _serve_awaiting_cell(self) -> None:
        if self._cell_runs:
            with _interruptible():
                self.serve()

    def _cell_ended(self, _result: object) -> None:
        self._cell_runs = False
        self._shell.events.unregister("post_run_cell", self._cell_ended)


@contextmanager
def _interruptible() -> Iterator[None]:
    """An awaiting cell hears Interrupt through its event loop, which `input()` blocks."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, handler)
        signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, handler)


def _title_script(function: str) -> dict[str, str]:
    """The page holds approvals even with no widget, so its title has to say so."""
    module = sources(".js")["title.js"].replace("export ", "")
    return _NOTHING | {"application/javascript": f'{{{module}\n{function}("prompt", {json.dumps(APPROVAL_MARK)});}}'}
