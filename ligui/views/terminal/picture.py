"""A screenshot in half-block characters: enough to see which windows are where."""

import io

from PIL import Image
from rich.color import Color
from rich.console import RenderableType
from rich.style import Style
from rich.text import Text

from ligui.views.terminal.screen import Screen


def picture(data: bytes, screen: Screen) -> RenderableType:
    if not screen.colored:
        return Text("A picture needs colours. A run's screenshots are in: ligui runs report last")
    image = Image.open(io.BytesIO(data)).convert("RGB")
    image.thumbnail((screen.console.width - 4, 2 * max(screen.console.height - 6, 8)))
    pixels, width = image.tobytes(), image.width
    colors = [Color.from_rgb(*pixels[start : start + 3]) for start in range(0, len(pixels), 3)]
    rows = [colors[start : start + width] for start in range(0, len(colors), width)]
    lines = (
        Text.assemble(*(("▀", Style(color=upper, bgcolor=lower)) for upper, lower in zip(*pair, strict=True)))
        for pair in zip(rows[::2], rows[1::2], strict=False)
    )
    return Text("\n").join(lines)
