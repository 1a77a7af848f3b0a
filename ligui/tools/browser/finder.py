"""Finding a browser of the Chromium family."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from ligui.core.errors import SetupError
from ligui.store.settings import settings_path
from ligui.tools.browser.settings import BrowserSettings

HOW_TO_GET_ONE = 'Install Chrome, Edge or Chromium, or run "python -m playwright install chromium".'

_VARIABLE = "LIGUI_BROWSER_PATH"
_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_SHELL = "chromium-headless-shell"
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_IN_PLAYWRIGHTS_CACHE = ("chrome-linux*/chrome", "chrome-win*/chrome.exe", "chrome-mac*/*.app/Contents/MacOS/*")


def find_browser(settings: BrowserSettings | None = None, *, lean: bool = False) -> Path:
    """The one that the user named, else Playwright's Chromium, else one that is installed.

    `lean` prefers Chromium's headless shell, which has no window and needs about half the processor time.
    """
    named = {_VARIABLE: os.environ.get(_VARIABLE, "").strip()}
    named[f"browser.path in {settings_path()}"] = str((settings or BrowserSettings.saved()).path or "")
    for source, name in named.items():
        if name:
            if program := shutil.which(Path(name).expanduser()):
                return Path(program)
            raise SetupError(f'{source} is "{name}", which is not a program. Name Chrome, Edge or Chromium there.')
    shells = [*_of_playwright("chromium_headless_shell", ["*/*headless?shell*"]), _SHELL] if lean else []
    for candidate in (*shells, *_of_playwright("chromium", _IN_PLAYWRIGHTS_CACHE), *_installed()):
        if program := shutil.which(str(candidate)):
            return Path(program)
    raise SetupError(f"No browser was found. {HOW_TO_GET_ONE} {_VARIABLE} names one in an unusual place.")


def _of_playwright(kind: str, patterns: Sequence[str]) -> list[Path]:
    caches = {"win32": os.environ.get("LOCALAPPDATA"), "darwin": "~/Library/Caches"}
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or Path(cache, "ms-playwright")).expanduser()
    newest_first = sorted(folder.glob(f"{kind}-[0-9]*"), key=lambda build: (len(build.name), build), reverse=True)
    return [program for build in newest_first for pattern in patterns for program in build.glob(pattern)]


def _installed() -> Iterator[str]:
    yield from _COMMANDS
    roots = [root for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if (root := os.environ.get(name))]
    yield from (str(Path(root, program)) for program in _ON_WINDOWS for root in roots)
    yield from (f"/Applications/{app}.app/Contents/MacOS/{app}" for app in _ON_MACOS)
