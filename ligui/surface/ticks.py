"""What a value means for a check box, as models and spreadsheets write it."""

from ligui.core.elements import quote
from ligui.core.errors import UnfitValue

_ON = {"true", "yes", "y", "on", "1", "checked", "x", "✓", "✔", "√", "是", "ja", "wahr", "oui", "vrai"}
_OFF = {"false", "no", "n", "off", "0", "unchecked", "", "否", "nein", "falsch", "non", "faux"}


def is_ticked(value: str, target: object) -> bool:
    word = value.strip().casefold()
    if word not in _ON | _OFF:
        raise UnfitValue(f"{target} takes true or false, not {quote(value)}.")
    return word in _ON
