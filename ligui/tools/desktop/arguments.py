"""The fields of a `computer` call, and which action takes which."""

from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, Field, FiniteFloat, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from ligui.core.elements import Locator
from ligui.core.errors import suggest
from ligui.core.tool import Arguments
from ligui.tools.desktop.backend import Button

LONGEST_TEXT = 100_000
LONGEST_WAIT = 300
LONGEST_SEQUENCE = 100
_FARTHEST = 100_000

_WINDOW = "title hwnd app target"
_ELEMENT = f"ref role name near {_WINDOW}"
_TARGET = f"x y {_ELEMENT}"
FIELDS = {
    action: set(fields.split())
    for action, fields in {
        "snapshot": f"start boxes {_WINDOW}",
        "screenshot": f"region edge {_WINDOW}",
        "click": f"button count key duration {_TARGET}",
        "type": f"text mode {_TARGET}",
        "key": f"key count duration {_WINDOW}",
        "scroll": f"amount direction key {_TARGET}",
        "drag": f"to_x to_y to_ref to button key duration {_TARGET}",
        "set_value": f"value {_ELEMENT}",
        "invoke": f"verb {_ELEMENT}",
        "launch": "target args env cwd timeout",
        "focus": _WINDOW,
        "window": f"change x y width height {_WINDOW}",
        "wait": "duration",
        "wait_for": f"role name near text gone timeout {_WINDOW}",
        "clipboard": "text",
        "move": f"duration {_TARGET}",
        "rawmove": "dx dy duration",
        "down": f"button duration {_TARGET}",
        "up": f"button {_TARGET}",
        "keydown": f"key duration {_WINDOW}",
        "keyup": "key",
        "sequence": f"steps {_WINDOW}",
        **dict.fromkeys(("releaseall", "windows", "active", "apps", "cursor", "display", "status"), ""),
    }.items()
}
TIMED_INPUTS = ("key", "keydown", "keyup", "click", "down", "up", "move", "rawmove", "scroll", "wait")

_FOR_ALL = {"action", "space", "settle"}
_REQUIRED = {
    "type": "text",
    "set_value": "value",
    "launch": "target",
    "window": "change",
    "sequence": "steps",
    **dict.fromkeys(("key", "keydown", "keyup"), "key"),
}
_MAY_BE_EMPTY = {("type", "text"), ("set_value", "value"), ("clipboard", "text")}
_STEP_FIELDS = {"key": "string", "button": "string", "duration": "number"}
_STEP_FIELDS |= dict.fromkeys(("x", "y", "dx", "dy", "amount"), "integer")
_STEP_SCHEMA = {
    "type": "object",
    "properties": {"action": {"type": "string", "enum": list(TIMED_INPUTS)}}
    | {name: {"type": kind} for name, kind in _STEP_FIELDS.items()},
    "required": ["action"],
}


def _shown_as(kind: str) -> WithJsonSchema:
    """Limits are enforced, but would only lengthen the schema."""
    return WithJsonSchema({"type": kind})


Coordinate = Annotated[FiniteFloat, _shown_as("integer")]
Distance = Annotated[int, Field(ge=-_FARTHEST, le=_FARTHEST), _shown_as("integer")]
Length = Annotated[int, Field(ge=1, le=_FARTHEST), _shown_as("integer")]
Seconds = Annotated[float, Field(ge=0, le=LONGEST_WAIT), _shown_as("number")]
Text = Annotated[str, Field(max_length=LONGEST_TEXT), _shown_as("string")]


