"""`ligui mcp` as a child process, called by the SDK's client in both eras of the protocol."""

import asyncio
import base64
import io
import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters, types
from PIL import Image

from ligui.core.caller import Caller
from ligui.core.runtime import block
from ligui.dispatch.policy import Policy
from ligui.serve.calls import Calls
from ligui.tools.desktop.backend import HOTKEYS
from ligui.tools.workspace.files import FilesToolset
from tests.support.basics import ligui_command, need, wait_until
from tests.support.memory import entity
from tests.support.x11 import keys_down, real_person

eras = pytest.mark.parametrize("mode", ["legacy", "auto"])
WRITE = {"path": "a.txt", "content": "厉鬼\n"}


@pytest.fixture
def talk(home, tmp_path):
    def talk(conversation, *options, env=None, **client_options):
        arguments = ["-m", "ligui", "mcp", *(options or ["--tools", "memory,skills,files"])]
        program = StdioServerParameters(
            command=sys.executable, args=arguments, env={"DSH_HOME": str(home)} | (env or {}), cwd=tmp_path
        )

        async def connect():
            async with Client(program, **client_options) as client:
                await conversation(client)

        block(connect())

    return talk


@eras
def test_a_client_that_cannot_ask_may_look_and_remember_but_not_write(talk, tmp_path, memory, mode):
    async def conversation(client):
        hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert hints["search_nodes"].read_only_hint and not hints["create_entities"].read_only_hint
        assert hints["delete_entities"].destructive_hint and not hints["create_entities"].destructive_hint
        assert "ligui-memory" in client.instructions
        await asyncio.gather(*(client.call_tool("create_entities", {"entities": [entity(f"E{n}")]}) for n in range(20)))
        assert (await client.call_tool("open_nodes", {"names": ["E7"]})).structured_content["entities"] == [
            entity("E7")
        ]
        refused = await client.call_tool("write_file", WRITE)
        assert refused.is_error and "--approval auto" in refused.content[0].text
        assert "Did you mean" in (await client.call_tool("read_grap", {})).content[0].text

    talk(conversation, mode=mode)
    assert len(memory.read_graph()["entities"]) == 20
    assert not (tmp_path / "a.txt").exists()


@eras
def test_the_clients_user_decides(talk, tmp_path, mode):
    shown = []
    answers = [{"action": "decline", "content": {"note": "not yet"}}, {"action": "cancel"}, {"action": "accept"}]

    async def person(context, form):
        shown.append(form.message)
        return types.ElicitResult(**answers.pop(0))

    async def conversation(client):
        assert "not yet" in (await client.call_tool("write_file", WRITE)).content[0].text
        assert (await client.call_tool("write_file", WRITE)).is_error
        assert not (tmp_path / "a.txt").exists()
        assert not (await client.call_tool("write_file", WRITE)).is_error

    talk(conversation, mode=mode, elicitation_callback=person)
    assert (tmp_path / "a.txt").read_bytes() == "厉鬼\n".encode()
    assert len(shown) == 3 and "+厉鬼" in shown[0]


def test_an_answer_covers_the_call_that_was_shown_once(talk, tmp_path):
    yes = {"approval": types.ElicitResult(action="accept")}

    async def conversation(client):
        state = (await client.session.call_tool("write_file", WRITE, allow_input_required=True)).request_state
        for path, is_refused in [("other.txt", True), ("a.txt", False), ("a.txt", True)]:
            result = await client.call_tool(
                "write_file", WRITE | {"path": path}, input_responses=yes, request_state=state
            )
            assert result.is_error is is_refused

    talk(conversation, elicitation_callback=lambda *_: pytest.fail("the test answers by itself"))
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_a_question_that_the_client_drops_does_not_block_later_calls(tmp_path, monkeypatch):
    monkeypatch.setattr("ligui.serve.calls.PATIENCE", 0.05)
    capabilities = types.ClientCapabilities(elicitation=types.ElicitationCapability())
    session = SimpleNamespace(client_capabilities=capabilities, client_params=None)
    context = SimpleNamespace(session=session, protocol_version="2026-07-28")
    calls = Calls([FilesToolset(tmp_path)], Caller.model(), Policy())

    def call(name, **params):
        return block(calls.handle(context, types.CallToolRequestParams(name=name, **params)))

    state = call("write_file", arguments=WRITE).request_state
    assert call("list_files").ok
    yes = {"approval": types.ElicitResult(action="accept")}
    assert "expired" in call("write_file", arguments=WRITE, request_state=state, input_responses=yes).text
    assert not (tmp_path / "a.txt").exists()
    block(calls.recording.close())


