"""A script is a list of replies, played one for each request."""

import itertools
import json
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias
from uuid import uuid4

ASIDE = "A scripted summary."
"""The answer to a request without tools, such as one for a title or a summary."""


@dataclass
class Message:
    role: Literal["user", "assistant"]
    texts: list[str] = field(default_factory=list)
    images: int = 0
    calls: list[str] = field(default_factory=list)
    """The ids of its tool calls."""
    results: list[tuple[str, str]] = field(default_factory=list)
    """Each tool result's call id and text."""
    reasoning: bool = False


@dataclass(repr=False)
class Request:
    """What a model was sent, the same in every protocol."""

    model: str
    system: str
    messages: list[Message]
    schemas: dict[str, dict[str, Any]]
    body: Any = None
    """The JSON as it came; for a `ScriptedModel`, pydantic-ai's messages."""
    raw: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Request to {self.model}: {len(self.messages)} messages, {self.images} images>"

    @property
    def tools(self) -> list[str]:
        return list(self.schemas)

    @property
    def images(self) -> int:
        return sum(message.images for message in self.messages)

    @property
    def text(self) -> str:
        """The system text, and the text of every message and tool result."""
        return "\n".join([self.system, *_texts(self.messages)])

    @property
    def latest(self) -> str:
        """All text since the model last spoke."""
        return "\n".join(_texts(self._since_reply()))

    @property
    def results(self) -> list[str]:
        """What the calls of the last reply returned."""
        return [text for message in self._since_reply() for _, text in message.results]

    def _since_reply(self) -> list[Message]:
        return list(itertools.takewhile(lambda message: message.role == "user", reversed(self.messages)))[::-1]


def _texts(messages: list[Message]) -> Iterator[str]:
    for message in messages:
        yield from (text for _, text in message.results)
        yield from message.texts


@dataclass(frozen=True)
class Part:
    kind: Literal["text", "thinking", "call"]
    content: str
    """For a call, its arguments as JSON."""
    tool: str = ""
    id: str = ""


class Refusal(Exception):
    def __init__(self, message: str, status: int = 400, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers: dict[str, str] = {}
        if retry_after is not None:
            whole = retry_after == int(retry_after)
            self.headers = (
                {"retry-after": str(int(retry_after))} if whole else {"retry-after-ms": f"{retry_after * 1000:g}"}
            )


class Broken(Exception):
    """The stream ends here."""


@dataclass(frozen=True)
class Turn:
    parts: list[Part]
    ending: Literal["whole", "dropped", "length", "error"] = "whole"

    @property
    def calls(self) -> list[Part]:
        return [part for part in self.parts if part.kind == "call"]

    @property
    def tokens(self) -> int:
        return sum(len(part.content) for part in self.parts) // 4 + 1

    def pieces(self, part: Part) -> list[str]:
        """As they are streamed. The last part of a cut-off reply lacks its second half."""
        pieces = re.findall(r".{1,12}", part.content, re.DOTALL)
        return pieces[: len(pieces) // 2 + 1] if self.ending != "whole" and part is self.parts[-1] else pieces

    def break_after(self, part: Part) -> None:
        if self.ending in ("dropped", "error") and part is self.parts[-1]:
            raise Broken


Said: TypeAlias = str | Part | Sequence[str | Part]
Item: TypeAlias = "Said | Turn | Refusal | Callable[[Request], Item]"


def call(tool: str, arguments: dict[str, Any] | str | None = None, /, **named: Any) -> Part:
    """A tool call. A string is sent as it stands, so it may be broken JSON."""
    written = arguments if isinstance(arguments, str) else json.dumps((arguments or {}) | named, ensure_ascii=False)
    return Part("call", written, tool)


def thinking(text: str) -> Part:
    return Part("thinking", text)


def http_error(status: int, message: str = "A scripted failure.", retry_after: float | None = None) -> Refusal:
    return Refusal(message, status, retry_after)


def cut_off(reply: Said, by: Literal["dropped", "length", "error"] = "dropped") -> Turn:
    """A reply that ends early: the stream just stops, meets the token limit, or ends in an error event."""
    return Turn(_parts(reply), by)


def _parts(reply: Said) -> list[Part]:
    said = [reply] if isinstance(reply, str | Part) else reply
    return [Part("text", part) if isinstance(part, str) else part for part in said]


class Script:
    def __init__(self, items: Iterable[Item]) -> None:
        self._items = iter([items] if isinstance(items, str | Part) else items)
        self._lock = threading.Lock()

    def answer(self, request: Request) -> Turn:
        if not request.tools:
            return Turn(_parts(ASIDE))
        with self._lock:
            item = next(self._items, Refusal("The script has no more replies."))
        while callable(item):
            item = item(request)
        if isinstance(item, Refusal):
            raise item
        turn = item if isinstance(item, Turn) else Turn(_parts(item))
        return Turn([Part(p.kind, p.content, p.tool, f"{p.kind}_{uuid4().hex[:12]}") for p in turn.parts], turn.ending)
