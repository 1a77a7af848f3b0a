import re

from ligui.testing import call
from tests.support.basics import ligui_command
from tests.support.browser import need_browser


def test_with_no_key_it_replays_and_batches():
    need_browser()
    demo = ligui_command("demo", "--approval", "auto", timeout=240)
    assert demo.returncode == 0, demo.stderr
    assert "This is a replay" in demo.stdout
    assert "received 6 orders" in demo.stdout
    assert re.search(r"A-1003 +40 x Ink stick +长安文具店", demo.stdout)


def test_with_a_key_the_model_goes_first_and_nothing_runs_unapproved(serve_model):
    need_browser()
    server = serve_model([lambda request: call("browser_navigate", url=re.search(r"http://\S+", request.latest)[0])])
    demo = ligui_command("demo", timeout=240)
    assert (demo.returncode, len(server.requests)) == (1, 1)
    assert "does the task itself" in demo.stdout
    assert "--approval auto" in demo.stdout
    assert "received" not in demo.stdout
