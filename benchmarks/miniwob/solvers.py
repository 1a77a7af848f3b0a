"""Scripted solvers. They show that the tools can do each task, and say nothing of any model."""

import calendar
import operator
import re
from collections.abc import Callable
from datetime import datetime

from PIL import ImageColor

from benchmarks.miniwob.player import Line, Player, Stumped, parse

Solver = Callable[[Player], None]
SOLVERS: dict[str, Solver] = {}
KINDS: dict[str, str] = {}


def solves(kind: str, *tasks: str) -> Callable[[Solver], Solver]:
    def register(solver: Solver) -> Solver:
        SOLVERS.update(dict.fromkeys(tasks, solver))
        KINDS.update(dict.fromkeys(tasks, kind))
        return solver

    return register


def fill(p: Player, fields: list[Line], values: list[object]) -> None:
    p.do("fill_form", fields=[{"target": f.mark("ref"), "value": v} for f, v in zip(fields, values, strict=True)])


def link(lines: list[Line], name: str) -> Line | None:
    return next((line for line in lines if line.name == name and "clickable" in line.marks), None)


def table(p: Player) -> dict[str, str]:
    return dict(re.findall(r"^\| (.*?) \| (.*?) \|$", p.do("read", p.one("table")), re.MULTILINE))


def item_with(p: Player, words: str) -> list[Line]:
    """The list item that holds the words, with its contents."""
    lines = p.look()
    at = next(i for i, line in enumerate(lines) if i and words in line.name.split() and line.role == "text")
    return p.look(next(line for line in reversed(lines[:at]) if line.role == "listitem"))


def named(lines: list[Line], hint: str) -> Line:
    return next(line for line in lines if hint in line.name.split())


@solves("buttons", "click-button")
def button(p: Player) -> None:
    p.click(p.one("button", p.quoted[0]))


@solves("buttons", "click-button-sequence")
def buttons_in_order(p: Player) -> None:
    for name in ("ONE", "TWO"):
        p.do("click", role="button", name=name)


@solves("buttons", "click-dialog", "click-dialog-2")
def dialog(p: Player) -> None:
    p.do("click", role="button", name=p.quoted[0].replace("x", "Close"))


@solves("buttons", "buy-ticket")
def ticket(p: Player) -> None:
    lines = p.look()
    buttons = [line for line in lines if line.role == "button"]
    if "duration" in p.task:
        sizes = [(int(m[1]), int(m[2])) for line in lines if (m := re.search(r"(\d+)h (\d+)m", line.name))]
    else:
        sizes = [int(line.name.partition("$")[2]) for line in buttons]
    p.click(buttons[sizes.index((min if re.search("shortest|cheapest", p.task) else max)(sizes))])


@solves("buttons", "click-color")
def colour(p: Player) -> None:
    boxes = [line for line in p.look() if line.mark("color")]
    word = re.search(r"the (\w+) colored", p.task)
    wanted = "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(word[1])) if word else boxes[0].mark("color")
    p.click([box for box in boxes if box.mark("color") == wanted][-1])


@solves("plain-text links", "click-link")
def plain_link(p: Player) -> None:
    p.click(link(p.look(), p.quoted[0]))


@solves("plain-text links", "click-tab-2", "click-tab-2-hard", "click-collapsible-2")
def link_in_a_section(p: Player) -> None:
    lines = p.look()
    for tab in [line for line in lines if line.role == "tab"]:
        lines = lines if link(lines, p.quoted[0]) else parse(p.click(tab))
    p.click(link(lines, p.quoted[0]))


@solves("coordinates", "ascending-numbers")
def ascending(p: Player) -> None:
    # The first click covers the other numbers, so their places must be kept.
    for x, y in [p.one(name=number, boxes=True).box.center for number in "12345"]:
        p.do("mouse_click_xy", x=x, y=y)


@solves("plain-text links", "phone-book")
def phone_book(p: Player) -> None:
    person, detail = p.asked(r"Find (\S+) .* their (\w+)")
    while p.one("heading").name != person:
        p.click(p.one("link", ">"))
    lines = p.look()
    p.click(lines[[line.name.lower() for line in lines].index(f"{detail}:") + 1])


