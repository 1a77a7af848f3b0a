"""Where skills are found, by DeepSeek Harness's rules. Every look reads the folders again."""

import os
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

from ligui.core.errors import LiguiError, UsageError, suggest
from ligui.store.changes import Change, read_text
from ligui.store.home import home
from ligui.store.project import project_root
from ligui.store.settings import read_setting
from ligui.store.shipped import shipped
from ligui.tools.skills.skill import FILE_NAME, Skill, check_name, read_skill, skill_text


@dataclass(frozen=True)
class _Settings:
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    dirs: tuple[Path, ...] = ()


@dataclass
class Listing:
    skills: dict[str, Skill] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    """One for each file or folder that was skipped."""


class Catalogue:
    def __init__(self, workspace: Path | str | None = None) -> None:
        self._project = project_root(workspace)

    def roots(self) -> list[Path]:
        """Of two skills with one name, that in the earlier folder wins."""
        agents_home = Path(os.environ.get("DSH_AGENTS_HOME", "").strip() or "~/.agents").expanduser()
        custom = [home() / folder.expanduser() for folder in read_setting("skills", _Settings()).dirs]
        in_project = [self._project / name / "skills" for name in (".dsh", ".agents")]
        return list(dict.fromkeys([*in_project, *custom, home() / "skills", agents_home / "skills", shipped("skills")]))

    def scan(self) -> Listing:
        listing = Listing()
        for root in self.roots():
            for path in _skill_files(root, listing.problems):
                try:
                    skill = read_skill(path)
                    listing.skills.setdefault(skill.name, skill)
                except LiguiError as error:
                    listing.problems.append(str(error))
        return listing

    def find(self, name: str) -> Skill:
        skills = self.scan().skills
        if name not in skills:
            raise UsageError(f'No skill is named "{name}".{suggest(name, skills)} Skills: {", ".join(skills)}.')
        return skills[name]

    def folders(self) -> dict[str, Path]:
        """By name, the skills that have a folder, which may hold more files."""
        return {name: skill.folder for name, skill in self.scan().skills.items() if skill.folder}

    def change_for(self, name: str, description: str, body: str) -> Change:
        """A skill that exists is changed where it is, and keeps the rest of its front matter."""
        check_name(name)
        if not description.strip():
            raise UsageError("A skill needs a description that says when to use it.")
        skills = self.scan().skills
        known = skills.get(name)
        is_users = known is not None and not known.path.is_relative_to(shipped("skills"))
        path = (known.path if known and is_users else home() / "skills" / name / FILE_NAME).resolve()
        for other in skills.values():
            if other is not known and other.path.resolve() == path:
                raise UsageError(f'{path} already holds the skill "{other.name}". Choose another name.')
        front = deepcopy(known.front_matter) if known else {}
        front.update({"name": name, "description": " ".join(description.split())})
        return Change(path, read_text(path), skill_text(front, body))

    def save(self, name: str, description: str, body: str) -> Path:
        """Write the skill, unasked, and return the folder that holds its file."""
        change = self.change_for(name, description, body)
        change.make(private=True)
        return change.path.parent


def _skill_files(root: Path, problems: list[str]) -> Iterator[Path]:
    try:
        entries = sorted(root.iterdir()) if root.is_dir() else []
    except OSError as error:
        entries = []
        problems.append(f"Cannot read {root}: {error.strerror}.")
    for entry in entries:
        path = entry if entry.suffix == ".md" else entry / FILE_NAME
        if os.path.isfile(path) and not entry.name.startswith("."):  # noqa: PTH113  Path's raises where it may not look.
            yield path
