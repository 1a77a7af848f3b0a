"""Running a batch's items on its workers. Each is in the ledger before its first input."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol
from uuid import uuid4

from ligui.batch.items import Item
from ligui.batch.ledger import NOT_RUN, Entry, Ledger, RowResult
from ligui.batch.pace import Pace
from ligui.batch.recognise import Known
from ligui.core.errors import LiguiError, SetupError, UsageError

OnChange = Literal["halt", "skip", "run"]

_LISTED_CHANGES = 20
_STOPPED = "Stopped by the person."
_OTHER_STEPS = (
    "Skipped rows were done when the workflow of this name had other steps or another site. "
    "If it is now another task, give it another `name`."
)
_RESUMED = "The last repeat was cut short, so this one ran only the rows that it had not reached."
# What ends one row so would end, or should end, every other.
_ENDINGS = {
    "stopped": _STOPPED,
    "needs_approval": 'Stopped, as nobody is here to approve. To run unattended, pass approval="auto" or a policy.',
    "needs_input": "Stopped, as nobody is here to answer. Run it in a terminal or a notebook.",
}


class Worker(Protocol):
    async def run(self, item: Item, begin: Callable[[], None]) -> RowResult:
        """Calls `begin` before the first input, and sends none if that raises."""

    async def close(self) -> None: ...


class BatchOver(LiguiError):
    """From a worker, before it begins an item: no more can be run."""


@dataclass(frozen=True, kw_only=True)
class Choices:
    retry: bool = False
    again: bool = False
    changed: OnChange = "halt"
    limit: int | None = None
    max_failures: int = 5

    def __post_init__(self) -> None:
        if self.changed not in ("halt", "skip", "run"):
            raise UsageError(f'changed cannot be {self.changed!r}. Choose "halt", "skip" or "run".')
        if (self.limit or 0) < 0 or self.max_failures < 1:
            raise UsageError("limit cannot be below 0, nor max_failures below 1.")


class Batch:
    def __init__(
        self, items: Sequence[Item], known: Known, ledger: Ledger, source: str, steps: str, choices: Choices
    ) -> None:
        if known.changes and choices.changed == "halt" and not choices.again:
            raise UsageError(_changes_message(list(known.changes.values())))
        self.items = items
        self.results: list[RowResult] = [
            known.entries.get(position) or RowResult(status=NOT_RUN, acted=False, error="")
            for position in range(len(items))
        ]
        resumes = choices.again and any(entry.owed for entry in known.entries.values())
        due = [position for position in range(len(items)) if _is_due(position, known, choices, resumes=resumes)]
        self.skipped = len(items) - len(due)
        self.due = due[: choices.limit]
        self.ran: list[RowResult] = []
        self.failures: list[tuple[Item, RowResult]] = []
        skipped = (known.entries[position] for position in known.entries.keys() - set(due))
        self.notes = [_OTHER_STEPS] if any(entry.finished and entry.steps != steps for entry in skipped) else []
        self.notes += [_RESUMED] if resumes else []
        self.halted = ""
        """Why it ended early."""
        self._known, self._ledger, self._source, self._choices = known, ledger, source, choices
        self._steps, self._failures_in_a_row = steps, 0

    async def run(self, workers: Sequence[Worker], progress: Callable[[int, Item | None], None]) -> None:
        """`progress` hears of each worker's next item, and of None when that has ended."""
        queue, pace = deque(self.due), Pace(len(workers))
        if self._choices.again:
            earlier = (self._known.entries[position] for position in self.due if position in self._known.entries)
            self._ledger.write(*(entry.model_copy(update={"owed": True}) for entry in earlier))

        async def work(number: int, worker: Worker) -> None:
            try:
                while queue and not self.halted:
                    async with pace.row():
                        if not queue or self.halted:
                            return
                        progress(number, self.items[queue[0]])
                        await self._run_item(queue.popleft(), worker)
                        progress(number, None)
            except BatchOver as reason:
                self.halted = str(reason)
            except Exception as error:
                self.halted = str(error)
                raise
            finally:
                await worker.close()

        endings = await asyncio.gather(*(work(*numbered) for numbered in enumerate(workers)), return_exceptions=True)
        if error := next(filter(None, endings), None):
            raise error

    @property
    def unrepeated(self) -> int:
        """How many items were to run once more, and did not."""
        return sum(self.results[position] is self._known.entries.get(position) for position in self.due)

    def stop(self) -> None:
        """Let the rows that have begun finish, and begin no other."""
        self.halted = _STOPPED

    async def _run_item(self, position: int, worker: Worker) -> None:
        item, earlier = self.items[position], self._known.entries.get(position)
        entry_id = earlier.id if earlier else uuid4().hex
        begun = Entry(id=entry_id, values=item.identity, source=self._source, steps=self._steps)

        def begin() -> None:
            self._ledger.write(begun)
            self.results[position] = begun

        try:
            result = await worker.run(item, begin)
        except (BatchOver, SetupError):
            raise
        except Exception as error:
            result = RowResult.after(error, acted=self.results[position] is begun)
        if result.acted or result.finished or not earlier:
            self._ledger.write(begun.model_copy(update=dict(result)))
        else:  # This attempt entered nothing, so what the earlier one may have entered still stands.
            self._ledger.write(earlier.model_copy(update={"owed": False}))
        self.results[position] = result
        self.ran.append(result)
        self.failures += [] if result.finished else [(item, result)]
        self._failures_in_a_row = 0 if result.finished else self._failures_in_a_row + 1
        if result.status in _ENDINGS:
            self.halted = _ENDINGS[result.status]
        elif self._failures_in_a_row >= self._choices.max_failures:
            self.halted = f"Stopped after {self._failures_in_a_row} failures in a row."


def _is_due(position: int, known: Known, choices: Choices, *, resumes: bool) -> bool:
    entry = known.entries.get(position)
    if entry is None or (choices.again and (entry.owed or not resumes)):
        return True
    return (position in known.changes and choices.changed == "run") if entry.finished else choices.retry


def _changes_message(changes: list[str]) -> str:
    more = [f"And {len(changes) - _LISTED_CHANGES} more."] if len(changes) > _LISTED_CHANGES else []
    advice = 'Undo the changes, or pass --changed skip or --changed run (changed="skip" or "run").'
    return "\n".join(
        ["No row was run, because rows that were entered have changed:", *changes[:_LISTED_CHANGES], *more, advice]
    )
