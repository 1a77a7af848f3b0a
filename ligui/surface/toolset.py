"""A toolset that works a surface, which a person can watch and take over."""

import asyncio
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from ligui.core.geometry import Point
from ligui.core.tool import Call, Toolset
from ligui.surface.scene import Scene


@dataclass(frozen=True)
class Gesture:
    """What a person did on the live picture, in screen pixels."""

    kind: Literal["click", "drag", "scroll", "type", "key"]
    point: Point | None = None
    end: Point | None = None
    button: Literal["left", "middle", "right"] = "left"
    count: int = 1
    notches: int = 0
    """Positive is up."""
    text: str = ""
    """What was typed, or a chord such as `ctrl+s` with key names as in `KeyboardEvent.key`."""


class SurfaceToolset(Toolset, ABC):
    name: str
    """Either desktop or browser."""

    def __init__(self) -> None:
        super().__init__()
        self.scene: Scene | None = None
        """None until the first call starts it. A restart after a crash replaces it."""
        self._opening = asyncio.Lock()

    async def open(self) -> Scene:
        async with self._opening:
            self.scene = self.scene or await self._start()
            return self.scene

    @abstractmethod
    async def _start(self) -> Scene: ...

    @abstractmethod
    def call_for(self, gesture: Gesture) -> Call:
        """The call of this toolset that does what the person did."""
