import os
import subprocess
import sys

import pytest

from ligui.chat import snapshots
from ligui.chat.commands import obey
from ligui.core.errors import UsageError
from ligui.testing import call
from tests.support.basics import need

needs_sh = pytest.mark.skipif(sys.platform == "win32", reason="The commands are for sh.")


def write(path, content):
    return call("write_file", path=path, content=content)


def shell(command):
    return call("shell", command=command)


def contents(folder):
    def of(path):
        held = path.readlink() if path.is_symlink() else path.read_bytes() if path.is_file() else None
        return held, path.lstat().st_mode

    return {path: of(path) for path in folder.rglob("*")}


def test_rewind_restores_files_forks_and_gives_the_prompt_back(make_chat, tmp_path):
    (tmp_path / "notes.txt").write_bytes("厉鬼\r\ntwo\r\n".encode())
    before, seen = contents(tmp_path), []
    edits = [call("edit_file", path="notes.txt", old="two", new="2\n3"), write("new/deep/a.txt", "a\n")]
    chat = make_chat(["Hello.", edits, "Edited.", lambda request: seen.append(request.text) or "Again."])
    chat.turn("first")
    chat.turn("second")
    original = chat.agent.conversation.id
    chat.front.answers = [True]
    obey(chat, "/rewind")

    assert "notes.txt | +2 -1 | will be restored" in chat.front.lines
    assert "new/deep/a.txt | +1 -0 | will be deleted" in chat.front.lines
    assert "Clicks" in chat.front.text
    assert contents(tmp_path) == before
    assert chat.front.draft == "second"
    chat.turn("third")
    assert "Hello." in seen[0] and "Edited." not in seen[0]
    obey(chat, f"/resume {original}")
    assert [turn.task for turn in chat.agent.conversation.turns] == ["first", "second"]


@needs_sh
def test_what_a_command_did_is_undone_exactly(make_chat, tmp_path):
    (tmp_path / "old/empty").mkdir(parents=True)
    (tmp_path / "old/data.bin").write_bytes(bytes(range(256)))
    for name in ("same-size", "run.sh", "becomes-folder", "becomes-link"):
        (tmp_path / name).write_text("aaa")
    (tmp_path / "link").symlink_to("run.sh")
    before = contents(tmp_path)
    command = "mv old moved; printf bbb > same-size; chmod +x run.sh; ln -sf same-size link; "
    command += "rm becomes-*; mkdir becomes-folder; touch becomes-folder/x; ln -s run.sh becomes-link"
    chat = make_chat([shell(command), "Done."])
    chat.turn("go")
    assert (tmp_path / "moved/data.bin").exists()
    obey(chat, "/rewind yes")
    assert contents(tmp_path) == before


@needs_sh
def test_the_git_index_is_never_touched(make_chat, tmp_path):
    git = [need("git"), "-C", str(tmp_path)]
    subprocess.run([*git, "init", "-q"], check=True)
    (tmp_path / "a").write_text("staged")
    subprocess.run([*git, "add", "a"], check=True)
    (tmp_path / "a").write_text("unstaged")
    (tmp_path / ".gitignore").write_text("ignored")
    (tmp_path / "ignored").write_text("mine")
    before, stamp = contents(tmp_path), (tmp_path / ".git/index").stat().st_mtime_ns
    chat = make_chat([shell("echo x | tee a ignored"), "Done."])
    chat.turn("go")
    obey(chat, "/rewind yes")
    assert contents(tmp_path) == before
    assert (tmp_path / ".git/index").stat().st_mtime_ns == stamp


def test_the_persons_own_edits_survive(make_chat, tmp_path):
    def edit(name):
        return (tmp_path / name).write_text("mine")

    def between_steps(_request):
        edit("between"), edit("untouched")
        return call("edit_file", path="between", old="mine", new="mine, and more")

    names = ["after", "between", "while-asked", "made/plain"]
    chat = make_chat([[write(name, "model") for name in names], between_steps, "Done."])
    chat.turn("go")
    edit("after"), edit("made/added")
    chat.front.answers = [lambda: edit("while-asked")]
    obey(chat, "/rewind")
    kept = {path.name: path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert kept == dict.fromkeys(["after", "while-asked", "untouched", "added"], "mine") | {"between": "mine, and more"}
    assert "while-asked | changed since" in chat.front.lines


def test_turns_rewind_one_by_one_and_no_changes_nothing(make_chat, tmp_path):
    chat = make_chat([write("a", "1"), "One.", write("a", "2"), "Two."])
    chat.turn("one"), chat.turn("two")
    chat.front.answers = [False]
    obey(chat, "/rewind")
    assert ((tmp_path / "a").read_text(), len(chat.agent.conversation.turns)) == ("2", 2)
    obey(chat, "/rewind yes")
    assert (tmp_path / "a").read_text() == "1"
    obey(chat, "/rewind yes")
    assert not (tmp_path / "a").exists()
    with pytest.raises(UsageError, match="no turn"):
        obey(chat, "/rewind")


@needs_sh
def test_limits_are_said_and_lose_nothing(make_chat, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_BYTES", 10)
    (tmp_path / "large").write_bytes(os.urandom(20))
    chat = make_chat([shell("echo more >> large"), "One.", shell("touch b"), "Two."])
    chat.turn("one")
    monkeypatch.setattr(snapshots, "MAX_ENTRIES", 0)
    chat.turn("two")
    obey(chat, "/rewind yes\n/rewind yes")
    assert "what shell commands changed is not known" in chat.front.text
    assert "large | too large or unreadable" in chat.front.lines
    assert (tmp_path / "large").stat().st_size == 25


@needs_sh
def test_the_only_copy_of_a_moved_file_is_not_deleted(make_chat, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_BYTES", 10)
    (tmp_path / "film").write_bytes(b"x" * 20)
    (tmp_path / "node_modules").mkdir()
    (tmp_path / "node_modules/only-copy").write_text("x")
    (tmp_path / "small").write_text("kept")
    for path in tmp_path.rglob("*"):
        os.utime(path, (1e9, 1e9))
    chat = make_chat([shell("mv film renamed; mv node_modules/only-copy .; mv small moved"), "Done."])
    chat.turn("go")
    obey(chat, "/rewind yes")
    assert (tmp_path / "renamed").read_bytes() == b"x" * 20
    assert (tmp_path / "only-copy").exists()
    assert (tmp_path / "small").exists() and not (tmp_path / "moved").exists()


def test_a_resumed_turn_says_that_its_files_stay(make_chat, tmp_path):
    make_chat([write("a", "1"), "One."]).turn("one")
    chat = make_chat()
    obey(chat, "/resume last\n/rewind yes")
    assert "no file can be restored" in chat.front.text
    assert (tmp_path / "a").exists()
