"""Points and rectangles, in screen pixels unless something says otherwise."""

from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int


class Box(NamedTuple):
    """`right` and `bottom` lie just outside the box."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def of_size(cls, left: int, top: int, width: int, height: int) -> "Box":
        return cls(left, top, left + width, top + height)

    @classmethod
    def around(cls, point: Point, reach: int) -> "Box":
        return cls(point.x - reach, point.y - reach, point.x + reach, point.y + reach)

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def center(self) -> Point:
        return Point((self.left + self.right) // 2, (self.top + self.bottom) // 2)

    def holds(self, point: Point) -> bool:
        return self.left <= point.x < self.right and self.top <= point.y < self.bottom

    def overlap(self, other: "Box") -> "Box | None":
        shared = Box(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )
        return shared if shared.width > 0 and shared.height > 0 else None
