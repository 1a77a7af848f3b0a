"""MiniWoB++ tasks, scored by each page's own reward; only a full reward counts.

Scripted solvers read only tool results and never run a script, so their score is the tools' coverage, not a model's
ability: one task of each kind by default, and every solver on five seeds with `--full`. With `--model ROUTE/MODEL`
that model plays through `ligui.Agent`, and its calls, tokens and time are reported.
"""

import argparse
import sys
import time

import ligui
from benchmarks.measure import Figure, report, short
from benchmarks.miniwob import tasks
from benchmarks.miniwob.play import SAMPLE, by_model, by_script
from benchmarks.miniwob.solvers import SOLVERS

_COVERAGE_TARGET = 40


def scripted(arena: tasks.Arena, names: list[str], seeds: range, *, full: bool) -> None:
    solved = 0
    for name in names:
        failures = [f"seed {seed}: {failure}" for seed in seeds if (failure := by_script(arena, name, seed))]
        solved += not failures
        for failure in failures:
            print(name, failure, file=sys.stderr)
    wanted = _COVERAGE_TARGET if full else len(names)
    work = f"MiniWoB++ task types solved by scripts on {len(seeds)} of {len(seeds)} seeds (tool coverage)"
    report(Figure(work, f"{solved} of {len(names)} tried", f"{wanted}", solved >= wanted))


def modelled(arena: tasks.Arena, names: list[str], seeds: range, model: str) -> None:
    started = time.perf_counter()
    episodes = [by_model(arena, name, seed, model) for name in names for seed in seeds]
    count, seconds = len(episodes), time.perf_counter() - started
    for what, measured in {
        "success": f"{sum(episode.solved for episode in episodes)} of {count}",
        "model calls for each episode": short(sum(episode.model_calls for episode in episodes) / count),
        "tokens for each episode": short(sum(episode.tokens for episode in episodes) / count),
        "time for each episode": f"{short(seconds / count)} s",
    }.items():
        report(Figure(f"MiniWoB++ with {model}: {what}", measured, "", None))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.miniwob", description=__doc__)
    parser.add_argument("--model", help="route/model; without it, the scripted solvers play")
    parser.add_argument("--tasks", type=lambda names: names.split(","), help="names, separated by commas")
    parser.add_argument("--seeds", type=int, choices=range(1, 101), metavar="N")
    parser.add_argument("--full", action="store_true", help="every task that can be played, on five seeds")
    options = parser.parse_args()
    try:
        playable = tasks.names() if options.model else list(SOLVERS)
        if unknown := set(options.tasks or ()) - set(playable):
            parser.error(f"cannot play {', '.join(unknown)}. Choose from: {', '.join(playable)}")
        names = options.tasks or (playable if options.full else SAMPLE)
        seeds = range(options.seeds or (5 if options.full else 1))
        with tasks.arena() as arena:
            if options.model:
                modelled(arena, names, seeds, options.model)
            else:
                scripted(arena, names, seeds, full=options.full and not options.tasks)
    except ligui.LiguiError as error:
        parser.exit(2, f"{error}\n")


main()
