"""Recording from a journal's steps, with no surface."""

import pytest

from ligui.core.elements import Element, Locator, Place
from ligui.core.errors import Delivery, UsageError
from ligui.core.events import Outcome, RunFinished, RunStarted, Status, Step, StepFinished
from ligui.core.tool import Effect
from ligui.journal.record import Record
from ligui.workflows import templates
from ligui.workflows.recording import record_script

PLACE = Place("1", url="http://127.0.0.1:8001/")


def go(url=PLACE.url):
    return {"tool": "browser_navigate", "arguments": {"url": url}}


def typed(field, text, **more):
    target = {"target": Locator("textbox", field)} if field else {}
    return {"tool": "browser_type", "arguments": target | {"text": text}, "summary": f"Type into {field}"} | more


def clicked(name, shows=""):
    seen = (Element("status", shows),) if shows else ()
    return {"tool": "browser_click", "arguments": {"target": Locator("button", name)}, "seen": seen}


def recorded(*steps, **parameters):
    record = Record()
    record(RunStarted("run", "A task"))
    for number, step in enumerate(steps, 1):
        record(StepFinished(Step(number=number, effect=Effect.INPUT, place=PLACE, place_after=PLACE, **step)))
    record(RunFinished(Status.DONE))
    return record_script(record, parameters)


def templates_of(*steps, **parameters):
    written = [step.model_dump(exclude={"verb"}) for step in recorded(*steps, **parameters).script.steps]
    return [text for path, text in templates.texts(written) if path[-1] != "role"]


def test_a_small_number_binds_only_where_it_stands_whole():
    steps = go(), typed("Address 1", "Flat 1"), typed("Qty", "1"), clicked("Ship 1 now", "Order 1 saved")
    assert templates_of(*steps, qty=1) == [
        *(PLACE.url, "Address 1", "Flat 1", "Qty", "${qty}", "Ship 1 now"),
        "Order ${*} saved",
    ]


def test_a_name_binds_as_whole_words_in_text_targets_and_checks():
    steps = go(), typed("Note", "For Ada, not Adam"), clicked("Mail Ada", "Sent to Ada (ADA-7) at 10:45")
    assert templates_of(*steps, who="Ada")[2:] == [
        *("For ${who}, not Adam", "Mail ${who}"),
        "Sent to ${who} (${...}) at ${*}",
    ]


def test_chinese_has_no_spaces_to_go_by():
    steps = go(), typed("客户", "张三"), clicked("保存", "已保存张三的订单1042")
    assert templates_of(*steps, who="张三")[-1] == "已保存${who}的订单${*}"


@pytest.mark.parametrize(
    ("address", "value", "template"),
    [
        ("http://127.0.0.1/orders/1", "1", "http://127.0.0.1/orders/${v}"),
        ("http://ada.test/?ada=ada", "ada", "http://ada.test/?ada=${v}"),
        ("http://a.test/?q=from%3AJos%C3%A9+Li", "José Li", "http://a.test/?q=from%3A${v}"),
        ("http://a.test/new", "http://a.test", "${v}/new"),
    ],
)
def test_addresses(address, value, template):
    assert templates_of(go(address), v=value) == [template]


def test_a_longer_value_goes_first():
    steps = go(), typed("Name", "Ada Li"), typed("Greeting", "Ada")
    assert templates_of(*steps, first="Ada", full="Ada Li")[2::2] == ["${full}", "${first}"]


@pytest.mark.parametrize(
    ("parameters", "problem"),
    [({"qty": 2}, "ambiguous"), ({"a": "Ada", "b": "Ada"}, "ambiguous"), ({"who": "Ad"}, "matches nothing")],
)
def test_doubt_is_an_error(parameters, problem):
    with pytest.raises(UsageError, match=problem):
        recorded(go(), typed("Qty", "2"), typed("Floor", "2"), typed("Name", "Ada"), **parameters)


def test_text_that_looks_like_a_hole_stays_text():
    template = templates_of(go(), typed("Note", "${HOME} costs $1250"), price=1250)[-1]
    assert templates.fill(template, {"price": "${price}"}) == "${HOME} costs $${price}"


def test_only_what_acted_and_succeeded_is_kept():
    failed = typed("Name", "Eve", outcome=Outcome.FAILED, delivery=Delivery.UNKNOWN)
    made = recorded(go(), typed("Name", "Bob", outcome=Outcome.REJECTED), failed, typed("Name", "Ada"))
    assert [step.arguments.get("text") for step in made.script.steps] == [None, "Ada"]
    assert "may have acted" in made.notes[0]


def test_a_persons_demonstration():
    pieces = [typed("", piece, by="person") for piece in ("Ada ", "Li")]
    script = recorded(*pieces, clicked("PIN"), typed("", "{{password}}", by="person"), who="Ada Li").script
    assert [step.arguments for step in script.steps[:2]] == [{"url": PLACE.url}, {"text": "${who}"}]
    assert script.secrets["password"].site == PLACE.site


def test_a_button_after_each_item_is_part_of_the_loop():
    steps = go(), typed("Tag", "red"), clicked("Add"), typed("Tag", "blue"), clicked("Add"), clicked("Save")
    loop = recorded(*steps, tags=["red", "blue"]).script.steps[1]
    assert [(step.action, step.skip_first) for step in loop.steps] == [("type", False), ("click", False)]


def test_items_that_were_treated_differently_are_refused():
    with pytest.raises(UsageError, match="alike"):
        recorded(go(), typed("Tag", "red"), typed("Colour", "blue"), tags=["red", "blue"])
