"""ligui's tools under the names that they have in dsh."""

from collections.abc import Sequence
from typing import Any

from ligui.core.errors import UsageError
from ligui.core.tool import Effect, Tool, Toolset
from ligui.tools.browser.toolset import BrowserToolset
from ligui.tools.memory.toolset import MemoryToolset
from ligui.tools.skills.toolset import SkillsToolset

GUARDED = {"bash": Effect.SHELL, "pwsh": Effect.SHELL, "write": Effect.WRITE, "edit": Effect.WRITE}
"""dsh's own tools that our policy judges too. A free shell could press Allow itself."""

_PREFIXES = {BrowserToolset: "mcp__browser__", MemoryToolset: "mcp__memory__"}
_TAKEN = {
    *GUARDED,
    *("ask_user_question", "create_goal", "exit_plan_mode", "get_goal", "glob", "grep", "interrupt_agent"),
    *("job_kill", "job_list", "job_output", "list_agents", "present", "read", "read_image", "run_code"),
    *("send_message", "skill", "subagent", "subagent_fork", "todo_write", "update_goal", "web_fetch", "web_search"),
    *("workflow", "working_directory"),
}


def named_for_dsh(toolsets: Sequence[Toolset]) -> dict[str, Tool]:
    tools: dict[str, Tool] = {}
    for toolset in toolsets:
        for tool in toolset.tools:
            name = _PREFIXES.get(type(toolset), "") + tool.name
            if name == "skill" and isinstance(toolset, SkillsToolset):
                continue  # dsh has its own, over the same folders.
            if name in _TAKEN or name in tools:
                raise UsageError(f'In dsh another tool is named "{name}". Rename yours.')
            tools[name] = tool
    return tools


def listing(toolsets: Sequence[Toolset]) -> list[dict[str, Any]]:
    tools = named_for_dsh(toolsets).items()
    return [{"name": name, "description": tool.description, "parameters": tool.schema} for name, tool in tools]
