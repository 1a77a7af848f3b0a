"""What a tool is. A call is first prepared into an `Action`, which can be shown and judged before it is sent."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from ligui.core.elements import Element, Locator, Place
from ligui.core.geometry import Box
from ligui.core.schema import lean_schema
from ligui.core.screenshot import Screenshot

if TYPE_CHECKING:
    from ligui.core.caller import Caller


class Effect(StrEnum):
    LOOK = "look"
    REMEMBER = "remember"
    INPUT = "input"
    NAVIGATE = "navigate"
    LAUNCH = "launch"
    CLIPBOARD = "clipboard"
    WRITE = "write"
    FORGET = "forget"
    SHELL = "shell"
    SCRIPT = "script"
    WORKFLOW = "workflow"
    UNKNOWN = "unknown"


class Arguments(BaseModel):
    """Base of every tool's arguments. A misspelt field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, defer_build=True)


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any] | str = field(default_factory=dict)
    """A string is JSON, as a model wrote it."""
    id: str = ""


@dataclass
class Result:
    text: str = ""
    """What a model reads."""
    value: Any = None
    """What Python code gets."""
    picture: Screenshot | None = None
    changed: bool | None = None
    """Whether the surface changed; None when nobody looked."""
    place: Place | None = None
    """The window or page in front afterwards."""
    seen: Sequence[Element] = ()
    """Its elements, from which a workflow learns what should be true after this step."""


Fill = Callable[[str], str]
"""Replaces the secrets' placeholders in a text that is about to be sent."""


@dataclass(kw_only=True)
class Action:
    """A call with its target resolved. Nothing has been sent until `send` runs."""

    summary: str
    """What a person approves, whole and without the place: `Click button "Save"`."""
    effect: Effect
    send: Callable[[Fill], Awaitable[Result]]
    """A `ToolError` from here says whether anything went out. After any other error that is unknown."""
    place: Place | None = None
    locator: Locator | None = None
    mark: Box | None = None
    """The target on the screen."""
    diff: str | None = None
    """A unified diff of the file that it would write."""
    caution: str | None = None
    """Why it asks even where its app or site is allowed."""
    typed: Sequence[tuple[str, Place]] = ()
    """Each text that `send` will fill, with the place that receives it."""
    replay: dict[str, Any] | None = None
    """The call's arguments with a `Locator` for each ref or point, where they differ."""
    reads_outside: bool = True
    """Its result can hold text that strangers wrote."""

    async def preview(self) -> Screenshot | None:
        """The picture on which `mark` is shown."""
        return None

    async def confirm(self) -> None:
        """After an approval: raise `StaleTarget` unless things are still as they were shown."""

    async def observe(self, result: Result) -> Result:
        """After `send`: wait for its effect, and add what can be seen of it."""
        return result


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    prepare: Callable[[Any, "Caller"], Awaitable[Action]]
    """Takes validated arguments, resolves the target and changes nothing."""
    read_only: bool = False
    """No call of it ever changes anything."""
    given_schema: dict[str, Any] | None = None
    """For a tool whose schema comes from elsewhere."""

    @cached_property
    def schema(self) -> dict[str, Any]:
        return self.given_schema or lean_schema(self.arguments)


class Toolset:
    """Tools that share something, such as a desktop. What is costly starts at the first call."""

    def __init__(self, tools: Sequence[Tool] = ()) -> None:
        self.tools = tools

    async def begin(self, caller: "Caller") -> None:
        """A run starts. `tools` is read after this."""

    async def briefing(self, task: str) -> str:
        """What a model should be told with this task, such as memories that match it."""
        return ""

    async def release(self) -> None:
        """Let go of every key and button. Called after a failure or a halt."""

    async def end(self, caller: "Caller") -> None:
        """The run is over."""
        await self.release()

    async def close(self) -> None:
        """End all that it started."""