@solves("plain-text links", "search-engine")
def search(p: Player) -> None:
    page, place = divmod(int(p.asked(r"the (\d+)\w\w search")[0]) - 1, 3)
    p.do("type", p.one("textbox"), text=p.quoted[0])
    p.click(p.one("button", "Search"))
    if page:
        p.click(p.one("link", str(page + 1)))
    p.click(p.all("link")[place])


@solves("menus", "click-tab")
def tab(p: Player) -> None:
    p.do("click", role="link", name=p.asked(r"(Tab #\d)")[0])


@solves("menus", "click-collapsible")
def collapsible(p: Player) -> None:
    p.click(p.one("tab"))
    p.submit()


@solves("menus", "click-menu")
def menu(p: Player) -> None:
    *path, last = p.task.removeprefix("Select ").split(">")
    for name in path:
        p.do("hover", role="menuitem", name=name)
    p.do("click", role="menuitem", name=last)


@solves("menus", "navigate-tree")
def tree(p: Player) -> None:
    opened: set[str] = set()
    while not p.all(name=p.quoted[0]):
        closed = next(line for line in p.all("generic") if line.mark("ref") not in opened)
        opened.add(closed.mark("ref"))
        p.click(closed)
    p.click(p.one(name=p.quoted[0]))


@solves("menus", "choose-list", "click-scroll-list")
def from_a_list(p: Player) -> None:
    choices = p.asked(r"Select (.*) from the")[0]
    box = p.one("listbox" if "scroll" in p.task else "combobox")
    p.do("select_option", box, values=choices.split(", ") if box.role == "listbox" else [choices])
    p.submit()


@solves("menus", "use-autocomplete")
def autocomplete(p: Player) -> None:
    offered = parse(p.do("type", p.one("textbox"), text=p.quoted[0]))
    ending = p.quoted[1] if len(p.quoted) > 1 else ""
    p.click(next(line for line in offered if line.name.startswith(p.quoted[0]) and line.name.endswith(ending)))
    p.submit()


@solves("forms", "click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer", "click-option")
def checkboxes(p: Player) -> None:
    names = p.asked(r"Select (.*) and click")[0].split(", ")
    if names != ["nothing"]:
        p.do("fill_form", fields=[{"name": name, "value": "true"} for name in names])
    p.submit()


@solves("forms", "enter-text", "enter-text-dynamic", "enter-text-2")
def text(p: Player) -> None:
    word = p.quoted[0]
    p.answer(word.upper() if "upper case" in p.task else word.lower() if "lower case" in p.task else word)


@solves("forms", "enter-password", "login-user")
def login(p: Player) -> None:
    fill(p, p.all("textbox"), [p.quoted[0], p.quoted[-1]])
    p.click(p.one("button"))


@solves("forms", "focus-text", "focus-text-2")
def focus(p: Player) -> None:
    p.click(p.all("textbox")[int(p.asked(r"the (\d?)")[0] or 1) - 1])


@solves("forms", "form-sequence-2")
def radio_and_number(p: Player) -> None:
    radio, box = (int(number) - 1 for number in p.asked(r"(\d)\w\w radio.* (\d)\w\w textbox"))
    fill(p, [p.all("radio")[radio], p.all("textbox")[box]], ["true", p.quoted[0]])
    p.submit()


@solves("forms", "multi-orderings")
def movie(p: Player) -> None:
    wanted = dict(
        zip(("Genre", "Director", "Year"), p.asked(r"for (.*) movies directed by (.*) from year (\d+)"), strict=True)
    )
    p.do("fill_form", fields=[{"role": "textbox", "near": label, "value": value} for label, value in wanted.items()])
    p.submit()


@solves("forms", "use-spinner")
def spinner(p: Player) -> None:
    steps = int(p.asked(r"Select (-?\d+)")[0])
    arrow = p.all("button")[0 if steps > 0 else 1]
    for _ in range(abs(steps)):
        p.click(arrow)
    p.submit()


