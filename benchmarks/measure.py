"""What every benchmark uses: side-by-side timing, and one form for a figure and its target."""

import json
import statistics
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    measured: str
    target: str
    met: bool | None
    """None where there is no target."""


def side_by_side(*contenders: Callable[[], object], rounds: int = 15) -> list[float]:
    """Each one's median in milliseconds. Rounds are interleaved, so that noise hits all alike."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds + 1):
        for contender, own in zip(contenders, times, strict=True):
            started = time.perf_counter()
            contender()
            own.append((time.perf_counter() - started) * 1000)
    return [statistics.median(own[1:]) for own in times]


def faster(work: str, ours: float, peer: str, theirs: float, times: float | None) -> Figure:
    """Ours and the peer's milliseconds, against a target of `times` faster."""
    measured = f"{short(ours)} ms; {peer} {short(theirs)} ms: {short(theirs / ours)}x"
    return Figure(work, measured, f"{times:g}x" if times else "", theirs / ours >= times if times else None)


def under(work: str, value: float, limit: float, unit: str) -> Figure:
    return Figure(work, f"{short(value)} {unit}", f"under {limit:g} {unit}", value < limit)


def report(figure: Figure) -> None:
    """One JSON line, which `python -m benchmarks` gathers into its table."""
    print(json.dumps(asdict(figure), ensure_ascii=False), flush=True)


def short(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
