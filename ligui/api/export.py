"""From an agent to a DeepSeek Harness bundle, and from a bundle's blueprint back to toolsets."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from pydantic import RootModel

import ligui
from ligui.api.browser import browser_toolset
from ligui.api.desktop import desktop_toolset
from ligui.api.memory import memory_toolset
from ligui.api.toolsets import DEFAULT_TOOLS, Toolbox
from ligui.api.workflow import Workflow
from ligui.api.workflow_tools import tool_name
from ligui.core.errors import SetupError, ToolError, UsageError
from ligui.core.secrets import Secret, Secrets
from ligui.core.tool import Tool, Toolset
from ligui.dispatch.approvers import policy_for
from ligui.dispatch.policy import Policy
from ligui.export.bundle import Files, bundle_files, write_bundle
from ligui.export.functions import address_of, function_at
from ligui.export.manifest import Blueprint, Function, Manifest, SecretHome
from ligui.export.skin import TITLE
from ligui.export.tools import GUARDED, listing
from ligui.loop.persona import instructions
from ligui.models.keys import guard_all_keys
from ligui.tools.browser.toolset import BrowserToolset
from ligui.tools.desktop.toolset import DesktopToolset
from ligui.tools.memory.toolset import MemoryToolset

if TYPE_CHECKING:
    from ligui.api.agent import Agent

_NAMES = {DesktopToolset: "computer", BrowserToolset: "browser", MemoryToolset: "memory"}


def export_agent(agent: "Agent", folder: Path) -> Path:
    guard_all_keys()  # So that a key counts as a secret below.
    blueprint = _blueprint_of(agent)
    if leaking := [name for name, text in blueprint.workflows.items() if agent.secrets.shown_in(text)]:
        raise UsageError(f"The workflow {leaking[0]} holds a secret. Write its {{{{placeholder}}}} there instead.")
    return export(blueprint, folder, agent.secrets)


def export(blueprint: Blueprint, folder: Path, secrets: Secrets | None = None) -> Path:
    folder = folder.expanduser().absolute()
    write_bundle(files_for(blueprint, secrets), folder)
    return folder


def files_for(blueprint: Blueprint, secrets: Secrets | None = None) -> Files:
    guard_all_keys()
    redact = (secrets or secrets_of(blueprint)).redact
    blueprint = blueprint.model_copy(update={"instructions": redact(blueprint.instructions)})
    policy = policy_for(blueprint.approval)
    manifest = Manifest(
        python=sys.executable,
        policy=replace(policy, grant_scope=policy.grant_scope or blueprint.grant_scope),
        agent=blueprint,
        title=TITLE,
        persona=instructions(sees=True, space="image", secret_names=(), can_give_up=False),
        guarded=list(GUARDED),
        tools=redact(listing(toolsets_of(blueprint))),
    )
    return bundle_files(manifest, ligui.__version__)


def toolsets_of(blueprint: Blueprint) -> Sequence[Toolset]:
    """Nothing is started. Whoever uses them closes them."""
    names = DEFAULT_TOOLS if blueprint.toolsets is None else blueprint.toolsets
    own_memory = {"memory": memory_toolset(blueprint.memory_path, blueprint.workspace)} if blueprint.memory_path else {}
    tools = [
        *(own_memory.get(name, name) for name in names),
        *map(_function_or_excuse, blueprint.functions),
        *map(Workflow.from_yaml, blueprint.workflows.values()),
    ]
    desktop = desktop_toolset(blueprint.desktop, **blueprint.desktop_settings)
    browser = browser_toolset(
        blueprint.browser_profile, headless=blueprint.browser_headless, workspace=blueprint.workspace
    )
    return Toolbox(tools, desktop, browser, blueprint.workspace).toolsets


def secrets_of(blueprint: Blueprint) -> Secrets:
    return Secrets(
        {
            name: Secret(os.environ.get(name) or partial(_unset, name), home.site, home.app)
            for name, home in blueprint.secrets.items()
        }
    )


def _blueprint_of(agent: "Agent") -> Blueprint:
    blueprint = Blueprint(
        model=agent.model if isinstance(agent.model, str) else None,
        # A function cannot travel, so in dsh the person is asked in its stead.
        approval=agent.approval if isinstance(agent.approval, str | Policy) else "ask",
        instructions=agent.instructions,
        space=agent.space,
        workspace=None if agent.toolbox.workspace == Path.cwd().resolve() else str(agent.toolbox.workspace),
        secrets={name: SecretHome(site=s.site, app=s.app) for name, s in agent.secrets.declared.items()},
    )
    names = []
    for choice in agent.toolbox.chosen:
        if isinstance(choice, str):
            names.append(choice)
        elif name := _NAMES.get(type(getattr(choice, "toolset", choice))):
            names.append(name)
        elif isinstance(choice, Workflow):
            blueprint.workflows[f"{tool_name(choice.name)}.yaml"] = choice.to_yaml()
        else:
            blueprint.functions.append(address_of(choice))
    blueprint.toolsets = list(dict.fromkeys(names))
    for toolset in agent.toolbox.toolsets:
        _note_settings(blueprint, toolset, agent.toolbox)
    return blueprint


def _note_settings(blueprint: Blueprint, toolset: Toolset, toolbox: Toolbox) -> None:
    """Only what differs from the defaults, so that the rest follows the machine that runs the bundle."""
    if isinstance(toolset, DesktopToolset):
        usual = desktop_toolset().settings.model_dump(mode="json")
        settings = toolset.settings.model_dump(mode="json")
        blueprint.desktop_settings = {name: value for name, value in settings.items() if value != usual[name]}
        blueprint.desktop = "auto" if toolbox.desktop == "auto" and "computer" in toolbox.chosen else toolset.kind
    elif isinstance(toolset, BrowserToolset):
        blueprint.browser_profile = toolset.profile.name if toolset.profile else None
        blueprint.browser_headless = toolset.settings.headless
    elif isinstance(toolset, MemoryToolset) and toolset.file.path != memory_toolset().file.path:
        blueprint.memory_path = str(toolset.file.path)


def _function_or_excuse(address: Function) -> Any:
    """On another machine one missing module must not take the other tools with it."""
    try:
        return function_at(address)
    except SetupError as error:
        problem = str(error)

    async def refuse(*_: object) -> NoReturn:
        raise ToolError(problem)

    return Tool(address.name, problem, RootModel[Any], refuse, given_schema={"type": "object", "properties": {}})


def _unset(name: str) -> str:
    raise ToolError(f'The secret "{name}" has no value. Set the environment variable {name}, and start dsh again.')
