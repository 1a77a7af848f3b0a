"""The steps of one replay in order, with loops unrolled, and how far it has come."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ligui.core.errors import UsageError
from ligui.workflows import calls, templates
from ligui.workflows.parameters import Values
from ligui.workflows.script import Act, Ask, Check, ForEach, Look, Read, Script, Simple, SurfaceName
from ligui.workflows.templates import NUMBER
from ligui.workflows.witness import Witness


@dataclass(frozen=True, eq=False)
class Stop:
    """One step, for one item."""

    label: str
    """Such as 4, or 4.2.1 for the first step of the loop at 4, for its second item."""
    step: Simple
    surface: SurfaceName
    item: dict[str, str]


@dataclass
class Course:
    """Outlives a halt, so that a resumed replay knows what was read and what was on show."""

    script: Script
    stops: list[Stop]
    texts: dict[str, str]
    position: int = 0
    sent: bool = False
    """The action at `position` has gone out, and only its `expect` is still to be met."""
    output: dict[str, Any] = field(default_factory=dict)
    witness: Witness = field(default_factory=Witness)
    mended: dict[int, list[Act]] = field(default_factory=dict)
    """By a step's identity, those that replace it."""

    @classmethod
    def of(cls, script: Script, values: Values) -> "Course":
        texts = {name: value for name, value in values.items() if isinstance(value, str)}
        return cls(script, list(_stops(script, values)), texts)

    def require_aims(self) -> None:
        for stop in self.stops if self._has_blanks else ():
            step = stop.step
            if isinstance(step, Act) and not step.optional and (problem := calls.aimless(step, self.texts | stop.item)):
                raise UsageError(f"{problem} Give it a value, or make step {stop.label} optional.")

    @property
    def _has_blanks(self) -> bool:
        return not all(text.strip() for texts in (self.texts, *(s.item for s in self.stops)) for text in texts.values())

    @property
    def at_the_end(self) -> bool:
        """No action follows, so a check here can vouch for the whole."""
        return self.position >= self._last_action

    @cached_property
    def _last_action(self) -> int:
        return max(
            (i for i, stop in enumerate(self.stops) if isinstance(stop.step, Act) and not stop.step.optional), default=0
        )

    def go_to(self, label: str | int) -> None:
        found = [i for i, stop in enumerate(self.stops) if f"{stop.label}.".startswith(f"{label}.")]
        if not found:
            raise UsageError(f"The workflow has no step {label}. Its steps are 1 to {len(self.script.steps)}.")
        self.position, self.sent = found[0], False
        skipped = {_gives(stop.step) for stop in self.stops[: self.position]} - self.texts.keys()
        for stop in self.stops[self.position :]:
            used = {hole.name for _, text in templates.texts(stop.step.model_dump()) for hole in templates.holes(text)}
            if missing := used & skipped:
                raise UsageError(f"Step {stop.label} needs {missing.pop()}, which a step before {label} reads.")
            skipped.discard(_gives(stop.step))

    @property
    def mended_script(self) -> Script:
        def mend(steps: Any) -> Iterator[Any]:
            for step in steps:
                if isinstance(step, ForEach):
                    yield step.model_copy(update={"steps": tuple(mend(step.steps))})
                else:
                    yield from self.mended.get(id(step), [step])

        return self.script.model_copy(update={"steps": tuple(mend(self.script.steps))})


def unrolled(script: Script) -> Iterator[tuple[Simple, SurfaceName]]:
    """Each step once, with the surface that it acts or looks on."""
    surface: SurfaceName = "browser"
    for step, _ in script.walk():
        surface = (step.surface or surface) if isinstance(step, Act | Look) else surface
        yield step, surface


def _stops(script: Script, values: Values) -> Iterator[Stop]:
    surfaces = {id(step): surface for step, surface in unrolled(script)}
    for number, step in enumerate(script.steps, 1):
        if not isinstance(step, ForEach):
            yield Stop(str(number), step, surfaces[id(step)], {})
            continue
        name = step.for_each
        for count, value in enumerate(values[name], 1):
            item = {name: value} if isinstance(value, str) else {f"{name}.{key}": text for key, text in value.items()}
            for place, inner in enumerate(step.steps, 1):
                if count > 1 or not inner.skip_first:
                    yield Stop(f"{number}.{count}.{place}", inner, surfaces[id(inner)], item | {NUMBER: str(count)})


def _gives(step: Act | Check | Read | Ask) -> str:
    return step.read.into if isinstance(step, Read) else step.ask.into if isinstance(step, Ask) else ""