class ComputerArguments(Arguments):
    action: Annotated[str, WithJsonSchema({"type": "string", "enum": list(FIELDS)})]
    ref: str | None = None
    role: str | None = None
    name: str | None = None
    near: str | None = None
    x: Coordinate | None = None
    y: Coordinate | None = None
    title: str | None = None
    hwnd: int | None = None
    app: str | None = None
    text: Text | None = None
    key: str | None = None
    value: Text | None = None
    verb: str | None = None
    button: Button | None = None
    count: Annotated[int, Field(ge=1, le=1000), _shown_as("integer")] | None = None
    amount: Annotated[int, Field(ge=-1000, le=1000), _shown_as("integer")] | None = None
    direction: Literal["up", "down", "left", "right"] | None = None
    to_ref: str | None = None
    to_x: Coordinate | None = None
    to_y: Coordinate | None = None
    dx: Distance | None = None
    dy: Distance | None = None
    duration: Seconds | None = Field(None, validation_alias=AliasChoices("duration", "seconds"))
    target: Annotated[str | Locator, _shown_as("string")] | None = None
    args: Annotated[list[str] | str, WithJsonSchema({"type": "array", "items": {"type": "string"}})] | None = None
    change: Literal["move", "resize", "minimize", "maximize", "restore", "close"] | None = None
    width: Length | None = None
    height: Length | None = None
    region: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    start: Annotated[int, Field(ge=0), _shown_as("integer")] | None = None
    boxes: bool | None = None
    gone: bool | None = None
    timeout: Seconds | None = None
    steps: Annotated[list["ComputerArguments"], WithJsonSchema({"type": "array", "items": _STEP_SCHEMA})] | None = (
        Field(None, validation_alias=AliasChoices("steps", "sequence"))
    )
    settle: bool | None = None
    space: Literal["image", "grid", "screen"] | None = None
    mode: Literal["auto", "keys", "unicode", "scan"] | None = None
    to: SkipJsonSchema[Locator | None] = None
    env: SkipJsonSchema[dict[str, str] | None] = None
    cwd: SkipJsonSchema[str | None] = None
    edge: SkipJsonSchema[Length | None] = None

    @model_validator(mode="before")
    @classmethod
    def _drop_blanks(cls, given: Any) -> Any:
        """Some models fill every field of a schema, with "", [] or 0 for those that they do not mean."""
        if not isinstance(given, dict) or not isinstance(action := given.get("action"), str):
            return given
        if action not in FIELDS:
            raise ValueError(f'no action is named "{action}".{suggest(action, FIELDS)} Actions: {", ".join(FIELDS)}')
        taken = FIELDS[action] | _FOR_ALL
        kept = {
            name: value
            for name, value in given.items()
            if name not in cls.model_fields
            or (action, name) in _MAY_BE_EMPTY
            or not (value in ("", []) or (value == 0 and (name not in taken or name == "hwnd")))
        }
        if action == "set_value" and kept.get("value") is None and "text" in kept:
            kept["value"] = kept.pop("text")
        return kept

    @model_validator(mode="after")
    def _fit_the_action(self) -> Self:
        given = {name for name in self.model_fields_set if getattr(self, name) is not None}
        if stray := given - FIELDS[self.action] - _FOR_ALL:
            takes = ", ".join(sorted(FIELDS[self.action])) or "no fields"
            raise ValueError(f"{self.action} does not take {', '.join(sorted(stray))}. It takes {takes}")
        if (needed := _REQUIRED.get(self.action)) and needed not in given:
            raise ValueError(f"{self.action} needs `{needed}`")
        for pair in (("x", "y"), ("to_x", "to_y")):
            if len(given.intersection(pair)) == 1:
                raise ValueError("give both {} and {}".format(*pair))
        if len(self.steps or ()) > LONGEST_SEQUENCE:
            raise ValueError(f"a sequence has at most {LONGEST_SEQUENCE} steps")
        for step in self.steps or ():
            if step.action not in TIMED_INPUTS or any(getattr(step, name) for name in _ELEMENT.split()):
                raise ValueError(f"a sequence's steps are {', '.join(TIMED_INPUTS)}, aimed by x and y alone")
        return self

    def spelt(self, *, without: str = "") -> dict[str, Any]:
        """The fields that were given, as a call's arguments."""
        return self.model_dump(exclude_none=True, exclude=set(without.split()))
