"""One line of `ligui doctor`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    name: str
    works: bool
    detail: str
    mend: str = ""
    """The exact command or step that makes it work."""
    optional: bool = False
