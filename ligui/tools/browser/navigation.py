"""Tools that go somewhere, manage tabs, answer dialogs, wait and run scripts."""

import asyncio
import json
import re
import time
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlsplit

from playwright.async_api import Error

from ligui.core.elements import Place, quote
from ligui.core.errors import BadArguments, Delivery, StaleTarget, ToolError
from ligui.core.tool import Action, Effect, Fill, Result
from ligui.tools.browser import arguments, looking
from ligui.tools.browser.glue import ENTRY
from ligui.tools.browser.stage import POLL, Stage, element_of, lasting, replay_of
from ligui.tools.browser.tab import LOAD_TIME, REQUEST_TIME, DialogOpen, Tab

_TEXT_WAIT = 10.0
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_LOCAL = re.compile(r"(localhost|[\d.]+|\[.*\])(:\d+)?(/|$)")


async def navigate(stage: Stage, args: arguments.Navigate) -> Action:
    return await _visit(stage, args.url, new_tab=False)


async def navigate_back(stage: Stage, _: arguments.Nothing) -> Action:
    tab = await stage.front()
    history = await tab.attend(tab.session.send("Page.getNavigationHistory"))
    if history["currentIndex"] < 1:
        raise ToolError("This tab has no earlier page.")
    earlier = history["entries"][history["currentIndex"] - 1]

    async def send(_: Fill) -> None:
        await tab.send(tab.page.go_back(wait_until="commit"))

    place = replace(stage.place(tab), title=earlier["title"], url=earlier["url"])
    return await stage.action("Go back", send, place=place, effect=Effect.NAVIGATE)


async def tabs(stage: Stage, args: arguments.Tabs) -> Action:
    if args.action == "new":
        return await _visit(stage, args.url or "about:blank", new_tab=True)
    if args.action == "list":
        return await looking.look(stage, "List the tabs", lambda: _listing(stage))
    every = stage.surface.tabs.all
    if (args.index is None and args.action == "select") or args.index not in (None, *range(len(every))):
        raise BadArguments(f"Give the index of a tab, from 0 to {len(every) - 1}.")
    tab = await stage.front() if args.index is None else every[args.index]

    async def send(_: Fill) -> None:
        if args.action == "select":
            return await stage.surface.tabs.select(tab)
        if len(every) == 1:
            await stage.surface.tabs.open()  # With no tab left, a browser in a window would quit.
        return await tab.page.close()

    summary = f"{args.action.capitalize()} tab {every.index(tab)}"
    effect = Effect.LOOK if args.action == "select" else Effect.NAVIGATE
    return await stage.action(summary, send, place=stage.place(tab), effect=effect)


async def handle_dialog(stage: Stage, args: arguments.HandleDialog) -> Action:
    tab = await stage.front()
    if (dialog := tab.dialog) is None:
        raise ToolError("No dialog is open.")

    async def send(fill: Fill) -> None:
        if tab.dialog is not dialog:
            raise StaleTarget("That dialog has already been answered.")
        answer = dialog.default_value if args.promptText is None else fill(args.promptText)
        await (dialog.accept(answer) if args.accept else dialog.dismiss())
        tab.dialog_closed(dialog)

    summary = f"{'Accept' if args.accept else 'Dismiss'} the dialog {quote(dialog.message)}"
    summary += f" with {quote(args.promptText)}" if args.promptText else ""
    place = stage.place(tab)
    return await stage.action(summary, send, place=place, typed=[(args.promptText or "", place)])


async def wait_for(stage: Stage, args: arguments.WaitFor) -> Action:
    """With a text, `time` is how long to wait for it."""
    if not (args.text or args.textGone or args.time is not None):
        raise BadArguments("Give text, textGone, or a time in seconds.")
    seconds = _TEXT_WAIT if args.time is None else args.time
    if not 0 <= seconds <= arguments.LONGEST_WAIT:
        raise BadArguments(f"The time is in seconds, from 0 to {arguments.LONGEST_WAIT}, not {seconds:g}.")
    wishes = [(text, shows) for text, shows in ((args.text, True), (args.textGone, False)) if text]
    awaited = " and ".join(f"{quote(text)} to {'appear' if shows else 'go'}" for text, shows in wishes)

    async def send(_: Fill) -> None:
        deadline = time.monotonic() + seconds
        if not wishes:
            await asyncio.sleep(seconds)
        while wishes:
            page = await looking.words_on_page(stage)
            if all((" ".join(text.split()).casefold() in page) == shows for text, shows in wishes):
                return
            if (tab := await stage.front()).dialog:
                raise DialogOpen(tab.dialog_notice)
            if time.monotonic() > deadline:
                raise ToolError(f"Waited {seconds:g} s in vain for {awaited}.")
            await asyncio.sleep(POLL)

    place = stage.place(await stage.front())
    return await stage.action(f"Wait for {awaited or f'{seconds:g} s'}", send, place=place, effect=Effect.LOOK)


