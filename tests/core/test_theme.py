import pytest

from ligui.core.theme import COLORS

SURFACES = ("background", "surface", "raised", "sunken")
READ_ON = {
    **dict.fromkeys(("text", "muted", "primary-text"), (*SURFACES, "primary-soft")),
    "accent": (*SURFACES, "accent-soft"),
    "success": (*SURFACES, "success-soft"),
    "warning": SURFACES,
    "on-primary": ("primary", "primary-hover"),
}


def luminance(colour):
    shares = [byte / 255 for byte in bytes.fromhex(colour[1:])]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("ink", READ_ON)
def test_text_meets_wcag_aa_contrast(scheme, ink):
    for paper in READ_ON[ink]:
        darker, lighter = sorted(luminance(getattr(COLORS[name], scheme)) for name in (ink, paper))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, paper
