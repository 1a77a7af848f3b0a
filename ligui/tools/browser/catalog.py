"""The browser's tools: each one's name, what a model is told of it, its arguments, and the code that prepares it."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from ligui.core.tool import Action, Arguments
from ligui.tools.browser import arguments as a
from ligui.tools.browser import keyboard, looking, navigation, pointer

if TYPE_CHECKING:
    from ligui.tools.browser.stage import Stage


class Entry(NamedTuple):
    name: str
    description: str
    arguments: type[Arguments]
    prepare: Callable[["Stage", Any], Awaitable[Action]]


CATALOG = (
    Entry(
        "navigate",
        "Open a URL. Every browser action waits for its effect and returns what changed, with refs.",
        a.Navigate,
        navigation.navigate,
    ),
    Entry("navigate_back", "Go back one page.", a.Nothing, navigation.navigate_back),
    Entry(
        "snapshot",
        "List the page's elements, or the target's, those in view first. A target is a ref (e12) or a selector.",
        a.Snapshot,
        looking.snapshot,
    ),
    Entry("find", "Find elements anywhere on the page by their text.", a.Find, looking.find),
    Entry("read", "Read the text of the page, or of a target such as a table.", a.Read, looking.read),
    Entry(
        "click",
        "Click a target, or the element with this role and name (near: text in its row), which may be yet to appear.",
        a.Click,
        pointer.click,
    ),
    Entry(
        "type",
        "Replace a field's text; with no target, type at the caret. submit: then press Enter. slowly: key by key.",
        a.Type,
        keyboard.type_text,
    ),
    Entry(
        "fill_form",
        "Set several fields: text, an option's label, true or false, dates as 2030-12-31.",
        a.FillForm,
        keyboard.fill_form,
    ),
    Entry("select_option", "Choose options of a list by label.", a.SelectOption, keyboard.select_option),
    Entry("press_key", "Press a key, such as Enter, ArrowLeft or Control+a.", a.PressKey, keyboard.press_key),
    Entry("hover", "Move the pointer over a target.", a.Aimed, pointer.hover),
    Entry("drag", "Drag one element onto another.", a.Drag, pointer.drag),
    Entry(
        "scroll",
        "Scroll the page or a target by pixels (positive is down). With no delta, bring the target into view.",
        a.Scroll,
        pointer.scroll,
    ),
    Entry("mouse_click_xy", "Click a point of the screenshot, as on a canvas.", a.ClickAt, pointer.click_at),
    Entry("mouse_drag_xy", "Drag between points of the screenshot.", a.DragAt, pointer.drag_at),
    Entry("tabs", "List, open, close or select tabs.", a.Tabs, navigation.tabs),
    Entry("wait_for", "Wait for text to appear or go, for at most time seconds.", a.WaitFor, navigation.wait_for),
    Entry("take_screenshot", "Take a picture of the page or a target.", a.TakeScreenshot, looking.take_screenshot),
    Entry("handle_dialog", "Answer an alert, confirm or prompt.", a.HandleDialog, navigation.handle_dialog),
    Entry("file_upload", "Give files to the open file chooser, or a target.", a.FileUpload, keyboard.file_upload),
    Entry("console_messages", "Read the tab's console.", a.ConsoleMessages, looking.console_messages),
    Entry("network_requests", "List the tab's requests.", a.NetworkRequests, looking.network_requests),
    Entry("evaluate", "Run JavaScript: () => ... or (element) => ... A last resort.", a.Evaluate, navigation.evaluate),
)
