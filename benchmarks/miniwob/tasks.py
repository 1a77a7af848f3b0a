"""Serving the task pages, starting an episode and reading the page's own reward."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

import ligui
from ligui.core.errors import SetupError

# The episode's clock is lifted, and the scoreboard hidden, since it is no part of a task.
_START = """seed => {
    Math.seedrandom(seed);
    core.EPISODE_MAX_TIME = 3600000;
    core.startEpisodeReal();
    core.clearTimer();
    document.head.insertAdjacentHTML("beforeend", "<style>#reward-display, #click-canvas {display: none}</style>");
    core.startEpisode = () => {};
    const task = core.getUtterance();
    return task.utterance ?? task;
}"""


def folder() -> Path:
    spec = find_spec("miniwob")  # Importing it would load Selenium and Gymnasium, which the pages do not need.
    if spec is None or spec.origin is None:
        raise SetupError("The task pages are missing. Run: pip install miniwob")
    return Path(spec.origin).with_name("html")


def names() -> list[str]:
    return sorted(page.stem for page in (folder() / "miniwob").glob("*.html"))


@dataclass
class Arena:
    browser: ligui.Browser
    url: str

    def start(self, task: str, seed: int) -> str:
        """Returns the instruction."""
        self.browser.navigate(f"{self.url}/miniwob/{task}.html")
        self.browser.page.mouse.move(600, 600)
        return self.browser.page.evaluate(_START, str(seed))

    def reward(self) -> float:
        """1 for a task fully done; 0 while the episode has not ended."""
        return self.browser.page.evaluate("WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 0")


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def arena() -> Iterator[Arena]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder())) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            with ligui.Browser(profile=None, headless=True) as browser:
                yield Arena(browser, f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()
