"""The slash commands."""

import inspect
import shlex
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ligui.api.agent import Agent
from ligui.api.memory import Memory
from ligui.api.workflow import Workflow, WorkflowWarning
from ligui.chat import settings
from ligui.chat.chat import Chat
from ligui.chat.rewind import rewind
from ligui.core.elements import quote
from ligui.core.errors import UsageError, suggest
from ligui.core.events import ModelReplied
from ligui.tools.memory.toolset import MemoryToolset
from ligui.tools.skills.catalogue import Catalogue
from ligui.views.figures import counted
from ligui.views.usage import usage_figures

_LISTED = 50


@dataclass(frozen=True)
class Command:
    run: Callable[..., None]
    """Takes the chat, then each word that follows the name."""
    usage: str
    purpose: str
    choices: Sequence[Callable[[], Sequence[str]]] = ()
    """What Tab offers for each of those words."""


def _help(chat: Chat) -> None:
    rows = [(f"{name} {command.usage}".strip(), command.purpose) for name, command in COMMANDS.items()]
    chat.front.table([*rows, ("", ""), *chat.front.tips])


def _new(chat: Chat) -> None:
    chat.agent.new_conversation()
    chat.front.say("New conversation.")


def _resume(chat: Chat, conversation_id: str = "") -> None:
    if chosen := conversation_id or _pick_conversation(chat):
        recall(chat, chosen)


def recall(chat: Chat, conversation_id: str) -> None:
    conversation = chat.agent.resume(conversation_id).conversation
    chat.front.say(f"Resumed {conversation.id}, after {counted(len(conversation.turns), 'turn')}.")
    chat.front.recap(conversation.turns)


def _pick_conversation(chat: Chat) -> str | None:
    saved = {
        f"{time.strftime('%b %d %H:%M', time.localtime(one.updated))}  {one.id[-8:]}  {_brief(one.title)}": one.id
        for one in Agent.conversations()[:_LISTED]
    }
    if not saved:
        raise UsageError("No conversation has been saved yet.")
    chosen = chat.front.choose("Conversation", list(saved), next(iter(saved)))
    return chosen and saved.get(chosen, chosen)


def _status(chat: Chat) -> None:
    agent, conversation = chat.agent, chat.agent.conversation
    tools = [
        name if isinstance(name, str) else getattr(name, "__name__", type(name).__name__)
        for name in agent.toolbox.chosen
    ]
    rows = [
        ("Model", f"{chat.model_name()}, effort {settings.effort_name(chat)}"),
        ("Approval", chat.approval_name()),
        ("Tools", ", ".join(tools) or "none"),
        ("Workspace", str(agent.toolbox.workspace)),
        ("Conversation", f"{conversation.id}, {counted(len(conversation.turns), 'turn')}"),
    ]
    if run := chat.last_run():
        record = run.record
        replies = (event for event in reversed(record.events) if isinstance(event, ModelReplied))
        tokens = f"{run.usage.input_tokens:,} tokens in · {run.usage.output_tokens:,} out"
        rows.append(("Last turn", f"{run.id}, {run.status}, {counted(len(record.steps), 'step')}"))
        rows.append(("Its usage", " · ".join([tokens, *usage_figures(record, next(replies, None))])))
    chat.front.table(rows)


def _screen(chat: Chat, name: str = "") -> None:
    surfaces = chat.agent.toolbox.surfaces
    named = [surface for surface in surfaces if name in ("", surface.name)]
    if not named:
        has = " and ".join(f"a {surface.name}" for surface in surfaces) or "neither a desktop nor a browser"
        raise UsageError(f"There is no {quote(name) if name else 'screen'} to show: this agent has {has}.")
    for surface in [surface for surface in named if surface.scene] or named[:1]:
        chat.front.watch(surface)


def _memory(chat: Chat, *words: str) -> None:
    own = (kit.file.path for kit in chat.agent.toolbox.toolsets if isinstance(kit, MemoryToolset))
    with Memory(next(own, None)) as memory:
        graph = memory.search_nodes(" ".join(words)) if words else memory.read_graph()
    entities = graph["entities"]
    known = {entity["name"]: list(entity["observations"]) for entity in entities[:_LISTED]}
    for relation in graph["relations"]:
        known.get(relation["from"], []).append(f"→ {relation['relationType']} {relation['to']}")
    chat.front.table([(name, "\n".join(facts)) for name, facts in known.items()])
    if len(entities) > _LISTED:
        chat.front.say(f"And {len(entities) - _LISTED:,} more. Narrow it with /memory WORDS.")
    elif not entities:
        chat.front.say("Nothing matches." if words else "Nothing is remembered yet.")


