"""The conformance suite on X11."""

import pytest

from tests.support.desktop import Probe
from tests.tools.desktop.conformance import AppProfile, Conformance


class TestGtkOnX11(Conformance):
    @pytest.fixture
    def desktop(self, virtual_desktop):
        return virtual_desktop

    @pytest.fixture
    def profile(self, gtk_for_python, tmp_path):
        probe = Probe(tmp_path, "notes")
        return AppProfile(
            probe.PYTHON,
            probe.args,
            button="Press",
            presses=lambda: len(probe.heard("pressed")),
            shift_is_down=lambda: "Shift_L" in (probe.last("held") or ()),
        )
