"""The usage line of a run."""

from ligui.core.events import ModelReplied
from ligui.journal.record import Record
from ligui.views.figures import cache_share, money


def usage_figures(record: Record, last: ModelReplied | None) -> list[str]:
    """Speed, cache hits, cost and context use, as far as they are known."""
    if last is None:
        return []
    usage, window = record.usage, last.context_window
    speed = [f"{usage.output_tokens / record.model_seconds:,.0f} tokens/s"] if record.model_seconds else []
    held = last.usage.input_tokens + last.usage.output_tokens
    context = f"{held / window:.0%} of context" if window else f"{held:,} tokens in context"
    return [*speed, f"{cache_share(usage)} cached", f"cost {money(usage.cost)}", context]
