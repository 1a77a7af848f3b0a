"""What the bridge does for dsh. All of dsh's sessions share one desktop and one browser."""

import asyncio
import base64
import sys
from collections.abc import Sequence
from contextlib import AsyncExitStack, nullcontext
from dataclasses import replace
from functools import cache
from typing import Any

from ligui.api.export import secrets_of, toolsets_of
from ligui.core.caller import IMAGE_EDGE, Caller, SpaceName
from ligui.core.errors import SetupError
from ligui.core.events import Event, Notice
from ligui.core.tool import Call, Toolset
from ligui.dispatch.dispatcher import Dispatcher
from ligui.dispatch.policy import Rule
from ligui.dsh.card import Ask
from ligui.dsh.conversation import Conversation
from ligui.dsh.guarded import guarded_toolset
from ligui.dsh.messages import Brief, Model, Position, ToolCall
from ligui.export.manifest import Manifest
from ligui.export.tools import GUARDED, listing, named_for_dsh
from ligui.loop.persona import instructions
from ligui.mcp_client.toolset import McpToolset
from ligui.models.catalogue import traits_of
from ligui.models.keys import guard_all_keys
from ligui.store.settings import read_setting
from ligui.tools.desktop.toolset import DesktopToolset
from ligui.tools.skills.toolset import SkillsToolset

_NEED_NO_SURFACE = ("mcp__memory__", "save_skill", *GUARDED)


class Host:
    def __init__(self, manifest: Manifest) -> None:
        guard_all_keys()
        self._agent = manifest.agent
        self._secrets = secrets_of(self._agent)
        toolsets = toolsets_of(self._agent)
        observers = _windows_mcp(toolsets)
        self._toolsets = [*toolsets, *observers]
        looking = [Rule("allow", tool=f"mcp__{observer.name}__*") for observer in observers]
        self._policy = replace(manifest.policy, rules=(*manifest.policy.rules, *looking))
        self._conversations: dict[str, Conversation] = {}
        self._surfaces = asyncio.Lock()
        self._view_of = cache(self._look_up_view)

    async def describe(self) -> dict[str, Any]:
        """Mounted servers list their tools only when a run begins."""
        caller = Caller(secrets=self._secrets)
        with caller.events.heard_by(_print_notice):
            async with Dispatcher(self._toolsets, caller).session():
                return {"tools": self._secrets.redact(listing(self._toolsets)), "guarded": list(GUARDED)}

    def persona(self, model: Model) -> str:
        space, _ = self._view_of(model)
        names, extra = self._secrets.names, self._agent.instructions
        return instructions(sees=model.sees, space=space, secret_names=names, extra=extra, can_give_up=False)

    async def brief(self, given: Brief) -> str:
        guard_all_keys()  # One may have been saved in dsh's settings since the last turn.
        await self._conversation_at(given.position)
        briefing = [toolset for toolset in self._toolsets if not isinstance(toolset, SkillsToolset)]
        parts = [await toolset.briefing(given.task) for toolset in briefing]
        return self._secrets.redact("\n\n".join(filter(None, parts)))

    async def call(self, given: ToolCall, ask: Ask) -> dict[str, Any]:
        tool = named_for_dsh(self._toolsets).get(given.name)
        call = Call(tool.name if tool else given.name, given.arguments)
        async with nullcontext() if given.name.startswith(_NEED_NO_SURFACE) else self._surfaces:
            conversation = await self._conversation_at(given.position, in_mid_turn=True)
            caller = conversation.caller
            caller.sees, (caller.space, caller.image_edge) = given.model.sees, self._view_of(given.model)
            step = await conversation.call(call, given.position, given.mode, ask)
        reply: dict[str, Any] = {"ok": step.ok, "text": step.text, "stop": caller.control.stopped}
        if step.picture and caller.sees:
            reply["image"] = {
                "data": base64.b64encode(step.picture.data).decode(),
                "mediaType": step.picture.media_type,
            }
        return reply

    def redact(self, texts: list[str]) -> list[str]:
        return self._secrets.redact(texts)

    async def end(self, position: Position) -> None:
        if conversation := self._conversations.get(position.session):
            await conversation.end(position.turn)

    async def close(self) -> None:
        async with AsyncExitStack() as stack:
            for toolset in self._toolsets:
                stack.push_async_callback(toolset.close)
            for conversation in self._conversations.values():
                stack.push_async_callback(conversation.end)

    async def _conversation_at(self, position: Position, *, in_mid_turn: bool = False) -> Conversation:
        if position.session not in self._conversations:
            caller = Caller.model(secrets=self._secrets)
            # It began under an earlier process of ours, and what it read then is not known.
            caller.has_read_outside = in_mid_turn or position.turn > 1
            toolsets = [*self._toolsets, guarded_toolset()]
            self._conversations[position.session] = Conversation(toolsets, caller, self._policy)
        conversation = self._conversations[position.session]
        await conversation.reach(position)
        return conversation

    def _look_up_view(self, model: Model) -> tuple[SpaceName, int]:
        """dsh shrinks a larger picture, and every click would then miss."""
        traits = traits_of(model.provider, model.model)
        space = self._agent.space or read_setting("space", traits.space if model.sees else "image", SpaceName)
        return space, min(traits.image_edge, IMAGE_EDGE)


def _windows_mcp(toolsets: Sequence[Toolset]) -> list[McpToolset]:
    """Its tools that only look, where the desktop's settings choose it."""
    if not any(isinstance(t, DesktopToolset) and t.settings.observer == "windows-mcp" for t in toolsets):
        return []
    from ligui.tools.desktop.windows_mcp.server import LOOKING_TOOLS, settings_for

    try:
        return [McpToolset("windows", settings_for(LOOKING_TOOLS))]
    except SetupError as error:
        _print_notice(Notice(str(error)))
        return []


def _print_notice(event: Event) -> None:
    if isinstance(event, Notice):
        print(f"ligui: {event.text}", file=sys.stderr)
