"""Against a server that we did not write. It tests the protocols, not how well a model works a desktop."""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from filelock import FileLock
from pydantic_ai.messages import ModelRequest, UserPromptPart

from ligui.store.settings import save_setting
from tests.models.talk import Talk, arguments
from tests.support.basics import need, wait_until

pytestmark = [
    pytest.mark.skipif(not os.environ.get("LIGUI_TEST_LLAMA"), reason="set LIGUI_TEST_LLAMA=1; it downloads 3.4 GB"),
    pytest.mark.timeout(1200),
]

TASK = 'Call the tool "click" with the name "Save". Start your answer with <tool_call>.'
HERE = Path(__file__).parent
CACHE = Path.home() / ".cache" / "ligui-tests" / "llama"


def installed():
    CACHE.mkdir(parents=True, exist_ok=True)
    program, weights = Path(shutil.which("llama-server") or CACHE / "env/bin/llama-server"), CACHE / "smollm2.gguf"
    with FileLock(CACHE / "lock"):
        if not program.exists():
            create = [need("micromamba"), "create", "-y", "-p", CACHE / "env", "-c", "conda-forge"]
            subprocess.run([*create, "llama.cpp=9222=cpu*"], check=True)
        if not weights.exists():
            packages = ["--with", "gguf<1", "--with", "huggingface_hub<3"]
            subprocess.run(
                [need("uv"), "run", "--isolated", "--no-project", *packages, HERE / "make_gguf.py", weights],
                check=True,
                env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
            )
    return program, weights


@pytest.fixture(scope="module")
def llama_url():
    program, weights = installed()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    options = f"--port {port} --ctx-size 2048 --parallel 1 --threads 1 --temp 0 --jinja --chat-template-file".split()

    def ready():
        assert server.poll() is None, "llama-server ended"
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/health", trust_env=False).is_success

    with subprocess.Popen([program, "--model", weights, *options, HERE / "tools.jinja"]) as server:
        try:
            wait_until(ready, 300)
            yield url
        finally:
            server.kill()


@pytest.mark.parametrize("api", ["openai-completions", "openai-responses", "anthropic-messages"])
def test_a_tool_call_completes(llama_url, api):
    gateway = {"api": api, "baseURL": f"{llama_url}/v1", "models": [{"id": "smollm2", "maxTokens": 200}]}
    save_setting("providers", {"llama": gateway})
    talk = Talk("llama")
    talk.messages = [ModelRequest([UserPromptPart(TASK)])]
    first = talk.step()
    assert [(made.tool, arguments(made)["name"]) for made in first.calls] == [("click", "Save")], first.text
    second = talk.step()
    assert second.text or second.calls
    assert second.usage.input_tokens > first.usage.input_tokens > 0
