"""An error that nobody catches is saved with its notebook, and it may quote the user's own screen."""

from collections.abc import Iterator
from contextlib import contextmanager

from ligui.core.errors import BadArguments, ToolError
from ligui.surface.toolset import SurfaceToolset


@contextmanager
def discreet(toolset: SurfaceToolset, action: str) -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        if toolset.scene and toolset.scene.private and type(error) is not BadArguments:
            _leave_unsaved(error, action)
        raise


def _leave_unsaved(error: ToolError, action: str) -> None:
    from ligui.views.choose import in_notebook
    from ligui.views.report.notebook import keeps_private

    def traceback() -> list[str]:
        error.args = (
            f"{action} failed ({error.delivery}). The reason may quote your own screen or logged-in browser, so it "
            "is not saved here. To see it: import sys; sys.last_value.reason",
        )
        return [f"{type(error).__name__}: {error}"]

    if in_notebook() and not keeps_private():
        vars(error).update(reason=str(error), _render_traceback_=traceback)  # IPython calls it if nobody catches.
