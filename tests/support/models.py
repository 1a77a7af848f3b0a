"""A scripted model behind the real provider clients."""

import pytest

APIS = ("openai-completions", "openai-responses", "anthropic-messages", "google-generative-ai")


@pytest.fixture(params=APIS)
def api(request):
    """Runs a test once for each wire protocol."""
    return request.param


@pytest.fixture
def serve_model(home, monkeypatch):
    """`serve_model(script, api=...)` starts a ModelServer and makes it the default model, local/eye.

    local/blind is text-only. Other keywords go to the server; a `key` is also put in LOCAL_API_KEY.
    """
    from ligui.testing import ModelServer

    servers = []

    def serve(script=(), api=APIS[0], **options):
        servers.append(server := ModelServer(script, **options))
        if server.key:
            monkeypatch.setenv("LOCAL_API_KEY", server.key)
        server.save_as_default(api, **({"apiKeyEnv": "LOCAL_API_KEY"} if server.key else {}))
        return server

    yield serve
    for server in servers:
        server.close()


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("ligui.models.client.RETRY_WAITS", (0.01, 0.01))
