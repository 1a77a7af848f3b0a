import pytest

import ligui
from ligui.chat.commands import COMMANDS, completions, obey
from ligui.core.errors import UsageError
from ligui.store.settings import read_setting, settings_path
from ligui.testing import call


def test_help_lists_every_command(make_chat):
    obey(chat := make_chat(), "/help")
    assert [line.split()[0] for line in chat.front.lines][: len(COMMANDS)] == list(COMMANDS)


def test_commands_come_first_and_the_rest_is_a_prompt(make_chat):
    chat = make_chat()
    assert obey(chat, " /approval deny \r\n\r\n/new\r\nDo this\n/not-a-command") == "Do this\n/not-a-command"
    assert chat.agent.approval == "deny"
    assert not settings_path().exists()


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        ("/modle", 'Did you mean "/model"'),
        ("/tmp/report.txt is empty", "cannot start with a slash"),
        ("/new now", "Write it as: /new"),
        ('/save "open', "Write it as: /save FILE"),
        ("/save flow.yaml", "no turn yet"),
        ("/save flow.yaml Ada", "NAME=VALUE"),
        ("/approval yes", "Choose one of"),
        ("/model nowhere/x", "nowhere"),
        ("/model", "ligui models key"),
        ("/resume", "No conversation"),
        ("/rewind all", "yes or nothing"),
        ("/screen", "neither a desktop nor a browser"),
    ],
)
def test_a_wrong_command_says_what_to_do(make_chat, message, problem):
    with pytest.raises(UsageError, match=problem):
        obey(make_chat(), message)


def test_only_a_picked_model_becomes_the_default(make_chat, serve_model):
    server = serve_model(["Hi."])
    chat = make_chat(model=None)
    obey(chat, "/model local/blind low")
    chat.turn("hello")
    assert server.requests[-1].model == "blind"
    assert (read_setting("model", ""), read_setting("effort", "")) == ("local/eye", "")
    chat.front.answers = ["local/blind", "high"]
    obey(chat, "/model")
    assert (read_setting("model", ""), read_setting("effort", "")) == ("local/blind", "high")
    chat.front.answers = ["local/eye", None]
    obey(chat, "/model")
    assert (chat.agent.model, chat.agent.effort) == ("local/blind", "high")


def test_new_resume_and_status(make_chat):
    chat = make_chat(["One."])
    run = chat.turn("the first\ntask")
    obey(chat, "/new\n/status")
    assert "0 turns" in chat.front.text and run.id not in chat.front.text
    chat.front.answers = [0]
    obey(chat, "/resume\n/status")
    assert f"Last turn | {run.id}, done, 0 steps" in chat.front.lines


def test_memory_and_skills(make_chat):
    with ligui.Memory() as memory:
        memory.create_entities(
            [{"name": name, "entityType": "x", "observations": [f"{name}!"]} for name in ("ab", "cd")]
        )
    obey(chat := make_chat(), "/memory cd")
    assert chat.front.lines == ["cd | cd!"]
    obey(chat, "/skills")
    assert len(chat.front.lines) > 1


def test_a_saved_turn_replays_and_replaces_no_file_unasked(make_chat, browser, site, tmp_path):
    url = site.page('<input aria-label="Name">')
    typing = call("browser_type", target={"role": "textbox", "name": "Name"}, text="Ada O'Neil")
    chat = make_chat([[call("browser_navigate", url=url), typing], "Done."], tools=[browser])
    chat.turn("Enter Ada O'Neil")
    obey(chat, '/save "my flow" who="Ada O\'Neil"')
    ligui.Workflow.load(tmp_path / "my flow.yaml").run(who="Bo", browser=browser)
    assert "Bo" in str(browser.snapshot())

    (tmp_path / "mine.yaml").write_text("mine")
    chat.front.answers = [False]
    with pytest.raises(UsageError, match="exists"):
        obey(chat, "/save mine.yaml")
    assert (tmp_path / "mine.yaml").read_text() == "mine"


def test_completion(serve_model):
    serve_model()
    offered = {line: list(completions(line)[1]) for line in ("/re", "/model local/b", "/model x  hi", "/new ", "say /")}
    assert list(offered.values()) == [["/resume", "/rewind"], ["local/blind"], ["high"], [], []]
