"""How to reach one MCP server."""

import os
import re
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ligui.core.errors import ToolError
from ligui.core.secrets import guard_provider_key

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


class ServerSettings(BaseModel):
    """A `command` to start, or a `url` to reach. `${NAME}` in a value is read from the environment."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, frozen=True, hide_input_in_errors=True)

    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = Field({}, repr=False)
    """Added to the few variables that a child inherits, such as PATH and HOME."""
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = Field({}, repr=False)
    timeout: float = Field(60.0, gt=0)
    """Seconds for the start, and for each call."""

    @model_validator(mode="after")
    def _one_way_to_reach_it(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if self.url and not self.url.startswith(("http://", "https://", "${")):
            raise ValueError("the url must start with http:// or https://")
        return self


def expanded(value: str) -> str:
    return _VARIABLE.sub(lambda found: _variable(found[1]), value)


def _variable(name: str) -> str:
    if name not in os.environ:
        raise ToolError(f"the environment variable {name} is not set")
    if _SECRET_NAME.search(name):
        guard_provider_key(name)
    return os.environ[name]
