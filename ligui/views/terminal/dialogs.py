"""Approvals, questions and pauses, put to the person at the keyboard."""

import json
from typing import Any

from rich.console import Group

from ligui.core.approval import Decision, Proposal, Question, Verdict
from ligui.core.control import Control
from ligui.views.terminal import cards
from ligui.views.terminal.dock import Ask, Dock

_SHORT_FOR = {"y": "yes", "approve": "yes", "n": "no", "reject": "no", "a": "all", "e": "edit"}


async def decide(dock: Dock, proposal: Proposal) -> Decision:
    """No single key approves, and neither does a bare Enter."""
    verdicts = {"yes": Verdict.APPROVE, "no": Verdict.REJECT, "stop": Verdict.STOP}
    offers = [("y", "approve")]
    if proposal.upcoming:
        verdicts["all"] = Verdict.APPROVE_ALL
        offers.append(("all", f"approve these {len(proposal.upcoming) + 1} steps"))
    if proposal.scope:
        verdicts["allow"] = Verdict.ALLOW_SCOPE
        offers.append(("allow", f"input to {proposal.scope} for this run"))
    offers += [("e", "edit"), ("n", "reject"), ("a note", "reject with it"), ("Esc", "stop")]
    ask = Ask("Approve?", cards.proposal_card(proposal), cards.keys(offers), required=True)
    while (answer := await dock.read(ask)) is not None:
        word = answer.strip().lower()
        word = _SHORT_FOR.get(word, word)
        if word in verdicts:
            return Decision(verdicts[word])
        if word == "edit" and (arguments := await _edited(dock, proposal.arguments)) is not None:
            return Decision(Verdict.APPROVE, arguments=arguments)
        if word not in ("", "edit", "all", "allow"):
            return Decision(Verdict.REJECT, answer.strip())
        ask = Ask(ask.label, hint=ask.hint, required=True, expected=True)
    return Decision(Verdict.STOP)


async def _edited(dock: Dock, arguments: dict[str, Any]) -> dict[str, Any] | None:
    hint = cards.keys([("Enter", "approve with these arguments"), ("Esc", "back")])
    ask = Ask("Arguments", hint=hint, text=json.dumps(arguments, ensure_ascii=False))
    while (written := await dock.read(ask)) is not None:
        try:
            if isinstance(edited := json.loads(written), dict):
                return edited
            problem = "The arguments must be a JSON object."
        except ValueError as error:
            problem = f"This is not JSON: {error}."
        ask = Ask(ask.label, hint=Group(cards.text(problem, "bad"), hint), text=written, expected=True)
    return None


async def answer(dock: Dock, question: Question, control: Control) -> str:
    offers = [("↑↓ or a number", "choose")] if question.choices else []
    hint = cards.keys([*offers, ("Enter", "answer"), ("Esc", "stop")])
    card = cards.framed("Question", cards.text(question.text, "bold"))
    given = await dock.read(Ask("Answer", card, hint, question.choices, hidden=question.hidden))
    if given is None:
        control.stop()
    return given or ""


async def hold(dock: Dock, reason: str, control: Control) -> None:
    hint = cards.keys([("Enter", "resume"), ("a message", "resume with it"), ("Esc", "stop")])
    message = await dock.read(Ask("Paused", cards.hanging("‖", "care", cards.text(reason, "care")), hint))
    if message is None:
        control.stop()
        return
    if message.strip():
        control.steer(message)
    control.resume()
