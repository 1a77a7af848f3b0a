import pytest

from ligui.core.errors import ToolError
from tests.support.windows import SHIFT, UNDER_WINE, events_in, is_down
from tests.tools.desktop.conformance import AppProfile, Conformance


class WindowsConformance(Conformance):
    def test_a_covered_window_is_captured(self, desktop, app, other):
        if UNDER_WINE:
            # Wine draws nothing for another process, and the cover must not be passed off as the window.
            with pytest.raises(ToolError, match="covered, and draws nothing"):
                desktop.screenshot(app.window)
        else:
            super().test_a_covered_window_is_captured(desktop, app, other)


class TestPlainControls(WindowsConformance):
    @pytest.fixture
    def profile(self, programs, tmp_path):
        log = tmp_path / "events.log"
        return AppProfile(
            str(programs / "form.exe"),
            [str(log)],
            button="Save",
            presses=lambda: events_in(log).count(("saved",)),
            shift_is_down=lambda: is_down(SHIFT),
        )


class TestNotepad(WindowsConformance):
    @pytest.fixture
    def profile(self):
        if not UNDER_WINE:
            pytest.skip("Windows 11's Notepad opens tabs, and restores the user's own")
        return AppProfile("notepad")

    test_a_button_is_pressed_by_name_ref_point_and_invoke = None
