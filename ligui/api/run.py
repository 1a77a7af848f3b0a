"""`ligui.Run`: a run that is going on or has ended."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ligui.core import runtime
from ligui.core.caller import Caller
from ligui.core.control import Control
from ligui.core.errors import MissingExtra, UsageError
from ligui.core.events import Status, Step, Usage
from ligui.journal.record import Record

if TYPE_CHECKING:
    import pandas


class Run:
    def __init__(self, record: Record, caller: Caller | None = None) -> None:
        self._totals = record
        self._caller = caller
        self._job: runtime.Job[Any] | None = None
        self._idle: Callable[[], None] | None = None
        self.typed_output: Any = None

    @classmethod
    def load(cls, run_id: str) -> "Run":
        """A past run, by its id, a part of it, or "last"."""
        return cls(Record.load(run_id))

    @property
    def id(self) -> str:
        return self._totals.id

    @property
    def status(self) -> Status:
        return self._totals.status

    @property
    def answer(self) -> str:
        """The model's last words, or why the run ended."""
        return self._totals.answer

    @property
    def output(self) -> Any:
        """The object that `output=` asked for, or the values that a workflow read."""
        return self._totals.output if self.typed_output is None else self.typed_output

    @property
    def usage(self) -> Usage:
        return self._totals.usage

    @property
    def record(self) -> Record:
        """Read from the journal, so that a long run holds no pictures in memory."""
        return self._totals if self._totals.events or not self._totals.started else Record.load(self.id)

    @property
    def steps(self) -> list[Step]:
        return self.record.steps

    def follow(self, job: runtime.Job[Any], idle: Callable[[], None]) -> None:
        self._job, self._idle = job, idle

    def idle(self) -> None:
        """What the user's thread must do now and then while it waits for this run."""
        if self._idle:
            self._idle()

    def wait(self) -> "Run":
        """Block until it has ended. An interrupt stops it."""
        if self._job:
            self._job.wait(self._idle)
        return self

    async def wait_async(self) -> "Run":
        if self._job:
            await self._job.wait_async()
        return self

    def stop(self) -> None:
        if self.status is Status.RUNNING:
            runtime.soon(self._control().stop)

    def pause(self) -> None:
        runtime.soon(self._control().pause)

    def resume(self) -> None:
        runtime.soon(self._control().resume)

    def steer(self, message: str) -> None:
        """The model reads this before its next step."""
        runtime.soon(self._control().steer, message)

    def show(self) -> None:
        """Bring back the timeline in a notebook."""
        from ligui.views.notebook.view import show_finished

        show_finished(self.record)

    def report(self) -> str:
        """One self-contained HTML page."""
        from ligui.views.report import report_page

        return report_page(self.record)

    def to_pandas(self) -> "pandas.DataFrame":
        """One row for each step."""
        try:
            import pandas
        except ImportError:
            raise MissingExtra.named("lab", "to_pandas()") from None
        columns = [
            "number",
            "by",
            "tool",
            "summary",
            "place",
            "outcome",
            "delivery",
            "approved_by",
            "seconds",
        ]
        rows = [[_cell(getattr(step, column)) for column in columns] + [step.text] for step in self.steps]
        return pandas.DataFrame(rows, columns=[*columns, "result"])

    def __repr__(self) -> str:
        # Without the answer, which may quote a private screen: a notebook saves this text.
        return f"<Run {self.id} {self.status}>"

    def _repr_html_(self) -> str | None:
        from ligui.views.choose import in_notebook
        from ligui.views.report import notebook_record

        if in_notebook():
            from ligui.views.notebook.view import is_on_show

            if is_on_show(self.id):
                return None
        return notebook_record(self.record)

    def _control(self) -> Control:
        if self._caller is None or self.status is not Status.RUNNING:
            raise UsageError(f"Run {self.id} is not running here: its status is {self.status}.")
        return self._caller.control


def _cell(value: object) -> object:
    return value if isinstance(value, int | float | None) else str(value)
