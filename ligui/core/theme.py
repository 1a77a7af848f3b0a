"""The ligui look, written once for the widget, the report, the memory graph and the dsh skin."""

from typing import Literal, NamedTuple

Scheme = Literal["light", "dark"]


class Pair(NamedTuple):
    """One colour in both schemes, so that a switch of scheme can never leave text unreadable."""

    light: str
    dark: str


COLORS: dict[str, Pair] = {
    "background": Pair("#fffcfa", "#120b0c"),
    "surface": Pair("#f8f1ed", "#1b1113"),
    "raised": Pair("#ffffff", "#27191b"),
    "sunken": Pair("#f0e6e1", "#0a0607"),
    "border": Pair("#e6d8d2", "#382528"),
    "border-strong": Pair("#9c8580", "#85666a"),
    "text": Pair("#231416", "#f8eee7"),
    "muted": Pair("#6d5755", "#b9a39e"),
    # `primary` fills, with `on-primary` on it; `primary-text` is the red that reads as text.
    "primary": Pair("#cf1b24", "#dc2229"),
    "primary-hover": Pair("#b0141c", "#c21a21"),
    "primary-text": Pair("#bb151e", "#ff6f68"),
    "primary-soft": Pair("#fdebe8", "#341315"),
    "on-primary": Pair("#ffffff", "#ffffff"),
    "accent": Pair("#a84300", "#ff9a47"),
    "accent-soft": Pair("#fff0e0", "#2f1c10"),
    "warning": Pair("#7d5a00", "#f7cb55"),
    "success": Pair("#1b6e3c", "#6fd394"),
    "success-soft": Pair("#e6f5ea", "#12251a"),
}

RADII: dict[str, str] = {"xs": "3px", "sm": "5px", "md": "8px", "lg": "12px", "xl": "18px"}

MOTION: dict[str, str] = {"fast": "0.09s", "normal": "0.14s", "slow": "0.22s"}

FONTS: dict[str, str] = {
    "sans": 'system-ui, "Segoe UI", "Noto Sans", "Noto Sans CJK SC", "Microsoft YaHei", sans-serif',
    "mono": 'ui-monospace, "Cascadia Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
}


def variables(scheme: Scheme) -> dict[str, str]:
    """Every value by its CSS name: `--ligui-text`, `--ligui-radius-md`, `--ligui-font-mono`..."""
    values = {name: getattr(pair, scheme) for name, pair in COLORS.items()}
    for prefix, group in (("radius", RADII), ("motion", MOTION), ("font", FONTS)):
        values |= {f"{prefix}-{name}": value for name, value in group.items()}
    return {f"--ligui-{name}": value for name, value in values.items()}


def declarations(scheme: Scheme) -> str:
    """The variables of one scheme, as the inside of a CSS rule."""
    values = {"color-scheme": scheme} | variables(scheme)
    return "".join(f"{name}:{value};" for name, value in values.items())


def css_variables(selector: str = ":root") -> str:
    """Rules that follow the system's scheme, unless `data-theme` on the element names one."""
    light, dark = declarations("light"), declarations("dark")
    return (
        f"{selector}{{{light}}}\n"
        f'{selector}[data-theme="dark"]{{{dark}}}\n'
        f"@media (prefers-color-scheme:dark){{{selector}:not([data-theme]){{{dark}}}}}\n"
    )
