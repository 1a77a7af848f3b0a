"""The accessibility bus, with any number of calls in flight."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from dbus_fast import Message, MessageType
from dbus_fast.aio import MessageBus

PREFIX = "org.a11y.atspi."
_PROPERTIES = "org.freedesktop.DBus.Properties"


class Address(NamedTuple):
    """Of one accessible object."""

    owner: str
    path: str

    @property
    def key(self) -> str:
        return self.owner + self.path

    @classmethod
    def of_key(cls, key: str) -> "Address":
        owner, slash, path = key.partition("/")
        return cls(owner, slash + path)


class Call(NamedTuple):
    to: Address
    interface: str
    member: str
    signature: str = ""
    body: Sequence[Any] = ()


def method(to: Address, name: str, signature: str = "", *body: Any) -> Call:
    """`name` is like "Text.GetText"."""
    interface, _, member = name.partition(".")
    return Call(to, PREFIX + interface, member, signature, body)


def attribute(to: Address, name: str) -> Call:
    interface, _, member = name.partition(".")
    return Call(to, _PROPERTIES, "Get", "ss", (PREFIX + interface, member))


def assignment(to: Address, name: str, value: Any) -> Call:
    interface, _, member = name.partition(".")
    return Call(to, _PROPERTIES, "Set", "ssv", (PREFIX + interface, member, value))


class _Batch:
    def __init__(self, size: int) -> None:
        self.answers: list[Any] = [None] * size
        self.missing = size
        self.done = asyncio.Event()


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self._connection = connection
        self._awaited: dict[int, tuple[_Batch, int]] = {}
        connection.add_message_handler(self._receive)

    @classmethod
    async def open(cls, address: str) -> "Bus":
        return cls(await MessageBus(bus_address=address).connect())

    @property
    def connected(self) -> bool:
        return self._connection.connected

    async def one(self, call: Call) -> Any:
        return (await self.many([call]))[0]

    async def many(self, calls: Iterable[Call]) -> list[Any]:
        """Each one's first value, True for a bare success, or None for an error. The caller sets the deadline."""
        messages = [
            Message(
                *call.to, call.interface, call.member, signature=call.signature, body=list(call.body), validate=False
            )
            for call in calls
        ]
        batch = _Batch(len(messages))
        try:
            for index, message in enumerate(messages):
                message.serial = self._connection.next_serial()
                self._awaited[message.serial] = batch, index
                self._connection.send(message)
            if messages:
                await batch.done.wait()
        finally:
            if batch.missing:
                for message in messages:
                    self._awaited.pop(message.serial, None)
        return batch.answers

    def close(self) -> None:
        self._connection.disconnect()

    def _receive(self, message: Message) -> bool:
        if not (awaited := self._awaited.pop(message.reply_serial, None)):
            return False
        batch, index = awaited
        if message.message_type is MessageType.METHOD_RETURN:
            value = message.body[0] if message.body else True
            batch.answers[index] = getattr(value, "value", value)
        batch.missing -= 1
        if not batch.missing:
            batch.done.set()
        return True
