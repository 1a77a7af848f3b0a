"""dsh's web UI under Chromium. The agent works on a screen of its own, where a real app reports what reaches it."""

import re
import threading

import pytest

from ligui.core.approval import HIDDEN_MARK
from ligui.core.theme import COLORS
from ligui.testing import ModelServer, call
from ligui.tools.desktop.backend import HOTKEYS
from tests.support.basics import wait_until
from tests.support.browser import need_browser
from tests.support.dsh import loopback_environment, need_dsh, succeed, web_rows
from tests.support.x11 import RealPerson

PATIENCE = 120_000


class Chat:
    def __init__(self, page, server):
        self.page, self.server = page, server
        self.card = page.locator("[data-approval-key]")
        self._turns = 0

    def ask(self, *replies, task="Do it"):
        self._turns += 1
        self.server.play([*replies, f"Finished turn {self._turns}."])
        self.page.get_by_role("textbox").last.fill(task)
        self.page.keyboard.press("Enter")

    def answer(self, button, saying):
        card = self.card.filter(has_text=saying)
        shown = card.inner_text()
        card.get_by_role("button", name=button).click()
        return shown

    def finish(self):
        """Returns the request that got the last word."""
        self.page.get_by_text(f"Finished turn {self._turns}.").wait_for()
        self.wait_until_idle()
        return [request for request in self.server.requests if request.tools][-1]

    def wait_until_idle(self):
        self.page.get_by_role("button", name="Stop generating").wait_for(state="hidden")


@pytest.fixture(scope="module")
def chat(virtual_desktop, tmp_path_factory):
    from playwright.sync_api import sync_playwright

    from ligui.dsh.launcher import running_dsh
    from ligui.store.settings import save_setting

    need_dsh()
    folder = tmp_path_factory.mktemp("web")
    with ModelServer() as server, pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_browser())
        for name, value in (loopback_environment(server) | virtual_desktop.environment).items():
            patch.setenv(name, value)
        patch.setenv("DSH_HOME", str(folder / ".dsh"))
        patch.chdir(folder)
        server.save_as_default()
        save_setting("desktop", {"release_after_idle": 0, "strip": False})
        succeed("install", "--grant")
        web_rows(folder)
        with running_dsh("ligui") as (_, origin, token):
            page = browser.new_page(viewport={"width": 1280, "height": 760}, locale="en-US")
            page.set_default_timeout(PATIENCE)
            page.goto(f"{origin}/?{token}")
            page.get_by_role("button", name="Continue").click()
            page.get_by_role("dialog").wait_for(state="hidden")
            yield Chat(page, server)


def token(page, name):
    return page.evaluate("name => getComputedStyle(document.body).getPropertyValue(name).trim()", name)


def test_the_skin_and_the_brand(chat):
    page = chat.page
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        wait_until(lambda: token(page, "--dsw-alias-bg-base") == getattr(COLORS["background"], scheme))  # noqa: B023
    assert (token(page, "--dsw-radius-panel"), token(page, "--ds-transition-duration")) == ("18px", "0.14s")
    assert (page.title(), page.locator("[data-ligui-brand]").inner_text()) == (f"厉鬼{HIDDEN_MARK}", "厉鬼")
    assert not re.search("DeepSeek Harness|Failed to load", page.inner_text("body"))


def test_every_token_is_one_that_dsh_knows(chat):
    from ligui.export.skin import skin

    rules = "[...document.styleSheets].flatMap(sheet => [...sheet.cssRules]).map(rule => rule.cssText).join()"
    known = set(re.findall(r"--[\w-]+", chat.page.evaluate(rules)))
    assert set(skin()["tokens"]) - known == set()


def test_reject_sends_nothing_and_allow_acts_and_grants_the_app_for_the_turn(chat, editor):
    chat.ask(call("computer", action="type", text="<b>rejected</b>"))
    assert "<b>rejected</b>" in chat.answer("Reject", "rejected")
    assert ("The person rejected" in chat.finish().results[0], editor.text()) == (True, "")

    chat.ask(call("computer", action="type", text="one "), call("computer", action="type", text="two"))
    assert "until the turn ends" in chat.answer("Allow once", "one ")
    request = chat.finish()
    assert (editor.text(), request.system[:13], request.images) == ("one two", "You are Ligui", 2)
    assert chat.page.title() == f"厉鬼{HIDDEN_MARK}"

    chat.ask(call("computer", action="type", text="three"))
    chat.answer("Reject", "three")
    chat.finish()
    assert editor.text() == "one two"


def test_a_form_that_changes_while_its_card_waits_is_not_submitted(chat, probe, virtual_desktop):
    form = probe("form")
    chat.ask(call("computer", action="click", role="button", name="Submit"))
    chat.card.wait_for()
    virtual_desktop.set_value(role="textbox", name="Customer", value="Mallory")
    chat.answer("Allow once", "Submit")
    assert ("changed" in chat.finish().results[0], form.heard("submitted")) == (True, [])


def test_the_end_of_a_turn_releases_a_held_key(chat, probe):
    game = probe("game")
    chat.ask(call("computer", action="keydown", key="w"))
    chat.answer("Allow once", "w")
    chat.finish()
    wait_until(lambda: game.heard("held") and game.last("held") == [])


@pytest.mark.parametrize("during", ["a call", "a reply"])
def test_stop_releases_a_held_key(chat, probe, during):
    game, replying, stopped = probe("game"), threading.Event(), threading.Event()

    def go_on(_):
        replying.set()
        if during == "a reply":
            stopped.wait(200)
        return call("computer", action="wait", duration=30)

    chat.ask(call("computer", action="keydown", key="w"), go_on)
    chat.answer("Allow once", "w")
    assert replying.wait(120)
    wait_until(lambda: game.last("held") == ["w"])
    chat.page.get_by_role("button", name="Stop generating").click()
    wait_until(lambda: game.last("held") == [], 20)
    stopped.set()
    chat.wait_until_idle()


def test_the_hotkeys_answer_the_card_and_stop_the_turn(chat, editor, virtual_desktop):
    person = RealPerson(virtual_desktop.environment)

    def pressing_ends_the_card(chord):
        person.press(chord)
        return not chat.card.is_visible()

    chat.ask(call("computer", action="type", text="by hotkey"))
    chat.card.wait_for()
    wait_until(lambda: pressing_ends_the_card(HOTKEYS["approve"]))
    chat.finish()
    assert editor.text() == "by hotkey"

    chat.ask(call("computer", action="type", text=" never"))
    chat.card.wait_for()
    asked = len(chat.server.requests)
    wait_until(lambda: pressing_ends_the_card(HOTKEYS["stop"]))
    chat.wait_until_idle()
    assert (editor.text(), len(chat.server.requests)) == ("by hotkey", asked)


def test_the_stock_web_profile_takes_the_bundle_as_a_patch(chat, tmp_path, capfd):
    from ligui.dsh.launcher import running_dsh

    succeed("export", tmp_path / "bundle", "--tools", "memory")
    web_rows(tmp_path)
    with running_dsh("web", ["--patch", str(tmp_path / "bundle/cordis.patch.yml")]) as (_, origin, token):
        page = chat.page.context.browser.new_page()
        page.goto(f"{origin}/?{token}", timeout=PATIENCE)
        assert page.locator("[data-ligui-brand]").inner_text(timeout=PATIENCE) == "厉鬼"
        page.close()
    assert "did not activate" not in capfd.readouterr().err
