"""One replay of a workflow: its surfaces, its session, its healer and what it leaves behind."""

import difflib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ligui.api.run import Run
from ligui.api.session import Session
from ligui.core.caller import TARGET_WAIT, Caller
from ligui.core.elements import Place, printable
from ligui.core.errors import Delivery, Halted, LiguiError, NobodyToAsk, ToolError, UsageError
from ligui.core.events import Event, RunFinished, Status, Step, StepFinished
from ligui.core.secrets import Secrets, SecretSource
from ligui.core.tool import Toolset
from ligui.dispatch.approvers import Approval, approver_for, policy_for
from ligui.surface.toolset import SurfaceToolset
from ligui.views.base import View
from ligui.views.choose import in_notebook
from ligui.workflows import calls
from ligui.workflows.course import Course
from ligui.workflows.document import write_script
from ligui.workflows.replay import Halt, Replay
from ligui.workflows.script import Act, Script

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from ligui.api.workflow import Workflow

Surfaces = dict[str, SurfaceToolset]

_HEALING_STEPS = 12


@dataclass(frozen=True)
class Options:
    secrets: Mapping[str, SecretSource] | None = None
    approval: Approval | None = None
    """With none, the steps are the user's own script and nobody is asked. A model's repair still asks."""
    heal: "bool | str | Model" = False
    wait: float = TARGET_WAIT
    view: View | None = None


@dataclass(frozen=True)
class Repair:
    """What a model did in place of halted steps. Nothing is saved until you save `workflow`."""

    workflow: "Workflow"
    diff: str

    def __str__(self) -> str:
        return self.diff


class WorkflowRun(Run):
    flow: "Workflow"
    halt: Halt | None = None
    repair: Repair | None = None
    acted: bool = False
    """False when surely nothing was sent past the opening navigation or launch."""
    _again: Callable[[int | str | None], "WorkflowRun"] | None = None

    def finished(self) -> "WorkflowRun":
        self.wait()
        if self.status is Status.FAILED:
            raise WorkflowHalted(self)
        return self

    def resume(self, from_step: int | str | None = None) -> Any:
        """After a halt, go on from there and return the new run. An action that has gone out is not sent again."""
        if self.status is Status.RUNNING:
            return super().resume()
        if self.status in (Status.DONE, Status.UNVERIFIED):
            raise UsageError(f"Run {self.id} has not halted: its status is {self.status}.")
        if self._again is None:
            raise UsageError(
                f"The browser or desktop of run {self.id} was closed with it. To be able to resume, "
                "pass your own to the workflow, as browser= or desktop=."
            )
        return self._again(from_step).finished()


class WorkflowHalted(LiguiError):
    def __init__(self, run: WorkflowRun) -> None:
        super().__init__(f"{run.answer} `ligui runs report {run.id}` shows the screen.")
        self.run = run
        self.step = run.halt.step if run.halt else None
        self.picture = run.halt.picture if run.halt else None

    def _render_traceback_(self) -> list[str]:
        """IPython calls this for an error that nobody caught. A notebook then saves these lines, and its text."""
        from ligui.views.report.notebook import stays_unsaved

        if in_notebook() and stays_unsaved(self.run.steps):
            self.args = (
                f"Halted{f' at step {self.step}' if self.step else ''}. The reason may quote your own screen or "
                f'logged-in browser, so it is not saved here. To see it: ligui.Run.load("{self.run.id}").show()',
            )
        return [printable(f"WorkflowHalted: {self}")]

    def resume(self, from_step: int | str | None = None) -> WorkflowRun:
        return cast(WorkflowRun, self.run.resume(from_step))


def start(flow: "Workflow", course: Course, options: Options, desktop: Any, browser: Any) -> WorkflowRun:
    """From the user's thread. What it opens for the run, it closes."""
    given = {name: getattr(choice, "toolset", choice) for name, choice in (("desktop", desktop), ("browser", browser))}
    made = {name: make_surface(name, given[name]) for name in flow.surfaces if not isinstance(given[name], Toolset)}
    conductor = _Conductor(flow, course, options, [made.get(name) or given[name] for name in flow.surfaces])

    async def work() -> RunFinished:
        async with AsyncExitStack() as stack:
            for toolset in made.values():
                stack.push_async_callback(toolset.close)
            return await conductor.work()

    def again(from_step: int | str | None) -> WorkflowRun:
        last = next((step for step in reversed(run.steps) if step.tool not in ("halt", "check", "read", "ask")), None)
        if from_step is not None:
            course.go_to(from_step)
        elif not course.sent and last and not last.ok and last.delivery is not Delivery.NOT_SENT:
            step = course.stops[course.position].label
            raise UsageError(f"Step {step} may have been sent. Look, then pass it or the next as from_step.")
        return start(flow, course, options, desktop, browser)

    run = conductor.run
    run._again = again if all(getattr(toolset, "kind", "") == "screen" for toolset in made.values()) else None
    conductor.session.start(work, blocking=True)
    return run


