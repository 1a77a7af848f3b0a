"""Outside text, made ready for the page: Markdown that can load and run nothing, diffs, bounded output."""

import re
from typing import Any

from markdown_it import MarkdownIt

from ligui.core.elements import quote

_LONGEST_PROSE = 50_000
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")
_KINDS = {"+": "added", "-": "removed", " ": "kept"}

# A picture would be fetched without a click, and could carry off what the model has read.
_markdown = MarkdownIt("js-default", {"breaks": True}).disable("image")


def markdown(text: str) -> str:
    return str(_markdown.render(bounded(text, _LONGEST_PROSE)))


def bounded(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}\n… and {len(text) - limit:,} more characters, which the run's record holds."


def visible(text: str) -> str:
    """With every character that could hide or reorder others spelt out."""
    return "".join(c if c.isprintable() or c in "\t\n" else quote(c)[1:-1] for c in text)


def diff_card(diff: str, limit: int) -> dict[str, Any]:
    """A unified diff as rows of kind, old line number, new line number and text."""
    rows: list[tuple[str, int | None, int | None, str]] = []
    path, old, new = "", 0, 0
    for line in diff.removesuffix("\n").split("\n"):
        kind, text = _KINDS.get(line[:1], "note"), visible(line.removesuffix("\r"))
        if hunk := _HUNK.match(line):
            old, new = map(int, hunk.groups())
            rows.append(("hunk", None, None, text))
        elif not rows and line.startswith(("--- ", "+++ ")):
            path = path if text[4:] == "/dev/null" else text[4:].removeprefix("b/")
        elif kind == "note":
            rows.append((kind, None, None, text))
        else:
            rows.append((kind, None if kind == "added" else old, None if kind == "removed" else new, text[1:]))
            old, new = old + (kind != "added"), new + (kind != "removed")
    counts = {kind: sum(row[0] == kind for row in rows) for kind in ("added", "removed")}
    return {"path": path, "rows": rows[:limit], "more": max(0, len(rows) - limit), **counts}
