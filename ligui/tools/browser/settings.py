"""The `browser:` section of `ligui.yml`."""

import os
import sys
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from ligui.store.home import home
from ligui.store.settings import read_setting

_Pixels = Annotated[int, Field(ge=100, le=8000)]


class BrowserSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    path: Path | None = None
    headless: bool | None = None
    """By default, headless where there is no screen."""
    viewport: tuple[_Pixels, _Pixels] = (1280, 720)
    downloads: Path | None = None
    args: tuple[str, ...] = ()
    """More switches for Chromium, such as a proxy."""

    @classmethod
    def saved(cls) -> "BrowserSettings":
        return read_setting("browser", cls())

    @property
    def shows_window(self) -> bool:
        if self.headless is not None:
            return not self.headless
        return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))

    @property
    def download_folder(self) -> Path:
        return (self.downloads or home() / "ligui-downloads").expanduser().absolute()
