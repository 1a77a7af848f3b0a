"""A takeover where the person has no Resume button."""

import asyncio

from ligui.core.caller import Caller
from ligui.core.events import Event, Paused

_PAUSE = 5.0


def end_pause_soon(caller: Caller, event: Event) -> None:
    """The action is halted, and the next one is held for a moment."""
    if isinstance(event, Paused):
        asyncio.get_running_loop().call_later(_PAUSE, caller.control.resume)
