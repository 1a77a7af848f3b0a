import pytest

import ligui
from ligui.core.errors import UsageError


def test_it_says_what_can_be_watched():
    with pytest.raises(UsageError, match=r"cannot show a str\. Pass a ligui\.Desktop"):
        ligui.watch("desktop")


def test_outside_a_notebook_it_starts_nothing():
    browser = ligui.Browser(profile=None)
    with pytest.raises(UsageError, match="ligui lab"):
        ligui.watch(browser)
    assert browser.toolset.scene is None
