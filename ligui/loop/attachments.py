"""Tables, pictures and text that go to the model with a task."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic_ai.messages import BinaryContent, UserContent
from pydantic_core import to_jsonable_python

from ligui.core.errors import UsageError
from ligui.core.screenshot import Screenshot
from ligui.core.secrets import Secrets

MAX_CHARACTERS = 200_000
MAX_PICTURES = 8

_PICTURE_SUFFIXES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp"}


def attach(values: Mapping[str, Any], secrets: Secrets, edge: int) -> list[UserContent]:
    if not isinstance(values, Mapping):
        raise UsageError('attach takes names with their values, such as attach={"orders": table}.')
    content: list[UserContent] = []
    for name, value in values.items():
        try:
            picture = _picture(value, edge)
            text = "" if picture else _text(value)
        except (OSError, UnicodeError) as error:
            raise UsageError(f'Cannot attach "{name}": {error}. Attach UTF-8 text, a picture or a table.') from None
        if len(text) > MAX_CHARACTERS:
            raise UsageError(
                f'"{name}" is over the limit of {MAX_CHARACTERS:,} characters for an attachment. '
                "Attach a part of it, or run a table row by row with batch()."
            )
        content.append(secrets.redact(f"<attachment name={json.dumps(name)}>\n{text}\n</attachment>"))
        content += [picture] if picture else []
    if sum(isinstance(item, BinaryContent) for item in content) > MAX_PICTURES:
        raise UsageError(f"At most {MAX_PICTURES} pictures can be attached to a task.")
    return content


def _picture(value: Any, edge: int) -> BinaryContent | None:
    if isinstance(value, Screenshot):
        value = value.data
    if isinstance(value, bytes):
        value = Image.open(io.BytesIO(value))
    elif isinstance(value, Path) and value.suffix.lower() in _PICTURE_SUFFIXES:
        value = Image.open(value)
    if not isinstance(value, Image.Image):
        return None
    image, encoded = value.convert("RGBA"), io.BytesIO()
    image.thumbnail((edge, edge))
    image.save(encoded, "PNG")
    return BinaryContent(encoded.getvalue(), media_type="image/png")


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Path):
        with value.open(encoding="utf-8-sig") as file:
            return file.read(MAX_CHARACTERS + 1)
    if hasattr(value, "to_csv") and hasattr(value, "index"):
        # Each row takes a character at least, so more rows than this cannot fit.
        rows = value.head(MAX_CHARACTERS + 1)
        numbered = value.index.dtype.kind == "i" and value.index.name is None
        return str(rows.to_csv(index=not numbered, lineterminator="\n"))
    return json.dumps(to_jsonable_python(value, fallback=str), ensure_ascii=False)
