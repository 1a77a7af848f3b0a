"""What a run's journal adds up to."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ligui.core.errors import UsageError
from ligui.core.events import (
    Event,
    ModelReplied,
    Outcome,
    RunFinished,
    RunStarted,
    Status,
    Step,
    StepFinished,
    StepStarted,
    Usage,
)
from ligui.journal.log import JOURNAL, is_being_written, read_events, runs_folder

_DIED = "Its process ended before the run did."
_CUT_OFF = "The run ended while this was being sent, so its effect is unknown."


@dataclass
class Record:
    """Also a listener: fed a run's events as they happen, it stays current."""

    id: str = ""
    task: str = ""
    model: str | None = None
    conversation: str | None = None
    secret_names: tuple[str, ...] = ()
    status: Status = Status.RUNNING
    answer: str = ""
    output: Any = None
    usage: Usage = field(default_factory=Usage)
    started: float = 0.0
    seconds: float = 0.0
    model_seconds: float = 0.0
    events: list[Event] = field(default_factory=list, repr=False)

    @classmethod
    def load(cls, run_id: str) -> "Record":
        folder = find_run(run_id)
        record = cls(id=folder.name)
        for event in read_events(folder):
            record(event)
        if record.status is Status.RUNNING and not is_being_written(folder):
            # It may have finished between the two reads.
            endings = [event for event in read_events(folder) if isinstance(event, RunFinished)]
            record(endings[0] if endings else RunFinished(Status.FAILED, _DIED, at=record.started + record.seconds))
        return record

    def __call__(self, event: Event) -> None:
        self.add_up(event)
        self.events.append(event)

    def add_up(self, event: Event) -> None:
        """Keep the totals, but not the event."""
        match event:
            case RunStarted():
                self.id, self.task, self.model, self.started = event.run_id, event.task, event.model, event.at
                self.conversation, self.secret_names = event.conversation, event.secret_names
            case ModelReplied():
                self.usage += event.usage
                self.model_seconds += event.seconds
            case RunFinished():
                self.status, self.answer, self.output = event.status, event.answer, event.output
        self.seconds = event.at - self.started

    @property
    def steps(self) -> list[Step]:
        steps: dict[int, Step] = {}
        for event in self.events:
            if isinstance(event, StepStarted):
                steps[event.step.number] = replace(event.step, outcome=Outcome.HALTED, text=_CUT_OFF)
            elif isinstance(event, StepFinished):
                steps[event.step.number] = event.step
        return list(steps.values())


def run_folders() -> list[Path]:
    """Oldest first."""
    journals = runs_folder().glob(f"*/{JOURNAL}")
    return [journal.parent for journal in sorted(journals, key=lambda path: path.stat().st_mtime_ns)]


def find_run(run_id: str) -> Path:
    """By its id, a part of it that no other has, or "last"."""
    if Path(run_id).name == run_id and (runs_folder() / run_id / JOURNAL).is_file():
        return runs_folder() / run_id
    folders = run_folders()
    found = folders[-1:] if run_id == "last" else [folder for folder in folders if run_id in folder.name]
    if len(found) != 1:
        problem = f"{len(found)} runs match" if found else "No run has the id"
        raise UsageError(f'{problem} "{run_id}". `ligui runs list` shows them.')
    return found[0]
