"""A conversation with a client, with no loop in between."""

import io
import json

from PIL import Image
from pydantic_ai.messages import BinaryContent, ModelMessagesTypeAdapter, ModelRequest, ToolReturnPart, UserPromptPart

from ligui.core.events import Events
from ligui.core.runtime import block
from ligui.core.secrets import Secrets
from ligui.core.tool import Arguments, Tool
from ligui.models.choice import open_model

RESULT = 'Clicked.\n- button "保存" [ref=e4]'


class Click(Arguments):
    name: str
    at: list[int] | None = None


CLICK = Tool("click", "Click a button.", Click, prepare=None)


def arguments(made):
    return json.loads(made.arguments) if isinstance(made.arguments, str) else made.arguments


def screenshot():
    Image.new("RGB", (64, 36), "red").save(data := io.BytesIO(), "JPEG")
    return BinaryContent(data.getvalue(), media_type="image/jpeg")


class Talk:
    def __init__(self, model=None, effort=None):
        self.client = open_model(model, effort)
        self.messages = [ModelRequest([UserPromptPart("Save the file.")])]
        self.events = []

    def heard(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    async def reply(self, tools=(CLICK,)):
        events = Events(Secrets())
        with events.heard_by(self.events.append):
            try:
                return await self.client.reply("Be exact.", self.messages, tools, events)
            finally:
                await self.client.close()

    def step(self):
        """One reply; each of its calls gets a text and a picture. The history is saved and loaded, as a resume does."""
        reply = block(self.reply())
        results = [ToolReturnPart(call.tool, [RESULT, screenshot()], call.id) for call in reply.calls]
        history = [*self.messages, reply.response, ModelRequest(results or [UserPromptPart("Go on.")])]
        self.messages = ModelMessagesTypeAdapter.validate_json(ModelMessagesTypeAdapter.dump_json(history))
        return reply
