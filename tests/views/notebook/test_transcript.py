import difflib

import pytest

from ligui.core.events import ModelAsked, ModelReplied, ModelStreamed, RunFinished, Status, Step, StepFinished, Usage
from ligui.views.notebook.markup import diff_card, markdown
from ligui.views.notebook.transcript import Transcript


def heard(*events):
    transcript = Transcript()
    for event in events:
        transcript.hear(event)
    return transcript


def test_words_appear_as_they_stream_and_a_retry_voids_them():
    transcript = heard(ModelAsked(), ModelStreamed("Half a **sen"), ModelStreamed("tence**"))
    [first] = transcript.take()
    assert (first["html"], first["streaming"]) == ("<p>Half a <strong>sentence</strong></p>\n", True)
    assert transcript.take() == []
    transcript.hear(ModelAsked())
    transcript.hear(ModelStreamed("Again"))
    assert [(entry["id"], entry["html"]) for entry in transcript.take()] == [(first["id"], "<p>Again</p>\n")]


@pytest.mark.parametrize(("ending", "kinds"), [("Saved.", ["reply"]), ("The step limit was met.", ["reply", "notice"])])
def test_the_ending_is_told_unless_the_model_just_said_it(ending, kinds):
    transcript = heard(ModelReplied("Saved.", "", Usage(), 1), RunFinished(Status.MAX_STEPS, ending))
    assert [entry["kind"] for entry in transcript.take()] == kinds


def test_tool_output_is_bounded_and_says_so():
    [entry] = heard(StepFinished(Step(number=1, tool="shell", text="x" * 1_000_000))).take()
    assert len(entry["text"]) < 4000
    assert "997,000 more characters" in entry["text"]


@pytest.mark.parametrize("text", ["<b onclick=x>", "![a](http://a.test/a)", "[a](javascript:x)", "<javascript:x>"])
def test_markdown_can_load_and_run_nothing(text):
    assert not any(live in markdown(text) for live in ("<b", "<img", 'href="javascript'))


def test_a_diff_has_line_numbers_and_hides_nothing():
    before = [f"line {number}\n" for number in range(1, 21)]
    after = [*before[:9], "++ a\u202eb\n", "\x1b[2K\n", *before[10:]]
    card = diff_card("".join(difflib.unified_diff(before, after, "a/f.txt", "b/f.txt", n=1)), limit=5)
    assert card["rows"][1:] == [
        ("kept", 9, 9, "line 9"),
        ("removed", 10, None, "line 10"),
        ("added", None, 10, "++ a\\u202eb"),
        ("added", None, 11, "\\u001b[2K"),
    ]
    assert (card["path"], card["added"], card["removed"], card["more"]) == ("f.txt", 2, 1, 1)
