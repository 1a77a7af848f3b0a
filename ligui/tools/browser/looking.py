"""Tools that only look. Given a `filename`, each writes what it saw, and that is a write like any other."""

import asyncio
import io
import itertools
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from PIL import Image
from playwright.async_api import FloatRect
from pydantic_core import SchemaError, SchemaValidator, core_schema

from ligui.core.elements import Element, quote
from ligui.core.errors import BadArguments, ToolError
from ligui.core.geometry import Box
from ligui.core.screenshot import Screenshot
from ligui.core.tool import Action, Effect, Fill, Result
from ligui.store.files import write_atomically
from ligui.surface import imaging, text
from ligui.surface.outline import ancestors, index_of, subtree
from ligui.surface.protocol import Snapshot
from ligui.surface.scene import recorded
from ligui.surface.space import fit
from ligui.surface.targets import Target
from ligui.tools.browser import arguments, prose
from ligui.tools.browser.stage import Stage, element_of, lasting, replay_of

_LEVELS = {"error": 0, "assert": 0, "warning": 1, "debug": 3}
_INFO = 2
_LONGEST_LOG_LINE = 500
_TALLEST_PAGE = 16_000
_UNCAPPED = 10**9


async def look(
    stage: Stage,
    summary: str,
    see: Callable[[], Awaitable[Result]],
    filename: str | None = None,
    replay: dict[str, object] | None = None,
) -> Action:
    path = None if filename is None else stage.path(filename)

    async def send(_: Fill) -> Result:
        async with stage.explained():
            result = await see()
        if path:
            shown = _encoded(result.picture, path) if result.picture else stage.caller.secrets.redact(result.text)
            result.text = save(path, shown.encode() if isinstance(shown, str) else shown)
        result.text = "\n".join([*stage.surface.tabs.take_news()[0], result.text])
        return result

    place = stage.place(await stage.front())
    if path is None:
        return Action(summary=summary, effect=Effect.LOOK, send=send, place=place, replay=replay)
    summary += f" and {'replace' if path.exists() else 'write'} the file {quote(str(path))}"
    caution = stage.outside([path])
    return Action(summary=summary, effect=Effect.WRITE, send=send, place=place, caution=caution, replay=replay)


async def snapshot(stage: Stage, args: arguments.Snapshot) -> Action:
    target = None if args.aim is None else await stage.target(args.aim)

    async def see() -> Result:
        whole = await _page(stage, target)
        shown = stage.scene.show(stage.caller, whole)
        space = await stage.scene.space(stage.caller) if args.boxes else None
        part = _part(shown, target, args.depth)
        value = _part(whole, target, args.depth)
        in_full = part.elements if target and element_of(target).role in ("row", "combobox") else ()
        lines = text.listing(part.elements, start=args.start, cap=_cap(stage, args), space=space, in_full=in_full)
        return Result(
            "\n".join([text.heading(part), *lines, *part.notes]), value, place=shown.place, seen=recorded(shown)
        )

    return await look(stage, f"Look at {target or 'the page'}", see, args.filename, _replay(args, target))


async def find(stage: Stage, args: arguments.Find) -> Action:
    if bool(args.text) == bool(args.regex):
        raise BadArguments("Give either text or regex.")
    wanted = (args.text or "").casefold()
    fits = _matcher(args.regex) if args.regex else lambda words: wanted in words.casefold()

    async def see() -> Result:
        page = stage.caller.secrets.redact(await _page(stage))
        elements = page.elements
        hits = [i for i, e in enumerate(elements) if fits(e.name) or (e.value and fits(e.value))]
        hits = hits[: args.maxResults]
        around = {id(element): element for index in hits for element in _with_its_row(elements, index)}
        found = [elements[index] for index in hits]
        listing = text.listing(list(around.values()), start=args.start, cap=_cap(stage, args), in_full=found)
        return Result("\n".join([f"{len(hits)} found.", *listing, *page.notes]), found)

    return await look(stage, f"Find {quote(args.text or args.regex or '')}", see, args.filename)


async def read(stage: Stage, args: arguments.Read) -> Action:
    target = None if args.aim is None else await stage.target(args.aim)

    async def see() -> Result:
        part = _part(await _page(stage, target), target)
        is_table = target is not None and element_of(target).role in prose.TABLES
        value = prose.table(part.elements) if is_table else prose.text(part.elements)
        words = prose.text(stage.caller.secrets.redact(part.elements))
        paged = words if args.filename else page_of(stage, words, args.start)
        return Result("\n".join([paged or "There is no text.", *part.notes]), value)

    return await look(stage, f"Read {target or 'the page'}", see, args.filename, _replay(args, target))


async def take_screenshot(stage: Stage, args: arguments.TakeScreenshot) -> Action:
    target = None if args.aim is None else await stage.target(args.aim)

    async def see() -> Result:
        if not (stage.caller.sees or args.filename):
            raise ToolError("This model cannot see pictures. Use browser_snapshot.")
        if target:
            await (await stage.turn_to(target)).ask_about(element_of(target).key, "reveal")
        page = await _page(stage, target) if target or stage.caller.secrets.names else None  # It finds what to mask.
        if args.fullPage:
            picture = await _whole_page(stage, page)
        else:
            box = _part(page, target).elements[0].box if page and target else None
            picture = await stage.scene.picture(stage.caller, box and box.overlap(await stage.surface.bounds()))
        return Result("The picture is {} by {} pixels.".format(*picture.size), picture, picture)

    return await look(stage, f"Take a screenshot of {target or 'the page'}", see, args.filename, _replay(args, target))


