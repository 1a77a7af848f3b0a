"""Copying ligui's own skills into the home folder, where DeepSeek Harness finds them too."""

import hashlib
import json
from pathlib import Path

from ligui.core.errors import UsageError
from ligui.store.files import lock_for, write_atomically
from ligui.store.home import home
from ligui.store.shipped import shipped
from ligui.store.versions import check_version
from ligui.tools.skills.skill import FILE_NAME

VERSION = 1


def install_skills() -> dict[str, str]:
    """What happened to each skill. Only a file that is still as an earlier install wrote it is replaced."""
    receipt = home() / "ligui-skills.json"
    outcomes = {}
    with lock_for(receipt):
        written = _read_receipt(receipt)
        for source in sorted(shipped("skills").glob(f"*/{FILE_NAME}")):
            name, data = source.parent.name, source.read_bytes()
            target = home() / "skills" / name / FILE_NAME
            present = _digest(target.read_bytes()) if target.exists() else None
            if present == _digest(data):
                outcomes[name] = "up to date"
            elif present in (None, written.get(name)):
                write_atomically(target, data)
                outcomes[name] = "updated" if present else "installed"
            else:
                outcomes[name] = "kept, because you have edited it"
                continue
            written[name] = _digest(data)
        write_atomically(receipt, json.dumps({"version": VERSION, "installed": written}, indent=2).encode())
    return outcomes


def _read_receipt(path: Path) -> dict[str, str]:
    try:
        receipt = json.loads(path.read_bytes())
        version, written = receipt.get("version"), dict(receipt["installed"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UsageError(f"{path} is damaged. Delete it and install again; your skills are kept.") from None
    check_version(version, VERSION, path)
    return written


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
