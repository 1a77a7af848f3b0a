import sys
from datetime import date
from functools import partial
from typing import Annotated, Literal

import psutil
import pytest
from pydantic import Field

import ligui
from ligui.core.errors import UsageError
from ligui.core.tool import Toolset
from ligui.tools.workspace.asking import ASK_USER
from ligui.tools.workspace.files import FilesToolset
from ligui.tools.workspace.functions import function_tool
from ligui.tools.workspace.shell import ShellToolset
from tests.support.basics import wait_until
from tests.support.memory import ModelSeat

posix = pytest.mark.skipif(sys.platform == "win32", reason="uses sh or symbolic links")


@pytest.fixture
def model(tmp_path):
    return ModelSeat(FilesToolset(tmp_path), ShellToolset(tmp_path), decide=lambda _: True, secrets={"pw": "hunter2"})


def test_writing_asks_with_a_diff_and_reading_is_free(model, tmp_path):
    assert model("write_file", path="a/笔记.txt", content="one\ntwo\n").ok
    assert model("edit_file", path="a/笔记.txt", old="two", new="二").ok
    assert model("read_file", path="a/笔记.txt").text == "one\n二\n"
    assert model("list_files", pattern="**/*").text == "a/\na/笔记.txt\n"
    assert len(model.asked) == 2 and "-two\n+二\n" in model.asked[1].diff
    (tmp_path / "plain").touch()
    assert (tmp_path / "a/笔记.txt").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_an_edit_needs_one_match_and_keeps_windows_line_ends(model, tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"\xef\xbb\xbfx\r\ny\r\nx\r\n")
    assert "occurs 2 times" in model("edit_file", path="a.txt", old="x", new="z").text
    assert "does not hold" in model("edit_file", path="a.txt", old="q", new="z").text
    assert model("edit_file", path="a.txt", old="x\ny", new="1\n2").ok
    assert path.read_bytes() == b"\xef\xbb\xbf1\r\n2\r\nx\r\n"


def test_a_file_that_changed_during_the_approval_is_not_written(tmp_path):
    path = tmp_path / "a.txt"
    model = ModelSeat(FilesToolset(tmp_path), decide=lambda _: path.write_text("mine") > 0)
    assert "has changed" in model("write_file", path="a.txt", content="theirs").text
    assert path.read_text() == "mine"


@posix
def test_nothing_outside_the_workspace_is_reached(model, tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "private.txt").write_text("mine")
    (tmp_path / "link").symlink_to(outside)
    (tmp_path / "dangling").symlink_to(outside / "new.txt")
    for path in (f"../{outside.name}/private.txt", str(outside / "private.txt"), "link/private.txt", "dangling"):
        assert "outside the workspace" in model("read_file", path=path).text
        assert "outside the workspace" in model("write_file", path=path, content="x").text
    for pattern in ("link/*", "*/*", "../*/*"):
        assert "private" not in model("list_files", pattern=pattern).text
    assert not model.asked


def test_our_own_home_is_closed_even_inside_the_workspace(home):
    home.mkdir()
    (home / ".credentials.yaml").write_text("version: 1")
    assert "own folder" in ModelSeat(FilesToolset(home.parent))("read_file", path=".dsh/.credentials.yaml").text


def test_a_long_file_is_read_in_pages(model, tmp_path):
    lines = [f"line {number}\n" for number in range(1, 3001)]
    (tmp_path / "long.txt").write_bytes("".join(lines).encode())
    first, _, note = model("read_file", path="long.txt").text.partition("[")
    following = int(note.rpartition("=")[2].rstrip(".]"))
    assert first + model("read_file", path="long.txt", line=following).text == "".join(lines)


def test_a_secret_in_a_file_is_neither_shown_nor_destroyed(model, tmp_path):
    (tmp_path / ".env").write_text("PW=hunter2")
    seen = model("read_file", path=".env").text
    assert seen == "PW={{pw}}"
    assert not model("write_file", path=".env", content=f"{seen}\nA=1").ok
    assert model("edit_file", path=".env", old="PW=", new="PASS=").ok
    assert (tmp_path / ".env").read_text() == "PASS=hunter2"


@posix
def test_the_shell_asks_and_gets_no_input_and_no_keys(model, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "abcdefghijk")
    step = model("shell", command='cat; pwd; echo "厉鬼$SOME_API_KEY" >&2; exit 3')
    assert step.text == f"{tmp_path}\n厉鬼\n[exit status 3]"
    assert model.asked[0].effect == "shell"


@posix
def test_long_output_keeps_both_ends(model):
    text = model("shell", command="seq 2000000").text
    assert text.startswith("1\n2\n") and "2000000\n[exit" in text and "left out" in text and len(text) < 21_000


@posix
@pytest.mark.parametrize(("ending", "timeout", "said"), [("wait", 2, "ended after 2 s"), ("true", 200, "status 0")])
def test_nothing_outlives_a_command(model, tmp_path, ending, timeout, said):
    assert said in model("shell", command=f"sleep 500 & echo $! > pid; {ending}", timeout=timeout).text
    pid = int((tmp_path / "pid").read_text())

    def has_ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert wait_until(has_ended)


def book(day: date, /, seats: Annotated[int, Field(gt=0)] = 1, *, json: Literal["a", "b"] = "a", key=None):
    """Book a table.

    Args:
        seats: How many people come.
    """
    return {"weekday": day.weekday(), "seats": seats, "json": json, "key": key}


def test_a_function_is_described_checked_and_approved():
    tool = function_tool(partial(book, key="mine"))
    assert (tool.name, tool.description, tool.schema["required"]) == ("book", "Book a table.", ["day"])
    assert list(tool.schema["properties"]) == ["day", "seats", "json"]
    assert tool.schema["properties"]["seats"]["description"] == "How many people come."
    model = ModelSeat(Toolset([tool]), decide=lambda _: True)
    assert "seats" in model("book", day="2027-01-04", seats=0).text
    assert model("book", day="2027-01-04", json="b").text == '{"weekday":0,"seats":1,"json":"b","key":"mine"}'
    assert [str(proposal) for proposal in model.asked] == ["Call book(day='2027-01-04', json='b')"]
    assert function_tool(book).function is book


def test_functions_may_block_be_async_or_raise():
    def blocking():
        return ligui.Memory().read_graph()["entities"]

    async def later(number: int):
        return 1 / number

    model = ModelSeat(Toolset([function_tool(blocking), function_tool(later)]), approval="auto")
    assert (model("blocking").text, model("later", number=2).text) == ("[]", "0.5")
    assert "ZeroDivisionError" in model("later", number=0).text


def test_what_cannot_be_a_tool_is_refused_at_once():
    def opaque(process: psutil.Process):
        pass

    for function in (opaque, lambda: None):
        with pytest.raises(UsageError, match="tool"):
            function_tool(function)


def test_ask_user():
    model, questions = ModelSeat(Toolset([ASK_USER])), []
    assert "Nobody is here" in model("ask_user", question="Which?").text

    async def person(question):
        questions.append(question)
        return "481516" if question.hidden else question.choices[1]

    model.caller.ask = person
    assert model("ask_user", question="Which?", choices=["tea", "coffee"]).text.endswith("coffee")
    assert "{{answer_1}}" in model("ask_user", question="The code?", secret=True).text
    assert model.caller.secrets.fill("{{answer_1}}") == "481516"
    assert [question.text for question in questions] == ["Which?", "The code?"]
