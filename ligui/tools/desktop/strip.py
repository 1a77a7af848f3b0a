"""The strip at the top of the user's screen, which says what the agent does while an app hides the notebook."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

from ligui.core.approval import Proposal
from ligui.core.geometry import Box
from ligui.core.theme import COLORS
from ligui.tools.desktop.backend import HOTKEYS

SIZE = (760, 44)
_MARGIN = 16
_PICTURE_REACH = 32
_BACKGROUND, _TEXT, _HINT = (COLORS[name].dark for name in ("background", "text", "muted"))
_RED, _ORANGE, _YELLOW = (COLORS[name].dark for name in ("primary", "accent", "warning"))
_FONTS = ("NotoSansCJK-Regular.ttc", "msyh.ttc", "wqy-microhei.ttc", "segoeui.ttf", "DejaVuSans.ttf")
_KEYS = {signal: chord.title() for signal, chord in HOTKEYS.items()}
_LONGEST = 300


def in_control() -> Image.Image:
    return _draw(_RED, "ligui is in control", f"Move the mouse to take over  ·  {_KEYS['stop']} stops")


def asking(proposal: Proposal) -> Image.Image:
    hint = f"{_KEYS['approve']} approves  ·  {_KEYS['reject']} rejects  ·  {_KEYS['stop']} stops"
    return _draw(_ORANGE, " ".join(filter(None, [proposal.caution, f"{proposal}?"])), hint)


def paused(reason: str) -> Image.Image:
    return _draw(_YELLOW, reason, f"{_KEYS['approve']} resumes  ·  {_KEYS['stop']} stops")


def surroundings(monitor: Box) -> Box:
    """Where the strip would be part of a point's picture."""
    middle, reach = monitor.center.x, SIZE[0] // 2 + _PICTURE_REACH
    return Box(middle - reach, monitor.top, middle + reach, monitor.top + SIZE[1] + _PICTURE_REACH)


def _draw(accent: str, headline: str, hint: str) -> Image.Image:
    image = Image.new("RGB", SIZE, _BACKGROUND)
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, SIZE[0] - 1, SIZE[1] - 1), outline=accent)
    draw.rectangle((0, 0, 5, SIZE[1]), fill=accent)
    draw.text((_MARGIN, 14), _fitted(" ".join(headline.split())), _TEXT, _font(14), anchor="lm")
    draw.text((_MARGIN, 32), hint, _HINT, _font(12), anchor="lm")
    return image


def _fitted(text: str) -> str:
    """The middle gives way, since the end names the window. A cut is said, as only the whole should be approved."""
    kept, shown = min(len(text), _LONGEST), text
    while len(shown) > _LONGEST or _font(14).getlength(shown) > SIZE[0] - 2 * _MARGIN:
        kept = kept * 9 // 10
        shown = f"{text[: kept // 2]} [{len(text) - kept} more characters] {text[len(text) - (kept + 1) // 2 :]}"
    return shown


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
