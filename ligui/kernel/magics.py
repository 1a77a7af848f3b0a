"""`%%ligui`: a cell for the model, or a slash command."""

from contextlib import suppress
from typing import Any

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.magic import no_var_expand

from ligui.api.agent import Agent
from ligui.api.run import Run
from ligui.chat import commands
from ligui.chat.chat import CHAT_TOOLS, Chat
from ligui.core.elements import printable
from ligui.core.errors import LiguiError
from ligui.core.events import Status
from ligui.kernel import variables
from ligui.kernel.front import NotebookFront


class CellStopped(LiguiError):
    """Ends the cell as an error, which stops Run All. It shows as one line, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [printable(str(self))]


class Cells:
    """The notebook's conversation. It is held with whichever `Agent` the variable `agent` names."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self.front = NotebookFront(shell, self._leave)
        self._chat = Chat(self.front, lambda: Agent(tools=CHAT_TOOLS))

    def run(self, text: str) -> None:
        try:
            self.share()
            prompt = commands.obey(self._chat, text)
            run = prompt and self._chat.turn(prompt, variables.mentioned(prompt, variables.attachable(self._shell)))
        except (LiguiError, OSError) as error:
            raise CellStopped(str(error)) from None
        except KeyboardInterrupt:
            raise CellStopped("Interrupted.") from None
        finally:
            self.share_if_possible()
        if run and run.status is not Status.DONE:
            # Without its answer, which may quote a private screen: the notebook saves this text.
            hint = " To run unattended, put /approval auto in a cell before it." * (run.status is Status.NEEDS_APPROVAL)
            raise CellStopped(f"Run {run.id} did not finish: {run.status}.{hint}")

    def share(self) -> None:
        """Put `agent` and `run` in scope, unless the user has something else under those names."""
        names = self._shell.user_ns
        if isinstance(names.get("agent"), Agent):
            self._chat.agent = names["agent"]
        agent = self._chat.agent
        names.setdefault("agent", agent)
        if agent.last_run and isinstance(names.get("run"), Run | None):
            names["run"] = agent.last_run

    def share_if_possible(self) -> None:
        with suppress(LiguiError):  # Damaged settings must not keep Python from running. A prompt reports them.
            self.share()

    def completions(self, before: str) -> tuple[str, dict[str, str]]:
        line = before.rpartition("\n")[2]
        if line.startswith("/"):
            return commands.completions(line)
        return variables.completions(line, variables.attachable(self._shell))

    def _leave(self) -> None:
        agent = self._chat.agent
        agent.close()
        del self._chat.agent
        if self._shell.user_ns.get("agent") is agent:
            del self._shell.user_ns["agent"]


def register(shell: Any) -> Cells:
    """Once for each shell, however often the extension is loaded."""
    if "ligui" not in shell.meta:
        shell.meta["ligui"] = _install(shell)
    cells: Cells = shell.meta["ligui"]
    return cells


def _install(shell: Any) -> Cells:
    cells = Cells(shell)

    @no_var_expand
    def ligui(line: str, cell: str = "") -> None:
        """Send the text to the model, or run its slash commands. `%ligui /help` lists them."""
        cells.run(f"{line}\n{cell}")

    @context_matcher(identifier="ligui")  # type: ignore[untyped-decorator]
    def complete(context: CompletionContext) -> SimpleMatcherResult:
        if not context.full_text.startswith(("%%ligui", "%ligui")):
            return {"completions": []}
        word, found = cells.completions(context.text_until_cursor.removeprefix("%ligui").lstrip())
        offers = [SimpleCompletion(text) for text in found]
        return {"completions": offers, "matched_fragment": word, "suppress": True}

    shell.register_magic_function(ligui, "line_cell")
    shell.Completer.custom_matchers.append(complete)
    return cells
