import pytest
from PIL import Image

from ligui.core.geometry import Box
from ligui.surface.imaging import decode, encode_bgrx, mask

REGION = Box.of_size(-100, 50, 601, 400)


def halves():
    image = Image.new("RGB", (REGION.width, REGION.height), (200, 30, 0))
    image.paste((0, 60, 220), (300, 0, *image.size))
    return image.tobytes("raw", "BGRX")


@pytest.mark.parametrize("size", [(601, 400), (300, 200), (1202, 800)])
@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_colours_and_positions_survive_scaling(size, kind):
    shot = encode_bgrx(kind(halves()), REGION, size)
    image = decode(shot)
    assert image.size == shot.size == size
    assert image.getpixel((size[0] // 4, 10)) == pytest.approx((200, 30, 0), abs=4)
    assert image.getpixel((size[0] - 10, 10)) == pytest.approx((0, 60, 220), abs=4)
    assert shot.to_screen(size[0], 0) == (REGION.right, REGION.top)


def test_a_mask_covers_its_box_only():
    image = decode(mask(encode_bgrx(halves(), REGION, (300, 200)), [Box(-100, 50, 100, 250)]))
    assert image.getpixel((50, 50)) == pytest.approx((40, 40, 40), abs=4)
    assert image.getpixel((50, 150)) == pytest.approx((200, 30, 0), abs=4)