@solves("forms", "guess-number")
def guess(p: Player) -> None:
    low, high = 0, 9
    while low <= high:
        middle = (low + high) // 2
        p.do("type", p.one("spinbutton"), text=middle)
        reply = p.click(p.one("button")).partition("Gone:")[0]
        if "higher" not in reply and "lower" not in reply:
            return
        low, high = (middle + 1, high) if "higher" in reply else (low, middle - 1)


@solves("text", "copy-paste")
def copy(p: Player) -> None:
    field, source = sorted(p.all("textbox"), key=lambda line: "multiline" in line.marks)
    for box, keys in ((source, ("Control+a", "Control+c")), (field, ("Control+v",))):
        p.click(box)
        for key in keys:
            p.do("press_key", key=key)
    p.submit()


@solves("text", "scroll-text")
def last_word(p: Player) -> None:
    p.answer(p.do("read", p.one("textbox")).split()[-1].strip("."))


@solves("text", "find-word")
def nth_word(p: Player) -> None:
    (place,) = p.asked(r"the (\d+|last)")
    words = re.findall(r"\w+", p.all("text")[1].name)
    p.answer(words[-1 if place == "last" else int(place) - 1])


@solves("text", "simple-arithmetic")
def arithmetic(p: Player) -> None:
    left, sign, right, _ = p.all("text")[1].name.split()
    p.answer({"+": operator.add, "-": operator.sub, "x": operator.mul}[sign](int(left), int(right)))


@solves("text", "terminal")
def terminal(p: Player) -> None:
    ending = re.search(r"extension (\.\w+)", p.task)
    p.click(p.one("generic"))
    listed = [line.name for line in parse(p.do("type", text="ls", submit=True)) if "user$" not in line.name]
    files = max(listed, key=len).split()
    doomed = next(name for name in files if (name.endswith(ending[1]) if ending else "." not in name))
    p.do("type", text=f"rm {doomed}", submit=True)


@solves("tables", "read-table")
def table_value(p: Player) -> None:
    p.answer(table(p)[p.asked(r"value of (.*) into")[0]])


@solves("tables", "read-table-2")
def table_values(p: Player) -> None:
    values, fields = table(p), p.all("textbox")
    fill(p, fields, [values[field.name.rstrip(":")] for field in fields])
    p.submit()


@solves("dates", "enter-date")
def date(p: Player) -> None:
    p.answer(f"{datetime.strptime(p.asked(r'Enter (.*) as')[0], '%m/%d/%Y'):%Y-%m-%d}")


@solves("dates", "enter-time")
def time(p: Player) -> None:
    p.answer(f"{datetime.strptime(p.asked(r'Enter (.*) as')[0], '%I:%M %p'):%H:%M}")


def pick_date(p: Player, field: Line) -> None:
    month, day = map(int, p.asked(r"(\d+)/(\d+)/"))
    p.click(field)
    names = list(calendar.month_name)
    shown = next(names.index(line.name.split()[0]) for line in p.all("text") if line.name.split()[0] in names)
    for _ in range(abs(shown - month)):
        p.do("click", name="Prev" if month < shown else "Next")
    p.do("click", role="link", name=day)


@solves("dates", "choose-date", "choose-date-easy", "choose-date-medium")
def calendar_date(p: Player) -> None:
    pick_date(p, p.one("textbox"))
    p.submit()


@solves("dates", "book-flight")
def flight(p: Player) -> None:
    *airports, date_field = p.all("textbox")
    for field, place in zip(airports, p.asked(r"from: (.*) to: (.*) on"), strict=True):
        offered = parse(p.do("type", field, text=place))
        p.click(next(line for line in offered if place in line.name and line.name.endswith(")")))
    pick_date(p, date_field)
    p.do("click", role="button", name="Search")
    lines = p.look(boxes=True)
    buttons = sorted((line for line in lines if line.name.startswith("Book flight")), key=lambda line: line.box.top)
    lengths = [(line.box.top, re.fullmatch(r"(\d+)h (\d+)m", line.name)) for line in lines]
    minutes = [int(found[1]) * 60 + int(found[2]) for _, found in sorted(pair for pair in lengths if pair[1])]
    sizes = minutes if "shortest" in p.task else [int(line.name.partition("$")[2]) for line in buttons]
    p.click(buttons[sizes.index(min(sizes))])