async def evaluate(stage: Stage, args: arguments.Evaluate) -> Action:
    found = [] if args.aim is None else [await stage.target(args.aim)]
    tab = await stage.front()
    path = stage.path(args.filename) if args.filename else None

    async def send(_: Fill) -> Result:
        value = None
        with suppress(DialogOpen):
            if found:
                key, shown = element_of(found[0]).key, await stage.turn_to(found[0])
                node = await shown.attend(shown.frame_of(key).evaluate_handle(f"key => {ENTRY}.node(key)", key))
                value = await shown.attend(node.evaluate(args.function))
            else:
                value = await tab.attend(tab.page.evaluate(args.function))
        text = stage.caller.secrets.redact(json.dumps(value, ensure_ascii=False, default=str))
        return Result(looking.save(path, text.encode()) if path else looking.page_of(stage, text), value)

    if tab.dialog:
        raise DialogOpen(tab.dialog_notice)
    summary = f"Run the script {quote(args.function)}" + "".join(f" on {target}" for target in found)
    return await stage.action(
        summary + (f" and write its result to {quote(str(path))}" if path else ""),
        send,
        found,
        place=await stage.receiving(found[0]) if found else stage.place(tab),
        effect=Effect.SCRIPT,
        caution="A script can read and do anything on this site.",
        keeps_focus=not found,
        replay=replay_of(args, target=lasting(args.aim, found[0])) if found else None,
    )


def address(typed: str) -> str:
    """One spelling that the policy and the browser read alike."""
    url = re.sub(r"[\t\r\n]", "", typed.strip())
    if url.lower().startswith("javascript:"):
        raise BadArguments("A javascript: address is a script. Use browser_evaluate.")
    if not _HAS_SCHEME.match(url):
        url = f"{'http' if _LOCAL.match(url) else 'https'}://{url}"
    scheme, _, rest = url.partition(":")
    if (scheme := scheme.lower()) in ("http", "https"):
        with suppress(ValueError):
            parts = urlsplit(url)
            if parts.hostname and parts.port != 0 and not re.search(r"[\\\s]", parts.netloc):
                return f"{scheme}:{rest}"
        raise BadArguments(f"{quote(typed)} is not an address. Write one such as https://example.com/page.")
    return f"{scheme}:{rest}"


async def _visit(stage: Stage, typed: str, *, new_tab: bool) -> Action:
    url, tab = address(typed), await stage.front()
    if await stage.surface.guard.is_notebook(url):
        raise ToolError(f"{Place(url=url)} is a notebook server, where approvals are given. It cannot be opened.")

    async def send(fill: Fill) -> None:
        await _go(stage, await stage.surface.tabs.open() if new_tab else tab, fill(url))

    place = replace(stage.place(tab), title="", url=url)
    summary = f"Open {quote(url)} in a new tab" if new_tab else f"Go to {quote(url)}"
    return await stage.action(summary, send, place=place, effect=Effect.NAVIGATE, typed=[(url, place)])


async def _go(stage: Stage, tab: Tab, url: str) -> None:
    tabs, began = stage.surface.tabs, time.time()
    if tab.dialog:
        raise DialogOpen(tab.dialog_notice)
    try:
        with suppress(DialogOpen):
            await tab.attend(tab.page.goto(url, wait_until="commit"), LOAD_TIME + REQUEST_TIME)
    except Error as error:
        if "Download is starting" in error.message:
            tabs.activity.expect("download", REQUEST_TIME)
        elif failure := re.search(r"net::\w+", error.message):
            await tabs.activity.rest(began)  # Chromium's error page would cut off a navigation that follows at once.
            reason = " ".join(tabs.take_news()[0]) or f"{failure[0]}."
            raise ToolError(f"Could not open {quote(url)}: {reason}", delivery=Delivery.SENT) from error
        else:
            raise


async def _listing(stage: Stage) -> Result:
    front, places = await stage.front(), []
    for tab in list(stage.surface.tabs.all):
        with suppress(ToolError, Error):
            tab.title = await tab.attend(tab.page.title(), REQUEST_TIME)
        places.append(stage.place(tab))
    lines = [
        f"- {index}: {quote(place.title)} at {quote(place.url)}{' [in front]' if place.id == front.id else ''}"
        for index, place in enumerate(places)
    ]
    return Result("\n".join(lines), places)
