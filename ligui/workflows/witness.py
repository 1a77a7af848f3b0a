"""Whether a replay worked: only a final check that turned from false to true says so, or a final download."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path

from ligui.core.elements import quote
from ligui.surface.layout import Layout
from ligui.surface.protocol import Snapshot
from ligui.workflows import conditions
from ligui.workflows.script import Condition

NO_CHECK = "All steps were sent, but no final check says that they worked."
STALE = "All steps were sent, but the final check was already true before the last action, so it proves nothing."

_ALERTS = frozenset({"alert", "alertdialog", "dialog", "status"})


def reported(news: Sequence[str]) -> str:
    """What the app says instead of what was expected is usually why."""
    return f" New on show: {', '.join(quote(text[:200]) for text in news[:3])}." if news else ""


class Witness:
    def __init__(self) -> None:
        self.verified = False
        self.statement = NO_CHECK
        self._shown: dict[str, Snapshot] = {}

    @property
    def has_looked(self) -> bool:
        return bool(self._shown)

    def note(self, snapshot: Snapshot) -> None:
        """What a window or tab shows now cannot count as the effect of what comes next."""
        self._shown.pop(snapshot.place.id, None)
        self._shown[snapshot.place.id] = snapshot

    def vouches(self, condition: Condition, now: Snapshot, values: conditions.Texts) -> bool:
        """Whether this check, or an earlier one, holds in a way that it did not before."""
        found = Counter(conditions.evidence(condition, now, values))
        new = found - Counter(conditions.evidence(condition, self._earlier(now), values))
        if new and not self.verified:
            is_quote = condition.says or condition.shows
            self.verified = True
            self.statement = next(iter(new)) if is_quote else f"Done: {conditions.wording(condition, values)}."
        elif not self.verified:
            self.statement = STALE
        return self.verified

    def downloaded(self, files: Sequence[Path]) -> None:
        self.verified, self.statement = True, f"Downloaded {', '.join(map(str, files))}"

    def news(self, now: Snapshot) -> list[str]:
        """The texts that have appeared since the last look, with those of alerts first."""
        old, layout = set(conditions.shown_texts(self._earlier(now))), Layout(now.elements)
        found = [
            (element.role not in _ALERTS and layout.enclosing(index, _ALERTS) is None, text)
            for index, element in enumerate(now.elements)
            for text in conditions.texts_of(element)
            if text not in old
        ]
        return list(dict.fromkeys(text for _, text in sorted(found, key=itemgetter(0))))

    def _earlier(self, now: Snapshot) -> Snapshot:
        return self._shown.get(now.place.id) or next(reversed(self._shown.values()), now)