def slide(p: Player, wanted: list[str]) -> None:
    for place, value in enumerate(wanted):
        p.click([line for line in p.look() if "slider-handle" in line.name][place])
        steps = int(value) - int([line for line in p.look() if re.fullmatch(r"-?\d+", line.name)][place].name)
        for _ in range(abs(steps)):
            p.do("press_key", key="ArrowRight" if steps > 0 else "ArrowLeft")


@solves("sliders", "use-slider", "use-slider-2")
def sliders(p: Player) -> None:
    slide(p, re.findall(r"-?\d+", p.task))
    p.submit()


@solves("sliders", "form-sequence")
def slider_and_checkbox(p: Player) -> None:
    value, box = re.findall(r"-?\d+", p.task)
    slide(p, [value])
    p.click(p.all("checkbox")[int(box) - 1])
    p.submit()


def move_item(p: Player, start: int, end: int) -> None:
    items = p.all("listitem")
    if start != end:
        p.do("drag", startTarget=items[start].mark("ref"), endTarget=items[end].mark("ref"))


@solves("drag", "drag-box")
def box_into_box(p: Player) -> None:
    p.do("drag", startTarget=p.one(name="s").mark("ref"), endTarget=p.one(name="L").mark("ref"))
    p.submit()


@solves("drag", "drag-items")
def reorder(p: Player) -> None:
    name, where = p.asked(r"Drag (\S+) (.*)")
    start = [line.name for line in p.all("listitem")].index(name)
    ends = {"up by": start - 1, "down by": start + 1, "top": 0, "bottom": 4} | {str(n + 1): n for n in range(5)}
    move_item(p, start, next(end for word, end in ends.items() if word in where))


@solves("drag", "drag-sort-numbers")
def sort_numbers(p: Player) -> None:
    for place in range(4):
        numbers = [int(line.name) for line in p.all("listitem")]
        move_item(p, numbers.index(min(numbers[place:]), place), place)
    p.submit()


@solves("coordinates", "grid-coordinate")
def grid_point(p: Player) -> None:
    across, up = map(int, p.asked(r"\((-?\d),(-?\d)\)"))
    points = sorted(line.box.center for line in p.all("generic", boxes=True))
    x, y = points[(across + 2) * 5 + 2 - up]
    p.do("mouse_click_xy", x=x, y=y)


@solves(
    "mail",
    *("email-inbox", "email-inbox-delete", "email-inbox-forward", "email-inbox-important"),
    *("email-inbox-reply", "email-inbox-noscroll", "email-inbox-star-reply"),
)
def mail(p: Player) -> None:
    message = item_with(p, p.asked(r"email by (\S+)")[0])
    if icon := re.search(r"the (trash|star) icon", p.task):
        p.click(named(message, icon[1]))
        return
    p.click(message[0])
    if p.quoted:
        p.do("click", name="Reply")
        p.do("type", p.all("textbox")[-1], text=p.quoted[0])
    else:
        p.do("click", name="Forward")
        p.do("type", p.one("textbox"), text=p.asked(r"to (\S+)\.$")[0])
    p.click(next(line for line in p.look() if "send" in line.name))


@solves("mail", "social-media")
def post(p: Player) -> None:
    lines, wish = item_with(p, p.asked(r"user (@\w+)")[0]), p.quoted[0]
    if wish in ("Reply", "Retweet", "Like"):
        p.click(named(lines, wish.lower()))
        return
    for line in parse(p.click(named(lines, "more"))):
        if line.name.startswith(wish):
            p.click(line)
            return
    raise Stumped(f"The menu has no {wish!r}.")
