"""Text in a picture as elements, for windows that have no tree. Needs the `ocr` extra."""

import asyncio
import io
import string
from collections import Counter
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from PIL import Image

from ligui.core.elements import Element
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot

_OPTIONS = {
    "Global.log_level": "error",
    "Global.use_cls": False,  # Text on a screen is never upside down.
    "Det.limit_type": "max",  # By default a small window would be enlarged, which only costs time.
    "Det.limit_side_len": 2000,
}
# The engine takes widely spaced Latin letters, as in a terminal, for their full-width forms.
_NARROW = {ord(character) + 0xFEE0: character for character in string.ascii_letters + string.digits}


@cache
def installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


class Reader:
    """Remembers its last reading, since most snapshots are of a picture that has not changed."""

    def __init__(self) -> None:
        self._last: tuple[Screenshot, list[Element]] | None = None

    async def read(self, shot: Screenshot) -> list[Element]:
        if self._last is None or self._last[0] != shot:
            self._last = shot, await asyncio.to_thread(_recognise, shot)
        return [replace(element) for element in self._last[1]]


@cache
def _engine() -> Any:
    import_module("onnxruntime").disable_telemetry_events()
    return import_module("rapidocr").RapidOCR(params=_OPTIONS)


def _recognise(shot: Screenshot) -> list[Element]:
    found = _engine()(Image.open(io.BytesIO(shot.data)))
    if not getattr(found, "txts", None):
        return []
    elements = []
    seen: Counter[str] = Counter()
    for text, corners in zip(found.txts, found.boxes, strict=True):
        box = Box(*shot.to_screen(*corners.min(axis=0).tolist()), *shot.to_screen(*corners.max(axis=0).tolist()))
        seen[text] += 1
        elements.append(Element("text", text.translate(_NARROW).strip(), box=box, key=f"ocr {seen[text]} {text}"))
    return elements
