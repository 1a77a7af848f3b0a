"""A workflow as data: its parameters, its secrets and its steps."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ligui.core.elements import Locator
from ligui.core.errors import suggest
from ligui.workflows.parameters import Parameter, Part

SurfaceName = Literal["desktop", "browser"]

TARGET_FIELDS = tuple(field.name for field in fields(Locator))
TARGET_ARGUMENTS = frozenset({"target", "to", "startTarget", "endTarget"})


def _known_target(target: dict[str, Any]) -> dict[str, Any]:
    for name in target:
        if name not in TARGET_FIELDS:
            raise ValueError(f'a target has no "{name}".{suggest(name, TARGET_FIELDS)}'.removesuffix("."))
    return target


Target = Annotated[dict[str, Any], AfterValidator(_known_target)]
"""The fields of a `Locator`, whose texts are templates."""
Name = Annotated[str, Field(pattern=r"^[^\W\d][\w-]*$")]
Text = Annotated[str, Field(min_length=1)]


class Home(Part):
    """Where a secret may be typed."""

    site: str | None = None
    app: str | None = None


class Condition(Part):
    """Holds when all that it names holds."""

    shows: Text | None = None
    """Words within a text. What is in a field that can be typed in does not count."""
    says: Text | None = None
    """The whole of a text."""
    gone: Text | None = None
    title: Text | None = None
    url: Text | None = None
    target: Target | None = None
    value: str | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.value is not None and self.target is None:
            raise ValueError("`value` needs a `target`")
        if not self.model_dump(exclude_none=True):
            raise ValueError("give one of shows, says, gone, title, url and target")
        return self


class Reading(Part):
    into: Name
    shows: Text | None = None
    """A text with `${?}` where the value stands."""
    beside: Text | None = None
    target: Target | None = None
    table: str | None = None
    """Its name, or one of its column headings. Empty for the only table."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 2:
            raise ValueError("give exactly one of shows, beside, target and table")
        if self.shows and self.shows.count("${?}") != 1:
            raise ValueError("`shows` needs one ${?}, where the value stands")
        return self


class Prompt(Part):
    into: Name
    question: Text
    hidden: bool = False
    """The answer is a secret, which later steps type as `{{name}}`."""


class Step(Part):
    optional: bool = False
    skip_first: bool = False
    """Within `for_each`: not for the first item, as with a button that adds a line."""
    wait: Annotated[float, Field(ge=0, le=86_400)] | None = None
    line: int = Field(default=0, exclude=True)


class Act(Step):
    verb: str
    """Such as `browser.click`: the method of `Browser` or `Desktop` that does the same."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    site: str | None = None
    app: str | None = None
    window: str | None = None
    """Its title, where the app has several windows."""
    focus: Target | None = None
    """The element that keys are meant for, in a step that has no target."""
    expect: Condition | None = None
    may_change: bool = False
    """The app rewrites the field that this step fills, so a later change in it is no reason to halt."""
    save_as: Text | None = None

    @property
    def surface(self) -> SurfaceName:
        return "browser" if self.verb.startswith("browser.") else "desktop"

    @property
    def action(self) -> str:
        return self.verb.partition(".")[2]

    @property
    def opens(self) -> bool:
        return self.action in ("navigate", "launch")

    def call(self, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The tool, and the arguments as it takes them."""
        if self.surface == "browser":
            return f"browser_{self.action}", arguments
        return "computer", {"action": self.action, **arguments}


class Look(Step):
    surface: SurfaceName | None = None
    """By default, that of the step before."""


class Check(Look):
    check: Condition


class Read(Look):
    read: Reading


class Ask(Step):
    ask: Prompt


class ForEach(Step):
    for_each: str
    steps: tuple[Act | Check | Read | Ask, ...] = Field(min_length=1)


Simple = Act | Check | Read | Ask


class Script(Part):
    name: Text = "workflow"
    description: str = ""
    site: str | None = None
    """Where browser steps take place, unless one names another. Likewise `app` for the desktop."""
    app: str | None = None
    parameters: dict[Name, Parameter] = Field(default_factory=dict)
    secrets: dict[str, Home] = Field(default_factory=dict)
    steps: tuple[Simple | ForEach, ...] = Field(min_length=1)

    def walk(self) -> Iterator[tuple[Simple, str | None]]:
        """Each step once, with the list that it is repeated for."""
        for step in self.steps:
            if isinstance(step, ForEach):
                yield from ((inner, step.for_each) for inner in step.steps)
            else:
                yield step, None

    @property
    def surfaces(self) -> frozenset[SurfaceName]:
        return frozenset(step.surface for step, _ in self.walk() if isinstance(step, Act | Look) and step.surface)

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step.read.into for step, _ in self.walk() if isinstance(step, Read)))

    def scope_of(self, step: Act) -> dict[str, str]:
        """The fields of a `Locator` that say where the step takes place. An empty one means anywhere."""
        key = "site" if step.surface == "browser" else "app"
        scope = getattr(self, key) if getattr(step, key) is None else getattr(step, key)
        return {name: text for name, text in ((key, scope), ("window", step.window)) if text}
