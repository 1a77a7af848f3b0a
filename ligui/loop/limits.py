"""Limits on a run's steps, money and time."""

from dataclasses import dataclass, fields

from ligui.core.errors import UsageError
from ligui.core.events import RunFinished, Status, Usage


@dataclass(frozen=True)
class Limits:
    max_steps: int = 50
    max_cost: float | None = None
    max_time: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            counts = field.name == "max_steps"
            if (counts or value is not None) and not (isinstance(value, int if counts else int | float) and value > 0):
                raise UsageError(f"{field.name} must be a number above zero, not {value!r}.")

    def reached(self, steps: int, usage: Usage) -> RunFinished | None:
        if steps >= self.max_steps:
            return RunFinished(Status.MAX_STEPS, f"Reached the limit of {self.max_steps} steps (max_steps).")
        if self.max_cost is not None and usage.cost is not None and usage.cost >= self.max_cost:
            return RunFinished(Status.MAX_COST, f"Spent ${usage.cost:.4f}; the limit is ${self.max_cost:g} (max_cost).")
        return None

    def out_of_time(self) -> RunFinished:
        return RunFinished(Status.MAX_TIME, f"Reached the limit of {self.max_time:g} seconds (max_time).")
