import os
import subprocess
import sys
import time

import pytest

import ligui
from ligui.core.errors import UsageError
from ligui.journal import retention
from ligui.testing import ScriptedModel, call
from tests.support.basics import ligui_command, wait_until

MARKUP = "<script>alert(1)</script>\x1b[2J"

DIES_MID_ACTION = """
import os, ligui
from ligui.testing import ScriptedModel, call
def pay() -> None:
    "Pay."
    os._exit(9)
ligui.Agent(ScriptedModel([call("pay")]), [pay], approval="auto").run("Pay")
"""


def run_with(desk, text="a", **options):
    model = ScriptedModel([[text, call("do", text=text)], text])
    return ligui.Agent(model, [desk], approval=lambda proposal: True, **options).run(text)


def test_a_killed_run_shows_what_may_have_been_sent():
    subprocess.run([sys.executable, "-c", DIES_MID_ACTION], stdin=subprocess.DEVNULL)
    run = ligui.Run.load("last")
    assert (run.status, [(step.tool, step.delivery) for step in run.steps]) == ("failed", [("pay", "unknown")])


@pytest.mark.parametrize("tail", [b'{"event":"StepFin', b"\0\0\0\n", b"[1]\n", b'{"event":"StepFinished"}\n', b"\xff"])
def test_a_torn_line_costs_nothing_else(desk, home, tail):
    run = run_with(desk)
    with (home / "ligui-runs" / run.id / "journal.jsonl").open("ab") as journal:
        journal.write(tail)
    assert (ligui.Run.load(run.id).status, len(run.steps)) == ("done", 1)


def test_no_file_in_the_home_holds_a_secret(desk, home):
    run = run_with(desk, "{{pw}} or hunter-2", secrets={"pw": "hunter-2"})
    assert desk.sent == ["hunter-2 or hunter-2"]
    written = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"{{pw}}" in written
    assert b"hunter-2" not in written + run.report().encode()


def test_outside_text_stays_text_in_report_notebook_and_terminal(desk):
    run = run_with(desk, MARKUP)
    for page in (run.report(), run._repr_html_()):
        assert "&lt;script&gt;" in page
        assert "<script" not in page
    shown = ligui_command("runs", "show", run.id).stdout
    assert "approved by function" in shown
    assert "\x1b" not in shown + ligui_command("runs").stdout


def test_steps_as_a_table(desk):
    assert run_with(desk).to_pandas()[["summary", "approved_by"]].values.tolist() == [["click a", "function"]]


def test_the_commands(desk, tmp_path):
    run = run_with(desk)
    assert run.id in ligui_command("runs", "list").stdout
    ligui_command("runs", "report", "last", "-o", tmp_path / "r.html")
    assert "click a" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Removed 1 run," in ligui_command("runs", "prune", "--keep-days", "0").stdout
    assert ligui_command("runs", "show", run.id).returncode == 2


def test_retention_removes_the_old_and_the_excess_but_never_a_running_run(desk, home):
    old, fresh = run_with(desk), run_with(desk)
    long_ago = time.time() - 91 * 86_400
    os.utime(home / "ligui-runs" / old.id / "journal.jsonl", (long_ago, long_ago))
    (home / "ligui-runs" / ".pruned").unlink()
    run_with(desk)
    with pytest.raises(UsageError, match="No run"):
        ligui.Run.load(old.id)
    assert ligui.Run.load(fresh.id).status == "done"
    with ligui.Agent(ScriptedModel([call("do", action="hang", text="z")]), [desk], approval="auto") as agent:
        running = agent.start("Hang")
        wait_until(lambda: "z" in desk.sent)
        assert retention.prune(keep_megabytes=0)[0] == 2
        assert ligui.Run.load(running.id).status == "running"
