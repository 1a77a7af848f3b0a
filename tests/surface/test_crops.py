import pytest
from PIL import Image, ImageDraw

from ligui.core.errors import AmbiguousTarget, BadArguments, TargetNotFound
from ligui.core.geometry import Box, Point
from ligui.core.runtime import block
from ligui.surface.crops import crop_at, find_crop, look_alike
from ligui.surface.imaging import encode


class Painted:
    """A screen of buttons, captured through JPEG as a real one is."""

    def __init__(self, *buttons):
        self.image = Image.new("RGB", (1280, 720), "#eeeeee")
        draw = ImageDraw.Draw(self.image)
        for label, x, y, colour in buttons:
            draw.rectangle((x - 20, y - 12, x + 20, y + 12), colour, "black")
            draw.text((x, y), label, "white", anchor="mm", font_size=13)

    async def bounds(self):
        return Box(0, 0, *self.image.size)

    async def capture(self, region, size):
        return encode(self.image.crop(region), region)


def crop_of(label, colour="navy"):
    return block(crop_at(Painted((label, 100, 100, colour)), Point(100, 100)))


@pytest.mark.parametrize("place", [(100, 100), (613, 355), (1001, 42)])
def test_a_moved_target_is_found_among_similar_ones(place):
    screen = Painted(("Save", *place, "navy"), ("Sale", 300, 500, "navy"), ("Save", 400, 500, "darkred"))
    assert block(find_crop(screen, crop_of("Save"))) == place


def test_two_alike_are_ambiguous_unless_the_area_holds_one():
    screen = Painted(("Save", 100, 100, "navy"), ("Save", 700, 100, "navy"))
    with pytest.raises(AmbiguousTarget):
        block(find_crop(screen, crop_of("Save")))
    assert block(find_crop(screen, crop_of("Save"), Box(600, 0, 900, 300))) == (700, 100)


def test_a_blank_spot_is_never_guessed():
    with pytest.raises(AmbiguousTarget):
        block(find_crop(Painted(), block(crop_at(Painted(), Point(300, 300)))))


def test_another_label_is_not_the_target():
    assert not look_alike(crop_of("Pay 1"), crop_of("Pay 7"))
    with pytest.raises(TargetNotFound):
        block(find_crop(Painted(("Pay 7", 200, 200, "navy")), crop_of("Pay 1")))


def test_a_broken_picture_is_named():
    with pytest.raises(BadArguments, match="base64"):
        block(find_crop(Painted(), "not a picture"))
