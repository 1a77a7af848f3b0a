"""Windows-MCP's drawn tree as elements.

It does not escape names and values, so text on the screen can spell lines of the tree. A line counts only where
the grammar leaves no doubt that it starts an element, and where it is no part of a text known to be on the screen.
"""

import re
from collections.abc import Sequence

from ligui.core.elements import Element
from ligui.core.geometry import Box
from ligui.tools.desktop.windows.roles import CONTROL_TYPES

_INDENT = 4
_MOST_CARRIERS = 500
_BRANCH = re.compile(r'(?P<prefix>(?:    |│   )*)[├└]── (?:\((?P<x>-?\d+),(?P<y>-?\d+)\) )?(?P<kind>[^"\n]*) "')
_MARKS = r"(?:  \[(?:focused|password|(?:range|toggle|state|shortcut|v|h):[^\n\]]*)\])*"
_CONTAINER = re.compile(r'(?P<name>.*)"', re.DOTALL)
_CONTROL = re.compile(
    rf'(?P<name>(?:(?!"  \[action: ).)*)"  \[action: (?P<action>\w+)\](?P<before>{_MARKS})'
    rf'(?:  \[value:"(?P<value>.*)"\](?P<after>{_MARKS}))?',
    re.DOTALL,
)
_ROLE_BY_ACTION = {"fill": "textbox", "toggle": "checkbox", "slide": "slider"}
_STATE_BY_MARK = {
    "[focused]": "focused",
    "[password]": "password",
    "[toggle:on]": "checked",
    "[state:expanded]": "expanded",
}


def parse_tree(tree: str, screen_texts: Sequence[str] = ()) -> list[Element]:
    top, *lines = tree.split("\n")
    if top.strip() != "desktop":
        return []
    margin = len(top) - len(top.lstrip())
    spelt = "\n".join(text for text in screen_texts if "── " in text)
    return [element for record in _records(lines, spelt) if (element := _element(record, margin))]


def _records(lines: list[str], spelt: str) -> list[str]:
    """The lines, grouped so that each group is one element."""
    records: list[str] = []
    is_open = in_doubt = False
    for line in lines:
        branch = _BRANCH.match(line)
        if not is_open and branch and line[len(branch["prefix"]) : branch.end()] not in spelt:
            records.append(line)
            in_doubt = '"  [action: ' in line and '[value:"' not in line  # It must be whole as it stands.
        elif records:
            # After a whole element, a line that starts none shows that an earlier one only seemed to end.
            in_doubt = in_doubt or not is_open
            records[-1] += f"\n{line}"
        is_open = bool(records) and not (line.endswith(('"', "]")) and _close(records, in_doubt))
        in_doubt = in_doubt and is_open
    return records


def _close(records: list[str], in_doubt: bool) -> bool:
    """Whether the last record is whole. If in doubt, it may be the tail of an earlier one, and is joined to that."""
    for start in range(len(records) - 1, max(-1, len(records) - 1 - (_MOST_CARRIERS if in_doubt else 1)), -1):
        if _body(joined := "\n".join(records[start:])):
            records[start:] = [joined]
            return True
    return False


def _body(record: str) -> re.Match[str] | None:
    branch = _BRANCH.match(record)
    return branch and (_CONTROL if branch["x"] else _CONTAINER).fullmatch(record, branch.end())


def _element(record: str, margin: int) -> Element | None:
    branch, body = _BRANCH.match(record), _body(record)
    if not (branch and body):
        return None
    depth = max(0, len(branch["prefix"]) - margin) // _INDENT
    if not branch["x"]:
        return Element(CONTROL_TYPES.get(branch["kind"], "group") if depth else "window", body["name"], depth=depth)
    # Kinds are in the language of Windows; the action is always in English.
    role = CONTROL_TYPES.get(branch["kind"]) or _ROLE_BY_ACTION.get(body["action"], "generic")
    marks = f"{body['before']}{body['after'] or ''}".lower()
    states = tuple(state for mark, state in _STATE_BY_MARK.items() if mark in marks)
    value = None if "password" in states else body["value"] or ("" if role == "textbox" else None)
    box = Box.of_size(int(branch["x"]), int(branch["y"]), 1, 1)
    return Element(role, body["name"], value, box, states + ("clickable",) * (role == "generic"), depth)
