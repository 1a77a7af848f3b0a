"""An encoded picture of a surface, and the way back from its pixels to the screen's."""

from dataclasses import dataclass, field
from pathlib import Path

from ligui.core.geometry import Box, Point


@dataclass(frozen=True)
class Screenshot:
    source: bytes | Path = field(repr=False)
    """The encoded picture, or the file in a run's folder that holds it."""
    size: tuple[int, int]
    scale: float = 1.0
    """Screen pixels for each pixel of the picture."""
    origin: Point = Point(0, 0)  # noqa: RUF009
    media_type: str = "image/jpeg"
    private: bool = False
    """Shows the user's own screen or logged-in browser, so a saved notebook must not hold it."""

    @property
    def data(self) -> bytes:
        return self.source if isinstance(self.source, bytes) else self.source.read_bytes()

    def to_screen(self, x: float, y: float) -> Point:
        return Point(self.origin.x + round(x * self.scale), self.origin.y + round(y * self.scale))

    def from_screen(self, box: Box) -> Box:
        """Where a box of the screen lies in this picture."""
        corners = zip(box, (*self.origin, *self.origin), strict=True)
        return Box(*(round((edge - start) / self.scale) for edge, start in corners))

    def save(self, path: str | Path) -> None:
        Path(path).write_bytes(self.data)

    def _repr_mimebundle_(self, **_: object) -> dict[str, bytes]:
        return {self.media_type: self.data}