def _skills(chat: Chat) -> None:
    listing = Catalogue(chat.agent.toolbox.workspace).scan()
    chat.front.table([(name, skill.description) for name, skill in sorted(listing.skills.items())])
    for problem in listing.problems:
        chat.front.say(f"Skipped: {problem}")


def _save(chat: Chat, file: str, *pairs: str) -> None:
    if wrong := [pair for pair in pairs if "=" not in pair]:
        raise UsageError(f'/save takes NAME=VALUE after the file, not {quote(wrong[0])}. Quote spaces: name="Ada L".')
    with warnings.catch_warnings(action="ignore", category=WorkflowWarning):
        flow = Workflow.from_run(chat.require_last_run(), dict(pair.split("=", 1) for pair in pairs))
    path = chat.agent.toolbox.workspace / Path(file).expanduser()
    path = path if path.suffix else path.with_name(f"{path.name}.yaml")
    if path.exists() and not chat.front.confirm(f"Replace {path}?"):
        raise UsageError(f"{path} exists, so nothing was saved. Name another file.")
    saved = f"Saved {counted(len(flow.script.steps), 'step')} in {flow.save(path)}"
    chat.front.say("\n".join([*flow.bindings, *(f"Note: {note}" for note in flow.notes), saved]))


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 50 else f"{line[:49]}…"


COMMANDS = {
    "/help": Command(_help, "", "List the commands"),
    "/new": Command(_new, "", "Start a new conversation"),
    "/resume": Command(
        _resume, "[ID]", "Go on with a saved one", [lambda: ["last", *(one.id for one in Agent.conversations())]]
    ),
    "/model": Command(
        settings.model,
        "[ROUTE/MODEL [EFFORT]]",
        "Choose the model, then its effort",
        [settings.model_names, settings.effort_names],
    ),
    "/status": Command(_status, "", "Show the settings and the last turn's usage"),
    "/details": Command(lambda chat: chat.front.details(chat.last_run()), "", "Unfold thinking and tool output"),
    "/approval": Command(settings.approval, "[MODE]", "Choose what asks first", [lambda: list(settings.APPROVALS)]),
    "/screen": Command(_screen, "[desktop|browser]", "Show what the model works on", [lambda: ["desktop", "browser"]]),
    "/memory": Command(_memory, "[WORDS]", "Show or search what is remembered"),
    "/skills": Command(_skills, "", "List the skills"),
    "/save": Command(_save, "FILE [NAME=VALUE]...", "Keep the last turn as a workflow"),
    "/rewind": Command(rewind, "[yes]", "Take back the last turn and its file changes"),
    "/exit": Command(lambda chat: chat.front.leave(), "", "End the chat, with its desktop and browser"),
}


def obey(chat: Chat, message: str) -> str:
    """Run the commands that the message starts with, one to a line. Returns the rest, which is a prompt."""
    rest = message.strip()
    while rest.startswith("/"):
        line, _, rest = rest.partition("\n")
        _run(chat, line)
        rest = rest.strip()
    return rest


def completions(before: str) -> tuple[str, dict[str, str]]:
    """For a line up to the cursor: the word being written, and what it could become, each with its purpose."""
    if not before.startswith("/"):
        return "", {}
    *earlier, word = before.split(" ")
    if not earlier:
        return word, {name: command.purpose for name, command in COMMANDS.items() if name.startswith(word)}
    name, *given = filter(None, earlier)
    sources = COMMANDS[name].choices[len(given) :] if name in COMMANDS else ()
    try:
        return word, {choice: "" for choice in sources[0]() if choice.startswith(word)} if sources else {}
    except UsageError:  # Damaged settings are reported when the command runs.
        return word, {}


def _run(chat: Chat, line: str) -> None:
    name = line.split()[0]
    if name not in COMMANDS:
        hint = suggest(name, COMMANDS) or " A prompt cannot start with a slash: put a word before it."
        raise UsageError(f"There is no command {quote(name)}.{hint} /help lists them.")
    command = COMMANDS[name]
    words = shlex.shlex(line.removeprefix(name), posix=True)
    words.whitespace_split, words.commenters = True, ""
    words.escape, words.quotes = "", '"'  # Windows paths and apostrophes stay as they are.
    try:
        given = inspect.signature(command.run).bind(chat, *words)
    except (TypeError, ValueError):
        raise UsageError(f"Cannot read {quote(line.strip())}. Write it as: {name} {command.usage}".strip()) from None
    command.run(*given.args)
