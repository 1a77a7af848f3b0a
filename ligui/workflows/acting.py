"""Sending one action of a workflow, to the right element and with its values as data."""

import asyncio
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, cast

from ligui.core.elements import Element, Locator
from ligui.core.errors import BadArguments, Delivery, TargetNotFound, ToolError
from ligui.dispatch.dispatcher import Dispatcher
from ligui.surface import matching
from ligui.surface.protocol import Snapshot
from ligui.surface.toolset import SurfaceToolset
from ligui.workflows import calls, templates
from ligui.workflows.conditions import find, has_wildcards, locator_for
from ligui.workflows.drafts import focused_in
from ligui.workflows.eyes import Eyes
from ligui.workflows.script import Act, Script, Target

_ANYWHERE = {"navigate", "navigate_back", "tabs", "handle_dialog", "wait_for"}
_POLL = 0.05


class Actor:
    def __init__(
        self, script: Script, dispatcher: Dispatcher, eyes: Eyes, surfaces: Mapping[str, SurfaceToolset]
    ) -> None:
        self._script, self._dispatcher, self._eyes, self._surfaces = script, dispatcher, eyes, surfaces

    def arguments(self, step: Act, values: calls.Texts) -> dict[str, Any]:
        return calls.arguments_for(step, self._script, values, self._dispatcher.caller.secrets)

    async def send(self, step: Act, values: calls.Texts) -> list[Path]:
        """Returns the downloads that it kept."""
        if problem := calls.aimless(step, values):
            raise (TargetNotFound if step.optional else BadArguments)(problem)
        arguments = self.arguments(step, values)
        scope = locator_for(self._script.scope_of(step), values)
        if has_wildcards(target := step.arguments.get("target")):
            target = self._script.scope_of(step) | cast(Target, target)
            found = await self._eyes.until(step.surface, partial(find, target, values))
            arguments["target"]["name"] = found.name
        meant = step.focus and locator_for(self._script.scope_of(step) | step.focus, values)
        if meant and step.verb == "desktop.type":
            arguments["target"] = meant  # It is clicked only if it does not have the focus.
        elif meant:
            await self._find_focus(step, arguments, meant)
        elif scope.site and step.action not in _ANYWHERE and not _names_its_site(arguments):
            await self._eyes.until(step.surface, _on_site(scope))
        if name := calls.with_keys_in(step, values):
            step, arguments = await self._without_keys(step, arguments, name)
        downloads: list[Path] = getattr(self._surfaces[step.surface], "downloads", [])
        known = len(downloads)
        await self._dispatcher.call(*step.call(arguments), attempt=_attempt(step, values))
        if step.save_as is None:
            return []
        await self._dispatcher.caller.control.guard(self._wait_for_download(downloads, known))
        return [await asyncio.to_thread(calls.keep_download, file, step.save_as, values) for file in downloads[known:]]

    async def _find_focus(self, step: Act, arguments: dict[str, Any], meant: Locator) -> None:
        """Text goes to its field wherever the focus is. A key waits until the focus is right."""

        def has_focus(snapshot: Snapshot) -> bool:
            focused = "focused" in matching.find(meant, snapshot).states
            if not focused and step.action != "type":
                raise TargetNotFound(f"{meant} should have the focus, but {focused_in(snapshot) or 'nothing'} has it.")
            return focused

        if not await self._eyes.until(step.surface, has_focus):
            arguments["target"] = meant

    async def _without_keys(self, step: Act, arguments: dict[str, Any], name: str) -> tuple[Act, dict[str, Any]]:
        """Sets the text of an empty field of several lines, since no key must be pressed for it."""
        target = arguments.get("target")
        named = Locator(**target) if isinstance(target, dict) else target or Locator()

        def field_in(snapshot: Snapshot) -> Element | None:
            if named.role or named.name:
                return matching.find(named, snapshot)
            return focused_in(snapshot) if matching.is_at(named, snapshot.place) else None

        field = await self._eyes.until(step.surface, field_in)
        if field is None or "multiline" not in field.states or field.value:
            raise BadArguments(
                f'Not sent: "{name}" holds a line break or a tab, which would act as a key in {field or "this window"}.'
                " Only an empty field of several lines can take it."
            )
        return step.model_copy(update={"verb": "desktop.set_value"}), {"ref": field.ref, "value": arguments["text"]}

    async def _wait_for_download(self, downloads: list[Path], known: int) -> None:
        deadline = time.monotonic() + self._dispatcher.caller.wait
        while len(downloads) == known:
            if time.monotonic() > deadline:
                raise ToolError("No download followed.", delivery=Delivery.SENT)
            await asyncio.sleep(_POLL)


def _attempt(step: Act, values: calls.Texts) -> str:
    verb, target = step.action.replace("_", " ").capitalize(), step.arguments.get("target")
    if not isinstance(target, dict):
        return verb
    return f"{verb}{' into' * (step.action == 'type')} {locator_for(target, values)}"


def _names_its_site(arguments: dict[str, Any]) -> bool:
    return any(path[-1] == "site" for path, _ in templates.texts(arguments))


def _on_site(scope: Locator) -> Callable[[Snapshot], None]:
    def judge(snapshot: Snapshot) -> None:
        if not matching.is_at(scope, snapshot.place):
            raise TargetNotFound(f"This step belongs to {scope.site}, but {snapshot.place} is in front.")

    return judge
