"""dsh's own shell and file tools, as far as the Dispatcher is concerned: judged here, and run by dsh."""

import json
from functools import partial
from typing import Any

from pydantic import RootModel

from ligui.core.caller import Caller
from ligui.core.tool import Action, Effect, Fill, Result, Tool, Toolset
from ligui.export.tools import GUARDED

_Arguments = RootModel[dict[str, Any]]


def guarded_toolset() -> Toolset:
    return Toolset([Tool(name, "", _Arguments, partial(_prepare, name)) for name in GUARDED])


async def _prepare(name: str, arguments: _Arguments, caller: Caller) -> Action:
    async def leave_to_dsh(_: Fill) -> Result:
        return Result()

    # A description is the model's own account of its command, and nothing to decide by.
    fields = (f"{field}: {_shown(value)}" for field, value in arguments.root.items() if field != "description")
    heading = f"Run with {name}" if GUARDED[name] is Effect.SHELL else f"{name.capitalize()} a file"
    return Action(summary="\n".join([heading, *fields]), effect=GUARDED[name], send=leave_to_dsh)


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
