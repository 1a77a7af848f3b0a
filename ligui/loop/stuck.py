"""Noticing that the same input is sent again and again to no effect."""

from collections import Counter

from ligui.core.events import Step
from ligui.core.tool import Effect

WARN_AT, STUCK_AT = 3, 5


class Repetition:
    def __init__(self) -> None:
        self._fruitless: Counter[int] = Counter()
        self._results_seen: set[tuple[int, int]] = set()

    def count(self, step: Step) -> int:
        """How often this call has been made in vain since anything last had an effect."""
        unobserved = step.place is not None and step.changed is None
        if step.ok and (step.effect is Effect.LOOK or unobserved):
            return 0
        call = hash((step.tool, repr(step.arguments)))
        # A dead button still repaints when pressed, so what counts is a state that this call has not led to before.
        state = hash((step.picture and step.picture.data, repr(step.seen)) if step.place else step.text)
        is_new = (call, state) not in self._results_seen
        self._results_seen.add((call, state))
        if step.ok and step.changed is not False and is_new:
            self._fruitless.clear()
            return 0
        self._fruitless[call] += 1
        return self._fruitless[call]
