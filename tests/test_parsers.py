"""Properties of our own parsers, on seeded input. LIGUI_TEST_EXAMPLES=5000 searches longer."""

import json
import os
import re
from contextlib import closing, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ligui
from ligui.api.workflow_demo import Demo
from ligui.core.errors import BadArguments, Delivery, ToolError, UsageError
from ligui.core.events import Events, RunFinished, RunStarted, Status, Step, StepFinished
from ligui.core.secrets import Secrets
from ligui.journal.log import JOURNAL, Journal, new_run_id, read_events
from ligui.journal.record import Record
from ligui.mcp_client.connection import Reply
from ligui.tools.desktop.keys import CANONICAL, NAMED, parse_chord
from ligui.tools.desktop.windows_mcp.state import parse_state
from ligui.tools.desktop.windows_mcp.tree import parse_tree

seeded = settings(
    derandomize=True,
    deadline=None,
    max_examples=int(os.environ.get("LIGUI_TEST_EXAMPLES", 60)),
    suppress_health_check=[HealthCheck.too_slow],
)


def made_of(*pieces):
    """Text in which the format's own syntax is common."""
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join)


@st.composite
def damaged(draw, whole, pieces):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, 9999)) % (len(whole) + 1)
        whole = whole[:start] + draw(pieces) + whole[start + draw(st.integers(0, 12)) :]
    return whole


@seeded
@given(made_of("+", "+", " ", "-", "ctrl", "Shift", "F1", "a", "İ", "ß", "\n"))
def test_any_text_is_keys_or_is_refused(chord):
    with suppress(BadArguments):
        keys = parse_chord(chord)
        assert keys and all(key in NAMED or len(key) == 1 for key in keys)
        assert parse_chord("+".join(keys)) == keys


@seeded
@given(st.lists(st.sampled_from(sorted(CANONICAL)), min_size=1), st.sampled_from(["+", " + "]), st.booleans())
def test_a_chord_means_the_same_in_any_spelling(names, plus, shouted):
    chord = plus.join(name.upper() if shouted else name.title() for name in names)
    assert parse_chord(chord) == [CANONICAL[name] for name in names]


FLOW = (Demo.table.parent / "workflow.yaml").read_text(encoding="utf-8")
YAML_SYNTAX = made_of(*":{}[],'\"#?|>=", "\n", ": ", "- ", "  ", "&a ", "*a ", "<<: ", "!!int ", "${", "2026-13-45")


@seeded
@given(damaged(FLOW, YAML_SYNTAX))
def test_a_damaged_workflow_is_refused_or_is_saved_as_it_was_read(text):
    try:
        saved = ligui.Workflow.from_yaml(text).to_yaml()
    except UsageError as error:
        assert str(error).startswith("workflow")
    else:
        assert ligui.Workflow.from_yaml(saved).to_yaml() == saved


TREE_SYNTAX = made_of('"', "]", '"]', "\n", "\n    ├── ", '(1,1) button "', '"  [action: click]', '  [value:"')


def tree(values):
    fields = (f'    ├── (50,{y}) edit "Field"  [action: fill]  [value:"{value}"]' for y, value in enumerate(values))
    return "\n".join(["desktop", '└── window "Editor"', *fields, '    └── (90,90) button "Save"  [action: click]'])


@seeded
@given(st.lists(TREE_SYNTAX, max_size=3))
def test_known_screen_text_in_windows_mcps_tree_makes_no_element(values):
    centres = [element.box.center for element in parse_tree(tree(values), values) if element.box]
    assert set(centres) <= {(90, 90), *((50, y) for y in range(len(values)))}


@seeded
@given(st.lists(st.text(st.characters(exclude_characters="─")), max_size=3))
def test_values_in_windows_mcps_tree_are_read_exactly(values):
    assert [element.value for element in parse_tree(tree(values)) if element.role == "textbox"] == values


STATE = f"Cursor Position: (3, 4)\nActive Desktop:\nFocused Window:\nA  0  Normal  8  6  5\nUI Tree:\n{tree(['a'])}"


@seeded
@given(damaged(STATE, TREE_SYNTAX) | damaged(json.dumps([STATE]), made_of('"', '",1,"', "]", "\\")))
def test_a_damaged_answer_of_windows_mcp_is_read_or_refused(text):
    with suppress(ToolError):
        assert parse_state(Reply([text], [])).text


ANY_TEXT = st.text(st.characters() | st.sampled_from("\n\r\u2028\x85\0\ud83d"))
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)


def journal_of(steps):
    journal, events = Journal(new_run_id(), pytest.fail), Events(Secrets())
    with closing(journal), events.heard_by(journal):
        for event in [RunStarted(journal.folder.name, "Go"), *map(StepFinished, steps), RunFinished(Status.DONE)]:
            events.emit(event)
    return journal.folder


@seeded
@given(ANY_TEXT, st.dictionaries(st.text(), JSON, max_size=3))
def test_a_step_comes_back_from_the_journal(text, arguments):
    (step,) = Record.load(journal_of([Step(number=1, tool="do", arguments=arguments, text=text)]).name).steps
    assert (step.text, step.arguments) == (re.sub("[\ud800-\udfff]", "\ufffd", text), arguments)


@seeded
@given(st.data())
def test_damage_to_a_journal_costs_only_the_lines_that_it_touches(data):
    folder = journal_of([Step(number=n, tool="do", text="厉鬼", delivery=Delivery.SENT) for n in range(3)])
    events, lines = list(read_events(folder)), (folder / JOURNAL).read_bytes().splitlines()
    hit = data.draw(st.integers(0, len(lines) - 1))
    lines[hit] = data.draw(damaged(lines[hit], st.binary(max_size=3)) | JSON.map(lambda v: json.dumps(v).encode()))
    (folder / JOURNAL).write_bytes(b"\n".join(lines[: data.draw(st.integers(hit + 1, len(lines)))]))
    whole = (folder / JOURNAL).read_bytes().split(b"\n")
    try:
        record = Record.load(folder.name)
    except UsageError as error:
        assert "version" in str(error)
    else:
        kept = [event for n, event in enumerate(events, 1) if n != hit and lines[n] in whole]
        assert [event for event in record.events if event in kept] == kept
