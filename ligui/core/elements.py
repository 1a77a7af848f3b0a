"""What is on a surface (`Element`), where input goes (`Place`), and a target that lasts (`Locator`)."""

import json
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ligui.core.geometry import Box

FIELD_ROLES = frozenset(
    {"textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider", "checkbox", "radio", "switch"}
)
"""Roles that hold a value which a form would submit."""

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def quote(text: str) -> str:
    """Outside text as one quoted line, with nothing in it that can forge a line or drive a terminal."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)


def printable(text: str) -> str:
    """Outside text for a terminal: lines and tabs stay, and every other control code is spelt out."""
    return _CONTROL_CODES.sub(lambda found: json.dumps(found[0])[1:-1].replace("\x7f", "\\u007f"), text)


def origin_of(url: str) -> str:
    """`https://shop.example:8443` for any address on that site; the bare scheme for `file:` and the like."""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    if parts.scheme in ("http", "https"):
        return f"{parts.scheme}://" + host.removesuffix(":443" if parts.scheme == "https" else ":80")
    return f"{parts.scheme}:" if parts.scheme else ""


@dataclass(slots=True)
class Element:
    role: str
    """An ARIA role on every backend, or "text" for plain text."""
    name: str = ""
    value: str | None = None
    """None where there is none, and always for a password."""
    box: Box | None = None
    states: tuple[str, ...] = ()
    """Such as focused, disabled, checked, selected, expanded, readonly, multiline, password, clickable."""
    depth: int = 0
    """Elements are listed in reading order, each followed by what it contains, one level deeper."""
    visible: bool = True
    ref: str = ""
    key: str = field(default="", repr=False)
    """The backend's own identity for it, which holds for as long as the element exists."""

    def __str__(self) -> str:
        return f"{self.role} {quote(self.name)}" if self.name else self.role


@dataclass(frozen=True)
class Place:
    """The window or page that receives an input."""

    id: str = ""
    """Of the window or the tab."""
    title: str = ""
    app: str = ""
    url: str = ""
    """Of the frame that receives the input."""
    terminal: bool = False
    """Typing here runs commands, so no grant covers it."""
    private: bool = False
    """On the user's own screen, or in a browser profile that keeps logins."""

    @property
    def site(self) -> str:
        return origin_of(self.url)

    @property
    def scope(self) -> str:
        """What a grant or a secret is bound to."""
        return self.site or self.app

    def on_site(self, site: str) -> bool:
        """`site` is an origin, `host`, `host:port`, or `*.host` for a host and all below it."""
        if "://" in site or site.endswith(":"):
            return self.site == origin_of(site)
        here = urlsplit(self.site)
        host, site = here.hostname or "", site.lower()
        if site.startswith("*."):
            return f".{host}".endswith(site[1:])
        return bool(host) and site in (host, here.netloc)

    def in_app(self, app: str) -> bool:
        return bool(self.app) and self.app.casefold().removesuffix(".exe") == app.casefold().removesuffix(".exe")

    def __str__(self) -> str:
        return self.site or " ".join(filter(None, [self.app, self.title and quote(self.title)]))


@dataclass(frozen=True)
class Locator:
    """A target described so that it can be found again, in another process and on another day."""

    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}  # noqa: RUF012

    role: str | None = None
    name: str | None = None
    near: str | None = None
    """Text beside it or in its row, which tells it from others of the same role and name."""
    nth: tuple[int, int] | None = None
    """(2, 3) is the second of exactly three that nothing else tells apart."""
    text: str | None = None
    """Text that it shows, whatever its role; read by OCR where a window has no tree."""
    image: str | None = field(default=None, repr=False)
    """A base64 PNG of the target and its surroundings, for when it has neither name nor text."""
    offset: tuple[int, int] | None = None
    """The spot that was hit, in pixels from its top left corner, where that matters: a canvas, a slider."""
    app: str | None = None
    window: str | None = None
    site: str | None = None

    def __str__(self) -> str:
        label = self.text if self.name is None else self.name
        words = [self.role or ("picture" if self.image and not label else "element")]
        words += [quote(label)] if label else []
        words += [f"near {quote(self.near)}"] if self.near else []
        words += ["({} of {})".format(*self.nth)] if self.nth else []
        return " ".join(words)
