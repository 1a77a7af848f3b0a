"""A toolset that records what it is sent, for tests of the door and the loop that need no real surface."""

import asyncio

import pytest


@pytest.fixture
def desk():
    from ligui.core.elements import Place
    from ligui.core.errors import StaleTarget, ToolError
    from ligui.core.tool import Action, Arguments, Effect, Result, Tool, Toolset

    class Do(Arguments):
        action: str = "click"
        text: str = ""
        effect: Effect = Effect.INPUT
        app: str = "editor"
        url: str = ""
        caution: str | None = None

    class Checked(Action):
        async def confirm(self):
            if desk.moved:
                raise StaleTarget("The target has moved.")

    class Desk(Toolset):
        def __init__(self):
            super().__init__([Tool("do", "Do something.", Do, self.prepare)])
            self.sent, self.releases, self.moved = [], 0, False

        async def prepare(self, do, caller):
            place = Place("1", app=do.app, url=do.url, terminal=do.app == "xterm")

            async def send(fill):
                if do.action == "fail":
                    raise ToolError("It failed.")
                self.sent.append(fill(do.text))
                if do.action == "hang":
                    await asyncio.Event().wait()
                return Result(f"Shows {self.sent[-1]}", changed=do.text != "dead")

            summary, typed = f"{do.action} {do.text}".strip(), [(do.text, place)]
            return Checked(summary=summary, effect=do.effect, send=send, place=place, caution=do.caution, typed=typed)

        async def release(self):
            self.releases += 1

    desk = Desk()
    return desk
