"""What `ligui doctor` says of memory."""

from ligui.core.checks import Check
from ligui.core.errors import LiguiError
from ligui.tools.memory.file import MemoryFile, default_path


def checks() -> list[Check]:
    file = MemoryFile(default_path().resolve())
    try:
        with file.reading() as graph:
            problem, size = file.damage(), len(graph.entities)
    except LiguiError as error:
        problem, size = str(error), 0
    return [Check("Memory", not problem, problem or f"{file.path} (entities: {size:,})", optional=True)]
