"""Every format of ours carries a version. A file with none is version 1."""

from pathlib import Path

from ligui.core.errors import UsageError


def check_version(found: object, newest: int, path: Path | str) -> int:
    version = "1" if found is None else str(found)
    if not version.isdecimal() or int(version) < 1:
        raise UsageError(f"{path}: the version must be a whole number such as {newest}, not {found!r}.")
    if int(version) > newest:
        raise UsageError(f"{path} has format version {version}; this ligui reads up to {newest}. Upgrade ligui.")
    return int(version)
