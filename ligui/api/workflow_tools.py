"""Workflows as tools, which an agent or an MCP client runs in one call, asked once."""

import json
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from ligui.core.caller import Caller
from ligui.core.elements import quote
from ligui.core.errors import BadArguments, Delivery, LiguiError, ToolError, UsageError
from ligui.core.events import Status
from ligui.core.tool import Action, Effect, Fill, Result, Tool, Toolset
from ligui.store.files import write_atomically
from ligui.surface.toolset import SurfaceToolset
from ligui.tools.skills.catalogue import Catalogue
from ligui.workflows.templates import texts

if TYPE_CHECKING:
    from ligui.api.workflow import Workflow
    from ligui.workflows.parameters import Parameter

FILE_NAME = "workflow.yaml"


class _Values(BaseModel):
    model_config = ConfigDict(extra="allow", defer_build=True)


class WorkflowTools(Toolset):
    """Runs on the desktop and the browser among `beside`, and opens its own for a call that needs another."""

    def __init__(self, find: Callable[[], Sequence["Workflow"]], beside: Sequence[Toolset] = ()) -> None:
        self.beside = beside
        self._find = find
        super().__init__(self._list())

    async def begin(self, caller: Caller) -> None:
        self.tools = self._list()

    def _list(self) -> list[Tool]:
        tools = {
            tool_name(flow.name): Tool(
                tool_name(flow.name), _description(flow), _Values, partial(self._prepare, flow), False, _schema(flow)
            )
            for flow in self._find()
        }
        return list(tools.values())

    async def _prepare(self, flow: "Workflow", arguments: _Values, caller: Caller) -> Action:
        try:
            values = flow.check(arguments.model_extra or {})
        except UsageError as error:
            raise BadArguments(str(error)) from None
        if missing := [name for name in flow.secrets if name not in caller.secrets.names]:
            raise ToolError(f'Not run: the workflow needs the secret "{missing[0]}", which the person must declare.')

        async def send(_: Fill) -> Result:
            return await self._run(flow, values, caller)

        shown = ", ".join(
            f"{name}={quote(value) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
            for name, value in values.items()
        )
        summary = f"Run the workflow {quote(flow.name)}" + (f" with {shown}" if shown else "")
        return Action(summary=summary, effect=Effect.WORKFLOW, send=send, caution=_caution(flow))

    async def _run(self, flow: "Workflow", values: dict[str, Any], outer: Caller) -> Result:
        from ligui.api.workflow_run import bind_secrets, make_surface, surfaces_for
        from ligui.workflows.course import Course
        from ligui.workflows.replay import Replay

        caller = Caller(kind="workflow", refuses=outer.refuses).join(outer)
        bind_secrets(flow.script, caller.secrets)
        shared = [toolset for toolset in self.beside if isinstance(toolset, SurfaceToolset)]
        async with AsyncExitStack() as stack:
            for name in flow.surfaces - {toolset.name for toolset in shared}:
                shared.append(make_surface(name))
                stack.push_async_callback(shared[-1].close)
            replay = Replay(Course.of(flow.script, values), surfaces_for(flow, shared), caller)
            ending = await replay.run()
        if ending.status not in (Status.DONE, Status.UNVERIFIED):
            raise ToolError(ending.answer, delivery=Delivery.UNKNOWN if replay.acted else Delivery.NOT_SENT)
        read = f" It read: {json.dumps(ending.output, ensure_ascii=False)}" if ending.output else ""
        return Result(f"The workflow ended as {ending.status}: {quote(ending.answer)}.{read}", ending.output)


def saved_workflows_toolset(toolsets: Sequence[Toolset], workspace: Path | None = None) -> WorkflowTools:
    """A tool for each skill that holds a workflow. They are looked for again at the start of each run."""
    return WorkflowTools(lambda: list(_saved(Catalogue(workspace))), toolsets)


def save_skill(flow: "Workflow", name: str, description: str) -> Path:
    from ligui.workflows.document import write_script

    script = flow.script.model_copy(update={"name": name, "description": description})
    takes = ", ".join(f"`{parameter}`" for parameter in flow.parameters) or "no parameters"
    options = "".join(f" --param {parameter}=..." for parameter in flow.parameters)
    body = (
        f"This task is recorded as a workflow, so do not work through it by hand.\n\n"
        f"Call the tool `{tool_name(name)}` once, with {takes}.\n"
        f"Without that tool, run `ligui replay {FILE_NAME}{options}` in this skill's folder.\n\n"
        "If it halts, the message names the step and says whether anything was sent. "
        "Look before you finish by hand, and never run it again for the same values unless nothing was sent.\n"
    )
    folder = Catalogue().save(name, description or f"Runs the recorded workflow {name}.", body)
    write_atomically(folder / FILE_NAME, write_script(script).encode())
    return folder


def tool_name(name: str) -> str:
    return f"workflow_{re.sub(r'[^A-Za-z0-9]+', '_', name)}"[:64]


def _saved(catalogue: Catalogue) -> Iterator["Workflow"]:
    for name, folder in catalogue.folders().items():
        if (folder / FILE_NAME).is_file():
            from ligui.api.workflow import Workflow

            try:
                flow = Workflow.load(folder)
            except LiguiError as error:
                warnings.warn(f'The workflow of the skill "{name}" is left out. {error}', stacklevel=1)
                continue
            flow.script = flow.script.model_copy(update={"name": name})
            yield flow


def _caution(flow: "Workflow") -> str | None:
    """One approval covers all its steps, so the person is told of the programs that it starts."""
    launches = [step for step, _ in flow.script.walk() if getattr(step, "verb", "") == "desktop.launch"]
    commands = [quote(" ".join(text for _, text in texts(step.model_dump()["arguments"]))) for step in launches]
    return f"It launches {', '.join(commands)}." if commands else None


def _description(flow: "Workflow") -> str:
    returns = f" Returns: {', '.join(flow.outputs)}." if flow.outputs else ""
    return f"A recorded workflow, done in one call. {flow.script.description}".strip() + returns


def _schema(flow: "Workflow") -> dict[str, Any]:
    required = [name for name, parameter in flow.parameters.items() if parameter.default is None]
    properties = {name: _property(parameter) for name, parameter in flow.parameters.items()}
    return {"type": "object", "properties": properties, "required": required}


def _property(parameter: "Parameter") -> dict[str, Any]:
    said = " ".join(filter(None, [parameter.description, parameter.example and f"Example: {parameter.example}"]))
    schema: dict[str, Any] = {"type": "string"}
    if parameter.fields:
        fields = dict.fromkeys(parameter.fields, schema)
        schema = {"type": "object", "properties": fields, "required": list(fields)}
    if parameter.fields is not None:
        schema = {"type": "array", "items": schema}
    return schema | ({"description": said} if said else {})
