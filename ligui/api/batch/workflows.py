"""A workflow for each row."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ligui.api.batch.conduct import Options, StationWorker, Work, conduct
from ligui.api.batch.stations import Equipment
from ligui.api.run import Run
from ligui.api.workflow_run import make_surface, surfaces_for
from ligui.batch.items import Field, Item
from ligui.batch.ledger import digest
from ligui.batch.results import Results
from ligui.batch.table import fold
from ligui.core.caller import TARGET_WAIT
from ligui.core.errors import UsageError, suggest
from ligui.core.secrets import Secrets, SecretSource
from ligui.views.base import View
from ligui.views.choose import default_view
from ligui.workflows.parameters import checked
from ligui.workflows.script import Ask

if TYPE_CHECKING:
    from ligui.api.workflow import Workflow


def run_batch(
    flow: "Workflow",
    source: Any,
    *,
    parameters: Mapping[str, Any] | None = None,
    secrets: Mapping[str, SecretSource] | None = None,
    wait: float = TARGET_WAIT,
    **keywords: Any,
) -> Results:
    """A keyword that is no option is a constant parameter."""
    options = Options(**{name: keywords.pop(name) for name in Options.__dataclass_fields__ if name in keywords})
    constants, secrets = {**(parameters or {}), **keywords}, dict(secrets or {})
    for name in constants.keys() - flow.parameters.keys():
        hint = suggest(name, [*flow.parameters, *Options.__dataclass_fields__])
        raise UsageError(f'"{name}" is neither an option of batch nor a parameter of the workflow.{hint}')
    constants = checked({name: flow.parameters[name] for name in constants}, constants)
    Secrets(secrets)
    surfaces_for(flow, [make_surface(name) for name in flow.surfaces])  # Checks every step, and opens nothing.
    secret_columns = {name: name for name in flow.secrets if name not in secrets} | options.secrets_by_column
    fields = list(_fields(flow, constants, options))
    layout = options.layout(fields=fields, check=lambda row: flow.check(constants | row), secrets=secret_columns)
    table = options.read(source, layout.columns)
    for name in (name for name in constants if fold(name) in table.columns):
        raise UsageError(f'"{name}" is both a constant and a column of {table.name}. Leave one of them out.')
    prompts = [step.ask for step, _ in flow.script.walk() if isinstance(step, Ask)]
    asks = any(not (prompt.hidden and prompt.into in (*secrets, *secret_columns)) for prompt in prompts)
    if asks and options.scheduler:
        raise UsageError("This workflow waits for a person, and on a cluster there is none. Leave out the scheduler.")
    worker = partial(_Replayer, flow, constants, secrets, wait, asks)
    steps = digest(flow.script.model_dump(mode="json", include={"site", "app", "steps"}, exclude_defaults=True))
    return conduct(Work(flow.name, constants, set(flow.surfaces), layout, worker, asks, steps), table, source, options)


def _fields(flow: "Workflow", constants: Mapping[str, Any], options: Options) -> Iterator[Field]:
    columns = dict(options.columns or {})
    for name, parameter in flow.parameters.items():
        if name in constants:
            continue
        whole = Field(name, columns.pop(name, name), parameter.default is None, bool(parameter.format))
        if parameter.fields and options.group_by:
            yield from (Field(f, columns.pop(f, f), True, f in parameter.formats, name) for f in parameter.fields)
        else:
            yield replace(whole, in_list=name) if parameter.fields == () else whole
    for name in columns:
        raise UsageError(f'columns names "{name}", which the workflow does not take.{suggest(name, flow.parameters)}')


class _Replayer(StationWorker):
    def __init__(
        self,
        flow: "Workflow",
        constants: dict[str, Any],
        secrets: dict[str, SecretSource],
        wait: float,
        asks: bool,
        equipment: Equipment,
    ) -> None:
        super().__init__(equipment)
        self._flow, self._constants, self._secrets, self._wait = flow, constants, secrets, wait
        self._asks, self._view = asks, View()

    def idle(self) -> None:
        self._view.idle()

    async def perform(self, item: Item, begin: Callable[[], None]) -> tuple[Run, bool]:
        async def before_input() -> None:
            begin()

        view = default_view() if self._asks else View()
        # The run opens its view before it first waits, and only an open view may idle.
        opened = asyncio.get_running_loop().call_soon(setattr, self, "_view", view)
        values, secrets = self._constants | item.values, self._secrets | item.secrets
        try:
            run = await self._flow.run_on(
                self.station.toolsets, values, secrets=secrets, wait=self._wait, before_input=before_input, view=view
            )
        finally:
            opened.cancel()
        return run, run.acted
