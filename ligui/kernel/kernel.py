"""IPython's kernel, with a fixed rule: a cell is a prompt unless it starts with `/`, `%` or `!`."""

# mypy: allow-untyped-calls

import re
from typing import Any

from ipykernel.ipkernel import IPythonKernel

import ligui
from ligui.chat.commands import COMMANDS
from ligui.kernel.magics import register

_PYTHON = re.compile(r"\A\s*%%py(?=\s|\Z)")


class LiguiKernel(IPythonKernel):
    implementation = "ligui"
    implementation_version = ligui.__version__
    language_info = {  # noqa: RUF012
        "name": "ligui",
        "version": ligui.__version__,
        "mimetype": "text/plain",
        "file_extension": ".txt",
        "pygments_lexer": "text",
    }
    banner = "厉鬼 Ligui. A cell is a prompt; /help lists the commands, and %%py runs Python."

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        shell: Any = self.shell
        self._cells = register(shell)
        self._cells.front.heading = ""
        shell.user_ns.update(ligui=ligui, run=None)
        shell.input_transformers_cleanup.insert(0, _without_python_heading)

    async def do_execute(
        self,
        code: str,
        silent: bool,
        store_history: bool = True,
        user_expressions: dict[str, str] | None = None,
        allow_stdin: bool = False,
        **options: Any,
    ) -> Any:
        # Here and not in a transformer, which also sees the body of `%%time`. What a front end runs
        # for itself stays out of the history, and is Python.
        if store_history and not silent and code.strip():
            if _is_ours(code):
                code = f"get_ipython().run_cell_magic('ligui', '', {code!r})"
            else:
                self._cells.share_if_possible()
        return await super().do_execute(code, silent, store_history, user_expressions, allow_stdin, **options)

    def do_complete(self, code: str, cursor_pos: int) -> Any:
        if not _is_ours(code):
            return super().do_complete(_as_python(code), cursor_pos)
        word, found = self._cells.completions(code[:cursor_pos])
        start = cursor_pos - len(word)
        span = {"start": start, "end": cursor_pos, "type": "command" if code.startswith("/") else "instance"}
        kinds = [span | {"text": text, "signature": purpose} for text, purpose in found.items()]
        reply = {"status": "ok", "matches": list(found), "cursor_start": start, "cursor_end": cursor_pos}
        return reply | {"metadata": {"_jupyter_types_experimental": kinds}}

    def do_inspect(self, code: str, cursor_pos: int, detail_level: int = 0, omit_sections: Any = ()) -> Any:
        if not _is_ours(code):
            return super().do_inspect(_as_python(code), cursor_pos, detail_level, omit_sections)
        name = code.strip().partition(" ")[0]
        command = COMMANDS.get(name)
        data = {"text/plain": f"{name} {command.usage}\n{command.purpose}."} if command else {}
        return {"status": "ok", "found": bool(data), "data": data, "metadata": {}}

    def do_is_complete(self, code: str) -> Any:
        if _PYTHON.match(code):
            # As for any cell magic in a console, an empty line ends it.
            return {"status": "complete"} if code.endswith("\n") else {"status": "incomplete", "indent": ""}
        return {"status": "complete"} if _is_ours(code) else super().do_is_complete(code)


def _is_ours(code: str) -> bool:
    return not code.lstrip().startswith(("%", "!"))


def _as_python(code: str) -> str:
    """Of the same length, so that the cursor stays where it is."""
    return _PYTHON.sub(lambda heading: heading[0].replace("%%py", "    "), code)


def _without_python_heading(lines: list[str]) -> list[str]:
    cell = "".join(lines)
    return _PYTHON.sub("", cell).lstrip(" ").splitlines(keepends=True) if _PYTHON.match(cell) else lines
