"""Finding a browser of the Chromium family."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from ligui.core.errors import SetupError
from ligui.store.settings import settings_path
from ligui.tools.browser.settings import BrowserSettings

HOW_TO_GET_ONE = 'Install Chrome, Edge or Chromium, or run "python -m playwright install chromium".'

_VARIABLE = "LIGUI_BROWSER_PATH"
_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_IN_PLAYWRIGHTS_CACHE = ("chrome-linux*/chrome", "chrome-win*/chrome.exe", "chrome-mac*/*.app/Contents/MacOS/*")


def find_browser(settings: BrowserSettings | None = None) -> Path:
    """The one that the user named, else Playwright's Chromium, else one that is installed."""
    named = {_VARIABLE: os.environ.get(_VARIABLE, "").strip()}
    named[f"browser.path in {settings_path()}"] = str((settings or BrowserSettings.saved()).path or "")
    for source, name in named.items():
        if name:
            if program := shutil.which(Path(name).expanduser()):
                return Path(program)
            raise SetupError(f'{source} is "{name}", which is not a program. Name Chrome, Edge or Chromium there.')
    for candidate in (*_of_playwright(), *_installed()):
        if program := shutil.which(candidate):
            return Path(program)
    raise SetupError(f"No browser was found. {HOW_TO_GET_ONE} {_VARIABLE} names one in an unusual place.")


def _of_playwright() -> list[Path]:
    caches = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": "~/Library/Caches"}
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or Path(cache, "ms-playwright")).expanduser()
    newest_first = sorted(folder.glob("chromium-[0-9]*"), key=lambda build: (len(build.name), build), reverse=True)
    return [program for build in newest_first for pattern in _IN_PLAYWRIGHTS_CACHE for program in build.glob(pattern)]


def _installed() -> Iterator[str]:
    yield from _COMMANDS
    roots = [root for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if (root := os.environ.get(name))]
    yield from (str(Path(root, program)) for program in _ON_WINDOWS for root in roots)
    yield from (f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _ON_MACOS)
