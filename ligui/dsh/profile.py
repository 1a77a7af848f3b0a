"""A dsh profile, written without Node or pnpm. dsh's own way of making one resets any that exists."""

import re
import shutil
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ligui.core.errors import UsageError
from ligui.dsh.earlier import carry_over, routes_in
from ligui.export.bundle import PATCH, Files, write_bundle
from ligui.export.manifest import Blueprint, as_json, is_bundle, read_json, read_manifest
from ligui.export.routes import ROUTES_ROW
from ligui.store.files import lock_for, write_atomically
from ligui.store.home import home, private_folder

_PACKAGE = "ligui"
_SOURCE = "ligui-bundle"
_TEMPLATES = {"web": "@deepseek-ai/dsh-web-app", "headless": "@deepseek-ai/dsh-headless"}
_FIRST_FILES = {
    "cordis.yml": b"[]\n",
    PATCH: b"# Your own rows. They apply after every bundle, and ligui never changes them.\n[]\n",
    "pnpm-workspace.yaml": b"packages:\n  - .\n\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}


class Profile:
    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,63}", name, re.ASCII) or name == "node_modules":
            raise UsageError(f"A profile cannot be named {name!r}. Use letters, digits, _, . and -.")
        self.name = name
        self.folder = home() / "profiles" / name
        self.bundle = self.folder / "node_modules" / _PACKAGE
        self._package = self.folder / "package.json"

    @property
    def template(self) -> str | None:
        """None for a profile that is missing, or of a kind that we do not make."""
        bundles = self._bundles_in(read_json(self._package)) if self._package.exists() else []
        return next((name for name, bundle in _TEMPLATES.items() if bundle in bundles), None)

    def blueprint(self) -> Blueprint:
        """What was installed last, or the default agent."""
        return read_manifest(self.bundle).agent if is_bundle(self.bundle) else Blueprint()

    def take_over(self) -> list[str]:
        """Back up a ligui that was written in JavaScript, and keep its routes. Returns what was done."""
        if not self.bundle.is_dir() or is_bundle(self.bundle):
            return []
        backup = private_folder(home() / "ligui-backups" / f"{self.name}-{datetime.now():%Y%m%d-%H%M%S-%f}")
        # A linked checkout stays where it is, so its bulk need not be copied.
        bulk = ("node_modules", ".git", "dist") if self.bundle.is_symlink() else ()
        shutil.copytree(self.bundle, backup / _PACKAGE, symlinks=True, ignore=shutil.ignore_patterns(*bulk))
        for file in filter(Path.exists, (self._package, self.folder / PATCH)):
            shutil.copy(file, backup)
        return [f"The earlier ligui bundle is backed up in {backup}.", *carry_over(self.bundle, self.folder)]

    def install(self, files: Files, template: str | None = None) -> list[str]:
        """Returns what the user should know."""
        self.check(template)
        with lock_for(self._package):
            package = read_json(self._package) if self._package.exists() else self._new_package(template or "web")
            bundles = self._bundles_in(package)
            bundles += [] if _PACKAGE in bundles else [_PACKAGE]
            # pnpm removes a package that nothing depends on, and installs this one again from its source.
            package["dependencies"] = (package.get("dependencies") or {}) | {_PACKAGE: f"file:{_SOURCE}"}
            for folder in (self.folder / _SOURCE, self.bundle):
                self._replace(folder, files)
            for name, data in _FIRST_FILES.items():
                if not (self.folder / name).exists():
                    write_atomically(self.folder / name, data)
            write_atomically(self._package, as_json(package))
        return self._shadowed_routes()

    def check(self, template: str | None) -> None:
        if template not in (None, *_TEMPLATES):
            raise UsageError(f"A profile cannot be made from {template!r}. Choose web or headless.")
        if self.template != template and template and self._package.exists():
            raise UsageError(
                f'The profile "{self.name}" exists and is not a {template} profile. Name another with --profile.'
            )

    def _new_package(self, template: str) -> dict[str, Any]:
        bundles = ["@deepseek-ai/dsh-base", _TEMPLATES[template]]
        return {"name": f"dsh-profile-{self.name}", "private": True, "dsh": {"profile": {"bundles": bundles}}}

    def _bundles_in(self, package: dict[str, Any]) -> list[str]:
        match package:
            case {"dsh": {"profile": {"bundles": list(bundles)}}}:
                return bundles
        raise UsageError(f"{self._package} has no list at dsh.profile.bundles. Mend it, or name another profile.")

    def _replace(self, folder: Path, files: Files) -> None:
        """A link is replaced itself, and the folder that it points to is left alone."""
        with TemporaryDirectory(dir=private_folder(folder.parent), prefix=".ligui-") as scratch:
            write_bundle(files, Path(scratch, "new"))
            if folder.is_symlink() or folder.exists():
                folder.rename(Path(scratch, "old"))
            Path(scratch, "new").rename(folder)

    def _shadowed_routes(self) -> list[str]:
        own = routes_in(self.folder)
        hidden = [name for name in routes_in(self.bundle) if name not in own] if own else []
        note = f"The row {ROUTES_ROW} in {self.folder / PATCH} replaces the bundle's routes, and lacks"
        return [f"{note}: {', '.join(hidden)}."] if hidden else []
