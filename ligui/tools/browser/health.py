"""The browser's line in `ligui doctor`."""

from ligui.core.checks import Check
from ligui.core.errors import LiguiError
from ligui.core.runtime import block
from ligui.tools.browser.chromium import Chromium
from ligui.tools.browser.finder import HOW_TO_GET_ONE, find_browser
from ligui.tools.browser.settings import BrowserSettings


def checks() -> list[Check]:
    try:
        settings = BrowserSettings.saved()
        version = block(_version(settings.model_copy(update={"headless": True})))
    except LiguiError as error:
        return [Check("Browser", False, str(error), "" if HOW_TO_GET_ONE in str(error) else HOW_TO_GET_ONE)]
    mode = "in a window" if settings.shows_window else "headless"
    return [Check("Browser", True, f"{find_browser(settings)} {version}, {mode}")]


async def _version(settings: BrowserSettings) -> str:
    """Starts it, since a browser that is there may still lack a library or its sandbox."""
    chromium = Chromium(settings, None, None)
    await chromium.start()
    try:
        return chromium.browser.version
    finally:
        await chromium.close()
