import pytest

from ligui.core.caller import Caller
from ligui.core.geometry import Box, Point
from ligui.surface.space import Space, fit


def test_monitors_left_of_and_above_the_primary_one():
    bounds = Box.of_size(-1080, -484, 1200, 800)
    assert Space.of(bounds, Caller.model()).to_screen(10, 10) == (-1070, -474)


@pytest.mark.parametrize("name", ["image", "grid", "screen"])
def test_a_position_read_by_a_model_leads_back_to_its_place(name):
    space = Space.of(Box.of_size(-1920, 0, 5760, 2160), Caller.model(space=name))
    back = space.to_screen(*space.from_screen(Point(1234, 777)))
    assert abs(back.x - 1234) <= space.scale_x / 2 + 1 and abs(back.y - 777) <= space.scale_y / 2 + 1


@pytest.mark.parametrize(
    ("size", "fitted"), [((3840, 2160), (1280, 720)), ((300, 200), (300, 200)), ((2000, 2000), (1071, 1071))]
)
def test_a_picture_fits_every_provider_and_is_never_enlarged(size, fitted):
    assert fit(Box(0, 0, *size), 1280) == fitted
