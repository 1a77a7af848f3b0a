"""Secrets: typed through placeholders, bound to a site or an app, and removed from all text that comes back."""

import html
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import partial
from typing import Any, TypeVar, cast
from urllib.parse import quote_plus

from ligui.core.elements import Place
from ligui.core.errors import UsageError

T = TypeVar("T")

_PLACEHOLDER = re.compile(r"\{\{([\w-]+)\}\}")
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")
_INERT = "\ufdd0"  # A Unicode noncharacter, so no real text holds one.
_OUR_OWN_FIELDS = {"id", "run_id", "call_id", "proposal_id", "conversation", "tool", "by", "ref", "key"}
_OUR_OWN_FIELDS |= {"role", "states", "image", "media_type", "secret_names", "approved_by", "action"}
_SHORTEST_KEY = 8  # Keyless gateways take dummies such as "x", which must not be cut out of every text.

_provider_keys: dict[str, str] = {}
_provider_variables: set[str] = set()
_declared_values: set[str] = set()


@dataclass(frozen=True)
class Secret:
    """A value, or a function that returns a fresh one, and where it may be typed."""

    value: str | Callable[[], str] = field(repr=False)
    site: str | None = None
    app: str | None = None


SecretSource = str | Callable[[], str] | Secret


def guard_provider_key(variable: str, key: str | None = None) -> None:
    """Keep a provider's key out of all text, and its variable from every program that ligui starts."""
    _provider_variables.add(variable)
    for value in (key, os.environ.get(variable)):
        if value and len(value) >= _SHORTEST_KEY:
            _provider_keys[value] = variable


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """This process's environment without provider keys and declared secrets."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.upper().endswith("_API_KEY")
        and name not in _provider_variables
        and value not in _provider_keys
        and value not in _declared_values
    } | dict(extra or {})


class Secrets:
    def __init__(self, declared: Mapping[str, SecretSource] | None = None) -> None:
        self._declared: dict[str, Secret] = {}
        self._names_by_value: dict[str, str] = {}
        self._known: list[tuple[str, str]] = []
        self._pattern = re.compile("")
        for name, source in (declared or {}).items():
            self.declare(name, source)

    def __repr__(self) -> str:
        return f"Secrets({list(self._declared)})"

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._declared)

    @property
    def declared(self) -> dict[str, Secret]:
        return dict(self._declared)

    def declare(self, name: str, source: SecretSource) -> None:
        secret = source if isinstance(source, Secret) else Secret(source)
        if not _PLACEHOLDER.fullmatch(placeholder(name)):
            raise UsageError(f"A secret cannot be named {name!r}. Use letters, digits, _ and -.")
        if not callable(secret.value):
            if not isinstance(secret.value, str) or not secret.value:
                raise UsageError(f'The secret "{name}" is empty or not text. Pass a string or a function.')
            self._learn(name, secret.value)
        self._declared[name] = secret

    def named_in(self, text: str) -> list[str]:
        return [name for name in _PLACEHOLDER.findall(text) if name in self._declared]

    def home_of(self, name: str) -> str | None:
        secret = self._declared[name]
        return secret.site or secret.app

    def belongs(self, name: str, place: Place) -> bool:
        secret = self._declared[name]
        if secret.site or secret.app:
            return place.on_site(secret.site or "") or place.in_app(secret.app or "")
        return True

    def bind(self, name: str, place: Place) -> None:
        """The first place that a secret is typed into becomes its home."""
        if not self.home_of(name):
            app = None if place.site else place.app or "an unnamed app"
            self._declared[name] = replace(self._declared[name], site=place.site or None, app=app)

    def fill(self, text: str) -> str:
        return _PLACEHOLDER.sub(self._reveal, text).replace(_INERT, "")

    def inert(self, text: str) -> str:
        """`text` as data: `fill` gives it back unchanged, even if it spells a placeholder."""
        return _PLACEHOLDER.sub(
            lambda found: "{" + _INERT + found[0][1:] if found[1] in self._declared else found[0], text
        )

    def shown_in(self, text: str) -> bool:
        return self.redact(text) != text

    def redact(self, value: T) -> T:
        """A copy of text, containers or dataclasses with a placeholder wherever a secret stood."""
        if len(self._known) != len(self._names_by_value) + len(_provider_keys):
            known = [*self._names_by_value.items(), *_provider_keys.items()]
            self._known = sorted(known, key=lambda pair: -len(pair[0]))
            # Placeholders match first, so that redacting twice changes nothing.
            kept = "|".join(re.escape(placeholder(name)) for _, name in self._known)
            spelt = "|".join(f"({_spellings(secret)})" for secret, _ in self._known)
            self._pattern = re.compile(f"{kept}|{spelt}")
        return cast(T, _with_texts(partial(self._pattern.sub, self._hide), value)) if self._known else value

    def fit_to_leave(self, value: T) -> T:
        """Redacted, and without the half of a character that is left where a page cuts an emoji: UTF-8 has none."""
        return cast(T, _with_texts(lambda text: _HALF_CHARACTER.sub("\ufffd", self.redact(text)), value))

    def _hide(self, found: re.Match[str]) -> str:
        return placeholder(self._known[found.lastindex - 1][1]) if found.lastindex else found[0]

    def _reveal(self, found: re.Match[str]) -> str:
        secret = self._declared.get(found[1])
        if secret is None:
            return found[0]
        value = str(secret.value()) if callable(secret.value) else secret.value
        self._learn(found[1], value)
        return value

    def _learn(self, name: str, value: str) -> None:
        if value:
            self._names_by_value[value] = name
            _declared_values.add(value)


def _with_texts(change: Callable[[str], str], value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return change(value)
    if kind is dict:
        return {_with_texts(change, key): _with_texts(change, item) for key, item in value.items()}
    if kind in (list, tuple):
        return kind(_with_texts(change, item) for item in value)
    if is_dataclass(value) and not isinstance(value, type):
        names = (f.name for f in fields(value) if f.init and f.name not in _OUR_OWN_FIELDS)
        return replace(value, **{name: _with_texts(change, getattr(value, name)) for name in names})
    return value


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def _spellings(secret: str) -> str:
    """A pattern for the secret with any of its characters escaped as in JSON, Python, HTML or a URL."""
    return "".join("(?:" + "|".join(_character_spellings(c)) + ")" for c in secret)


def _character_spellings(character: str) -> Iterable[str]:
    if character.isascii() and character.isalnum():
        return [character]
    percent = "".join(f"%{byte:02x}" for byte in character.encode())
    escapes = {
        percent,
        percent.replace("%", "%25"),
        quote_plus(character),
        html.escape(character),
        json.dumps(character)[1:-1],
        json.dumps(json.dumps(character)[1:-1])[1:-1],
        ascii(character)[1:-1],
        "\\" + character,
        f"\\u{ord(character):04x}",
        f"&#{ord(character)};",
        f"&#x{ord(character):x};",
        character,
    }
    return [f"(?i:{re.escape(escape)})" for escape in sorted(escapes, key=len, reverse=True)]
