"""`ligui.Workflow`: a run that was kept, and repeats with no model."""

import html
import warnings
from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ligui.api.run import Run
from ligui.api.workflow_run import Options, WorkflowRun, run_on, start
from ligui.core.caller import TARGET_WAIT
from ligui.core.elements import printable
from ligui.core.errors import UsageError
from ligui.core.secrets import SecretSource
from ligui.core.tool import Toolset
from ligui.dispatch.approvers import Approval
from ligui.journal.record import Record
from ligui.store.files import write_atomically
from ligui.views.base import View
from ligui.workflows.course import Course
from ligui.workflows.document import parse_script, read_source, write_script
from ligui.workflows.parameters import Parameter, Values, checked
from ligui.workflows.script import Home, Script

if TYPE_CHECKING:
    from pydantic_ai.models import Model


class Workflow:
    def __init__(self, script: Script, *, bindings: Sequence[str] = (), notes: Sequence[str] = ()) -> None:
        self.script = script
        self.bindings = list(bindings)
        """Where each parameter's value was found in the run."""
        self.notes = list(notes)
        """What to look at before it is trusted, such as a repeated submit."""
        self.origin = "The workflow"
        self._source = b""

    @classmethod
    def from_run(
        cls,
        run: Run | str,
        parameters: Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
        steps: Container[int] | None = None,
    ) -> "Workflow":
        """`parameters` gives the values that this run used. `run` may be an id, or "last".

        `steps` keeps only those of the run's steps that have these numbers.
        """
        from ligui.workflows.recording import record_script

        made = record_script(Record.load(run) if isinstance(run, str) else run.record, parameters or {}, name, steps)
        for note in made.notes:
            warnings.warn(note, WorkflowWarning, stacklevel=2)
        return cls(made.script, bindings=made.bindings, notes=made.notes)

    @classmethod
    def load(cls, path: str | Path) -> "Workflow":
        """From its file, or from the folder of a skill that holds it."""
        path = Path(path).expanduser()
        path = path / "workflow.yaml" if path.is_dir() else path
        source = read_source(path)
        flow = cls(parse_script(source, path))
        flow.origin, flow._source = str(path), source
        return flow

    @classmethod
    def from_yaml(cls, text: str) -> "Workflow":
        return cls(parse_script(text, "workflow"))

    @property
    def name(self) -> str:
        return self.script.name

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return self.script.parameters

    @property
    def secrets(self) -> Mapping[str, Home]:
        return self.script.secrets

    @property
    def surfaces(self) -> frozenset[str]:
        return self.script.surfaces

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.script.outputs

    @property
    def toolset(self) -> Toolset:
        """It as one tool, so that it can stand in an agent's `tools`."""
        from ligui.api.workflow_tools import WorkflowTools

        return WorkflowTools(lambda: [self])

    def check(self, values: Mapping[str, Any]) -> Values:
        """The texts that these values would be typed as. Raises if one is missing, unknown or unusable."""
        texts = checked(self.parameters, values)
        Course.of(self.script, texts).require_aims()
        return texts

    def run(
        self,
        values: Mapping[str, Any] | None = None,
        /,
        *,
        desktop: Any = "auto",
        browser: Any = None,
        secrets: Mapping[str, SecretSource] | None = None,
        approval: Approval | None = None,
        heal: "bool | str | Model" = False,
        from_step: int | str | None = None,
        wait: float = TARGET_WAIT,
        view: View | None = None,
        **parameters: Any,
    ) -> WorkflowRun:
        """Raises `WorkflowHalted` where a step fails. A parameter that is named like an option goes in `values`."""
        course = Course.of(self.script, self.check({**(values or {}), **parameters}))
        if from_step is not None:
            course.go_to(from_step)
        return start(self, course, Options(secrets, approval, heal, wait, view), desktop, browser).finished()

    async def run_on(
        self,
        toolsets: Sequence[Toolset],
        values: Mapping[str, Any],
        *,
        before_input: Callable[[], Awaitable[None]] | None = None,
        **options: Any,
    ) -> WorkflowRun:
        """On ligui's loop, with toolsets that stay open. A halt is a status, and not an error."""
        return await run_on(
            self, Course.of(self.script, self.check(values)), Options(**options), toolsets, before_input
        )

    def batch(self, table: Any, **options: Any) -> Any:
        """Run it once for each row of a file, a DataFrame or a list of dicts."""
        from ligui.api.batch import run_batch

        return run_batch(self, table, **options)

    def to_yaml(self) -> str:
        return "".join(f"# Note: {_one_line(note)}\n" for note in self.notes) + write_script(self.script)

    def to_python(self) -> str:
        """The source of a function that does the same with `Desktop` and `Browser`."""
        from ligui.workflows.python import to_python

        return to_python(self.script)

    def save(self, path: str | Path) -> Path:
        """As YAML, or as Python where the name ends in .py."""
        path = Path(path).expanduser().resolve()
        # A file that was loaded keeps its comments.
        data = self.to_python().encode() if path.suffix == ".py" else self._source or self.to_yaml().encode()
        try:
            write_atomically(path, data)
        except OSError as error:
            raise UsageError(f"Cannot write {path}: {error.strerror}.") from error
        return path

    def save_skill(self, name: str | None = None, description: str | None = None) -> Path:
        """Put it among the skills, where agents, MCP clients and dsh find it as a tool. Returns its folder."""
        from ligui.api.workflow_tools import save_skill

        return save_skill(self, name or self.name, description or self.script.description)

    def __repr__(self) -> str:
        return f"<Workflow {self.name}({', '.join(self.parameters)}): {len(self.script.steps)} steps>"

    def __str__(self) -> str:
        return "".join(f"# {_one_line(binding)}\n" for binding in self.bindings) + self.to_yaml()

    def _repr_html_(self) -> str:
        return f'<pre style="white-space:pre-wrap">{html.escape(str(self))}</pre>'


class WorkflowWarning(UserWarning):
    """Something in a recorded run that its workflow cannot take for granted."""


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
