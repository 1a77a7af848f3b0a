import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from ligui.core.errors import SetupError, UsageError
from ligui.store import credentials
from ligui.store.credentials import credentials_path, others_can_read, save_key, saved_keys

FROM_DSH = """version: 1
refs:
  OPENAI_API_KEY: sk-old # work
records:
  llm/login:
    kind: grant
    payload:
      expires: 1800000000
"""


@pytest.fixture
def file(home):
    home.mkdir()
    credentials_path().write_text(FROM_DSH, encoding="utf-8")
    return credentials_path()


def test_saving_leaves_the_rest_of_dshs_file_alone(file):
    save_key("ZAI_API_KEY", "012345")
    assert saved_keys() == {"OPENAI_API_KEY": "sk-old", "ZAI_API_KEY": "012345"}
    save_key("ZAI_API_KEY", None)
    assert file.read_text(encoding="utf-8") == FROM_DSH


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_saving_makes_the_file_private(file):
    file.chmod(0o644)
    assert others_can_read()
    save_key("A", "b")
    assert file.stat().st_mode & 0o777 == 0o600


def test_writers_lose_nothing():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: save_key(f"KEY_{number}", "x"), range(12)))
    assert len(saved_keys()) == 12


def test_dshs_lock_is_respected(file, monkeypatch):
    monkeypatch.setattr(credentials, "LOCK_SECONDS", 0.1)
    (lock := file.with_name(".credentials.yaml.lock")).touch()
    with pytest.raises(SetupError, match="delete that file"):
        save_key("A", "b")
    assert lock.exists()
    assert file.read_text(encoding="utf-8") == FROM_DSH


@pytest.mark.parametrize("text", ["refs: [sk-secret]", "refs: {A: [sk-secret]}", "refs: {A: 'sk-secret", "version: 2"])
def test_a_damaged_file_is_neither_quoted_nor_overwritten(file, text):
    file.write_text(text, encoding="utf-8")
    with pytest.raises(UsageError, match=r"credentials\.yaml") as raised:
        save_key("B", "c")
    assert "sk-secret" not in str(raised.value)
    assert file.read_text(encoding="utf-8") == text
