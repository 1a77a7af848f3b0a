import json
import sys

import pytest

from ligui.export.bundle import files_in
from ligui.export.manifest import read_manifest
from ligui.store.settings import read_setting, save_setting
from tests.support.basics import ligui_command
from tests.support.dsh import succeed

OWN_PATCH = """# Mine
- id: agent-default-model
  config: {provider: office, model: large}
- id: tool-web
  disabled: !!js process.env.OFFLINE === '1'
"""
OLD_PATCH = """- id: llm-pi-ai
  config:
    providers:
      openai: {apiKeyEnv: OPENAI_API_KEY}
      office:
        api: openai-completions
        baseURL: http://127.0.0.1:1/v1
        apiKeyEnv: OFFICE_KEY
        models: [{id: large, input: [text, image], compat: {supportsStore: false}}]
      mine: {api: openai-completions, baseURL: 'http://127.0.0.1:2/v1', models: [{id: old}]}
      computed: {api: openai-completions, baseURL: !!js process.env.URL, models: [{id: any}]}
"""


@pytest.fixture
def profile(home):
    return home / "profiles/ligui"


def test_installing_twice_keeps_the_users_settings(profile):
    succeed("install", "--from", "headless", "--approval", "auto", "--tools", "memory")
    (profile / "cordis.patch.yml").write_text(OWN_PATCH)
    package = json.loads((profile / "package.json").read_bytes())
    package["dsh"]["profile"]["bundles"].append("another-bundle")
    package["dependencies"]["another-bundle"] = "1.0.0"
    (profile / "package.json").write_text(json.dumps(package))

    succeed("install", "--tools", "memory,skills")
    assert (profile / "cordis.patch.yml").read_text() == OWN_PATCH
    assert json.loads((profile / "package.json").read_bytes()) == package
    manifest = read_manifest(profile / "node_modules/ligui")
    assert (manifest.policy.default, manifest.agent.toolsets) == ("allow", ["memory", "skills"])
    if sys.platform != "win32":
        assert [path for path in profile.rglob("*") if path.stat().st_mode & 0o077] == []


@pytest.mark.skipif(sys.platform == "win32", reason="makes a symbolic link")
def test_over_the_javascript_ligui(profile, home, tmp_path):
    old = {"index.js": b"export function apply() {}", "cordis.patch.yml": OLD_PATCH.encode()}
    for name, data in old.items():
        (tmp_path / name).write_bytes(data)
    (profile / "node_modules").mkdir(parents=True)
    (profile / "node_modules/ligui").symlink_to(tmp_path)
    bundles = ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app", "ligui"]
    (profile / "package.json").write_text(json.dumps({"dsh": {"profile": {"bundles": bundles}}}))
    (profile / "cordis.patch.yml").write_text(OWN_PATCH)
    mine = {"api": "openai-responses", "baseURL": "http://127.0.0.1:3/v1", "models": [{"id": "new"}]}
    save_setting("providers", {"mine": mine})

    said = succeed("install")
    (backup,) = (home / "ligui-backups").iterdir()
    assert files_in(backup / "ligui") == files_in(tmp_path) == old
    providers = read_setting("providers", {})
    assert (list(providers), providers["mine"], read_setting("model", "")) == (["mine", "office"], mine, "office/large")
    assert ("compat" in said, '"computed"' in said) == (True, True)
    assert "OFFICE_KEY" in (profile / "node_modules/ligui/cordis.patch.yml").read_text()
    assert (profile / "cordis.patch.yml").read_text() == OWN_PATCH


def test_a_row_that_hides_our_routes_is_pointed_out(profile):
    profile.mkdir(parents=True)
    (profile / "cordis.patch.yml").write_text(OLD_PATCH)
    assert "lacks: anthropic" in succeed("install")


@pytest.mark.parametrize(
    ("options", "says"),
    [
        (["--profile", "../up"], "cannot be named"),
        (["--from", "sdk"], "web or headless"),
        (["--approval", "maybe"], "Choose one of"),
        (["--desktop", "moon"], "moon"),
        (["--tools", "browsr"], 'Did you mean "browser"'),
        (["no-such-folder"], "not a ligui bundle"),
    ],
)
def test_a_wrong_call_writes_nothing(home, options, says):
    ended = ligui_command("dsh", "install", *options)
    assert (ended.returncode, says in ended.stderr, (home / "profiles").exists()) == (2, True, False), ended.stderr


def test_a_damaged_profile_is_left_as_it_is(profile):
    profile.mkdir(parents=True)
    (profile / "package.json").write_text("{broken")
    ended = ligui_command("dsh", "install")
    assert (ended.returncode, "not valid JSON" in ended.stderr) == (2, True)
    assert files_in(profile) == {"package.json": b"{broken"}
