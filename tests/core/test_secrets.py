import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ligui.core.elements import Element, printable
from ligui.core.elements import quote as quote_text
from ligui.core.errors import UsageError
from ligui.core.secrets import Secrets, child_environment, guard_provider_key

ENCODINGS = [str, quote, quote_plus, html.escape, json.dumps, repr, quote_text, lambda text: quote(quote(text))]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=12))
def test_a_secret_is_removed_however_it_is_escaped(middle):
    secret = f"Zq{middle}qZ"
    secrets = Secrets({"pw": secret})
    for encode in ENCODINGS:
        assert secrets.redact(encode(secret)).strip("'\"") == "{{pw}}"


def test_redacting_twice_changes_nothing_even_if_the_secret_is_its_own_name():
    secrets = Secrets({"password": "password"})
    assert secrets.redact(secrets.redact("a password")) == "a {{password}}"


def test_the_longer_of_two_overlapping_secrets_goes_whole():
    assert Secrets({"a": "blue-cat", "b": "blue-cat-99"}).redact("blue-cat-99 blue-cat") == "{{b}} {{a}}"


def test_containers_and_records_are_copied_not_changed():
    element = Element("textbox", "PIN", "7731-x")
    assert Secrets({"pin": "7731-x"}).redact({"seen": [element]})["seen"][0].value == "{{pin}}"
    assert element.value == "7731-x"


def test_data_that_spells_a_placeholder_is_typed_as_it_stands():
    secrets = Secrets({"pw": "s3cr3t-{{other}}", "other": "no-no"})
    assert secrets.fill(secrets.inert("{{pw}}") + " {{pw}} {{unknown}}") == "{{pw}} s3cr3t-{{other}} {{unknown}}"


def test_programs_get_no_keys_or_secrets(monkeypatch):
    for name, value in {"GATEWAY_TOKEN": "t" * 20, "SOME_API_KEY": "k", "SHOP": "v3ry-private", "PLAIN": "p"}.items():
        monkeypatch.setenv(name, value)
    guard_provider_key("GATEWAY_TOKEN")
    Secrets({"shop": "v3ry-private"})
    assert {"GATEWAY_TOKEN", "SOME_API_KEY", "SHOP", "PLAIN"} & set(child_environment()) == {"PLAIN"}


@pytest.mark.parametrize("declared", [{"pw": ""}, {"pw": None}, {"two words": "abc"}])
def test_an_unusable_secret_is_refused(declared):
    with pytest.raises(UsageError):
        Secrets(declared)


def test_outside_text_cannot_drive_a_terminal_or_forge_a_line():
    text = 'a\x1b[2J\x9b\u202e\n- button "x"'
    assert quote_text(text).isprintable()
    assert printable(text) == 'a\\u001b[2J\\u009b\\u202e\n- button "x"'
