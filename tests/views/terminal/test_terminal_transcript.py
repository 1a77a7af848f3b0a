import io

import pytest

from ligui.core.events import ModelAsked, ModelReplied, ModelStreamed, Step, StepFinished, Usage
from ligui.journal.record import Record
from ligui.views.terminal import transcript
from ligui.views.terminal.screen import Screen

REPLY = "\n# Title\n\nOne **two**\n\n1. a\n\n2. b\n\n```py\nx = 1\n\ny = 2\n```\n\n| h |\n|---|\n| 厉鬼 |\n\nThe end."


def shown(events, **options):
    lines = transcript.Transcript(Screen(output := io.StringIO()), Record(), **options)
    for event in events:
        lines.hear(event)
    return [line.strip() for line in output.getvalue().splitlines() if line.strip()]


@pytest.mark.parametrize("size", [1, 3, 7, 50])
@pytest.mark.parametrize("reply", [REPLY, REPLY.replace("\n", "\r\n")])
def test_streaming_shows_what_the_whole_reply_would(reply, size, monkeypatch):
    monkeypatch.setattr(transcript, "_SETTLE_EVERY", 0)
    pieces = [ModelAsked(), *(ModelStreamed(reply[start : start + size]) for start in range(0, len(reply), size))]
    replied = ModelReplied(reply, "", Usage(), 1.0)
    assert shown([*pieces, replied]) == shown([replied])
    assert "y = 2" in shown(pieces) and "The end." not in shown(pieces)


def test_thinking_and_output_are_folded_until_asked_for():
    step = Step(number=1, tool="shell", text="\n".join(f"line {number}" for number in range(50)))
    events = [ModelReplied("", "musing", Usage(), 1.0), StepFinished(step)]
    assert not {"musing", "line 49"} & set(shown(events)) and "… 47 more lines" in shown(events)
    assert {"musing", "line 49"} <= set(shown(events, whole=True))
