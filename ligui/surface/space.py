"""The one coordinate space of a caller, and its mapping to the screen."""

import math
from dataclasses import dataclass

from ligui.core.caller import Caller, SpaceName
from ligui.core.geometry import Box, Point

_GRID = 1000
_AREA_OF_SQUARE = 0.7  # At an edge of 1280 this is 1.15 megapixels, the smallest limit of any provider.


def fit(region: Box, edge: int) -> tuple[int, int]:
    """The size of a region's picture. It is never enlarged."""
    shrink = max(
        1.0,
        max(region.width, region.height) / edge,
        math.sqrt(region.width * region.height / _AREA_OF_SQUARE) / edge,
    )
    return max(1, round(region.width / shrink)), max(1, round(region.height / shrink))


@dataclass(frozen=True)
class Space:
    origin: Point = Point(0, 0)  # noqa: RUF009
    scale_x: float = 1.0
    scale_y: float = 1.0

    @classmethod
    def of(cls, bounds: Box, caller: Caller, name: SpaceName | None = None, edge: int | None = None) -> "Space":
        """`name` and `edge` stand in for the caller's own."""
        name = name or caller.space
        if name == "screen":
            return cls()
        width, height = (_GRID, _GRID) if name == "grid" else fit(bounds, edge or caller.image_edge)
        return cls(Point(bounds.left, bounds.top), bounds.width / width, bounds.height / height)

    def to_screen(self, x: float, y: float) -> Point:
        return Point(self.origin.x + round(x * self.scale_x), self.origin.y + round(y * self.scale_y))

    def from_screen(self, point: Point) -> Point:
        return Point(round((point.x - self.origin.x) / self.scale_x), round((point.y - self.origin.y) / self.scale_y))

    def box_to_screen(self, box: Box) -> Box:
        return Box(*self.to_screen(box.left, box.top), *self.to_screen(box.right, box.bottom))

    def box_from_screen(self, box: Box) -> Box:
        return Box(*self.from_screen(Point(*box[:2])), *self.from_screen(Point(*box[2:])))