async def run_on(
    flow: "Workflow",
    course: Course,
    options: Options,
    toolsets: Sequence[Toolset],
    before_input: Callable[[], Awaitable[None]] | None,
) -> WorkflowRun:
    conductor = _Conductor(flow, course, replace(options, view=options.view or View()), toolsets, before_input)
    conductor.session.open_view()
    await conductor.session.conduct(conductor.work)
    return conductor.run


def make_surface(name: str, choice: Any = None) -> SurfaceToolset:
    if name == "desktop":
        from ligui.api.desktop import desktop_toolset

        return desktop_toolset(choice or "auto")
    from ligui.api.browser import browser_toolset

    if choice is not None:
        raise UsageError(f"browser cannot be {choice!r}. Pass a ligui.Browser.")
    return browser_toolset()


def surfaces_for(flow: "Workflow", toolsets: Sequence[Toolset]) -> Surfaces:
    """Also checks every step against its tool, so that a mistake in the last is found before the first is sent."""
    surfaces = {t.name: t for t in toolsets if isinstance(t, SurfaceToolset) and t.name in flow.surfaces}
    if missing := flow.surfaces - surfaces.keys():
        raise UsageError(f'The workflow "{flow.name}" needs a {" and a ".join(sorted(missing))}.')
    tools = {tool.name: tool for surface in surfaces.values() for tool in surface.tools}
    for step, _ in flow.script.walk():
        if isinstance(step, Act) and (problem := calls.problem_with(step, flow.script, tools)):
            raise UsageError(f"{flow.origin}, line {step.line}: {problem}")
    return surfaces


def secrets_for(script: Script, given: Mapping[str, SecretSource]) -> Secrets:
    """Each stays bound to the site or app where it was recorded, unless it names its own."""
    if missing := [name for name in script.secrets if name not in given]:
        raise UsageError(
            f'The workflow needs the secret "{missing[0]}". Pass secrets={{"{missing[0]}": ...}}, '
            f"or --secret {missing[0]} with its value in that environment variable."
        )
    secrets = Secrets(given)
    bind_secrets(script, secrets)
    return secrets


def bind_secrets(script: Script, secrets: Secrets) -> None:
    for name, home in script.secrets.items():
        if home.site or home.app:
            address = home.site if not home.site or "://" in home.site else f"https://{home.site}"
            secrets.bind(name, Place(url=address or "", app=home.app or ""))


class _Conductor:
    def __init__(
        self,
        flow: "Workflow",
        course: Course,
        options: Options,
        toolsets: Sequence[Toolset],
        before_input: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._flow, self._options = flow, options
        surfaces = surfaces_for(flow, toolsets)
        secrets = secrets_for(flow.script, options.secrets or {})
        self._caller = caller = Caller(kind="workflow", wait=options.wait, secrets=secrets)
        self.session = Session(f"Replay {flow.name}", caller, list(surfaces.values()), options.view)
        self.session.run = self.run = WorkflowRun(self.session.record, caller)
        self.run.flow = flow
        approval = options.approval
        self._replay = Replay(
            course,
            surfaces,
            caller,
            None if approval is None else policy_for(approval),
            approver_for(approval or "ask", self.session.view.approve),
            healer=partial(self._heal, self._open_model()) if options.heal else None,
            before_input=before_input,
        )

    async def work(self) -> RunFinished:
        replay, run = self._replay, self.run
        try:
            return await replay.run()
        finally:
            run.halt, run.acted = replay.halt, replay.acted
            if replay.course.mended:
                mended = type(self._flow)(replay.course.mended_script)
                old, new = (write_script(flow.script).splitlines(keepends=True) for flow in (self._flow, mended))
                run.repair = Repair(mended, "".join(difflib.unified_diff(old, new, self._flow.name, "repaired")))

    def _open_model(self) -> Callable[[], Any]:
        """A missing key is found now, and not in the middle of the run."""
        from ligui.models.choice import open_model

        opening = partial(open_model, None if self._options.heal is True else self._options.heal or None)
        opening()
        return opening

    async def _heal(self, open_model: Callable[[], Any], text: str, toolset: Toolset) -> list[Step]:
        from ligui.loop.limits import Limits
        from ligui.loop.task import Task

        client, approval = open_model(), self._options.approval or "ask"
        caller = Caller.model(space=client.traits.space, records=True).join(self._caller)
        caller.sees, caller.image_edge = client.traits.sees, client.traits.image_edge
        task = Task(
            text=text,
            client=client,
            caller=caller,
            toolsets=[toolset],
            policy=policy_for(approval),
            approver=approver_for(approval, self.session.view.approve),
            limits=Limits(_HEALING_STEPS),
        )
        steps: list[Step] = []

        def keep(event: Event) -> None:
            steps.extend([event.step] if isinstance(event, StepFinished) else [])

        try:
            with caller.events.heard_by(keep):
                ending = await task.perform(self.run.id)
        finally:
            await client.close()
        failures = {Status.STOPPED: Halted, Status.NEEDS_APPROVAL: NobodyToAsk}
        if ending.status is not Status.DONE:
            raise failures.get(ending.status, ToolError)(f"The model did not repair it: {ending.answer}")
        return steps
