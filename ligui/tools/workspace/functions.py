"""A plain Python function as a tool, from its type hints and its docstring."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, get_type_hints

import anyio.to_thread
from pydantic import BaseModel, Field, PydanticUserError, create_model
from pydantic_core import to_json

from ligui.core.caller import Caller
from ligui.core.errors import UsageError
from ligui.core.excerpt import excerpt
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool


@dataclass(frozen=True, kw_only=True)
class FunctionTool(Tool):
    function: Callable[..., Any]


def function_tool(function: Callable[..., Any]) -> FunctionTool:
    from docstring_parser import parse

    original = function.func if isinstance(function, partial) else function
    name = getattr(original, "__name__", type(original).__name__)
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name):
        raise UsageError(f"A tool cannot be named {name!r}. Define it with def, and name it in ASCII letters.")
    docstring = parse(inspect.getdoc(original) or "")
    notes = {parameter.arg_name: parameter.description for parameter in docstring.params}
    # What a partial has fixed is the user's choice, and may be a key: the model neither sees nor changes it.
    fixed = function.keywords if isinstance(function, partial) else {}
    try:
        parameters = [
            parameter
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) and parameter.name not in fixed
        ]
        hints = get_type_hints(
            original if inspect.isroutine(original) else type(original).__call__, include_extras=True
        )
        # Numbered fields with aliases, since a parameter may be named like a method of the model.
        fields: dict[str, Any] = {
            f"field_{number}": _field(parameter, hints.get(parameter.name, Any), notes.get(parameter.name))
            for number, parameter in enumerate(parameters)
        }
        tool = FunctionTool(
            name,
            (docstring.description or "").strip() or name.replace("_", " "),
            create_model(name, __base__=Arguments, **fields),
            partial(_prepare, name, function, parameters),
            function=function,
        )
        tool.schema  # noqa: B018  A type that JSON cannot carry should fail here, not in the middle of a run.
    except (PydanticUserError, NameError, ValueError) as error:
        reason = str(error).partition(". ")[0].partition("\n")[0]
        raise UsageError(f"{name} cannot be a tool: {reason}. Give its parameters types that JSON can carry.") from None
    return tool


def _field(parameter: inspect.Parameter, hint: Any, note: str | None) -> tuple[Any, Any]:
    described = Annotated[hint, Field(description=note)] if note else hint
    if parameter.default is parameter.empty:
        return described, Field(alias=parameter.name)
    return described, Field(default_factory=lambda: parameter.default, alias=parameter.name)


async def _prepare(
    name: str, function: Callable[..., Any], parameters: list[inspect.Parameter], given: BaseModel, caller: Caller
) -> Action:
    values = {parameter.name: value for parameter, (_, value) in zip(parameters, given, strict=True)}
    positional = [values.pop(parameter.name) for parameter in parameters if parameter.kind is parameter.POSITIONAL_ONLY]

    async def send(fill: Fill) -> Result:
        value = await anyio.to_thread.run_sync(partial(function, *positional, **values), abandon_on_cancel=True)
        value = await value if inspect.isawaitable(value) else value
        if isinstance(value, Screenshot):
            return Result("", value, value)
        return Result(excerpt(_as_text(value), caller.secrets), value)

    chosen = given.model_dump(mode="json", by_alias=True, exclude_unset=True)
    listed = ", ".join(f"{key}={value!r}" for key, value in chosen.items())
    return Action(summary=f"Call {name}({listed})", effect=Effect.UNKNOWN, send=send)


def _as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if hasattr(value, "to_csv"):  # A table's own text leaves out rows and columns.
        return str(value.to_csv())
    return to_json(value, fallback=_plain, bytes_mode="base64").decode()


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
