"""Targets that only a picture describes."""

import asyncio
import base64
import io
import re

from PIL import Image, ImageChops, ImageStat

from ligui.core.errors import AmbiguousTarget, BadArguments, TargetNotFound
from ligui.core.geometry import Box, Point
from ligui.surface.imaging import decode
from ligui.surface.protocol import Surface

_REACH = 24
_COLOURS = 64
_NOISE = 56  # Grey levels: above what JPEG and a hover tint do to a pixel, below what another letter does.
_TINT = 28
_CARET_WIDTH = 2
_TILE = 12
_SAME_SPOT = 4
_MOST_CANDIDATES = 4000


async def crop_at(surface: Surface, point: Point) -> str:
    """The surroundings of a point, as `Locator.image` holds them."""
    encoded = io.BytesIO()
    crop = await _grab(surface, Box.around(point, _REACH))
    crop.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(encoded, "PNG")
    return base64.b64encode(encoded.getvalue()).decode()


def look_alike(one: str, other: str) -> bool:
    return _distance(_open(one), _open(other)) is not None


async def find_crop(surface: Surface, crop: str, within: Box | None = None) -> Point:
    """The one point, in `within` or anywhere, whose surroundings look like the crop. Looks once."""
    area = within or await surface.bounds()
    wanted = _open(crop)
    half = Point(wanted.width // 2, wanted.height // 2)
    region = Box(area.left - half.x, area.top - half.y, area.right + half.x, area.bottom + half.y)
    spots = await asyncio.to_thread(_search, await _grab(surface, region), wanted)
    if not spots:
        raise TargetNotFound("Nothing on the screen looks like the target's picture.")
    if len(spots) > 1:
        raise AmbiguousTarget("The target's picture fits more than one place on the screen.")
    return Point(area.left + spots[0].x, area.top + spots[0].y)


def _search(screen: Image.Image, wanted: Image.Image) -> list[Point]:
    """Where the crop's corner can lie; two at most, since two are already too many."""
    candidates = _candidates(screen.convert("L"), wanted.convert("L"))
    if len(candidates) > _MOST_CANDIDATES:
        return candidates[:2]
    fits = [
        (distance, corner)
        for corner in candidates
        if (distance := _distance(screen.crop(Box.of_size(*corner, *wanted.size)), wanted)) is not None
    ]
    if not fits:
        return []
    best = min(fits)[1]
    return [best, *(c for _, c in fits if max(abs(c.x - best.x), abs(c.y - best.y)) > _SAME_SPOT)][:2]


def _candidates(screen: Image.Image, wanted: Image.Image) -> list[Point]:
    """Tests a few telling pixels at every position at once, in an area that shrinks as positions drop out."""
    area = Box(0, 0, screen.width - wanted.width + 1, screen.height - wanted.height + 1)
    alive = Image.new("L", (area.width, area.height), 255)
    for x, y, level in _telling_pixels(wanted):
        shifted = screen.crop(Box.of_size(area.left + x, area.top + y, area.width, area.height))
        close = [255 * (abs(grey - level) <= _NOISE) for grey in range(256)]
        alive = ImageChops.darker(alive, shifted.point(close))
        if (left := alive.getbbox()) is None:
            return []
        alive = alive.crop(left)
        area = Box.of_size(area.left + left[0], area.top + left[1], *alive.size)
    offsets = zip(re.finditer(b"\xff", alive.tobytes()), range(_MOST_CANDIDATES + 1), strict=False)
    return [Point(area.left + hit.start() % area.width, area.top + hit.start() // area.width) for hit, _ in offsets]


def _telling_pixels(crop: Image.Image) -> list[tuple[int, int, int]]:
    """The darkest and the lightest of each tile, the most unusual first."""
    levels, usual = crop.tobytes(), ImageStat.Stat(crop).median[0]
    tiles: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
    for offset, level in enumerate(levels):
        y, x = divmod(offset, crop.width)
        tiles.setdefault((x // _TILE, y // _TILE), []).append((x, y, level))
    extremes = [pick(tile, key=lambda pixel: pixel[2]) for tile in tiles.values() for pick in (min, max)]
    return sorted(extremes, key=lambda pixel: -abs(pixel[2] - usual))


def _distance(one: Image.Image, other: Image.Image) -> float | None:
    """None unless they differ by no more than noise, a light tint and a blinking caret."""
    if one.size != other.size:
        return None
    difference = ImageChops.difference(one.convert("L"), other.convert("L"))
    marks = difference.point([255 * (level > _NOISE) for level in range(256)]).getbbox()
    if marks and marks[2] - marks[0] > _CARET_WIDTH:
        return None
    tints = ImageChops.difference(one.reduce(_TILE), other.reduce(_TILE))
    return None if max(tints.tobytes()) > _TINT else ImageStat.Stat(difference).mean[0]


async def _grab(surface: Surface, region: Box) -> Image.Image:
    """Black where the region leaves the screen."""
    image = Image.new("RGB", (region.width, region.height))
    if shown := region.overlap(await surface.bounds()):
        shot = await surface.capture(shown, (shown.width, shown.height))
        image.paste(decode(shot), (shown.left - region.left, shown.top - region.top))
    return image


def _open(crop: str) -> Image.Image:
    try:
        return Image.open(io.BytesIO(base64.b64decode(crop))).convert("RGB")
    except (ValueError, OSError):
        raise BadArguments("A target's `image` must be a PNG picture in base64.") from None
