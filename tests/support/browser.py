"""A website on loopback that remembers what it was sent, and browsers to visit it."""

import asyncio
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.basics import lacking

ORDER_FORM = """<title>Orders</title><h1>New order</h1>
<form method="post" action="/orders">
  <p><label>Customer <input name="customer"></label>
  <p><label>Quantity <input name="quantity" type="number"></label>
  <p><label>Product <select name="product"><option>Tea<option>Rice<option>Ink</select></label>
  <p><label><input name="gift" type="checkbox"> Gift</label>
  <p><label>Notes <textarea name="notes"></textarea></label>
  <p><button>Save</button>
</form>"""


@dataclass
class Visit:
    method: str
    path: str
    fields: dict
    """Of the query and of a posted form."""
    headers: object
    body: bytes


class Site:
    """`pages` maps a path to HTML, or to a function of a `Visit` that returns HTML or (status, headers, body)."""

    def __init__(self):
        self.pages = {"/": ORDER_FORM, "/orders": '<title>Saved</title><h1>Order saved</h1><a href="/">New order</a>'}
        self.visits = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda *_: None  # A browser may hang up at any time.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def page(self, content, path=None):
        """Serve a page, and return its address."""
        path = path or f"/page-{len(self.pages)}"
        self.pages[path] = content
        return self.url + path

    @property
    def posts(self):
        return [visit.fields for visit in self.visits if visit.method == "POST"]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, address = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        form = body.decode() if "urlencoded" in self.headers.get("Content-Type", "") else ""
        fields = dict(parse_qsl(f"{address.query}&{form}", keep_blank_values=True))
        visit = Visit(self.command, address.path, fields, self.headers, body)
        if address.path != "/favicon.ico":
            site.visits.append(visit)
        page = site.pages.get(address.path, (404, {}, "Not found"))
        page = page(visit) if callable(page) else page
        status, headers, content = page if isinstance(page, tuple) else (200, {}, f"<!doctype html>{page}")
        content = content.encode() if isinstance(content, str) else content
        self.send_response(status)
        for name, value in (
            {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(content)} | headers
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def need_browser():
    from ligui.core.errors import SetupError
    from ligui.tools.browser.finder import find_browser

    try:
        return find_browser()
    except SetupError:
        return lacking("Chromium")


@pytest.fixture
def site():
    served = Site()
    yield served
    served.close()


@pytest.fixture
def other_site():
    """On another port, and so another origin."""
    served = Site()
    yield served
    served.close()


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    import ligui

    need_browser()
    with ligui.Browser(profile=None, headless=True, downloads=tmp_path_factory.mktemp("downloads")) as started:
        yield started


@pytest.fixture
def browser(shared_browser):
    """A throwaway `ligui.Browser` with one blank tab and nothing stored."""
    from ligui.core.runtime import block

    yield shared_browser
    block(shared_browser.toolset.reset())


class Pilot:
    """Calls the browser's tools as a model does, and keeps what a person was asked."""

    def __init__(self, toolset, policy="auto", answer=None, secrets=None):
        from ligui.core.caller import Caller
        from ligui.core.secrets import Secrets
        from ligui.dispatch.dispatcher import Dispatcher
        from ligui.dispatch.policy import Policy

        self.asked = []
        self._answer = answer
        policy = Policy.named(policy) if isinstance(policy, str) else policy
        self.dispatcher = Dispatcher([toolset], Caller.model(secrets=Secrets(secrets)), policy, self._approve)

    def attempt(self, tool, **arguments):
        from ligui.core.runtime import block
        from ligui.core.tool import Call

        return block(self.dispatcher.run([Call(f"browser_{tool}", arguments)]))[0]

    def __call__(self, tool, **arguments):
        step = self.attempt(tool, **arguments)
        assert step.ok, step.text
        return step.text

    async def _approve(self, proposal):
        self.asked.append(proposal)
        return await asyncio.to_thread(self._answer, proposal)


def ref_of(text, line):
    """The ref on the first line of a tool's result that holds `line`."""
    return re.search(rf"{re.escape(line)}.*?\[ref=(e\d+)\]", text)[1]


@pytest.fixture
def pilot(browser):
    return Pilot(browser.toolset)
