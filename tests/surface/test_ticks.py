import pytest

from ligui.core.errors import BadArguments
from ligui.surface.ticks import is_ticked


def test_ticks_as_spreadsheets_write_them():
    assert [is_ticked(value, "box") for value in ("X ", "TRUE", "是", "", "No", "0")] == [True] * 3 + [False] * 3
    with pytest.raises(BadArguments, match='box takes true or false, not "maybe"'):
        is_ticked("maybe", "box")
