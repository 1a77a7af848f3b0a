"""What `bundle/index.js` sends."""

from typing import Any

from pydantic import BaseModel, Field


class Position(BaseModel):
    session: str
    turn: int
    step: int
    """Counts the model's replies in this turn."""
    read_outside: bool = Field(alias="readOutside")
    """The conversation may hold a stranger's words that did not come through our tools."""


class Model(BaseModel, frozen=True):
    provider: str
    model: str
    sees: bool


class Brief(BaseModel):
    position: Position
    task: str


class ToolCall(BaseModel):
    position: Position
    mode: str
    """dsh's permission mode."""
    model: Model
    name: str
    arguments: Any
