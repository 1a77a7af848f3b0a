"""The `desktop:` section of `ligui.yml`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from ligui.surface.text import TEXT_CAP

InputPath = Literal["auto", "interception", "sendinput"]


class DesktopSettings(BaseModel):
    """Times are in seconds."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    input: InputPath = "auto"
    observer: Literal["windows-mcp"] | None = None
    virtual_size: tuple[PositiveInt, PositiveInt] = (1920, 1080)
    image_mode: Literal["auto", "text"] = "auto"
    image_edge: int | None = Field(default=None, ge=200)
    text_cap: int = Field(default=TEXT_CAP, ge=200)
    timeout: PositiveFloat = 45.0
    scroll_step: PositiveInt = 3
    observe_after_action: bool = True
    release_after_action: bool = False
    release_after_idle: NonNegativeFloat = 60.0
    """0 is never."""
    takeover: bool = True
    strip: bool = True
    ocr: bool = True
