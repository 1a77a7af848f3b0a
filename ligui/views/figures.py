"""Times, tokens and money, worded the same in every view."""

from ligui.core.events import Usage


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else f"{int(seconds // 60)} min {int(seconds % 60)} s"


def time_left(seconds: float) -> str:
    """No finer than an estimate deserves."""
    minutes = round(seconds / 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min left"
    return f"{minutes} min left" if seconds >= 90 else f"{max(1, round(seconds))} s left"


def money(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:.4f}" if 0 < cost < 0.1 else f"${cost:.2f}"


def cache_share(usage: Usage) -> str:
    return f"{usage.cached_tokens / max(usage.input_tokens, 1):.0%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