async def console_messages(stage: Stage, args: arguments.ConsoleMessages) -> Action:
    async def see() -> Result:
        wanted = _LEVELS.get(args.level, _INFO)
        messages = [pair for pair in (await stage.front()).console if _LEVELS.get(pair[0], _INFO) <= wanted]
        return Result(_log(stage, args, [f"[{kind}] {quote(said)}" for kind, said in messages]), messages)

    return await look(stage, "Read the console", see, args.filename)


async def network_requests(stage: Stage, args: arguments.NetworkRequests) -> Action:
    fits = _matcher(args.filter or "")

    async def see() -> Result:
        exchanges = [
            exchange
            for exchange in (await stage.front()).exchanges.values()
            if args.static or exchange.kind in ("document", "fetch", "xhr") or exchange.outcome[0] not in "23"
            if fits(stage.caller.secrets.redact(exchange.url))
        ]
        return Result(_log(stage, args, [f"{e.method} {quote(e.url)} => {e.outcome}" for e in exchanges]), exchanges)

    return await look(stage, "List the network requests", see, args.filename)


async def words_on_page(stage: Stage) -> str:
    return " ".join(prose.text(stage.caller.secrets.redact((await _page(stage)).elements)).split()).casefold()


def page_of(stage: Stage, words: str, start: int = 0) -> str:
    """As much as a result holds, from the character at `start`, ending with a line where one is near."""
    end = start + stage.scene.text_cap
    if start and start >= len(words):
        return f"There are only {len(words)} characters."
    if end >= len(words):
        return words[start:]
    end = words.rfind("\n", (start + end) // 2, end) + 1 or end
    return f"{words[start:end].rstrip()}\n({len(words) - end} more characters left out, from start={end}.)"


def save(path: Path, content: bytes) -> str:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise ToolError(f"Could not write {path}: {error.strerror}.") from error
    return f"Saved to {path}"


async def _page(stage: Stage, target: Target | None = None) -> Snapshot:
    await stage.scene.painted()
    return await stage.scene.snapshot(stage.caller, target.place if target else None, everything=True)


def _part(page: Snapshot, target: Target | None, depth: int | None = None) -> Snapshot:
    elements: Sequence[Element] = page.elements
    if target:
        root = next((element for element in elements if element.key == element_of(target).key), None)
        if root is None:
            raise ToolError(f"{target} has left the page.")
        elements = subtree(elements, index_of(elements, root))
    if depth is not None:
        elements = [element for element in elements if element.depth - elements[0].depth < max(depth, 1)]
    return replace(page, elements=list(elements))


def _with_its_row(elements: Sequence[Element], index: int) -> Sequence[Element]:
    """What is found in a row is wanted for what stands beside it."""
    for above in itertools.islice(ancestors(elements, index), 2):
        if elements[above].role in ("row", "listitem"):
            return subtree(elements, above)
    return [elements[index]]


async def _whole_page(stage: Stage, page: Snapshot | None) -> Screenshot:
    tab = await stage.front()
    metrics = await tab.attend(tab.session.send("Page.getLayoutMetrics"))
    size, view = metrics["cssContentSize"], metrics["cssLayoutViewport"]
    region = Box.of_size(-view["pageX"], -view["pageY"], int(size["width"]), min(int(size["height"]), _TALLEST_PAGE))
    clip = {"x": 0, "y": 0, "width": region.width, "height": region.height}
    data = await tab.attend(tab.page.screenshot(full_page=True, clip=cast(FloatRect, clip), type="jpeg"))
    scaled = fit(region, stage.caller.image_edge) if stage.caller.kind == "model" else (region.width, region.height)
    picture = await asyncio.to_thread(lambda: imaging.encode(Image.open(io.BytesIO(data)).resize(scaled), region))
    shows_secret = stage.caller.secrets.shown_in
    hidden = [e.box for e in (page.elements if page else ()) if e.box and shows_secret(f"{e.name}\n{e.value or ''}")]
    return stage.scene.without_secrets(picture, hidden)


def _encoded(picture: Screenshot, path: Path) -> bytes:
    if path.suffix.lower() in (".jpg", ".jpeg"):
        return picture.data
    encoded = io.BytesIO()
    imaging.decode(picture).save(encoded, "PNG")
    return encoded.getvalue()


def _log(stage: Stage, args: arguments.Saved, lines: list[str]) -> str:
    """The newest that fit."""
    room, kept = _cap(stage, args), list[str]()
    for line in reversed(stage.caller.secrets.redact(lines)):
        kept.append(line if args.filename or len(line) <= _LONGEST_LOG_LINE else f"{line[:_LONGEST_LOG_LINE]}…")
        if (room := room - len(kept[-1]) - 1) < _LONGEST_LOG_LINE:
            break
    earlier = [f"({len(lines) - len(kept)} earlier ones left out.)"] if len(kept) < len(lines) else []
    return "\n".join([*earlier, *reversed(kept)]) or "There are none."


def _matcher(regex: str) -> Callable[[str], bool]:
    """Also in JavaScript's form, `/word/i`. Pydantic's engine cannot backtrack, so no pattern can hang the loop."""
    if slashed := re.fullmatch(r"/(.+)/([gimsu]+)", regex):
        regex = f"(?i){slashed[1]}" if "i" in slashed[2] else slashed[1]
    try:
        return SchemaValidator(core_schema.str_schema(pattern=regex)).isinstance_python
    except SchemaError as error:
        reason = str(error).splitlines()[-1].removeprefix("error: ")
        raise BadArguments(f"{quote(regex)} cannot be used as a regular expression: {reason}.") from None


def _cap(stage: Stage, args: arguments.Saved) -> int:
    return _UNCAPPED if args.filename else stage.scene.text_cap


def _replay(args: arguments.Aimed, target: Target | None) -> dict[str, object] | None:
    return replay_of(args, target=lasting(args.aim, target)) if target else None
