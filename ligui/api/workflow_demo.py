"""A small order page on this computer, with a workflow and a table for it, to try ligui with no key."""

import json
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import ligui.workflows
from ligui.api.workflow import Workflow
from ligui.core.closing import Closing

_FILES = Path(ligui.workflows.__file__).parent / "demo"
_LISTED = 10
_LARGEST_FORM = 1_000_000


class Demo(Closing):
    """`delay` is how many seconds the server takes over an order."""

    table = _FILES / "orders.csv"

    def __init__(self, delay: float = 0.0) -> None:
        self.delay = delay
        self.order = {
            "order_no": "A-1001",
            "customer": "Harbour Books",
            "product": "Jasmine tea",
            "quantity": "12",
            "notes": "Leave at the counter",
        }
        """The values that `task` uses."""
        self.orders: list[dict[str, str]] = []
        """What the server has received."""
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", 0), partial(_Handler, self))
        self.url = f"http://127.0.0.1:{self._server.server_port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    @property
    def task(self) -> str:
        """For an agent."""
        return (
            "Enter this order at {url} and save it once: order number {order_no}, customer {customer}, "
            'product {product}, quantity {quantity}, notes "{notes}".'
        ).format(url=self.url, **self.order)

    @property
    def workflow(self) -> Workflow:
        """The shipped workflow, aimed at this page."""
        script = Workflow.load(_FILES).script
        url = script.parameters["url"].model_copy(update={"default": self.url})
        return Workflow(script.model_copy(update={"parameters": script.parameters | {"url": url}}))

    def receive(self, order: dict[str, str]) -> list[dict[str, str]]:
        time.sleep(self.delay)
        with self._lock:
            self.orders.append(order | {"receipt": f"R-{len(self.orders) + 1:04}"})
            return self.orders[-_LISTED:]

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __repr__(self) -> str:
        return f"<Demo at {self.url}: {len(self.orders)} orders>"


class _Server(ThreadingHTTPServer):
    def handle_error(self, *_: object) -> None:
        """A browser may hang up at any time."""


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, demo: Demo, *arguments: Any) -> None:
        self._demo = demo
        super().__init__(*arguments)

    def do_GET(self) -> None:
        latest = json.dumps(self._demo.orders[-_LISTED:]).replace("<", "\\u003c")
        self._reply("text/html", (_FILES / "page.html").read_text(encoding="utf-8").replace("/* orders */ []", latest))

    def do_POST(self) -> None:
        form = self.rfile.read(min(int(self.headers.get("Content-Length", 0)), _LARGEST_FORM)).decode()
        self._reply("application/json", json.dumps(self._demo.receive(dict(parse_qsl(form, keep_blank_values=True)))))

    def log_message(self, *_: Any) -> None:
        pass

    def _reply(self, kind: str, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
