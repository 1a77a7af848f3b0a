"""Taking over: the person's clicks and keys on the picture become steps of the run."""

import asyncio
import itertools
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from ligui.core.elements import Place
from ligui.core.secrets import Secrets, placeholder
from ligui.core.tool import Call, Result
from ligui.surface.toolset import Gesture, SurfaceToolset

_TYPING_PAUSE = 0.7


@dataclass
class _Typing:
    """Keys are gathered, so that a word is one step and a password is one secret."""

    surface: SurfaceToolset
    place: Place
    secret: bool
    text: str = ""


def can_take_over(surface: SurfaceToolset) -> bool:
    """The person's own screen has their own mouse."""
    return surface.scene is not None and not (surface.name == "desktop" and surface.scene.private)


class Hand:
    def __init__(self, by_hand: Callable[[Call], Awaitable[Result]], secrets: Secrets) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.problem = ""
        """Why the last gesture failed."""
        self._by_hand, self._secrets = by_hand, secrets
        self._typing: _Typing | None = None
        self._turn = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._pause: asyncio.TimerHandle | None = None

    @property
    def unsent(self) -> str:
        """What has been typed and not yet sent, as it may be shown."""
        if self._typing is None:
            return ""
        return "•" * len(self._typing.text) if self._typing.secret else self._typing.text

    def do(self, surface: SurfaceToolset, gesture: Gesture, *, secret: bool = False) -> None:
        self._in_turn(lambda: self._do(surface, gesture, secret))

    def send_typing(self) -> asyncio.Task[None]:
        """Ends when all that came before has been sent."""
        return self._in_turn(self._send_typing)

    def drop(self) -> None:
        """The run is over: nothing more is sent."""
        self._typing = None
        for task in self._tasks:
            task.cancel()

    def _in_turn(self, work: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        async def take_turn() -> None:
            async with self._turn:
                try:
                    await work()
                except Exception as error:
                    self.problem = self._secrets.redact(str(error))
                self.on_change()

        task = asyncio.create_task(take_turn())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _do(self, surface: SurfaceToolset, gesture: Gesture, secret: bool) -> None:
        self.problem = ""
        if self._pause:
            self._pause.cancel()
        if gesture.kind == "type":
            self._typing = self._typing or await _start_typing(surface)
            self._typing.text += gesture.text
            self._typing.secret |= secret
        elif gesture == Gesture("key", text="Backspace") and self._typing and self._typing.text:
            self._typing.text = self._typing.text[:-1]
        else:
            await self._send_typing()
            await self._by_hand(surface.call_for(gesture))
        # A secret waits for the key or click that ends it: its pieces could not be told from ordinary text.
        if self._typing and not self._typing.secret:
            self._pause = asyncio.get_running_loop().call_later(_TYPING_PAUSE, self.send_typing)

    async def _send_typing(self) -> None:
        typing, self._typing = self._typing, None
        if typing and typing.text:
            text = self._placeholder_for(typing) if typing.secret else typing.text
            await self._by_hand(typing.surface.call_for(Gesture("type", text=text)))

    def _placeholder_for(self, typing: _Typing) -> str:
        secrets = self._secrets
        known = secrets.redact(typing.text)
        if any(known == placeholder(name) and secrets.belongs(name, typing.place) for name in secrets.names):
            return known
        names = itertools.chain(["password"], (f"password_{number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in secrets.names)
        secrets.declare(name, typing.text)
        return placeholder(name)


async def _start_typing(surface: SurfaceToolset) -> _Typing:
    with suppress(Exception):
        snapshot = await (await surface.open()).surface.read()
        secret = any({"focused", "password"} <= set(element.states) for element in snapshot.elements)
        return _Typing(surface, snapshot.place, secret)
    return _Typing(surface, Place(), secret=True)  # A field that cannot be read may be a password's.
