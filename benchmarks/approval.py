"""Approval to input, on a virtual desktop.

A function approves each of a model's calls in Mousepad. The clock runs from its answer, through the refocus and the
second check of the target and its form, until the X server has the first event. The figure is the median.
"""

import statistics
import tempfile
import time
from pathlib import Path

import ligui
from benchmarks.measure import report, under
from ligui.core.runtime import block
from tests.support.desktop import as_model, open_editor

ROUNDS = 12
LIMIT = 50


def latency(desktop: ligui.Desktop, first_event: str, call: dict[str, object]) -> float:
    """`first_event` names the backend's method with which the call's input begins."""
    backend = block(desktop.toolset.desk()).backend
    send, approved, sent = getattr(backend, first_event), [], []

    async def timed(*arguments: object, **options: object) -> None:
        await send(*arguments, **options)
        if len(sent) < len(approved):
            sent.append(time.perf_counter())

    def approve(_: object) -> bool:
        time.sleep(0.5)  # As a person takes. Any quicker, and two clicks would be held apart.
        approved.append(time.perf_counter())
        return True

    setattr(backend, first_event, timed)
    try:
        with as_model(desktop, approve).in_one_run() as do:
            for _ in range(ROUNDS):
                step = do(**call)
                assert step.ok, step.text
    finally:
        delattr(backend, first_event)
    return statistics.median(end - start for start, end in zip(approved, sent, strict=True)) * 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ligui.Desktop.virtual() as desktop:
        open_editor(desktop, Path(folder, "note.txt"))
        area = desktop.wait_for(role="textbox")
        x, y = area.box.center
        for work, first_event, call in (
            ("a key", "key", {"action": "key", "key": "a"}),
            ("typing one character", "type", {"action": "type", "text": "a"}),
            ("a click on a ref", "button", {"action": "click", "ref": area.ref}),
            ("a click on a point", "button", {"action": "click", "x": x, "y": y, "space": "screen"}),
        ):
            report(under(f"Approval to input: {work}", latency(desktop, first_event, call), LIMIT, "ms"))


if __name__ == "__main__":
    main()
