"""The commands that change how the next turn runs."""

from ligui.chat.chat import Chat
from ligui.core.errors import UsageError
from ligui.dispatch.policy import Policy
from ligui.store.settings import read_setting, save_setting

APPROVALS = {
    "ask": "Every action that changes something asks first.",
    "auto": "Actions run without asking, until this chat ends.",
    "deny": "Actions that would ask are refused.",
    "read-only": "The model can look and nothing else.",
}
_OWN_EFFORT = "default"


def model_names() -> list[str]:
    from ligui.models.choice import available_models

    return available_models()


def effort_names() -> list[str]:
    from ligui.models.choice import EFFORTS

    return list(EFFORTS)


def effort_name(chat: Chat) -> str:
    return chat.agent.effort or read_setting("effort", "") or _OWN_EFFORT


def model(chat: Chat, name: str = "", effort: str = "") -> None:
    """A choice from the list becomes the default. A named one does not, so a shared notebook changes no setting."""
    if name:
        chat.front.say(f"{_use(chat, name, effort or chat.agent.effort)} for this chat.")
    elif picked := _pick(chat):
        said = _use(chat, *picked)
        save_setting("model", chat.agent.model)
        save_setting("effort", chat.agent.effort or "")
        chat.front.say(f"{said}, also for new chats and agents.")
    else:
        chat.front.say(f"The model is still {chat.model_name()}. To name another: /model ROUTE/MODEL [EFFORT]")


def _pick(chat: Chat) -> tuple[str, str | None] | None:
    if not (names := model_names()):
        raise UsageError("No route has a key. In a terminal, save one with: ligui models key ROUTE")
    name = chat.front.choose("Model", names, chat.model_name())
    effort = name and chat.front.choose("Effort", [_OWN_EFFORT, *effort_names()], effort_name(chat))
    return (name, None if effort == _OWN_EFFORT else effort) if name and effort else None


def _use(chat: Chat, name: str, effort: str | None) -> str:
    from ligui.models.choice import open_model

    chat.agent.model, chat.agent.effort = open_model(name, effort).name, effort
    return f"Using {chat.agent.model}" + (f" with effort {effort}" if effort else "")


def approval(chat: Chat, mode: str = "") -> None:
    if chosen := mode or chat.front.choose("Approval", list(APPROVALS), chat.approval_name()):
        Policy.named(chosen)
        chat.agent.approval = chosen
    name = chat.approval_name()
    chat.front.say(f"Approval: {name}. {APPROVALS.get(name, '')}".strip())
