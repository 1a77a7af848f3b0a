import shutil

import pytest

from ligui.store.shipped import shipped
from ligui.tools.skills import install
from ligui.tools.skills.catalogue import Catalogue
from ligui.tools.skills.toolset import SkillsToolset
from tests.support.basics import ligui_command
from tests.support.memory import ModelSeat

OURS = ["ligui-computer", "ligui-memory", "ligui-self-improve"]


def write(path, name="demo", body="Steps.", extra=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"---\nname: {name}\ndescription: About {name}\n{extra}---\n{body}\n".encode())
    return path


def test_the_folders_have_their_order(tmp_path, home):
    (tmp_path / ".git").mkdir()
    roots = [tmp_path / ".dsh/skills", tmp_path / ".agents/skills", tmp_path / "custom"]
    roots += [home / "skills", home.parent / ".agents/skills"]
    files = [write(root / "any-folder/SKILL.md") for root in roots]
    (home / "ligui.yml").write_text(f"skills: {{dirs: ['{roots[2]}']}}")
    catalogue = Catalogue(tmp_path / "deep/inside")
    for file in files:
        assert catalogue.folders()["demo"] == file.parent
        file.unlink()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"# No front matter", "line 1 must be ---"),
        (b"---\n---\n", "needs a name"),
        (b"---\nname: Bad_Name\ndescription: x\n---\n", "lowercase"),
        (b"---\nname: bad\n---\n", "needs a description"),
        (b"---\nname: bad\ndescription: a: b\n---\n", "line 3"),
        (b"---\nname: bad\ndescription: x\nuserInvocable: true\n---\n", "user-invocable"),
        (b"---\nname: bad\ndescription: \xe9\n---\n", "UTF-8"),
    ],
)
def test_a_bad_file_is_reported_and_the_rest_load(tmp_path, home, content, reason):
    write(home / "skills/good.md", "good")
    (home / "skills/bad.md").write_bytes(content)
    told, (notice,) = ModelSeat(SkillsToolset(tmp_path)).briefing("")
    assert "- good: About good" in told and "- bad" not in told
    assert "bad.md" in notice and reason in notice


def test_a_new_file_is_noticed_also_when_saved_on_windows(tmp_path, home):
    model = ModelSeat(SkillsToolset(tmp_path))
    assert "ligui-memory" in model("skill", name="demo").text
    path = write(home / "skills/demo/SKILL.md", body="第一步\n---\n第二步")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    write(home / "skills/too/deep/SKILL.md", "deep")
    assert model("skill", name="demo").text == "第一步\n---\n第二步"
    assert not model("skill", name="deep").ok


def test_a_skill_gives_its_own_files_and_no_others(tmp_path, home):
    write(home / "skills/demo/SKILL.md").with_name("notes.txt").write_text("More.")
    (home / "private.txt").write_text("Mine.")
    model = ModelSeat(SkillsToolset(tmp_path))
    assert "notes.txt" in model("skill", name="demo").text
    assert model("skill", name="demo", file="notes.txt").text == "More."
    assert not model("skill", name="demo", file="../../private.txt").ok


def test_a_skill_for_people_only_is_kept_from_the_model(tmp_path, home):
    write(home / "skills/demo.md", extra="disable-model-invocation: true\n")
    model = ModelSeat(SkillsToolset(tmp_path))
    assert "demo" not in model.briefing("")[0]
    assert "Only the person" in model("skill", name="demo").text


def test_a_long_catalogue_describes_the_skills_near_the_task(tmp_path, home):
    for number in range(40):
        write(home / f"skills/s{number}.md", f"s{number}", extra=f"whenToUse: {'often ' * 60}\n")
    write(home / "skills/zebra.md", "zebra")
    told, _ = ModelSeat(SkillsToolset(tmp_path)).briefing("Feed the zebra")
    assert "About zebra" in told and "s9" in told and len(told) < 7000


def test_saving_shows_the_diff_and_keeps_the_other_front_matter(tmp_path, home):
    path = write(home / "skills/elsewhere.md", body="Old step.", extra="metadata: {by: me}  # mine\n")
    answers = iter([False, True])
    model = ModelSeat(SkillsToolset(tmp_path), decide=lambda proposal: next(answers))
    change = {"name": "demo", "description": "Use: when #1\n---", "body": "New step."}
    assert model("save_skill", **change).outcome == "rejected" and "Old step." in path.read_text()
    assert "-Old step." in model.asked[0].diff and "+New step." in model.asked[0].diff
    assert model("save_skill", **change).ok and "# mine" in path.read_text()
    saved = Catalogue(tmp_path).find("demo")
    assert (saved.path, saved.description, saved.body) == (path, "Use: when #1 ---", "New step.")


def test_saving_refuses_bad_names_and_secrets_and_spares_what_we_ship(tmp_path, home):
    model = ModelSeat(SkillsToolset(tmp_path), approval="auto", secrets={"pw": "hunter2"})
    assert "cannot be named" in model("save_skill", name="../up", description="x", body="x").text
    assert "holds a secret" in model("save_skill", name="login", description="x", body="Type hunter2").text
    assert not home.exists()
    write(home / "skills/taken/SKILL.md", "other")
    assert "already holds" in model("save_skill", name="taken", description="x", body="x").text
    assert model("save_skill", name="ligui-memory", description="Mine", body="x").ok
    assert Catalogue(tmp_path).folders()["ligui-memory"] == home / "skills/ligui-memory"


def test_install_updates_only_what_the_user_has_not_edited(tmp_path, home, monkeypatch):
    assert install.install_skills() == dict.fromkeys(OURS, "installed")
    edited = write(home / "skills/ligui-memory/SKILL.md", "ligui-memory", "My way.")
    newer = shutil.copytree(shipped("skills"), tmp_path / "newer")
    for name in OURS[:2]:
        write(newer / name / "SKILL.md", name, "Newer.")
    monkeypatch.setattr(install, "shipped", lambda name: newer)
    assert list(install.install_skills().values()) == ["updated", "kept, because you have edited it", "up to date"]
    assert "My way." in edited.read_text()


def test_the_command_line(tmp_path, home):
    assert ligui_command("skills", "install").stdout.count("installed") == 3
    write(home / "skills/bad.md", "Bad")
    listed = ligui_command("skills", "list", cwd=tmp_path)
    assert all(str(home / "skills" / name) in listed.stdout for name in OURS)
    assert listed.stderr.count("Skipped") == 1
