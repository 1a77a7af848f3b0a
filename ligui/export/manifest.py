"""`ligui.json`: all that it takes to make the agent again in another process."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ligui.core.caller import SpaceName
from ligui.core.errors import UsageError, explain
from ligui.dispatch.policy import Policy
from ligui.store.versions import check_version

VERSION = 1
FILE_NAME = "ligui.json"
WORKFLOWS = "workflows"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Function(_Strict):
    module: str
    name: str
    folder: str | None = None
    """Where its module is, if that is not installed."""


class SecretHome(_Strict):
    site: str | None = None
    app: str | None = None


class Blueprint(_Strict):
    """What the user chose. The defaults are those of `ligui.Agent()`."""

    toolsets: list[str] | None = None
    functions: list[Function] = []
    workflows: dict[str, str] = Field(default={}, exclude=True)
    """Each one's YAML by its file's name."""
    model: str | None = None
    approval: str | Policy = "ask"
    grant_scope: bool = False
    instructions: str = ""
    space: SpaceName | None = None
    secrets: dict[str, SecretHome] = {}
    """Each value is read from the environment variable of the same name."""
    desktop: Literal["auto", "screen", "virtual"] = "auto"
    desktop_settings: dict[str, Any] = {}
    browser_profile: str | None = "default"
    browser_headless: bool | None = None
    memory_path: str | None = None
    workspace: str | None = None
    """By default, the folder that dsh is started in."""


class Manifest(_Strict):
    version: int = VERSION
    python: str
    policy: Policy
    agent: Blueprint
    title: str
    persona: str
    """This and the rest serve while Python cannot be reached."""
    guarded: list[str]
    tools: list[dict[str, Any]]


def is_bundle(folder: Path) -> bool:
    return (folder / FILE_NAME).is_file()


def read_manifest(folder: Path) -> Manifest:
    path = folder / FILE_NAME
    if not is_bundle(folder):
        raise UsageError(f"{folder} is not a ligui bundle: it has no {FILE_NAME}. Write one with: ligui dsh export DIR")
    try:
        document = read_json(path)
        check_version(document.get("version"), VERSION, path)
        manifest = Manifest.model_validate(document)
        files = sorted((folder / WORKFLOWS).glob("*.yaml"))
        manifest.agent.workflows = {file.name: file.read_text(encoding="utf-8") for file in files}
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}. Mend it, or export the bundle again.") from None
    except UnicodeDecodeError:
        raise UsageError(f"A file in {folder / WORKFLOWS} is not text in UTF-8. Save it again as UTF-8.") from None
    return manifest


def read_json(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except ValueError as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(document, dict):
        raise UsageError(f"{path} must hold one JSON object.")
    return document


def as_json(document: object) -> bytes:
    return f"{json.dumps(document, ensure_ascii=False, indent=2)}\n".encode()
