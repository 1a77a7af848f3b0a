import stat
import sys

import pytest

from ligui.core.errors import UsageError
from ligui.journal.retention import Retention
from ligui.store.settings import read_setting, save_setting


@pytest.fixture
def settings(home):
    home.mkdir()
    return home / "ligui.yml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_editors_save_it(settings, encoding):
    settings.write_text("# 设置\nmodel: 本地/eye\n", encoding=encoding, newline="\r\n")
    assert read_setting("model", "") == "本地/eye"


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (b"model: a/b\nmodle: c\n", 'line 2: no setting "modle". Did you mean "model"'),
        (b"runs:\n  keep_days: 3\n  keep_megabytes: lots\n", "line 3, in runs: keep_megabytes"),
        (b"runs:\n\tkeep_days: 3\n", "line 2: not valid YAML.*Indent with spaces"),
        ("runs:\n  keep_days:\xa03\n  keep_megabytes: 5\n".encode(), "Line 2 has a no-break space"),
        (b"model: Use this: a/b\n", "put quotes around a text that holds a colon"),
        (b'browser: {downloads: "C:\\Users"}\n', "Windows path in single quotes"),
        (b"model: \x1b[0m\n", "control code U.001B"),
        (b"runs: {keep_days: 2026-13-45}\n", "line 1, in runs: keep_days"),
        (b"version: 2\n", "Upgrade ligui"),
        (b"- a\n", "must hold settings"),
        ("# 设置\n".encode("gb18030"), "UTF-8"),
        (b"#" * 5_000_001, "limit of 5 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named(settings, content, told):
    settings.write_bytes(content)
    with pytest.raises(UsageError, match=told):
        read_setting("runs", Retention())


def test_saving_keeps_comments_and_other_settings(settings):
    settings.write_text("# mine\nruns: {keep_days: 3}  # short\n")
    save_setting("model", "a/b")
    assert settings.read_text() == "# mine\nruns: {keep_days: 3}  # short\nmodel: a/b\n"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_only_the_owner_can_read_what_we_create(home):
    save_setting("model", "a/b")
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home, *home.iterdir())] == [0, 0, 0]
