"""The frame around every run, of an agent or a workflow: its journal, its view and its end."""

import asyncio
import itertools
import warnings
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack

from ligui.api.run import Run
from ligui.core.caller import Caller
from ligui.core.errors import Halted, LiguiError, SetupError, UsageError
from ligui.core.events import RunFinished, RunStarted, Status
from ligui.core.runtime import Job
from ligui.core.tool import Call, Result, Toolset
from ligui.dispatch.dispatcher import Dispatcher
from ligui.journal import retention
from ligui.journal.log import Journal, new_run_id
from ligui.journal.record import Record
from ligui.surface.toolset import SurfaceToolset
from ligui.views.base import Stage, View
from ligui.views.choose import default_view

Work = Callable[[], Awaitable[RunFinished]]


class Session:
    def __init__(
        self,
        task: str,
        caller: Caller,
        toolsets: Sequence[Toolset],
        view: View | None = None,
        *,
        model: str | None = None,
        conversation: str | None = None,
        goes_on: bool = False,
    ) -> None:
        """A caller that `goes_on` outlives its runs, and keeps its listeners and its Stop."""
        self.view = view or default_view()
        self.record = Record(id=new_run_id())
        self.run = Run(self.record, caller)
        self._caller = caller
        self._surfaces = [toolset for toolset in toolsets if isinstance(toolset, SurfaceToolset)]
        self._started = RunStarted(self.record.id, task, model, conversation, caller.secrets.names)
        if goes_on:
            caller.events.step_numbers = itertools.count(1)
        else:
            caller.start_run()
            caller.ask = self.view.ask
        person = Caller(kind="person", observes=True, records=True, wait=0).join(caller)
        self._by_hand = Dispatcher(self._surfaces, person)

    def start(self, work: Work, *, blocking: bool = False) -> Run:
        """From the user's thread. The run's `wait` and `wait_async` give it back finished."""
        self.open_view(blocking=blocking)
        self.run.follow(Job(self.conduct(work)), self.view.idle)
        return self.run

    def open_view(self, *, blocking: bool = False) -> None:
        caller = self._caller
        self.view.open(Stage(self.record, caller.control, caller.secrets, self._surfaces, self._hand, blocking))

    async def conduct(self, work: Work) -> Run:
        """On the loop thread. An interrupt becomes a Stop, so that the run still ends in good order."""
        events = self._caller.events
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self.view.close)
            journal = Journal(self.record.id, self._caller.control.stop)
            stack.callback(journal.close)
            stack.enter_context(events.heard_by(journal, self.record.add_up, self.view))
            events.emit(self._started)
            working = asyncio.ensure_future(self._to_the_end(work, journal))
            try:
                await asyncio.shield(working)
            except asyncio.CancelledError:
                self._caller.control.stop("Interrupted.")
                await working
                raise
            if journal.fault and self.record.answer != str(journal.fault):
                warnings.warn(f"The record of this run is not whole. {journal.fault}", stacklevel=1)
            if retention.is_due():
                await asyncio.to_thread(retention.prune)
        return self.run

    async def _to_the_end(self, work: Work, journal: Journal) -> None:
        ending = RunFinished(Status.STOPPED, "Interrupted.")
        try:
            if journal.fault:
                raise journal.fault
            ending = await work()
        except Halted as halt:
            ending = RunFinished(Status.FAILED if journal.fault else Status.STOPPED, str(journal.fault or halt))
        except Exception as error:
            ours = isinstance(error, LiguiError)
            ending = RunFinished(Status.FAILED, str(error) if ours else f"{type(error).__name__}: {error}")
            if not ours or isinstance(error, SetupError | UsageError):
                raise
        finally:
            self._caller.events.emit(ending)

    async def _hand(self, call: Call) -> Result:
        return await self._by_hand.call(call.tool, call.arguments)
