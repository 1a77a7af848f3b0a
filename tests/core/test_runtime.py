import asyncio
import subprocess
import sys

import pytest

import ligui
from ligui.core import runtime


def test_an_interrupt_waits_for_the_clean_up():
    happened = []

    async def work():
        try:
            happened.append("began")
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(0.05)
            happened.append("cleaned")

    def interrupt():
        if happened:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        runtime.Job(work()).wait(interrupt)
    assert happened == ["began", "cleaned"]


def test_blocking_on_our_own_loop_is_an_error_not_a_hang():
    async def nested():
        runtime.block(asyncio.sleep(0))

    with pytest.raises(ligui.LiguiError, match="own loop"):
        runtime.block(nested())


def test_importing_ligui_loads_nothing_heavy():
    code = "import ligui, sys; print([m for m in ('pydantic', 'PIL', 'asyncio', 'playwright') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize("name", ligui.__all__)
def test_every_public_name_loads(name):
    assert getattr(ligui, name).__name__ == name