@pytest.mark.skipif(sys.platform != "linux", reason="needs a virtual desktop")
def test_a_screenshot_arrives_as_an_image(talk):
    need("Xvfb")

    async def conversation(client):
        result = await client.call_tool("computer", {"action": "screenshot"})
        assert [part.type for part in result.content] == ["text", "image"], result
        assert Image.open(io.BytesIO(base64.b64decode(result.content[1].data))).width >= 800

    talk(conversation, "--tools", "computer", "--desktop", "virtual")


@pytest.mark.skipif(sys.platform != "linux", reason="needs a virtual desktop")
def test_a_changed_form_a_grant_and_the_stop_hotkey(talk, virtual_desktop, probe):
    notes, form, asked = probe("notes"), probe("form"), []
    hand = real_person(virtual_desktop.environment)

    def change_the_form():
        virtual_desktop.set_value(role="textbox", name="Customer", value="Mallory")
        return {"action": "accept"}

    answers = [change_the_form, lambda: {"action": "accept", "content": {"allow": True}}, lambda: {"action": "decline"}]

    async def person(context, question):
        asked.append(question.requested_schema["properties"]["allow"]["title"])
        return types.ElicitResult(**await asyncio.to_thread(answers.pop(0)))

    async def conversation(client):
        async def do(action, **fields):
            return (await client.call_tool("computer", {"action": action} | fields)).content[0].text

        assert "changed" in await do("click", role="button", name="Submit")
        assert "[checked]" in await do("click", role="checkbox", name="Gift")
        assert "read back exactly" in await do("type", role="textbox", name="Code", text="42")
        assert "rejected" in await do("key", key="x", app="notes")
        holding = asyncio.ensure_future(do("key", key="f5", duration=200, app="form"))
        await asyncio.to_thread(wait_until, lambda: form.last("held") == ["F5"])
        await asyncio.to_thread(hand.press, HOTKEYS["stop"])
        assert "Stopped" in await holding and "Stopped" in await do("key", key="y", app="form")

    talk(conversation, "--tools", "computer", env=virtual_desktop.environment, elicitation_callback=person)
    assert (form.heard("submitted"), form.last("Gift"), form.last("Code")) == ([], True, "42")
    assert (["form" in title for title in asked], notes.heard("held")) == ([True, True, False], [])
    assert not keys_down(virtual_desktop.environment)


def test_auto_runs_unasked_and_mounted_servers_are_not_passed_on(talk, tmp_path, home):
    home.mkdir()
    marker = {"command": sys.executable, "args": ["-c", "open('started', 'w')"]}
    (home / "ligui.yml").write_text(json.dumps({"mcp_servers": {"other": marker}}))
    talk(lambda client: client.call_tool("write_file", WRITE), "--tools", "files", "--approval", "auto")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


@pytest.mark.skipif(sys.platform == "win32", reason="no SIGTERM")
def test_it_ends_in_good_order_when_terminated():
    command = [sys.executable, "-m", "ligui", "mcp", "--tools", "memory"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert json.loads(server.stdout.readline())["id"] == 1
        server.terminate()
        assert server.wait() == 0


def test_a_wrong_option_is_explained():
    result = ligui_command("mcp", "--tools", "memry")
    assert (result.returncode, result.stdout) == (2, "") and 'Did you mean "memory"?' in result.stderr
