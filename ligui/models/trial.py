"""Two small requests that show whether a model can do what a run needs."""

import io
import time
from collections.abc import Callable

from PIL import Image
from pydantic_ai.messages import BinaryContent, ModelMessage, ModelRequest, ToolReturnPart, UserPromptPart

from ligui.core.checks import Check
from ligui.core.events import Event, Events, Notice
from ligui.core.secrets import Secrets
from ligui.core.tool import Action, Arguments, Tool
from ligui.models.client import ModelClient, Reply
from ligui.models.failures import plain

_SYSTEM = "You are checking a connection. Be brief."
_TASK = "Call the screenshot tool once. Then say in one English word which colour fills the screen."


class _Screen(Arguments):
    screen: int = 1


async def _never_run(*_: object) -> Action:
    raise AssertionError("The trial answers its own tool.")


_TOOLS = [Tool("screenshot", "Look at the screen.", _Screen, _never_run)]


async def try_model(client: ModelClient, tell: Callable[[str], None]) -> list[Check]:
    def hear(event: Event) -> None:
        if isinstance(event, Notice):
            tell(event.text)

    events = Events(Secrets())
    with events.heard_by(hear):
        try:
            return await _converse(client, events)
        finally:
            await client.close()


async def _converse(client: ModelClient, events: Events) -> list[Check]:
    await client.open()
    started = time.monotonic()
    messages: list[ModelMessage] = [ModelRequest([UserPromptPart(_TASK)])]
    first = await client.reply(_SYSTEM, messages, _TOOLS, events)
    answers = Check("answers", True, f"in {time.monotonic() - started:.1f} s")
    if not first.calls:
        mend = "Pick a model that calls tools. llama-server needs --jinja, and vLLM --enable-auto-tool-choice."
        return [answers, Check("calls tools", False, _said(first), mend)]
    shown = ["The screen:", _green()] if client.traits.sees else "The screen is green."
    messages += [first.response, ModelRequest([ToolReturnPart(call.tool, shown, call.id) for call in first.calls])]
    second = await client.reply(_SYSTEM, messages, _TOOLS, events)
    understood = "green" in second.text.lower()
    if client.traits.sees:
        mend = f'If it is text-only, put this in ligui.yml: models: {{"{client.name}": {{sees: false}}}}'
        last = Check("sees images", understood, _said(second), mend)
    else:
        last = Check("reads results", understood, _said(second), "Pick a stronger model.")
    return [answers, Check("calls tools", True, plain(first.calls[0].tool)), last]


def _said(reply: Reply) -> str:
    return f'it said "{plain(reply.text)}"'


def _green() -> BinaryContent:
    Image.new("RGB", (320, 180), (0, 170, 0)).save(data := io.BytesIO(), "JPEG")
    return BinaryContent(data.getvalue(), media_type="image/jpeg")
