"""`/rewind`: take back the last turn."""

from collections import Counter
from difflib import SequenceMatcher
from pathlib import Path

from ligui.chat.chat import Chat
from ligui.chat.checkpoints import Alteration, Checkpoint
from ligui.chat.snapshots import MAX_ENTRIES
from ligui.core.elements import quote
from ligui.core.errors import UsageError

_NO_WAY_BACK = "Clicks, typing, memories and whatever a command did outside the workspace cannot be undone."
_LISTED = 200
_COUNTED_LINES = 5_000


def rewind(chat: Chat, answer: str = "") -> None:
    conversation, front = chat.agent.conversation, chat.front
    if answer not in ("", "yes"):
        raise UsageError(f"/rewind takes yes or nothing, not {quote(answer)}.")
    if not conversation.turns:
        raise UsageError("This conversation has no turn to rewind.")
    turn = conversation.turns[-1]
    checkpoint = chat.checkpoints.get(turn.run_id)
    _preview(chat, checkpoint)
    if not (answer or front.confirm("Rewind the last turn?")):
        front.say("Nothing was rewound.")
        return
    chat.agent.conversation = fork = conversation.before_last_turn()
    if fork.turns:
        fork.save()
    if checkpoint and (left := checkpoint.restore()):
        front.say("These were left as they are:")
        front.table([(_name(path, checkpoint), reason) for path, reason in left.items()][:_LISTED])
    chat.checkpoints.pop(turn.run_id, None)
    front.say(f"Rewound. To get the conversation back as it was: /resume {conversation.id}")
    front.refill(turn.task)


def _preview(chat: Chat, checkpoint: Checkpoint | None) -> None:
    front = chat.front
    if checkpoint is None:
        front.say("That turn was not made in this chat's process, so no file can be restored.")
    elif files := [altered for altered in checkpoint.alterations if not altered.is_folder]:
        front.say(f"The last turn changed these in {checkpoint.workspace}:")
        obstacles = checkpoint.obstacles()
        rows = [(_name(one.path, checkpoint), _line_counts(one), _plan(one, obstacles)) for one in files[:_LISTED]]
        front.table(rows + [("…", "", f"and {len(files) - _LISTED:,} more")] * (len(files) > _LISTED))
    elif not checkpoint.missed_commands:
        front.say("The last turn changed no file in the workspace.")
    if checkpoint and checkpoint.missed_commands:
        front.say(f"The workspace holds over {MAX_ENTRIES:,} files, so what shell commands changed is not known.")
    front.say(_NO_WAY_BACK)


def _plan(altered: Alteration, obstacles: dict[Path, str]) -> str:
    if obstacle := obstacles.get(altered.path):
        return f"stays as it is: {obstacle}"
    return "will be deleted" if altered.before is None else "will be restored"


def _line_counts(altered: Alteration) -> str:
    contents = [state.content if state else b"" for state in (altered.before, altered.after)]
    old, new = (content.splitlines() for content in contents)
    if any(b"\0" in content for content in contents) or not (old or new):
        return ""
    if max(len(old), len(new)) > _COUNTED_LINES:  # Matching in order would take too long.
        kept = (Counter(old) & Counter(new)).total()
    else:
        kept = sum(block.size for block in SequenceMatcher(None, old, new).get_matching_blocks())
    return f"+{len(new) - kept} -{len(old) - kept}"


def _name(path: Path, checkpoint: Checkpoint) -> str:
    name = (path.relative_to(checkpoint.workspace) if path.is_relative_to(checkpoint.workspace) else path).as_posix()
    return name if name.isprintable() else quote(name)
