"""Keeps pages from places that they may not go, however they set out: a link, a redirect, a popup or a frame."""

import asyncio
import ipaddress
import json
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ligui.core.caller import Caller
from ligui.core.elements import Place

if TYPE_CHECKING:
    from playwright.async_api import CDPSession

_NOTEBOOK = "it is a notebook server, where approvals are given"
_POLICY = "the policy does not allow that site"


class Guard:
    def __init__(self) -> None:
        self.running: list[Caller] = []
        self.latest = Caller()

    @property
    def _callers(self) -> list[Caller]:
        return [self.latest] if self.latest.kind == "person" else [self.latest, *self.running]

    def refuses(self, url: str) -> bool:
        return url.startswith("http") and any(caller.refuses(Place(url=url)) for caller in self._callers)

    async def objection(self, url: str) -> str | None:
        if self.refuses(url):
            return _POLICY
        return _NOTEBOOK if await self.is_notebook(url) else None

    async def is_notebook(self, url: str) -> bool:
        """No model may open any of the user's notebook servers, and nobody the one above this process."""
        parts = urlsplit(url.removeprefix("view-source:"))
        port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
        by_model = any(caller.kind == "model" for caller in self._callers)
        pids = [server.get("pid") for server in _notebook_servers() if server.get("port") == port]
        if port and pids and _any_alive(pids, only_above=not by_model):
            return await _is_this_machine(parts.hostname or "")
        return False

    async def stand(self, session: "CDPSession", blocked: Callable[[str, str], None]) -> None:
        """Playwright's own routes see neither redirects nor, in time, a popup. The browser's session sees both."""
        from playwright.async_api import Error

        async def judge(paused: dict[str, Any]) -> None:
            url, request = paused["request"]["url"], {"requestId": paused["requestId"]}
            with suppress(Error):  # The tab may have closed meanwhile.
                if reason := await self.objection(url):
                    blocked(url, reason)
                    await session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
                else:
                    await session.send("Fetch.continueRequest", request)

        session.on("Fetch.requestPaused", judge)
        await session.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})


def _notebook_servers() -> list[dict[str, Any]]:
    from jupyter_core.paths import jupyter_runtime_dir

    servers = []
    for record in Path(jupyter_runtime_dir()).glob("??server-*.json"):
        with suppress(OSError, ValueError):  # A server is just starting or ending.
            servers.append(json.loads(record.read_bytes()))
    return servers


def _any_alive(pids: list[Any], *, only_above: bool) -> bool:
    import psutil

    if only_above:
        return any(parent.pid in pids for parent in psutil.Process(os.getpid()).parents())
    return any(isinstance(pid, int) and psutil.pid_exists(pid) for pid in pids)


async def _is_this_machine(host: str) -> bool:
    import psutil

    if f".{host}".rstrip(".").endswith(".localhost"):
        return True
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None)
    except socket.gaierror:
        return False
    own = {address.address for addresses in psutil.net_if_addrs().values() for address in addresses}
    addresses = [ipaddress.ip_address(entry[4][0]) for entry in found]
    addresses = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return any(address.is_loopback or address.is_unspecified or str(address) in own for address in addresses)
