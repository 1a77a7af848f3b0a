"""The kernel as `ligui kernel install` leaves it, under Jupyter's own conformance tests and ours."""

import json
import sys
from pathlib import Path

import pytest
from jupyter_client.manager import start_new_kernel
from jupyter_kernel_test import KernelTests

from ligui.testing import call, http_error
from tests.support.basics import ligui_command
from tests.support.notebook import PATIENCE, default_model, kernel_environment


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    environment = kernel_environment(folder)
    (folder / "json.py").write_text("raise SystemExit('A file beside the notebook must not break the kernel.')")
    with pytest.MonkeyPatch.context() as patch, default_model(environment) as server:
        assert ligui_command("kernel", "install", env=environment).returncode == 0
        patch.setattr("jupyter_kernel_test.TIMEOUT", PATIENCE)
        server.start = lambda name: start_new_kernel(PATIENCE, name, env=environment, cwd=str(folder))
        server.spec = Path(environment["JUPYTER_DATA_DIR"], "kernels/ligui/kernel.json")
        patch.setenv("JUPYTER_PATH", environment["JUPYTER_DATA_DIR"])
        yield server


@pytest.fixture(scope="module")
def kernel(model):
    manager, client = model.start("ligui")
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(client, code, **options):
    """The reply, with all that the cell showed as its "shown"."""
    outputs = []
    options = {"allow_stdin": False, "stop_on_error": False, "timeout": PATIENCE} | options
    reply = client.execute_interactive(code, output_hook=outputs.append, **options)["content"]
    contents = [output["content"] for output in outputs if output["msg_type"] != "execute_input"]
    return reply | {"shown": json.dumps(contents, ensure_ascii=False)}


def complete(client, code):
    reply = client.complete(code, reply=True, timeout=PATIENCE)["content"]
    return [code[: reply["cursor_start"]] + match for match in reply["matches"]]


class TestConformance(KernelTests):
    language_name, file_extension = "ligui", ".txt"
    code_hello_world = "%%py\nprint('hello, world')"
    code_stderr = "%%py\nimport sys; print('oops', file=sys.stderr)"
    completion_samples = ({"text": "/re", "matches": {"/resume", "/rewind"}}, {"text": "%%py\nzi", "matches": {"zip"}})
    complete_code_samples = ("open the editor (", "/help", "%%py\n1\n", "!echo")
    incomplete_code_samples = ("%%py\nfor x in y:",)
    code_page_something = "%pinfo zip"
    code_generate_error = "/nothing"
    code_execute_result = (
        {"code": "%%py\n1+2+3", "result": "6"},
        {"code": "%%py\n[n*n for n in range(1, 4)]", "result": "[1, 4, 9]"},
    )
    code_display_data = ({"code": "/help", "mime": "text/html"},)
    code_history_pattern = "%%py?1?2*"
    supported_history_operations = ("tail", "search")  # IPython answers "range" with session 0, in any kernel.
    code_inspect_sample = "/rewind"
    code_clear_output = "%%py\nfrom IPython.display import clear_output; clear_output()"

    @classmethod
    def setUpClass(cls):
        """`_kernel` has started it."""

    @classmethod
    def tearDownClass(cls):
        """`_kernel` ends it."""

    @pytest.fixture(scope="class", autouse=True)
    @classmethod
    def _kernel(cls, model):
        cls.km, cls.kc = model.start("ligui")
        run(cls.kc, "/status")
        yield
        cls.kc.stop_channels()
        cls.km.shutdown_kernel(now=True)


del KernelTests  # Or pytest would run it too.


def test_the_installed_spec_names_this_python(model):
    spec = json.loads(model.spec.read_text(encoding="utf-8"))
    assert (spec["argv"][0], spec["display_name"]) == (sys.executable, "厉鬼 Ligui")


@pytest.mark.parametrize(
    "prompt", ["yes", "打开浏览器", "len?", "x = '{ligui} $HOME", ">>> a\n>>> b", "do it\n%time !ls"]
)
def test_any_other_cell_reaches_the_model_as_written(kernel, model, prompt):
    model.play(["Heard."])
    assert run(kernel, prompt)["status"] == "ok"
    assert model.requests[-1].messages[-1].texts[-1] == prompt


def test_python_never_reaches_the_model(kernel, model):
    asked = len(model.requests)
    assert "42" in run(kernel, "\n%%py\nimport asyncio\nawait asyncio.sleep(0, 6 * 7)")["shown"]
    assert "43" in run(kernel, "%%time\nprint(6 * 7 + 1)")["shown"]
    assert "44" in run(kernel, "!echo 44")["shown"]
    assert "45" in run(kernel, "print(9 * 5)", store_history=False)["shown"]
    assert run(kernel, "%%py\npassword = 'open")["ename"] == "SyntaxError"
    assert run(kernel, " \n")["status"] == "ok"
    assert len(model.requests) == asked


def test_variables_go_in_and_the_run_comes_out(kernel, model):
    run(kernel, "%%py\norders, other = [{'no': 7001}], 'private'; agent.max_steps = 7")
    assert complete(kernel, "看@or") == ["看@orders"]
    model.play(["Seen."])
    run(kernel, "/new\n看看@orders的内容, mail me@other.org and @nobody")
    assert "7001" in model.requests[-1].latest and "private" not in model.requests[-1].latest
    assert "Seen. 7" in run(kernel, "%%py\nprint(run.answer, agent.max_steps)")["shown"]
    assert run(kernel, "/rewind yes")["payload"][0]["text"].startswith("看看@orders")
    run(kernel, "/exit")
    assert "50" in run(kernel, "%%py\nagent.max_steps")["shown"]


def test_an_unfinished_run_is_an_error_of_one_line(kernel, model):
    model.play([call("write_file", path="a", content=""), http_error(400)])
    reply = run(kernel, "write")
    assert reply["status"] == "error"
    assert len(reply["traceback"]) == 1 and "/approval auto" in reply["traceback"][0]
    assert "failed" in run(kernel, "again")["evalue"]


def test_what_commands_show_stays_text(kernel):
    entity = {"name": "<script>x</script>", "entityType": "t", "observations": ["\x1b[2J"]}
    run(kernel, f"%%py\nligui.Memory().create_entities([{entity!r}])")
    shown = run(kernel, "/memory")["shown"]
    assert "&lt;script&gt;" in shown and "\\\\u001b[2J" in shown


def test_the_magic_in_the_stock_kernel(model):
    (model.spec.parents[3] / "json.py").unlink()
    manager, client = model.start("python3")
    try:
        run(client, "%load_ext ligui\n%reload_ext ligui\nimport ligui\nrun, table = 'mine', [9001]")
        run(client, "agent = ligui.Agent('local/blind', tools=[])")
        assert complete(client, "%%ligui\nsee @ta") == ["%%ligui\nsee @table"]
        assert complete(client, "%ligui /sta") == ["%ligui /status"]
        model.play(["Fine."])
        assert run(client, "%%ligui\nsee {run} and @table")["status"] == "ok"
        assert model.requests[-1].model == "blind"
        assert "9001" in model.requests[-1].latest and "see {run} and" in model.requests[-1].latest
        assert "mine Fine." in run(client, "print(run, agent.last_run.answer)")["shown"]
        assert run(client, "%ligui /rewind yes")["payload"][0]["text"] == "%%ligui\nsee {run} and @table"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
