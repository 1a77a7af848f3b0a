"""A conversation's history, saved so that another process can go on with it."""

import time
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, ToolReturnPart

from ligui.core.errors import UsageError
from ligui.journal.log import conversations_folder, new_run_id
from ligui.loop.context import without_screenshots
from ligui.store.files import write_atomically
from ligui.store.versions import check_version

VERSION = 1

_UNANSWERED = "The run was cut off here, so whether this took effect is unknown. Look before doing it again."


class Turn(BaseModel):
    task: str
    run_id: str


class Summary(BaseModel):
    """As much of a saved conversation as a list of them shows."""

    version: int | None = VERSION
    id: str = Field(default_factory=new_run_id)
    updated: float = Field(default_factory=time.time)
    turns: list[Turn] = []

    @property
    def title(self) -> str:
        return self.turns[0].task if self.turns else ""


class Conversation(Summary):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    messages: list[ModelMessage] = Field(default_factory=list, repr=False)
    turn_start: int = 0
    """Where the last turn's task stands in `messages`."""
    has_read_outside: bool = False

    @classmethod
    def load(cls, conversation_id: str) -> "Conversation":
        """By its id, a part of it that no other has, or "last"."""
        files = _files()
        found = files[:1] if conversation_id == "last" else [file for file in files if conversation_id in file.stem]
        if len(found) != 1:
            problem = f"{len(found)} conversations match" if found else "No conversation has the id"
            raise UsageError(f'{problem} "{conversation_id}". Agent.conversations() and /resume list them.')
        data = found[0].read_bytes()
        try:
            check_version(Summary.model_validate_json(data).version, VERSION, found[0])
            return cls.model_validate_json(data)
        except ValidationError:
            raise UsageError(f"{found[0]} is damaged. Start a new conversation.") from None

    def save(self) -> None:
        """Without screenshots: they are stale by the time it is resumed, and the journal has them."""
        self.updated = time.time()
        saved = self.model_copy(update={"messages": [without_screenshots(message) for message in self.messages]})
        write_atomically(conversations_folder() / f"{self.id}.json", saved.model_dump_json().encode())

    def begin_turn(self, turn: Turn, request: ModelRequest) -> None:
        last = self.messages[-1] if self.messages else None
        if isinstance(last, ModelResponse) and last.tool_calls:
            results = [ToolReturnPart(call.tool_name, _UNANSWERED, call.tool_call_id) for call in last.tool_calls]
            self.messages.append(ModelRequest(results))
        self.turns.append(turn)
        self.turn_start = len(self.messages)
        self.messages.append(request)

    def before_last_turn(self) -> "Conversation":
        """A new conversation that ends where this one's last turn began."""
        messages = self.messages[: self.turn_start]
        starts = [index for index, message in enumerate(messages) if (message.metadata or {}).get("turn")]
        return Conversation(
            turns=self.turns[:-1],
            messages=messages,
            turn_start=max(starts, default=0),
            has_read_outside=self.has_read_outside,
        )


def saved_conversations() -> Iterator[Summary]:
    """Newest first. A damaged file is left out."""
    for file in _files():
        try:
            yield Summary.model_validate_json(file.read_bytes())
        except ValidationError:
            continue


def _files() -> list[Path]:
    return sorted(conversations_folder().glob("*.json"), key=lambda file: file.stat().st_mtime_ns, reverse=True)
