"""`ligui.Agent`: a model, its tools and its conversation."""

import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ligui.api.run import Run
from ligui.api.session import Session
from ligui.api.toolsets import Toolbox
from ligui.core import runtime
from ligui.core.caller import Caller, SpaceName
from ligui.core.closing import Closing
from ligui.core.errors import UsageError
from ligui.core.events import RunFinished, Status
from ligui.core.secrets import Secrets, SecretSource
from ligui.core.tool import Toolset
from ligui.dispatch.approvers import Approval, approver_for, policy_for
from ligui.loop.limits import Limits
from ligui.store.settings import read_setting
from ligui.views.base import View

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from ligui.loop.conversation import Conversation, Summary
    from ligui.models.client import ModelClient


class Agent(Closing):
    """`model`, `effort`, `approval` and the limits can be changed between runs."""

    def __init__(
        self,
        model: "str | Model | None" = None,
        tools: Sequence[Any] | None = None,
        desktop: Any = "auto",
        approval: Approval = "ask",
        secrets: Mapping[str, SecretSource] | None = None,
        max_steps: int = 50,
        max_cost: float | None = None,
        *,
        max_time: float | None = None,
        effort: str | None = None,
        browser: Any = None,
        workspace: str | Path | None = None,
        instructions: str = "",
        space: SpaceName | None = None,
        view: View | None = None,
    ) -> None:
        self.model, self.effort, self.approval = model, effort, approval
        self.max_steps, self.max_cost, self.max_time = max_steps, max_cost, max_time
        self.instructions, self.space, self.view = instructions, space, view
        self.secrets = Secrets(secrets)
        policy_for(approval)
        Limits(max_steps, max_cost, max_time)
        self.toolbox = toolbox = Toolbox(tools, desktop, browser, workspace)
        self.last_run: Run | None = None
        self._conversation: Conversation | None = None
        self._caller = self._new_caller()
        # A cell that is run again replaces its agent, and the old one must let go of the browser's profile.
        weakref.finalize(self, lambda: runtime.Job(toolbox.close())).atexit = False

    def run(self, task: str, *, attach: Mapping[str, Any] | None = None, output: Any = None) -> Run:
        """Work until the task ends. Each run continues the conversation."""
        return self._start(task, attach, output, blocking=True).wait()

    async def arun(self, task: str, *, attach: Mapping[str, Any] | None = None, output: Any = None) -> Run:
        return await self.start(task, attach=attach, output=output).wait_async()

    def start(self, task: str, *, attach: Mapping[str, Any] | None = None, output: Any = None) -> Run:
        """Return at once, with a run that can be steered, paused, stopped and waited for."""
        return self._start(task, attach, output, blocking=False)

    def batch(self, prompt: str, table: Any, **options: Any) -> Any:
        """Run `prompt` once for each row, with the row's values in place of `{column}`."""
        from ligui.api.batch import run_agent_batch

        return run_agent_batch(self, prompt, table, **options)

    def export_dsh(self, folder: str | Path) -> Path:
        """Write this agent as a DeepSeek Harness bundle."""
        from ligui.api.export import export_agent

        return export_agent(self, Path(folder))

    @property
    def conversation(self) -> "Conversation":
        from ligui.loop.conversation import Conversation

        self._conversation = self._conversation or Conversation()
        return self._conversation

    @conversation.setter
    def conversation(self, conversation: "Conversation | None") -> None:
        self._require_idle()
        self._conversation, self._caller = conversation, self._new_caller()

    def new_conversation(self) -> None:
        self.conversation = None

    def resume(self, conversation_id: str = "last") -> Self:
        """Go on with a saved conversation."""
        from ligui.loop.conversation import Conversation

        self.conversation = Conversation.load(conversation_id)
        return self

    @staticmethod
    def conversations() -> "list[Summary]":
        """The saved ones, newest first, each with `id`, `title`, `updated` and `turns`."""
        from ligui.loop.conversation import saved_conversations

        return list(saved_conversations())

    def close(self) -> None:
        """Stop, and end the desktop, browser and servers that this agent started."""
        if self.last_run and self.last_run.status is Status.RUNNING:
            self.last_run.stop()
            self.last_run.wait()
        runtime.block(self.toolbox.close())

    def __repr__(self) -> str:
        return f"<Agent {self.model or 'with the default model'}>"

    def _start(self, text: str, attach: Mapping[str, Any] | None, output: Any, *, blocking: bool) -> Run:
        from ligui.models.choice import open_model

        if not isinstance(text, str) or not text.strip():
            raise UsageError(f"The task must be some text, not {text!r}.")
        self._require_idle()
        client = open_model(self.model, self.effort)

        from ligui.loop.attachments import attach as attachments
        from ligui.loop.endings import Endings
        from ligui.loop.task import Task
        from ligui.tools.workspace.asking import ASK_USER

        caller = self._suit(self._caller, client)
        toolsets = [*self.toolbox.toolsets, Toolset([ASK_USER])]
        session = Session(text, caller, toolsets, self.view, model=client.name, conversation=self.conversation.id)
        task = Task(
            text=text,
            client=client,
            caller=caller,
            toolsets=toolsets,
            policy=policy_for(self.approval),
            approver=approver_for(self.approval, session.view.approve),
            conversation=self.conversation,
            attached=attachments(attach or {}, self.secrets, client.traits.image_edge),
            endings=Endings(output),
            limits=Limits(self.max_steps, self.max_cost, self.max_time),
            instructions=self.instructions,
        )

        async def work(owner: Agent = self) -> RunFinished:  # The run keeps its agent, and so its tools, alive.
            try:
                ending = await task.perform(session.run.id)
                session.run.typed_output = task.endings.output if ending.status is Status.DONE else None
                return ending
            finally:
                await client.close()

        self.last_run = session.start(work, blocking=blocking)
        return self.last_run

    def _new_caller(self) -> Caller:
        return Caller.model(secrets=self.secrets, records=True)

    def _suit(self, caller: Caller, client: "ModelClient") -> Caller:
        caller.sees, caller.image_edge = client.traits.sees, client.traits.image_edge
        caller.space = self.space or read_setting("space", client.traits.space, SpaceName)
        return caller

    def _require_idle(self) -> None:
        if self.last_run and self.last_run.status is Status.RUNNING:
            raise UsageError(f"This agent is busy with run {self.last_run.id}. Wait for it, steer it or stop it.")
