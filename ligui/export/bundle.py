"""A bundle's files: the static ones of `bundle/`, with this agent's data filled in."""

import json
from pathlib import Path
from textwrap import dedent

from ligui.core.errors import UsageError
from ligui.export.manifest import FILE_NAME, WORKFLOWS, Manifest, as_json, is_bundle, read_json
from ligui.export.routes import route_rows
from ligui.export.skin import skin
from ligui.store.files import write_atomically
from ligui.store.shipped import shipped
from ligui.store.yaml_files import dump_yaml

PATCH = "cordis.patch.yml"

Files = dict[str, bytes]
"""By their paths in the bundle."""


def bundle_files(manifest: Manifest, version: str) -> Files:
    files = files_in(shipped("bundle"))
    files |= {f"skills/{name}": data for name, data in files_in(shipped("skills")).items()}
    files |= {f"{WORKFLOWS}/{name}": text.encode() for name, text in manifest.agent.workflows.items()}
    files["package.json"] = as_json(read_json(shipped("bundle") / "package.json") | {"version": version})
    files["client.js"] = files["client.js"].replace(b"SKIN = {}", b"SKIN = " + json.dumps(skin(), indent=2).encode())
    files[PATCH] += dedent(dump_yaml(route_rows(manifest.agent.model))).encode()
    files[FILE_NAME] = as_json(manifest.model_dump(mode="json"))
    return files


def write_bundle(files: Files, folder: Path) -> None:
    """Into a new or empty folder, or over an earlier bundle."""
    if folder.exists() and not is_bundle(folder) and (not folder.is_dir() or any(_shown(folder, "*"))):
        raise UsageError(f"{folder} holds other files, which a bundle could overwrite. Name a new or empty folder.")
    earlier = list((folder / WORKFLOWS).glob("*.yaml"))
    # The manifest first: it marks the folder as ours, should the rest be cut short.
    for name in sorted(files, key=lambda name: name != FILE_NAME):
        write_atomically(folder / name, files[name])
    for path in earlier:
        if f"{WORKFLOWS}/{path.name}" not in files:
            path.replace(path.with_suffix(".yaml.old"))


def files_in(folder: Path) -> Files:
    return {
        name.as_posix(): (folder / name).read_bytes() for name in _shown(folder, "**/*") if (folder / name).is_file()
    }


def _shown(folder: Path, pattern: str) -> list[Path]:
    names = (path.relative_to(folder) for path in folder.glob(pattern))
    return sorted(name for name in names if not any(part.startswith(".") for part in name.parts))
