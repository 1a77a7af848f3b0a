"""One agent, talked to turn by turn."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

from ligui.api.agent import Agent
from ligui.api.run import Run
from ligui.api.toolsets import DEFAULT_TOOLS
from ligui.chat.checkpoints import Checkpoint
from ligui.chat.front import Front
from ligui.core.errors import MissingCredential, UsageError

CHAT_TOOLS = (*DEFAULT_TOOLS, "files", "shell")


class Chat:
    def __init__(self, front: Front, make_agent: Callable[[], Agent]) -> None:
        self.front = front
        self.checkpoints: dict[str, Checkpoint] = {}
        """By run id, for the turns of this process."""
        self._make_agent = make_agent

    @cached_property
    def agent(self) -> Agent:
        return self._make_agent()

    def turn(self, prompt: str, attach: Mapping[str, Any] | None = None) -> Run:
        agent = self.agent
        earlier, checkpoint = agent.last_run, Checkpoint(agent.toolbox.workspace)
        try:
            with checkpoint.watching(agent.toolbox):
                return agent.run(prompt, attach=attach)
        finally:
            if agent.last_run and agent.last_run is not earlier:
                self.checkpoints[agent.last_run.id] = checkpoint

    def last_run(self) -> Run | None:
        """Of this conversation, which may have been resumed or rewound."""
        turns, latest = self.agent.conversation.turns, self.agent.last_run
        if not turns:
            return None
        return latest if latest and latest.id == turns[-1].run_id else Run.load(turns[-1].run_id)

    def model_name(self) -> str:
        from ligui.models.choice import default_model

        model = self.agent.model
        try:
            return default_model() if model is None else model if isinstance(model, str) else model.model_name
        except MissingCredential:
            return "no model has a key"

    def approval_name(self) -> str:
        approval = self.agent.approval
        return approval if isinstance(approval, str) else "a function" if callable(approval) else "a policy"

    def require_last_run(self) -> Run:
        if (run := self.last_run()) is None:
            raise UsageError("This conversation has no turn yet. Write a prompt first, or use /resume.")
        return run
