"""Rows on a Dask cluster. Dask runs a lost task again, so each row has one ticket, spent at its first input."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

from ligui.batch.items import Item
from ligui.batch.ledger import RowResult
from ligui.batch.runner import Worker
from ligui.core import runtime
from ligui.core.errors import MissingExtra, SetupError

_CONNECT_TIMEOUT = 20
_TICKET_WAIT = 2

_idle_workers: dict[str, list[Worker]] = {}  # On a Dask worker, by batch: a browser is too slow to start for each row.


class Cluster:
    def __init__(self, address: str, make_worker: Callable[[], Worker]) -> None:
        """`make_worker` is pickled, and called on the other machines."""
        try:
            from distributed import Client
        except ImportError:
            raise MissingExtra.named("cluster", "A scheduler") from None
        try:
            self._client: Any = Client(address, timeout=_CONNECT_TIMEOUT, set_as_default=False)
            self._client.wait_for_workers(1, timeout=_CONNECT_TIMEOUT)
        except (OSError, ValueError) as error:
            raise SetupError(f"No Dask scheduler with a worker answers at {address}: {error}") from None
        self._id, self._make_worker = uuid4().hex, make_worker
        self.size = len(self._client.nthreads())

    async def run(self, item: Item, begin: Callable[[], None]) -> RowResult:
        from distributed import Queue

        ticket = await asyncio.to_thread(Queue, f"ligui-{uuid4().hex}", self._client)
        await asyncio.to_thread(ticket.put, True)
        begin()
        future = self._client.submit(_run_row, self._id, self._make_worker, item, ticket.name, pure=False)
        ended = asyncio.Event()
        future.add_done_callback(lambda _: runtime.soon(ended.set))
        try:
            await ended.wait()
            result: RowResult = await asyncio.to_thread(future.result)
            return result
        finally:
            future.cancel()
            ticket.close()

    async def close(self) -> None:
        """One `Cluster` stands for all of a batch's workers, so `disconnect` ends it."""

    def disconnect(self) -> None:
        with suppress(OSError):
            self._client.run(_close_workers, self._id, on_error="ignore")
        self._client.close()


class _Spent(Exception):
    pass


def _run_row(batch_id: str, make_worker: Callable[[], Worker], item: Item, ticket_name: str) -> RowResult:
    from distributed import Queue, get_client

    ticket = Queue(ticket_name, get_client())
    if not ticket.qsize():
        return RowResult()
    spent_elsewhere = False

    def begin() -> None:
        nonlocal spent_elsewhere
        try:
            ticket.get(timeout=_TICKET_WAIT)
        except TimeoutError:
            spent_elsewhere = True
            raise _Spent from None

    for ended in _idle_workers.keys() - {batch_id}:  # Left by a batch that was killed.
        _close_workers(ended)
    idle = _idle_workers.setdefault(batch_id, [])
    try:
        worker = idle.pop()
    except IndexError:
        worker = make_worker()
    try:
        result = runtime.block(worker.run(item, begin))
    except Exception as error:
        result = RowResult.after(error, acted=not ticket.qsize())
    finally:
        idle.append(worker)
    return RowResult() if spent_elsewhere else result


def _close_workers(batch_id: str) -> None:
    for worker in _idle_workers.pop(batch_id, []):
        runtime.block(worker.close())
