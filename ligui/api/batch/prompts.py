"""A prompt for each row, under one limit on cost."""

import asyncio
import copy
import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python

from ligui.api.batch.conduct import Options, StationWorker, Work, conduct
from ligui.api.batch.stations import Equipment
from ligui.api.run import Run
from ligui.batch.items import Field, Item
from ligui.batch.results import Results
from ligui.batch.runner import BatchOver
from ligui.batch.table import fold
from ligui.core.caller import Caller
from ligui.core.errors import Delivery, UsageError
from ligui.core.events import Event, Status, StepStarted
from ligui.core.secrets import Secrets
from ligui.core.tool import Effect, Toolset
from ligui.dispatch.policy import Policy
from ligui.models.choice import open_model
from ligui.views.base import View

if TYPE_CHECKING:
    from ligui.api.agent import Agent

_HOLE = re.compile(r"\{\{([^{}\"\n]+)\}\}|\{([^{}\"\n]+)\}")


@dataclass
class _Purse:
    limit: float | None
    sharers: int
    spent: float = 0.0

    def share(self) -> float | None:
        if self.limit is None:
            return None
        if self.spent >= self.limit:
            raise BatchOver(f"Spent ${self.spent:.4f}; the limit for the batch is ${self.limit:g} (max_cost).")
        return (self.limit - self.spent) / self.sharers


def run_agent_batch(
    agent: "Agent", prompt: str, source: Any, *, output: Any = None, max_cost: float | None = None, **keywords: Any
) -> Results:
    options = Options(**{"desktop": agent.toolbox.desktop, "browser": agent.toolbox.browser} | keywords)
    if options.scheduler:
        raise UsageError("Only a workflow can run on a cluster. Keep one good run as a workflow, and batch that.")
    open_model(agent.model, agent.effort)
    secret_columns = options.secrets_by_column
    holes = [found[1] or found[2] for found in _HOLE.finditer(prompt)]
    named = [name for name in holes if name not in (*agent.secrets.names, *secret_columns)]
    layout = options.layout(fields=[Field(name, name) for name in named], check=len, secrets=secret_columns)
    table = options.read(source, layout.columns)
    hidden = {fold(column) for column in secret_columns.values()}
    if leaked := [name for name in named if fold(name) in hidden]:
        raise UsageError(f'The prompt names the secret column "{leaked[0]}". Write its secret\'s name instead.')
    shown = [header for column, header in table.columns.items() if column not in hidden]
    rows = [Field(header, header, in_list="_rows") for header in shown]
    layout = replace(layout, fields=[*layout.fields, *rows])
    purse = _Purse(max_cost or agent.max_cost, options.workers or 1)
    surfaces = {toolset.name for toolset in agent.toolbox.surfaces}
    # A policy may leave nothing to ask, so with several workers it runs unattended.
    may_ask = agent.approval == "ask" or (isinstance(agent.approval, Policy) and (options.workers or 1) == 1)
    view = agent.view or (None if may_ask else View())
    worker = partial(_Prompter, agent, view, prompt, output, purse)
    work = Work("prompt", {"prompt": prompt}, surfaces, layout, worker, asks=view is None)
    return conduct(work, table, source, options)


class _FirstInput(Toolset):
    """Has no tools: it hears each step start, which is before anything is sent."""

    def __init__(self, begin: Callable[[], None]) -> None:
        super().__init__()
        self.acted = False
        self._begin = begin
        self._listening = ExitStack()

    async def begin(self, caller: Caller) -> None:
        self._listening.enter_context(caller.events.heard_by(self._hear))

    async def end(self, caller: Caller) -> None:
        self._listening.close()

    def _hear(self, event: Event) -> None:
        step = event.step if isinstance(event, StepStarted) else None
        if step and step.delivery is not Delivery.NOT_SENT and step.effect is not Effect.REMEMBER and not self.acted:
            self._begin()
            self.acted = True


class _Prompter(StationWorker):
    def __init__(
        self, agent: "Agent", view: View | None, prompt: str, output: Any, purse: _Purse, equipment: Equipment
    ) -> None:
        super().__init__(equipment)
        self._agent, self._prompt, self._output, self._purse = agent, prompt, output, purse
        self._view = view
        self._run: Run | None = None

    async def perform(self, item: Item, begin: Callable[[], None]) -> tuple[Run, bool]:
        first_input = _FirstInput(begin)
        agent = self._agent_for(item, first_input)
        task = _HOLE.sub(lambda found: item.values.get(found[1] or found[2], found[0]), self._prompt)
        start = partial(agent.start, task, attach={"rows": item.values["_rows"]}, output=self._output)
        self._run = await asyncio.to_thread(start)
        await self._run.wait_async()
        self._purse.spent += self._run.usage.cost or 0
        return self._run, first_input.acted

    def outputs_of(self, run: Run) -> dict[str, Any]:
        if run.status is not Status.DONE:
            return {}
        output = to_jsonable_python(run.output)
        return output if isinstance(output, dict) else {"answer": run.answer if output is None else output}

    def idle(self) -> None:
        if self._run:
            self._run.idle()

    def _agent_for(self, item: Item, first_input: _FirstInput) -> "Agent":
        """Like the user's agent, with a conversation of its own and this worker's desktop and browser."""
        agent = copy.copy(self._agent)
        agent.toolbox = agent.toolbox.on(self.station.toolsets)
        agent.toolbox.toolsets.append(first_input)
        agent.secrets = Secrets({**agent.secrets.declared, **item.secrets})
        agent.max_cost, agent.last_run = self._purse.share(), None
        agent.view = self._view
        agent.new_conversation()
        return agent
