import asyncio
import struct

import pytest
from PIL import Image, ImageChops, ImageStat

from ligui.core.geometry import Box, Point
from ligui.core.runtime import block
from ligui.surface.imaging import decode
from tests.support.basics import need, wait_until
from tests.support.x11 import launched, on_server, run_on, toolkit_app


@pytest.fixture
def backend(virtual_desktop):
    return block(virtual_desktop.toolset.desk()).backend


@pytest.fixture
def form(virtual_desktop, tmp_path):
    with toolkit_app(virtual_desktop, "gtk_form", tmp_path) as app:
        virtual_desktop.wait_for(role="button", name="Send", timeout=60)
        yield app


def coloured(desktop, colour, geometry):
    return launched(desktop, need("xterm"), ["-bg", colour, "-geometry", geometry, "-T", colour, "-e", "sleep", "600"])


def is_colour(shot, point, colour):
    pixel = decode(shot).getpixel(shot.from_screen(Box(*point, *point))[:2])
    return all(abs(found - wanted) < 12 for found, wanted in zip(pixel, colour, strict=True))


async def click_and_settle(backend, point):
    await backend.move(point)
    mark = await backend.checkpoint()
    await backend.button("left", down=True)
    await backend.button("left", down=False)
    return await backend.settle(mark, painted=True)


def test_an_unchanged_screen_is_not_encoded_again_and_a_changed_one_is(virtual_desktop, backend):
    def capture():
        return block(backend.capture(block(backend.bounds()), (800, 450)))

    wait_until(lambda: capture() is capture())
    with coloured(virtual_desktop, "red", "40x20+100+100") as app:
        wait_until(lambda: is_colour(capture(), app.window.box.center, (255, 0, 0)))
    wait_until(lambda: not is_colour(capture(), app.window.box.center, (255, 0, 0)))


def test_a_covered_window_is_captured_and_stays_covered(virtual_desktop, form):
    wait_until(lambda: virtual_desktop.screenshot(form.window) == virtual_desktop.screenshot(form.window))
    whole = decode(virtual_desktop.screenshot(form.window))
    with coloured(virtual_desktop, "blue", "250x65+0+0") as cover:
        wait_until(lambda: is_colour(virtual_desktop.screenshot(), form.window.box.center, (0, 0, 255)))
        covered = decode(virtual_desktop.screenshot(form.window))
        assert max(ImageStat.Stat(ImageChops.difference(whole, covered)).mean) < 10
        assert virtual_desktop.active().id == cover.window.id


def test_settling_waits_for_an_app_that_is_busy_before_it_draws(virtual_desktop, backend, form):
    status = virtual_desktop.wait_for(role="text", name="Idle").box
    before = block(backend.capture(status, (status.width, status.height)))
    assert block(click_and_settle(backend, virtual_desktop.wait_for(role="button", name="Think").box.center))
    assert block(backend.capture(status, before.size)) != before


def test_a_video_does_not_hold_up_settling(virtual_desktop, backend, form, monkeypatch):
    monkeypatch.setattr("ligui.tools.desktop.x11.damage._CAP", 600)
    virtual_desktop.click(role="button", name="Play")
    wait_until(lambda: block(backend.checkpoint()).restless)
    checkbox = virtual_desktop.wait_for(role="checkbox", name="Urgent").box
    before = block(backend.capture(checkbox, (checkbox.width, checkbox.height)))
    block(asyncio.wait_for(click_and_settle(backend, checkbox.center), 60))
    assert block(backend.capture(checkbox, before.size)) != before


def test_frames_come_only_when_the_screen_changes(virtual_desktop, backend):
    async def watch():
        frames = backend.frames(640)
        first, following = await anext(frames), asyncio.ensure_future(anext(frames))
        await asyncio.wait([following], timeout=0.3)
        assert not following.done()
        await backend.launch(need("xterm"), ["-bg", "green", "-e", "sleep", "1"], {}, None)
        assert await asyncio.wait_for(following, 60) != first
        await frames.aclose()

    wait_until(lambda: not block(backend.settle(block(backend.checkpoint()), painted=True)))
    block(watch())
    wait_until(lambda: not virtual_desktop.windows())


def test_the_strip_stays_on_top_and_takes_neither_focus_nor_clicks(virtual_desktop, backend):
    middle = Point(800, 40)
    block(backend.show_strip(Image.new("RGB", (400, 61), (255, 200, 0))))
    with coloured(virtual_desktop, "blue", "250x20+0+0") as below:
        wait_until(lambda: is_colour(virtual_desktop.screenshot(), middle, (255, 200, 0)))
        assert block(backend.place(middle)).id == block(backend.place()).id == str(below.window.id)
        block(backend.show_strip(None))
        wait_until(lambda: is_colour(virtual_desktop.screenshot(), middle, (0, 0, 255)))


def test_several_monitors_are_listed(virtual_desktop):
    for name, area in (("*left", "800/200x900/200+0+0"), ("right", "800/200x600/150+800+100")):
        run_on(virtual_desktop.environment, "xrandr", "--setmonitor", name, area, "none")
    try:
        monitors = {monitor.name: (monitor.box, monitor.primary) for monitor in virtual_desktop.display()}
        assert (monitors["left"], monitors["right"]) == (((0, 0, 800, 900), True), ((800, 100, 1600, 700), False))
    finally:
        for name in ("left", "right"):
            run_on(virtual_desktop.environment, "xrandr", "--delmonitor", name)


def test_windows_go_where_they_are_sent(virtual_desktop, backend, form):
    def now():
        return next(window for window in virtual_desktop.windows() if window.id == form.window.id)

    wanted = Box.of_size(30, 40, 900, 700)
    block(backend.change_window(form.window, "maximize"))
    wait_until(lambda: now().box.width == 1600)
    block(backend.move_window(form.window, wanted))
    wait_until(lambda: now().box == wanted)
    block(backend.change_window(form.window, "minimize"))
    wait_until(lambda: now().minimized and not now().active)
    block(backend.activate(form.window))
    assert now().active


def test_a_window_covers_nothing_with_its_shadow_or_from_another_workspace(virtual_desktop, backend, form):
    def now():
        return next(window for window in virtual_desktop.windows() if window.id == form.window.id)

    def declare(name, *numbers):
        data = struct.pack(f"={len(numbers)}I", *numbers)
        on_server(virtual_desktop.environment, lambda x: x.set_property(form.window.id, x.atom(name), 6, 32, data))

    left, top, right, bottom = now().box
    declare("_GTK_FRAME_EXTENTS", 10, 20, 30, 40)
    assert now().box == (left + 10, top + 30, right - 20, bottom - 40)
    block(backend.move_window(form.window, Box(50, 60, 850, 760)))
    wait_until(lambda: now().box == (50, 60, 850, 760))
    run_on(virtual_desktop.environment, "xdotool", "set_num_desktops", 2, "set_desktop", 1)
    wait_until(lambda: now().minimized)
    block(backend.activate(form.window))
    wait_until(lambda: now().active and not now().minimized)
