"""ligui's theme as dsh's design tokens."""

from typing import Any

from ligui.core.approval import HIDDEN_MARK
from ligui.core.theme import COLORS, MOTION, RADII, Pair

NAME = "厉鬼"
TITLE = NAME + HIDDEN_MARK

_ALIASES = {
    "background": "bg-base label-primary-inverted",
    "surface": "bg-layer-1 bg-module-platform markdown-code-block markdown-code-block-banner markdown-placeholder",
    "raised": "bg-layer-2 bg-layer-3 button-elevated-fill button-floating-fill markdown-code-segment-selected",
    "border": "bg-overlay button-primary-dimmed scrollbar-bg-l1 scrollbar-bg-l2 label-dimmed",
    "border-strong": "label-caption scrollbar-hover-l1 scrollbar-hover-l2 button-ghost-active-border",
    "text": "label-primary label-primary-dimmed label-primary-bluish brand-text menu-icon",
    "muted": "label-secondary label-tertiary",
    "primary": "brand-primary button-info-fill onboarding-accent brand-primary-new-colorprimary-new-color",
    "primary-hover": "button-info-hover button-primary-hover",
    "primary-text": "link state-business-primary label-deep-diving",
    "primary-soft": "state-business-tertiary",
    "on-primary": "label-primary-foreground",
    "accent": "label-deep-diving-shimmer state-warn-primary state-warn-secondary state-warn-label",
    "accent-soft": "state-warn-tertiary",
}
_SPECIFICS = {
    "surface": "sidebar-fill login-input tip selector",
    "raised": "input-major menu",
    "primary-soft": "bubble sidebar-nav-item-active-accent sidebar-nav-item-active",
    "border": "bubble-highlight",
}
_WASHES = {
    "alias-border-l1": 6,
    "alias-border-l2": 12,
    "alias-border-l2-darkmode-thin": 12,
    "alias-border-l3": 15,
    "alias-border-l4": 20,
    "alias-interactive-bg-hover": 7,
    "alias-interactive-bg-hover-solid": 9,
    "alias-interactive-bg-active": 12,
    "alias-markdown-inline-code": 7,
    "specific-sidebar-nav-item-hover": 7,
}
"""Per cent of the text colour, over whatever lies below."""
_SIZES = {
    **{f"--dsw-radius-{size}": value for size, value in RADII.items()},
    "--dsw-radius-panel": RADII["xl"],
    "--ds-transition-duration-fast": MOTION["fast"],
    "--ds-transition-duration": MOTION["normal"],
    "--ds-transition-duration-slow": MOTION["slow"],
}


def skin() -> dict[str, Any]:
    tokens = {name: Pair(value, value) for name, value in _SIZES.items()}
    for group, uses in (("alias", _ALIASES), ("specific", _SPECIFICS)):
        tokens |= {f"--dsw-{group}-{name}": COLORS[color] for color, names in uses.items() for name in names.split()}
    for name, share in _WASHES.items():
        tokens[f"--dsw-{name}"] = Pair(*(f"color-mix(in srgb, {ink} {share}%, transparent)" for ink in COLORS["text"]))
    return {"name": NAME, "title": TITLE, "tokens": {name: pair._asdict() for name, pair in tokens.items()}}
