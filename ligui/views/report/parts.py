"""What the page and the notebook's record both show."""

import base64
import io
from html import escape

from PIL import ImageDraw

from ligui.core.events import Step
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.theme import COLORS
from ligui.journal.record import Record
from ligui.surface.imaging import decode
from ligui.views.figures import cache_share, duration, money


def picture_tag(shot: Screenshot, mark: Box | None, edge: int, alt: str, style: str = "") -> str:
    """The mark is drawn into the picture, so that it survives any host that strips styles."""
    try:
        image = decode(shot)
    except OSError:
        return "<p>The picture is no longer on disk.</p>"
    if mark:
        left, top, right, bottom = shot.from_screen(mark)
        for reach, colour, width in ((7, "white", 6), (6, COLORS["primary"].dark, 4)):
            ring = (left - reach, top - reach, right + reach, bottom + reach)
            ImageDraw.Draw(image).rounded_rectangle(ring, reach, outline=colour, width=width)
    image.thumbnail((edge, edge))
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=75)
    source = "data:image/jpeg;base64," + base64.b64encode(encoded.getvalue()).decode()
    return f'<img alt="{escape(alt)}" src="{source}" style="{style}">'


def totals(record: Record) -> dict[str, str]:
    steps, usage = record.steps, record.usage
    figures = {"Steps": str(len(steps)), "Time": duration(record.seconds)}
    if usage.requests:
        figures["Model time"] = duration(record.model_seconds)
    figures["Tool time"] = duration(sum(step.seconds for step in steps))
    if usage.requests:
        figures["Tokens"] = f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"
        figures |= {"Cache hits": cache_share(usage), "Cost": money(usage.cost)}
    return figures


def verdict(step: Step) -> str:
    """Who let it through, or why it did not happen."""
    if not step.ok:
        return f"{step.outcome.replace('_', ' ')}, {step.delivery}"
    if step.by == "person":
        return "done by the person"
    return f"approved by {step.approved_by}" if step.approved_by else ""
