"""The tools' arguments, named as in Playwright MCP."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from ligui.core.elements import Locator
from ligui.core.tool import Arguments

LONGEST_TEXT = 1_000_000
LONGEST_WAIT = 300

Aim = str | SkipJsonSchema[Locator] | None
Button = Literal["left", "right", "middle"]
Number = Annotated[float, Field(allow_inf_nan=False)]
Remark = SkipJsonSchema[str | None]
"""Taken and ignored: a person approves what the target is, not what a model calls it."""


class Aimed(Arguments):
    target: Aim = None
    role: SkipJsonSchema[str | None] = None
    name: SkipJsonSchema[str | None] = None
    near: SkipJsonSchema[str | None] = None
    element: Remark = None

    @model_validator(mode="after")
    def _one_way_to_aim(self) -> Self:
        if self.target is not None and (self.role or self.near or self.name is not None):
            raise ValueError("give either target, or role, name and near")
        return self

    @property
    def aim(self) -> str | Locator | None:
        if self.role or self.near or self.name is not None:
            return Locator(self.role, self.name, self.near)
        return self.target


class Named(Aimed):
    role: str | None = None
    name: str | None = None
    near: str | None = None


class Saved(Arguments):
    filename: SkipJsonSchema[str | None] = None


class Paged(Saved):
    start: Annotated[int, Field(ge=0)] = 0


class Navigate(Arguments):
    url: str


class Nothing(Arguments):
    pass


class Snapshot(Aimed, Paged):
    depth: int | None = None
    boxes: bool = False


class Find(Paged):
    text: str | None = None
    regex: str | None = None
    maxResults: SkipJsonSchema[Annotated[int, Field(ge=1)] | None] = None


class Read(Aimed, Paged):
    pass


class Click(Named):
    doubleClick: bool = False
    button: Button = "left"
    modifiers: list[Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"]] | None = None


class ClickAt(Arguments):
    x: Number | None = None
    y: Number | None = None
    button: Button = "left"
    clickCount: Literal[1, 2, 3] = 1
    target: SkipJsonSchema[Locator | None] = None
    element: Remark = None


class Drag(Arguments):
    startTarget: str | SkipJsonSchema[Locator]
    endTarget: str | SkipJsonSchema[Locator]
    startElement: Remark = None
    endElement: Remark = None


class DragAt(Arguments):
    startX: Number
    startY: Number
    endX: Number
    endY: Number
    element: Remark = None


class Scroll(Aimed):
    deltaX: Number = 0
    deltaY: Number = 0
    x: SkipJsonSchema[Number | None] = None
    y: SkipJsonSchema[Number | None] = None


class Type(Named):
    text: str
    submit: bool = False
    slowly: bool = False


class FormField(Aimed):
    value: str | SkipJsonSchema[bool]
    type: Remark = None

    @model_validator(mode="after")
    def _one_way_to_aim(self) -> Self:
        if self.target is not None:
            self.name = None  # Beside a target, Playwright MCP's `name` is only a remark.
        return self


class FillForm(Arguments):
    fields: list[FormField]


class SelectOption(Aimed):
    values: list[str]


class PressKey(Arguments):
    key: str


class FileUpload(Aimed):
    paths: list[str] | None = None


class HandleDialog(Arguments):
    accept: bool
    promptText: str | None = None


class Tabs(Arguments):
    action: Literal["list", "new", "close", "select"]
    index: int | None = None
    url: str | None = None


class WaitFor(Arguments):
    time: Number | None = None
    text: str | None = None
    textGone: str | None = None


class TakeScreenshot(Aimed):
    filename: str | None = None
    fullPage: bool = False
    type: SkipJsonSchema[Literal["png", "jpeg"] | None] = None


class ConsoleMessages(Saved):
    level: Literal["error", "warning", "info", "debug"] = "info"


class NetworkRequests(Saved):
    static: bool = False
    filter: str | None = None


class Evaluate(Aimed, Saved):
    function: str
