"""The real DeepSeek Harness, with a scripted model and no way out of this machine."""

import json
import os
import subprocess
from importlib.util import find_spec

import pytest

from tests.support.basics import lacking, ligui_command

_OUTSIDE = ("DEEPSEEK_BASE_URL", "DEEPSEEK_SEARCH_BASE_URL", "DEEPSEEK_WEB_API_BASE_URL", "HTTP_PROXY", "HTTPS_PROXY")


def loopback_environment(server):
    """Whatever dsh would fetch from outside comes to the scripted model's server."""
    variables = dict.fromkeys(_OUTSIDE, server.url) | {"NO_PROXY": "127.0.0.1", "DSH_TELEMETRY_DISABLED": "1"}
    return variables | {name.lower(): value for name, value in variables.items() if name.endswith("PROXY")}


def need_dsh():
    from ligui.dsh.launcher import dsh_command

    return dsh_command() if find_spec("deepseek_harness_runtime") else lacking('The "dsh" extra')


def succeed(*arguments):
    ended = ligui_command("dsh", *arguments)
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


def web_rows(documents):
    """Without this row dsh would make its first workspace in the user's own documents."""
    from ligui.store.home import home, private_folder

    rows = [{"id": "workspace-controller", "config": {"documentsDirectory": str(documents)}}]
    (private_folder(home()) / "cordis.patch.yml").write_text(json.dumps(rows), encoding="utf-8")


class Headless:
    def __init__(self, server, workspace):
        self.server, self.workspace = server, workspace

    def install(self, *options):
        return succeed("install", "--from", "headless", *options)

    def dsh(self, *arguments, **variables):
        environment = os.environ | loopback_environment(self.server) | variables
        command = [*need_dsh(), *map(str, arguments)]
        options = {"capture_output": True, "encoding": "utf-8", "stdin": subprocess.DEVNULL, "timeout": 240}
        ended = subprocess.run(command, cwd=self.workspace, env=environment, **options)
        assert (ended.returncode, self.server.refusals) == (0, []), ended.stderr + ended.stdout
        assert "did not activate" not in ended.stderr, ended.stderr
        return ended

    def run(self, *replies, task="Do it", options=("--profile", "ligui"), **variables):
        """Plays the replies and a last word, and returns the result of every call."""
        self.server.requests.clear()
        self.server.play([*replies, "Done."])
        ended = self.dsh(*options, task, **variables)
        self.stderr = ended.stderr
        assert ended.stdout.strip() == "Done.", ended.stderr
        return [result for request in self.requests for result in request.results]

    @property
    def requests(self):
        return [request for request in self.server.requests if request.tools]


@pytest.fixture
def headless(serve_model, tmp_path):
    need_dsh()
    (workspace := tmp_path / "workspace").mkdir()
    return Headless(serve_model(), workspace)
