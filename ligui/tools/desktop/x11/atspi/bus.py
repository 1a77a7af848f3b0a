"""The accessibility bus, and the short cuts past it that apps offer."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from ligui.tools.desktop.x11.atspi.wire import Address, Call, Wire

ROOT = "/org/a11y/atspi/accessible/root"
_PREFIX = "org.a11y.atspi."
_PROPERTIES = "org.freedesktop.DBus.Properties"


def method(to: Address, name: str, signature: str = "", *body: Any) -> Call:
    """`name` is like "Text.GetText"."""
    interface, _, member = name.partition(".")
    return Call(to, _PREFIX + interface, member, signature, body)


def attribute(to: Address, name: str) -> Call:
    interface, _, member = name.partition(".")
    return Call(to, _PROPERTIES, "Get", "ss", (_PREFIX + interface, member))


def assignment(to: Address, name: str, value: Any) -> Call:
    interface, _, member = name.partition(".")
    return Call(to, _PROPERTIES, "Set", "ssv", (_PREFIX + interface, member, value))


def exists(reference: Sequence[str] | None) -> bool:
    return bool(reference and reference[0] and not reference[1].endswith("/null"))


class Bus:
    def __init__(self, daemon: Wire) -> None:
        self._daemon = daemon
        self._wires: dict[str, Wire] = {}

    @property
    def connected(self) -> bool:
        return self._daemon.connected

    async def go_direct(self, app: Address) -> None:
        """An app's own socket saves the daemon's work on every call, which is about half of all."""
        if app.owner not in self._wires:
            wire = self._daemon
            with suppress(OSError):
                address = await self.one(method(app, "Application.GetApplicationBusAddress"))
                wire = await Wire.open(address or "", to_daemon=False)
            if self._wires.setdefault(app.owner, wire) is not wire and wire is not self._daemon:
                wire.close()

    async def toolkit(self, of: Address) -> str:
        return str(await self.one(attribute(of._replace(path=ROOT), "Application.ToolkitName")))

    async def one(self, call: Call) -> Any:
        return (await self.many([call]))[0]

    async def many(self, calls: Iterable[Call]) -> list[Any]:
        """See `Wire.many`."""
        calls = list(calls)
        owners = {call.to.owner for call in calls}
        direct = self._wires.get(owners.pop()) if len(owners) == 1 else None
        return await (direct if direct and direct.connected else self._daemon).many(calls)

    def close(self) -> None:
        for wire in {self._daemon, *self._wires.values()}:
            wire.close()
