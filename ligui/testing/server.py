"""A scripted model behind HTTP, so that the real provider clients are part of a test."""

import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import ModuleType
from typing import Any

from ligui.core.closing import Closing
from ligui.store.settings import read_setting, save_setting
from ligui.testing.script import Broken, Item, Part, Refusal, Request, Script, Turn
from ligui.testing.wire import chat, gemini, messages, responses
from ligui.testing.wire.rules import Json, Tokens, check_request, require

APIS = {
    "openai-completions": "/v1",
    "openai-responses": "/v1",
    "anthropic-messages": "",
    "google-generative-ai": "/v1beta",
}
_ENDPOINTS = {
    "/v1/chat/completions": chat,
    "/v1/responses": responses,
    "/v1/messages": messages,
    "/v1beta/models/": gemini,
}
_IMAGE_TOKENS = 1000


class ModelServer(Closing):
    """Plays a script on loopback in all four protocols, and refuses what the real services refuse.

    The model "blind" takes no images and "missing" does not exist; any other name sees.
    With `reasons`, every reply starts with thinking, which later requests must carry back.
    """

    def __init__(
        self,
        script: Iterable[Item] = (),
        *,
        key: str | None = None,
        reasons: bool = False,
        context_window: int | None = None,
    ) -> None:
        self.requests: list[Request] = []
        self.refusals: list[str] = []
        """Why requests were refused, apart from the script's own errors."""
        self.key = key
        self.reasons = reasons
        self.context_window = context_window
        self.play(script)
        self._reasoned: set[str] = set()
        self._last = ("", 0)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"owner": self}))
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True, name="ModelServer").start()

    def close(self) -> None:
        self._http.shutdown()
        self._http.server_close()

    def play(self, script: Iterable[Item]) -> None:
        """Go on with another script."""
        self._script = Script(script)

    def gateway(self, api: str = "openai-completions") -> Json:
        """An entry for `providers:`, with the models "eye" and "blind"."""
        models = [{"id": "eye", "input": ["text", "image"]}, {"id": "blind"}]
        return {"api": api, "baseURL": self.url + APIS[api], "models": models}

    def save_as_default(self, api: str = "openai-completions", name: str = "local", **fields: Any) -> None:
        """Writes `ligui.yml`, so point DSH_HOME at a temporary folder first."""
        save_setting("providers", read_setting("providers", {}) | {name: self.gateway(api) | fields})
        save_setting("model", f"{name}/eye")

    def _accept(self, wire: ModuleType, path: str, headers: dict[str, str], raw: bytes) -> Request:
        try:
            self._check_key([headers.get(wire.KEY_HEADER, "")])
            body = json.loads(raw)
            request: Request = wire.read(body, path)
            request.body, request.raw, request.headers = body, raw, headers
            if request.model == "missing":
                raise Refusal(f"The model {request.model} does not exist.", 404)
            require(request.model != "blind" or not request.images, "This model does not support image input.")
            fits = not self.context_window or _size(request) <= self.context_window
            require(fits, f"This model's maximum context length is {self.context_window} tokens.")
            check_request(request, self._reasoned)
        except (Refusal, LookupError, TypeError, ValueError, AttributeError) as error:
            refusal = error if isinstance(error, Refusal) else Refusal(f"Malformed request: {error!r}")
            self.refusals.append(str(refusal))
            raise refusal from None
        self.requests.append(request)
        return request

    def _check_key(self, given: list[str]) -> None:
        keys = [value.removeprefix("Bearer ") for value in given]
        if self.key and self.key not in keys:
            raise Refusal(f"Incorrect API key provided: {''.join(keys)}", 401)

    def _answer(self, wire: ModuleType, request: Request) -> Iterator[Json | str]:
        try:
            turn = self._script.answer(request)
        except Refusal:
            raise
        except Exception as error:
            raise Refusal(f"A function in the script raised {error!r}") from error
        if self.reasons:
            turn = Turn(
                [Part("thinking", "Let me think this over.", id=f"t{len(self.requests)}"), *turn.parts], turn.ending
            )
        if wire is gemini or any(part.kind == "thinking" for part in turn.parts):
            self._reasoned.update(call.id for call in turn.calls)
        (last_text, last_size), self._last = self._last, (request.text, _size(request))
        cached = min(last_size, self._last[1]) if self._last[0].startswith(last_text) else 0
        return _frames(wire, request, turn, Tokens(self._last[1], cached, turn.tokens))


def _size(request: Request) -> int:
    return (len(request.text) + len(json.dumps(request.schemas))) // 4 + request.images * _IMAGE_TOKENS


def _frames(wire: ModuleType, request: Request, turn: Turn, tokens: Tokens) -> Iterator[Json | str]:
    try:
        yield from wire.stream(request, turn, tokens)
    except Broken:
        if turn.ending == "error":
            yield wire.error(500, "The server failed while it was replying.")


class _Handler(BaseHTTPRequestHandler):
    owner: ModelServer
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        try:
            self.owner._check_key([self.headers.get(wire.KEY_HEADER, "") for wire in (chat, messages, gemini)])
        except Refusal as refusal:
            self._send(401, chat.error(401, str(refusal)))
            return
        listings = {
            "/v1/models": {"data": [{"id": "eye"}, {"id": "blind"}]},
            "/v1beta/models": {"models": [{"name": "models/eye"}, {"name": "models/blind"}]},
        }
        self._send(200 if path in listings else 404, listings.get(path) or chat.error(404, f"No such path: {path}"))

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        wire = next((wire for start, wire in _ENDPOINTS.items() if self.path.startswith(start)), None)
        if wire is None:
            self._send(404, chat.error(404, f"No such path: {self.path}"))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        # A client that is stopped hangs up.
        with suppress(ConnectionError):
            try:
                request = self.owner._accept(wire, self.path, headers, raw)
                frames = self.owner._answer(wire, request)
                if wire is responses and not request.body.get("stream"):
                    self._send(200, responses.whole(frames))
                else:
                    self._stream(frames)
            except Refusal as refusal:
                self._send(refusal.status, wire.error(refusal.status, str(refusal)), refusal.headers)

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _stream(self, frames: Iterator[Json | str]) -> None:
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for frame in frames:
            name = f"event: {frame['type']}\n" if isinstance(frame, dict) and "type" in frame else ""
            self.wfile.write(f"{name}data: {frame if isinstance(frame, str) else json.dumps(frame)}\n\n".encode())

    def _send(self, status: int, body: Json, headers: dict[str, str] | None = None) -> None:
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
