"""The C helper and the few system functions that Python calls itself, loaded with cffi."""

from functools import cache
from pathlib import Path
from typing import Any

from cffi import FFI

from ligui.core.errors import Delivery, SetupError, ToolError
from ligui.core.geometry import Box
from ligui.store.shipped import shipped

EXE = shipped("native") / "ligui-input.exe"
_DLL = EXE.with_suffix(".dll")
_REBUILD = "Install ligui again with pip, or in a checkout run: python native/build.py"

ffi: Any = FFI()


@cache
def helper() -> Any:
    if not (_DLL.exists() and EXE.exists()):
        raise SetupError(f"ligui's Windows helper is missing from {_DLL.parent}. {_REBUILD}")
    for header in (_DLL.with_name("ligui_input.h"), Path(__file__).with_name("system.h")):
        ffi.cdef(header.read_text(encoding="utf-8"), override=True)
    try:
        return ffi.dlopen(str(_DLL))
    except OSError as error:
        raise SetupError(f"{_DLL} does not load; it needs 64-bit Python on its own processor. {_REBUILD}") from error


@cache
def system(library: str) -> Any:
    """A DLL of Windows, with the functions that system.h declares."""
    helper()
    return ffi.dlopen(f"{library}.dll")


def user32() -> Any:
    return system("user32")


def handle(number: int | str) -> Any:
    return ffi.cast("HWND", int(number))


def number_of(pointer: Any) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def box_of(rect: Any) -> Box:
    return Box(rect.left, rect.top, rect.right, rect.bottom)


def text_of(units: Any) -> str:
    """Windows allows half a surrogate pair in any text, and UTF-8 does not."""
    return str(ffi.string(units)).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace") if units else ""


def reason_for(result: int) -> str:
    return str(ffi.string(helper().ligui_explain(result)).decode())


def check(result: int, failure: str = "Not sent") -> None:
    if result:
        delivery = Delivery.UNKNOWN if result == helper().LIGUI_UNREACHED else Delivery.NOT_SENT
        raise ToolError(f"{failure}: {reason_for(result)}.", delivery=delivery)
