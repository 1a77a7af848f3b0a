"""One episode, played by a scripted solver or by a model."""

from dataclasses import dataclass
from typing import Any

import ligui
from benchmarks.miniwob.player import NO_SCRIPTS, Player, Stumped
from benchmarks.miniwob.solvers import KINDS, SOLVERS
from benchmarks.miniwob.tasks import Arena

SAMPLE = list({kind: task for task, kind in reversed(KINDS.items())}.values())
"""The first task of each kind."""

_MAX_STEPS = 30


@dataclass
class Episode:
    solved: bool
    model_calls: int
    tokens: int


def by_script(arena: Arena, task: str, seed: int) -> str | None:
    """Why it failed, if it did."""
    player = Player(arena.browser.toolset, arena.start(task, seed))
    try:
        SOLVERS[task](player)
    except (Stumped, LookupError, StopIteration, ValueError) as error:
        return f"{player.task} {error!r}"
    return None if (reward := arena.reward()) == 1 else f"{player.task} The reward is {reward}."


def by_model(arena: Arena, task: str, seed: int, model: Any) -> Episode:
    instruction = arena.start(task, seed)
    agent = ligui.Agent(model, tools=[arena.browser], approval=NO_SCRIPTS, max_steps=_MAX_STEPS)
    try:
        run = agent.run(f"On the page that is open in the browser, and without reloading it: {instruction}")
    finally:
        agent.close()
    return Episode(arena.reward() == 1, run.usage.requests, run.usage.input_tokens + run.usage.output_tokens)
