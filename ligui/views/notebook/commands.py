"""Everything that the page may say."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, TypeAdapter

from ligui.core.approval import Verdict
from ligui.surface.toolset import Gesture


class Hello(BaseModel):
    """A view was drawn, and needs the whole state."""

    type: Literal["hello"]
    page: str = ""
    """Differs after a reload."""


class Seen(BaseModel):
    """A frame was drawn, so the next may come."""

    type: Literal["seen"]
    feed: str = ""


class Press(BaseModel):
    type: Literal["pause", "take_over", "resume", "stop", "finish", "close"]


class Decide(BaseModel):
    type: Literal["decide"]
    id: str
    verdict: Verdict
    note: str = ""
    arguments: dict[str, Any] | None = None


class Answer(BaseModel):
    type: Literal["answer"]
    id: str
    text: str


class Steer(BaseModel):
    type: Literal["steer"]
    text: str


class Gestured(BaseModel):
    type: Literal["gesture"]
    gesture: Gesture
    secret: bool = False
    """The person says that what they type is a secret, whatever the field says."""


class PictureWanted(BaseModel):
    type: Literal["picture"]
    key: str
    """A proposal's id or a step's."""


class SurfaceChosen(BaseModel):
    type: Literal["surface"]
    name: str


Command = Hello | Seen | Press | Decide | Answer | Steer | Gestured | PictureWanted | SurfaceChosen
COMMAND: TypeAdapter[Command] = TypeAdapter(Annotated[Command, Field(discriminator="type")])
