"""The Windows programs that tests work on."""

import ctypes
import os
import runpy
from dataclasses import dataclass
from pathlib import Path

from tests.support.basics import REPOSITORY

UNDER_WINE = "LIGUI_TEST_PERSON" in os.environ
SHIFT, CONTROL, LEFT_BUTTON = 0x10, 0x11, 0x01

_SOURCES = REPOSITORY / "tests" / "tools" / "desktop" / "windows" / "programs"


def build_programs(folder):
    compile_program = runpy.run_path(str(REPOSITORY / "native" / "build.py"))["compile_program"]
    folder.mkdir(exist_ok=True)
    form = [_SOURCES / "form.c", _SOURCES / "provider.c", "-loleaut32", "-luuid"]
    compile_program(folder / "form.exe", "-municode", "-mwindows", *form)
    compile_program(folder / "recorder.dll", "-shared", _SOURCES / "recorder.c")
    return folder


def events_in(log):
    lines = log.read_text().splitlines() if log.exists() else []
    return [(kind, *map(int, numbers)) for kind, *numbers in map(str.split, lines)]


def is_down(virtual_key):
    return bool(ctypes.windll.user32.GetAsyncKeyState(virtual_key) & 0x8000)


@dataclass
class Form:
    desktop: object
    window: object
    log: Path

    def events(self, *kinds):
        return [event for event in events_in(self.log) if event[0] in kinds]

    def elements(self, role):
        return [element for element in self.desktop.snapshot(self.window).elements if element.role == role]

    def notes(self):
        return self.elements("textbox")[0].value
