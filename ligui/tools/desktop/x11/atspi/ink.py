"""What is written in a grey picture, whatever its colours."""

import re
from functools import reduce
from typing import NamedTuple, cast

from PIL import ImageChops
from PIL.Image import Image, Resampling

from ligui.core.geometry import Box

_FAINTEST = 24
_TOLERANCE = 96
_FULL = 255
_FROM_THE_EDGE = (3, 5)
_DOT = 3
_ELLIPSIS = re.compile(r"\.+ +\.{1,6} +\.")


class Ink(NamedTuple):
    """A cell's text as drawn: white on black at full contrast, and cut to its size."""

    shape: Image
    cell: tuple[int, int]

    @property
    def may_be_cut(self) -> bool:
        """It reaches the cell's edge, or comes near it and has an ellipsis."""
        (width, height), room = self.shape.size, self.cell[0] - self.shape.width
        space = self.cell[1] // 3
        if not space < room <= 2 * self.cell[1]:
            return room <= space
        columns = self.shape.resize((width, 1), Resampling.BOX).tobytes()
        dot = max(_FULL // 3, _DOT * _FULL // height)
        return bool(_ELLIPSIS.search("".join(" " if c * height < _TOLERANCE else ".#"[c > dot] for c in columns)))

    def can_be_compared(self, other: "Ink") -> bool:
        return self.cell == other.cell or (self.cell[1] == other.cell[1] and not (self.may_be_cut or other.may_be_cut))

    def is_like(self, other: "Ink") -> bool:
        if self.shape.size != other.shape.size:
            return False
        return _brightest(ImageChops.difference(self.shape, other.shape)) < _TOLERANCE


def ink_in(cell: Image) -> Ink | None:
    """None for a blank cell."""
    if not (cell.width and cell.height):
        return None
    counts = cell.histogram()
    marks = ImageChops.difference(cell, ImageChops.constant(cell, counts.index(max(counts))))
    if (contrast := _brightest(marks)) < _FAINTEST:
        return None
    marks = marks.point([min(_FULL, shade * _FULL // contrast) for shade in range(_FULL + 1)])
    return Ink(marks.crop(ImageChops.subtract(marks, ImageChops.constant(marks, _TOLERANCE)).getbbox()), cell.size)


def written_part(grid: Image) -> Box | None:
    """All but the lines and bands that run through to the right or the bottom edge."""
    width, height = grid.size
    edges = [(width - gap, 0, width - gap + 1, height) for gap in _FROM_THE_EDGE]
    edges += [(0, height - gap, width, height - gap + 1) for gap in _FROM_THE_EDGE]
    blanks = (grid.crop(edge).resize(grid.size, Resampling.NEAREST) for edge in edges)
    found = reduce(ImageChops.darker, (ImageChops.difference(grid, blank) for blank in blanks)).getbbox()
    return Box(*found) if found else None


def _brightest(image: Image) -> int:
    return cast(int, image.getextrema()[1])
