"""One task for a model, from its opening message to its end."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic_ai.messages import ModelRequest, UserContent, UserPromptPart

from ligui.core.approval import Approver
from ligui.core.caller import Caller
from ligui.core.events import Notice, RunFinished
from ligui.core.tool import Toolset
from ligui.dispatch.dispatcher import Dispatcher
from ligui.dispatch.policy import Policy
from ligui.loop.agent_loop import AgentLoop
from ligui.loop.conversation import Conversation, Turn
from ligui.loop.dialogue import Dialogue
from ligui.loop.endings import Endings
from ligui.loop.limits import Limits
from ligui.loop.persona import instructions
from ligui.models.client import ModelClient


@dataclass(kw_only=True)
class Task:
    text: str
    client: ModelClient
    caller: Caller
    toolsets: Sequence[Toolset]
    policy: Policy
    approver: Approver | None
    conversation: Conversation = field(default_factory=Conversation)
    attached: Sequence[UserContent] = ()
    endings: Endings = field(default_factory=Endings)
    limits: Limits = field(default_factory=Limits)
    instructions: str = ""

    async def perform(self, run_id: str) -> RunFinished:
        caller, conversation = self.caller, self.conversation
        await self.client.open()
        self._say_if_unpriced()
        caller.has_read_outside |= conversation.has_read_outside or bool(self.attached)
        system = instructions(
            sees=caller.sees, space=caller.space, secret_names=caller.secrets.names, extra=self.instructions
        )
        dispatcher = Dispatcher([*self.toolsets, self.endings], caller, self.policy, self.approver)
        async with dispatcher.session():
            text = caller.secrets.redact(self.text)
            conversation.begin_turn(Turn(task=text, run_id=run_id), await self._opening(text))
            dialogue = Dialogue(self.client, conversation, caller.secrets.redact(system), caller)
            try:
                return await AgentLoop(dialogue, dispatcher, self.endings, self.limits).run()
            finally:
                conversation.has_read_outside = caller.has_read_outside
                dialogue.save()

    async def _opening(self, text: str) -> ModelRequest:
        briefings = [await toolset.briefing(text) for toolset in self.toolsets]
        briefing = self.caller.secrets.redact("\n\n".join(filter(None, briefings)))
        content = [*([briefing] if briefing else []), *self.attached, text]
        return ModelRequest([UserPromptPart(content if len(content) > 1 else text)], metadata={"turn": True})

    def _say_if_unpriced(self) -> None:
        if self.limits.max_cost is not None and not self.client.priced:
            message = f"max_cost cannot hold: the price of {self.client.name} is unknown. max_steps still does."
            warnings.warn(message, stacklevel=1)
            self.caller.events.emit(Notice(message))
