import asyncio
import time

from ligui.batch.pace import Pace
from ligui.core.runtime import block


def test_rows_that_would_start_together_start_apart():
    pace, starts = Pace(workers=2), []

    async def row():
        async with pace.row():
            starts.append(time.monotonic())
            await asyncio.sleep(0.2)

    async def rows():
        await row()
        asked = time.monotonic()
        await asyncio.gather(row(), row())
        return asked

    asked = block(rows())
    assert starts[-1] - asked > 0.08
