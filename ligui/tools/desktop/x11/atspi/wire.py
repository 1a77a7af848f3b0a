"""One D-Bus connection that sends a whole batch of calls in one write.

dbus-fast only encodes and decodes here. Its own connection writes each message apart, ends when the socket is
full, and cannot talk to an app directly.
"""

import asyncio
import io
import itertools
import os
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple, cast
from urllib.parse import unquote

from dbus_fast import Message, MessageType
from dbus_fast._private.unmarshaller import Unmarshaller

_FIXED_HEADER = 16


class Address(NamedTuple):
    """Of one object."""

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


DAEMON = Address("org.freedesktop.DBus", "/org/freedesktop/DBus")


class _Batch:
    def __init__(self, size: int) -> None:
        self.answers: list[Any] = [None] * size
        self.missing = size
        self.done = asyncio.Event()


class Wire(asyncio.Protocol):
    def __init__(self) -> None:
        self._serials = itertools.count(1)
        self._awaited: dict[int, tuple[_Batch, int]] = {}
        self._unread = bytearray()
        self._admitted = asyncio.Event()
        self.connected = False

    @classmethod
    async def open(cls, address: str, *, to_daemon: bool = True) -> "Wire":
        """Raises OSError if it cannot be reached or does not let us in."""
        _, wire = await asyncio.get_running_loop().create_unix_connection(cls, _socket_path(address))
        try:
            await wire._admitted.wait()
            if not wire.connected or (to_daemon and not await wire.one(Call(DAEMON, DAEMON.owner, "Hello"))):
                raise ConnectionRefusedError(address)
        except BaseException:
            wire.close()
            raise
        return wire

    async def one(self, call: Call) -> Any:
        return (await self.many([call]))[0]

    async def many(self, calls: Sequence[Call]) -> list[Any]:
        """Each one's first value, True for a bare success, or None for an error. The caller sets the deadline."""
        batch = _Batch(len(calls))
        if calls and self.connected:
            serials = list(itertools.islice(self._serials, len(calls)))
            self._transport.write(b"".join(map(_encoded, calls, serials)))
            self._awaited.update((serial, (batch, index)) for index, serial in enumerate(serials))
            try:
                await batch.done.wait()
            finally:
                for serial in serials if batch.missing else ():
                    self._awaited.pop(serial, None)
        return batch.answers

    def close(self) -> None:
        self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.write(f"\0AUTH EXTERNAL {str(os.geteuid()).encode().hex()}\r\n".encode())

    def connection_lost(self, _: Exception | None) -> None:
        self.connected = False
        self._admitted.set()
        for batch, _index in self._awaited.values():
            batch.done.set()

    def data_received(self, data: bytes) -> None:
        self._unread += data
        if self._admitted.is_set():
            self._read_messages()
        elif self._unread.endswith(b"\r\n"):
            self.connected = self._unread.startswith(b"OK")
            self._unread.clear()
            self._transport.write(b"BEGIN\r\n")
            self._admitted.set()

    def _read_messages(self) -> None:
        count = end = 0
        while (length := _length(self._unread, end)) and end + length <= len(self._unread):
            count, end = count + 1, end + length
        decoder = Unmarshaller(cast(Any, io.BytesIO(self._unread[:end])), negotiate_unix_fd=False)
        del self._unread[:end]
        for _ in range(count):
            if (message := decoder.unmarshall()) and (awaited := self._awaited.pop(message.reply_serial, None)):
                _answer(*awaited, message)


def _answer(batch: _Batch, index: int, reply: Message) -> None:
    if reply.message_type is MessageType.METHOD_RETURN:
        value = reply.body[0] if reply.body else True
        batch.answers[index] = getattr(value, "value", value)
    batch.missing -= 1
    if not batch.missing:
        batch.done.set()


def _encoded(call: Call, serial: int) -> bytearray:
    to, interface, member, signature, body = call
    message = Message(*to, interface, member, signature=signature, body=list(body), serial=serial, validate=False)
    return message._marshall(False)


def _length(data: bytearray, start: int) -> int:
    """Of the message that starts there, or 0 while its header is not yet whole."""
    if len(data) - start < _FIXED_HEADER:
        return 0
    body, fields = struct.unpack_from("<4xI4xI" if data[start] == ord("l") else ">4xI4xI", data, start)
    return int(_FIXED_HEADER + (fields + 7) // 8 * 8 + body)


def _socket_path(address: str) -> str:
    for choice in address.split(";"):
        transport, _, options = choice.partition(":")
        for name, _, value in (option.partition("=") for option in options.split(",")):
            if transport == "unix" and name in ("path", "abstract"):
                return "\0" * (name == "abstract") + unquote(value)
    raise ConnectionRefusedError(f"{address} is not a local socket")
