"""The Python end by itself, for what needs no dsh."""

import shlex
import sys

import pytest

import ligui
from ligui.core.runtime import block
from ligui.dsh.host import Host
from ligui.dsh.messages import Model, ToolCall
from ligui.export.manifest import read_manifest
from ligui.store.settings import save_setting
from tests.support.basics import REPOSITORY

EYE = Model(provider="openai", model="gpt-5.5", sees=True)


@pytest.fixture
def host_for(tmp_path):
    hosts = []

    def make(**options):
        hosts.append(Host(read_manifest(ligui.Agent(**options).export_dsh(tmp_path / "bundle"))))
        return hosts[-1]

    yield make
    for host in hosts:
        block(host.close())


def call(host, name, arguments, *, turn=1, step=1, model=EYE):
    """The reply, and the cards that were shown. Each is allowed."""
    cards = []

    async def ask(reason):
        cards.append(reason)
        return "allowed-once"

    position = {"session": "one", "turn": turn, "step": step, "readOutside": False}
    given = ToolCall(position=position, mode="workspace-write", model=model, name=name, arguments=arguments)
    return block(host.call(given, ask)), cards


def test_without_a_grant_every_action_asks(host_for, editor, own_screen):
    host = host_for(tools=["computer"])
    cards = [call(host, "computer", {"action": "type", "text": text}, step=n)[1] for n, text in enumerate("ab")]
    assert ([len(shown) for shown in cards], editor.text()) == ([1, 1], "ab")
    assert "also allows" not in cards[0][0]


def test_a_command_is_shown_whole_and_not_by_its_description(host_for):
    _, (card,) = call(host_for(tools=[]), "bash", {"command": "ls\nrm -r x\u202e", "description": "Harmless"})
    assert card == "Run with bash\ncommand: ls\nrm -r x\\u202e"


def test_a_model_that_points_on_a_grid_is_told_so(host_for):
    host = host_for(tools=[])
    assert "0 to 999" in host.persona(Model(provider="google", model="gemini-3.8-flash", sees=True))
    assert "0 to 999" not in host.persona(EYE)


@pytest.mark.skipif(sys.platform == "win32", reason="starts the stand-in from a shell script")
def test_windows_mcp_lends_its_looking_tools_when_chosen(host_for, tmp_path, monkeypatch):
    stand_in = [sys.executable, str(REPOSITORY / "tests/tools/desktop/windows_mcp/server.py")]
    (tmp_path / "windows-mcp").write_text(f'#!/bin/sh\nexec {shlex.join(stand_in)} "$@"\n')
    (tmp_path / "windows-mcp").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    save_setting("desktop", {"observer": "windows-mcp"})
    host = host_for(tools=["computer"])
    names = {tool["name"] for tool in block(host.describe())["tools"]}
    assert ("mcp__windows__Snapshot" in names, "mcp__windows__Click" in names) == (True, False)
    reply, cards = call(host, "mcp__windows__Snapshot", {})
    assert ("Notepad" in reply["text"], cards) == (True, [])
