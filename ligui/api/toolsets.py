"""From what a user passes as `tools=` to toolsets."""

import copy
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from ligui.api.mcp import mounted_servers
from ligui.api.workflow_tools import WorkflowTools, saved_workflows_toolset
from ligui.core.errors import UsageError, suggest
from ligui.core.tool import Tool, Toolset
from ligui.surface.toolset import SurfaceToolset

DEFAULT_TOOLS = ("computer", "browser", "memory", "skills")


class Toolbox:
    """Closes only what it made. A `Desktop` or `Browser` that was passed in stays open."""

    def __init__(
        self,
        tools: Sequence[Any] | None = None,
        desktop: Any = "auto",
        browser: Any = None,
        workspace: str | Path | None = None,
    ) -> None:
        self.workspace = Path(workspace or Path.cwd()).expanduser().resolve()
        if not self.workspace.is_dir():
            raise UsageError(f"The workspace {self.workspace} is not a folder. Make it, or name another.")
        self.chosen = list(DEFAULT_TOOLS if tools is None else [tools] if isinstance(tools, str) else tools)
        """As they were passed: names, functions and objects."""
        self.desktop, self.browser = desktop, browser
        self._made: list[Toolset] = []
        distinct = [c for n, c in enumerate(self.chosen) if not (isinstance(c, str) and c in self.chosen[:n])]
        self.toolsets = list(dict.fromkeys(map(self._toolset_for, distinct)))
        self.toolsets += self._configured()
        self._lend_surfaces()

    @property
    def surfaces(self) -> list[SurfaceToolset]:
        return [toolset for toolset in self.toolsets if isinstance(toolset, SurfaceToolset)]

    def on(self, surfaces: Sequence[SurfaceToolset]) -> "Toolbox":
        """The same tools on another desktop and browser."""
        other = copy.copy(self)
        other.toolsets = [*surfaces, *(toolset for toolset in self.toolsets if toolset not in self.surfaces)]
        other._lend_surfaces()
        return other

    async def close(self) -> None:
        async with AsyncExitStack() as stack:
            for toolset in self._made:
                stack.push_async_callback(toolset.close)

    def _toolset_for(self, choice: Any) -> Toolset:
        if isinstance(choice, str):
            return self._named(choice)
        if isinstance(toolset := getattr(choice, "toolset", choice), Toolset):
            return toolset
        if isinstance(choice, Tool):
            return Toolset([choice])
        if callable(choice):
            from ligui.tools.workspace.functions import function_tool

            return Toolset([function_tool(choice)])
        raise UsageError(f"{choice!r} cannot be a tool. Pass a toolset's name, a function or a Workflow.")

    def _named(self, name: str) -> Toolset:
        if name not in _MAKERS:
            raise UsageError(f'No toolset is named "{name}".{suggest(name, _MAKERS)} There are: {", ".join(_MAKERS)}.')
        given = {"computer": self.desktop, "browser": self.browser}.get(name)
        if isinstance(toolset := getattr(given, "toolset", given), Toolset):
            return toolset
        self._made.append(_MAKERS[name](self))
        return self._made[-1]

    def _lend_surfaces(self) -> None:
        """A workflow that runs as a tool works on the same desktop and browser as the other tools."""
        for position, toolset in enumerate(self.toolsets):
            if isinstance(toolset, WorkflowTools):
                self.toolsets[position] = lent = copy.copy(toolset)
                lent.beside = self.surfaces

    def _configured(self) -> list[Toolset]:
        """What the user has set up in the home: mounted MCP servers, and workflows saved as skills."""
        configured: list[Toolset] = [*mounted_servers()]
        configured += [saved_workflows_toolset(self.toolsets, self.workspace)] if "skills" in self.chosen else []
        self._made += configured
        return configured


def _computer(box: Toolbox) -> Toolset:
    from ligui.api.desktop import desktop_toolset

    return desktop_toolset(box.desktop)


def _browser(box: Toolbox) -> Toolset:
    from ligui.api.browser import browser_toolset

    return browser_toolset(workspace=box.workspace)


def _memory(box: Toolbox) -> Toolset:
    from ligui.api.memory import memory_toolset

    return memory_toolset(workspace=box.workspace)


def _skills(box: Toolbox) -> Toolset:
    from ligui.tools.skills.toolset import SkillsToolset

    return SkillsToolset(box.workspace)


def _files(box: Toolbox) -> Toolset:
    from ligui.tools.workspace.files import FilesToolset

    return FilesToolset(box.workspace)


def _shell(box: Toolbox) -> Toolset:
    from ligui.tools.workspace.shell import ShellToolset

    return ShellToolset(box.workspace)


_MAKERS: dict[str, Callable[[Toolbox], Toolset]] = {
    "computer": _computer,
    "browser": _browser,
    "memory": _memory,
    "skills": _skills,
    "files": _files,
    "shell": _shell,
}
