"""From raw pixels to the picture that is sent, and masking."""

import io
import threading
from collections.abc import Sequence
from dataclasses import replace

from PIL import Image, ImageDraw

from ligui.core.geometry import Box, Point
from ligui.core.screenshot import Screenshot

_JPEG_QUALITY = 80
_MASK_COLOUR = (40, 40, 40)
_scratch = threading.local()


def encode_bgrx(pixels: bytes | memoryview, region: Box, size: tuple[int, int]) -> Screenshot:
    """`pixels` holds exactly `region`, four bytes each, as X11 and Windows deliver them."""
    if size != (region.width, region.height):
        pixels = _resized(pixels, (region.width, region.height), size)
    return encode(Image.frombytes("RGB", size, pixels, "raw", "BGRX"), region)


def encode(image: Image.Image, region: Box) -> Screenshot:
    return Screenshot(_jpeg(image), image.size, region.width / image.width, Point(region.left, region.top))


def decode(shot: Screenshot) -> Image.Image:
    return Image.open(io.BytesIO(shot.data)).convert("RGB")


def mask(shot: Screenshot, boxes: Sequence[Box]) -> Screenshot:
    if not boxes:
        return shot
    image = decode(shot)
    for box in boxes:
        ImageDraw.Draw(image).rectangle(shot.from_screen(box), fill=_MASK_COLOUR)
    return replace(shot, source=_jpeg(image), media_type="image/jpeg")


def _resized(pixels: bytes | memoryview, size: tuple[int, int], new_size: tuple[int, int]) -> memoryview:
    """Good until this thread's next call. Fresh memory for each picture would add a tenth to the time."""
    from cykooz_resizer import FilterType, ResizeAlg, ResizeOptions, Resizer

    length = new_size[0] * new_size[1] * 4
    if len(getattr(_scratch, "pixels", b"")) < length:
        _scratch.pixels, _scratch.resizer = memoryview(bytearray(length)), Resizer()
    resized: memoryview = _scratch.pixels[:length]
    bicubic = ResizeOptions(ResizeAlg.convolution(FilterType.catmull_rom))
    _scratch.resizer.resize_pil(_in_place(pixels, size), _in_place(resized, new_size), bicubic)
    return resized


def _in_place(pixels: bytes | memoryview, size: tuple[int, int]) -> Image.Image:
    # CMYK is the one mode of four plain channels that Pillow does not copy and the resizer accepts.
    return Image.frombuffer("CMYK", size, pixels, "raw", "CMYK", 0, 1)  # type: ignore[arg-type]


def _jpeg(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=_JPEG_QUALITY)
    return encoded.getvalue()
