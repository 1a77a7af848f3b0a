"""Just enough COM to call a method by its slot. It needs no type library, which Wine's would not give."""

from functools import cache
from typing import Any
from uuid import UUID

from ligui.tools.desktop.windows.native import ffi, system, text_of

_RELEASE = 2
_IN_PROCESS = 1
_INTEGER, _REAL, _TEXT, _FLAG, _ARRAY = 3, 5, 8, 11, 0x2000


class ComError(Exception):
    """The element is gone, or its app does not offer the call."""


class Com:
    """Usable from any thread that has not joined an apartment of its own."""

    def __init__(self, pointer: Any) -> None:
        self.pointer = ffi.gc(pointer, _release)

    def call(self, slot: int, *arguments: Any) -> None:
        """An argument is an int, a float, a pointer or a `Com`."""
        values = [argument.pointer if isinstance(argument, Com) else argument for argument in arguments]
        if (result := _method(self.pointer, slot, *map(type, values))(self.pointer, *values)) < 0:
            raise ComError(f"0x{result & 0xFFFFFFFF:08X}")

    def find(self, slot: int, *arguments: Any) -> "Com | None":
        found = ffi.new("void **")
        self.call(slot, *arguments, found)
        return Com(found[0]) if found[0] else None

    def get(self, slot: int, *arguments: Any) -> "Com":
        if found := self.find(slot, *arguments):
            return found
        raise ComError("nothing was returned")

    def number(self, slot: int) -> int:
        answer = ffi.new("int *")
        self.call(slot, answer)
        return int(answer[0])

    def text(self, slot: int, *arguments: Any) -> str:
        answer = ffi.new("wchar_t **")
        self.call(slot, *arguments, answer)
        return text_of(ffi.gc(answer[0], system("oleaut32").SysFreeString))

    def value(self, slot: int, *arguments: Any) -> Any:
        """None for any kind of VARIANT that holds no plain value, such as the marker for "not supported"."""
        answer = ffi.new("VARIANT *")
        self.call(slot, *arguments, answer)
        try:
            return _plain(answer)
        finally:
            system("oleaut32").VariantClear(answer)


def create(class_id: str, interface_id: str) -> Com:
    made = ffi.new("void **")
    keep_apartment()
    if system("ole32").CoCreateInstance(guid(class_id), ffi.NULL, _IN_PROCESS, guid(interface_id), made) < 0:
        raise ComError(f"no class {class_id}")
    return Com(made[0])


def guid(text: str) -> bytes:
    return UUID(text).bytes_le


def variant(value: bool | int) -> Any:
    """64-bit Windows passes a VARIANT "by value" as a pointer to a copy, so each is good for one call."""
    fields = {"kind": _FLAG, "flag": -value} if isinstance(value, bool) else {"kind": _INTEGER, "number": value}
    return ffi.new("VARIANT *", fields)


def bstr(text: str) -> Any:
    return ffi.gc(system("oleaut32").SysAllocString(text), system("oleaut32").SysFreeString)


@cache
def keep_apartment() -> None:
    system("ole32").CoIncrementMTAUsage(ffi.new("void **"))


@cache
def _signature(*kinds: type) -> Any:
    names = [{int: "int", float: "double"}.get(kind, "void *") for kind in kinds]
    return ffi.typeof(f"int (***)({', '.join(['void *', *names])})")


def _method(pointer: Any, slot: int, *kinds: type) -> Any:
    return ffi.cast(_signature(*kinds), pointer)[0][slot]


def _release(pointer: Any) -> None:
    _method(pointer, _RELEASE)(pointer)


def _plain(answer: Any) -> Any:
    kind = answer.kind
    if kind in (_ARRAY | _INTEGER, _ARRAY | _REAL) and answer.pointer:
        array = ffi.cast("SAFEARRAY *", answer.pointer)
        items = ffi.cast("int *" if kind == _ARRAY | _INTEGER else "double *", array.items)
        return ffi.unpack(items, array.count) if array.count else None
    if kind == _TEXT:
        return text_of(answer.text)
    return {_INTEGER: answer.number, _REAL: answer.real, _FLAG: bool(answer.flag)}.get(kind)
