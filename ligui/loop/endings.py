"""The tools with which a model ends its turn: giving up, and handing over a typed result."""

import re
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, PydanticUserError, RootModel, ValidationError, create_model
from pydantic_core import to_jsonable_python

from ligui.core.caller import Caller
from ligui.core.errors import UsageError
from ligui.core.events import RunFinished, Status
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool, Toolset

GIVE_UP, FINAL_RESULT = "give_up", "final_result"

_CODE_FENCE = re.compile(r"```\w*\s*(.*?)```", re.DOTALL)


class _GiveUp(Arguments):
    reason: str = Field(description="What stands in the way, and what was done so far.")


@dataclass
class _Shape:
    arguments: type[BaseModel]
    wrapped: bool

    def unwrap(self, validated: Any) -> Any:
        return validated.value if self.wrapped else validated


class Endings(Toolset):
    def __init__(self, output: Any = None) -> None:
        self.ending: RunFinished | None = None
        self.output: Any = None
        self._shape = None if output is None else _shape_of(output)
        tools = [Tool(GIVE_UP, "End the task as failed, when it cannot be done.", _GiveUp, self._give_up, True)]
        if self._shape:
            description = "End the task by handing over its result. Call this in place of a final reply."
            tools.append(Tool(FINAL_RESULT, description, self._shape.arguments, self._hand_over, True))
        super().__init__(tools)

    def on_plain_reply(self, text: str) -> RunFinished | None:
        """None when a typed result is wanted and the text does not hold one."""
        if self._shape is None:
            return RunFinished(Status.DONE, text) if text.strip() else None
        written = fenced[1] if (fenced := _CODE_FENCE.search(text)) else text
        try:
            wrapped = f'{{"value": {written}}}' if self._shape.wrapped else written
            return self._done(self._shape.unwrap(self._shape.arguments.model_validate_json(wrapped)))
        except ValidationError:
            return None

    @property
    def reminder(self) -> str:
        return f"Call {FINAL_RESULT} with the result, or {GIVE_UP}." if self._shape else "Your reply was empty. Go on."

    def _done(self, output: Any) -> RunFinished:
        self.output = output
        return RunFinished(Status.DONE, str(output), to_jsonable_python(output))

    async def _give_up(self, arguments: _GiveUp, caller: Caller) -> Action:
        return self._ends("Give up", RunFinished(Status.FAILED, arguments.reason))

    async def _hand_over(self, arguments: BaseModel, caller: Caller) -> Action:
        assert self._shape
        return self._ends("Hand over the result", self._done(self._shape.unwrap(arguments)))

    def _ends(self, summary: str, ending: RunFinished) -> Action:
        async def send(fill: Fill) -> Result:
            self.ending = RunFinished(ending.status, ending.answer, ending.output)
            return Result("Noted.")

        return Action(summary=summary, effect=Effect.LOOK, send=send, reads_outside=False)


def _shape_of(output: Any) -> _Shape:
    """A tool's arguments are an object, so any other type goes in a field."""
    if isinstance(output, type) and issubclass(output, BaseModel) and not issubclass(output, RootModel):
        return _Shape(output, wrapped=False)
    try:
        wrapper = create_model("Output", value=(output, ...))
        wrapper.model_json_schema()
    except PydanticUserError:
        raise UsageError(f"output cannot be {output!r}. Pass a pydantic model, or a type such as list[str].") from None
    return _Shape(wrapper, wrapped=True)
