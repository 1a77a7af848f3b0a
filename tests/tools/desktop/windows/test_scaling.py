"""Under Wine, these run at 175% scaling."""

import io

import pytest
from PIL import Image

from tests.support.basics import wait_until
from tests.support.desktop import as_model
from tests.support.windows import UNDER_WINE


@pytest.mark.skipif(not UNDER_WINE, reason="it knows the screen")
def test_monitors_are_in_physical_pixels(desktop):
    assert [(monitor.box, monitor.scale) for monitor in desktop.display()] == [((0, 0, 1280, 800), 1.75)]


def test_every_corner_of_every_monitor_is_reached(desktop):
    boxes = [monitor.box for monitor in desktop.display()]
    corners = [(x, y) for box in boxes for x in (box.left + 1, box.right - 2) for y in (box.top + 1, box.bottom - 2)]
    assert [desktop.move(*corner) for corner in corners] == corners


def test_a_point_of_the_picture_is_counted_from_the_leftmost_monitor(desktop):
    shot = desktop.screenshot()
    assert shot.origin.x == min(monitor.box.left for monitor in desktop.display())
    leftmost = min((monitor.box for monitor in desktop.display()), key=lambda box: box.left)
    seen = shot.from_screen(leftmost)
    assert as_model(desktop).do(action="move", x=seen.left + 10, y=seen.top + 10).ok
    assert desktop.cursor() == shot.to_screen(seen.left + 10, seen.top + 10)


def test_a_12_pixel_button_in_a_shrunken_picture_fires(desktop, form):
    [button] = [button for button in form.elements("button") if button.box.width == 12]
    model = as_model(desktop)
    model.caller.image_edge = 640
    shot = model.do(action="screenshot").picture
    notes = shot.from_screen(form.elements("textbox")[0].box).center
    assert shot.scale > 1 and min(Image.open(io.BytesIO(shot.data)).getpixel(notes)) > 240
    x, y = shot.from_screen(button.box).center
    assert model.do(action="click", x=x, y=y).ok
    assert wait_until(lambda: form.events("tiny"))
