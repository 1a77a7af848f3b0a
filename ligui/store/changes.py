"""A change to a text file, which is shown first and then made only if the file is still as it was."""

import io
from contextlib import suppress
from dataclasses import dataclass
from difflib import unified_diff
from pathlib import Path

from ligui.core.errors import StaleTarget, ToolError
from ligui.store.files import write_atomically

MAX_BYTES = 10_000_000


def read_text(path: Path) -> str | None:
    """The file with its own line ends, or None where there is none."""
    try:
        if not path.exists():
            return None
        if not path.is_file():
            raise ToolError(f"{path} is not a file.")
        if path.stat().st_size > MAX_BYTES:
            raise ToolError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        raise ToolError(f"{path} is not text in UTF-8. If it is text, save it again as UTF-8.") from None
    except OSError as error:
        raise ToolError(f"Cannot read {path}: {error.strerror}.") from None


@dataclass(frozen=True)
class Change:
    path: Path
    """With no symbolic link in it."""
    before: str | None
    after: str

    @property
    def diff(self) -> str:
        old, new = (io.StringIO(text, newline="\n").readlines() for text in (self.before, self.after))
        lines = unified_diff(old, new, "/dev/null" if self.before is None else str(self.path), str(self.path))
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)

    def make(self, *, private: bool = False) -> None:
        """A new file that is not `private` gets the permissions that any program would give it."""
        if self.path.resolve() != self.path or read_text(self.path) != self.before:
            raise StaleTarget(
                f"{self.path} has changed since the diff was made, so nothing was written. Read it again."
            )
        data = self.after.encode()
        try:
            if not private:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.open("ab").close()  # Also refuses a read-only file, which a rename would replace.
            write_atomically(self.path, data)
        except OSError as error:
            with suppress(OSError):
                if self.before is None and not self.path.stat().st_size:
                    self.path.unlink()
            raise ToolError(f"Cannot write {self.path}: {error.strerror}.") from None
