"""What the terminal shows of a prompt, a reply, a step, a diff and a proposal."""

from collections.abc import Iterable, Sequence

from markdown_it import MarkdownIt
from rich.box import ROUNDED
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.style import Style
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from ligui.core.approval import Proposal
from ligui.core.elements import printable
from ligui.core.events import Outcome, Step
from ligui.views.figures import counted, duration
from ligui.views.notebook.markup import diff_card, visible
from ligui.views.terminal.screen import IS_LIGHT, color

PARSER = MarkdownIt("js-default", {"breaks": True}).disable("image")
"""HTML stays text."""
WHOLE = 10_000
"""Lines that count as all of it."""

_FOLDED_OUTPUT = 3
_FOLDED_DIFF = 24
_COLORED_ROWS = 300
_SIGNS = {Outcome.OK: ("✓", "good"), Outcome.SKIPPED: ("·", "quiet"), Outcome.FAILED: ("✗", "bad")}


def text(words: str, style: str = "") -> Text:
    """With invisible characters spelt out, since a person may be about to approve it."""
    return Text(visible(words), style, overflow="fold")


def hanging(sign: str, style: str, body: RenderableType) -> Table:
    grid = Table.grid()
    grid.add_column(width=2, no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_row(Text(sign, style), body)
    return grid


def indented(body: RenderableType) -> Padding:
    return Padding(body, (0, 0, 0, 2), expand=False)


def said(words: str) -> RenderableType:
    """What the person wrote."""
    return hanging("›", "brand", Text(printable(words), "bold", overflow="fold"))


class Flow:
    """Pieces in a row, which wraps only between them."""

    def __init__(self, pieces: Iterable[Text], separator: str) -> None:
        self._pieces, self._separator = list(pieces), Text.assemble((separator, "quiet"))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        line, *others = self._pieces
        for piece in others:
            longer = Text.assemble(line, self._separator, piece)
            if longer.cell_len > options.max_width:
                yield line
            line = piece if longer.cell_len > options.max_width else longer
        yield line


def key(name: str, meaning: str) -> Text:
    return Text.assemble((name, "key"), text(f" {meaning}", "quiet"))


def keys(offers: Iterable[tuple[str, str]]) -> Flow:
    return Flow((key(*offer) for offer in offers), "   ")


def table(rows: Sequence[Sequence[str]]) -> RenderableType:
    grid = Table.grid(padding=(0, 2))
    for first, *others in rows:
        grid.add_row(text(first, "bold"), *map(text, others))
    return indented(grid)


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield indented(Syntax(str(self.text).rstrip(), self.lexer_name, theme=self.theme, word_wrap=True))


class _Prose(Markdown):
    elements = Markdown.elements | {"heading_open": _Heading, "fence": _Code, "code_block": _Code}


def prose(markdown: str) -> RenderableType:
    """A link shows its address, since its words may say anything."""
    drawn = _Prose("", code_theme="ansi_light" if IS_LIGHT else "ansi_dark", hyperlinks=False)
    drawn.parsed = PARSER.parse(printable(markdown.replace("\r\n", "\n")))
    return indented(drawn)


def thought(words: str, *, whole: bool) -> RenderableType:
    title = Text(f"Thought ({counted(len(words.strip()), 'character')})", "quiet")
    return (
        hanging("▾", "quiet", Group(title, text(words.strip(), "dim italic")))
        if whole
        else hanging("▸", "quiet", title)
    )


def step_card(step: Step, *, whole: bool, diff_seen: bool, place_seen: bool = False) -> RenderableType:
    sign, style = _SIGNS.get(step.outcome, ("✗", "care"))
    asides = ["" if place_seen else str(step.place or ""), "by hand" if step.by == "person" else ""]
    asides.append(duration(step.seconds) if step.ok else step.outcome.replace("_", " "))
    title = text(f"{step.label:>2} " if step.label else "", "quiet")
    title = Text.assemble(title, text(step.summary or step.tool), overflow="fold")
    title.truncate(WHOLE if whole else 300, overflow="ellipsis")
    parts: list[RenderableType] = [title + text("  " + " · ".join(filter(None, asides)), "quiet")]
    if step.diff and step.ok and (whole or not diff_seen):
        parts.append(diff(step.diff, WHOLE if whole else _FOLDED_DIFF))
    elif step.text not in ("", "Done.") and step.outcome is not Outcome.SKIPPED and (step.ok or not step.label):
        # Why a replay's step failed is told by its ending.
        output = _output(step.text, WHOLE if whole else _FOLDED_OUTPUT, wrap=whole or not step.ok)
        parts.append(Padding(output, (0, 0, 0, 3), expand=False) if step.label else output)
    return hanging(sign, style, Group(*parts))


def _output(output: str, limit: int, *, wrap: bool) -> Text:
    lines = [line for line in output.strip().splitlines() if limit == WHOLE or line.strip()]
    more = [f"… {counted(len(lines) - limit, 'more line')}"] if len(lines) > limit + 1 else lines[limit:]
    shown = visible("\n".join([*lines[:limit], *more]))
    return Text(shown, "quiet", no_wrap=not wrap, overflow="fold" if wrap else "ellipsis")


def diff(unified: str, limit: int) -> RenderableType:
    card = diff_card(unified, limit)
    code = Syntax("", Syntax.guess_lexer(card["path"]), theme="friendly" if IS_LIGHT else "github-dark")
    muted, signs = color("muted"), {"added": ("+", color("success")), "removed": ("-", color("primary-text"))}
    title = Text.assemble(
        (f" {card['path']}", "bold"),
        (f"  +{card['added']}", signs["added"][1]),
        (f" -{card['removed']}", signs["removed"][1]),
        overflow="fold",
    )
    grid = Table.grid(expand=True)
    digits = len(str(max((number or 0 for row in card["rows"] for number in row[1:3]), default=0)))
    grid.add_column(width=digits + 4, no_wrap=True)
    grid.add_column(ratio=1, overflow="fold")
    for position, (kind, old, new, line) in enumerate(card["rows"]):
        if kind in ("hunk", "note"):
            if position:
                grid.add_row("", Text("⋮" if kind == "hunk" else line, muted), style="row.kept")
            continue
        sign, ink = signs.get(kind, (" ", muted))
        body = _colored(code, line) if position < _COLORED_ROWS else Text(line)
        grid.add_row(Text(f" {old if new is None else new:>{digits}} {sign}", ink), body, style=f"row.{kind}")
    if card["more"]:
        grid.add_row("", Text(f"… {counted(card['more'], 'more line')}", muted), style="row.kept")
    return Group(Padding(title, 0, style="row.title"), grid)


def _colored(code: Syntax, line: str) -> Text:
    """The syntax colours alone: the row gives the background."""
    colored = Text(line.expandtabs(4))
    for start, end, style in code.highlight(colored.plain).spans:
        if isinstance(style, Style):
            colored.stylize(Style(color=style.color), start, end)
    return colored


def proposal_card(proposal: Proposal) -> RenderableType:
    parts: list[RenderableType] = [text(proposal.summary, "bold")]
    if proposal.place and str(proposal.place):
        parts.append(text(f"in {proposal.place}", "quiet"))
    if proposal.caution:
        parts.append(hanging("!", "care", text(proposal.caution, "care")))
    if proposal.diff:
        parts.append(diff(proposal.diff, WHOLE))
    parts += [
        Text.assemble((f"then {number}. ", "quiet"), text(step)) for number, step in enumerate(proposal.upcoming, 2)
    ]
    return framed(f"Needs approval · {proposal.effect.value}", Group(*parts))


def framed(title: str, body: RenderableType) -> RenderableType:
    return Panel(body, ROUNDED, title=Text(title, "brand"), title_align="left", border_style="edge")
