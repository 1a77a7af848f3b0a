"""Targets that only a picture describes."""

import base64
import io

from PIL import Image, ImageChops, ImageStat

from ligui.core.geometry import Box, Point
from ligui.surface.imaging import decode
from ligui.surface.protocol import Surface

_REACH = 24
_TOLERANCE = 6.0  # Mean difference in grey levels: above JPEG noise and a hover tint, below another label.


async def crop_at(surface: Surface, point: Point) -> str:
    """The surroundings of a point, as `Locator.image` holds them."""
    region = Box.around(point, _REACH)
    shown = region.overlap(await surface.bounds()) or region
    crop = Image.new("L", (region.width, region.height))
    crop.paste(await _grey(surface, shown), (shown.left - region.left, shown.top - region.top))
    encoded = io.BytesIO()
    crop.save(encoded, "PNG")
    return base64.b64encode(encoded.getvalue()).decode()


def look_alike(one: str, other: str) -> bool:
    return ImageStat.Stat(ImageChops.difference(_open(one), _open(other))).mean[0] <= _TOLERANCE


async def _grey(surface: Surface, region: Box) -> Image.Image:
    return decode(await surface.capture(region, (region.width, region.height))).convert("L")


def _open(crop: str) -> Image.Image:
    return Image.open(io.BytesIO(base64.b64decode(crop))).convert("L")
