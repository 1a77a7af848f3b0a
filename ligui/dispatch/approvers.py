"""From what a user passes as `approval=` to a policy and an approver."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import anyio.to_thread

from ligui.core.approval import Approver, Decision, Proposal, Verdict
from ligui.core.errors import UsageError
from ligui.dispatch.policy import Policy
from ligui.store.settings import read_setting

Approval = str | Policy | Callable[[Proposal], Any]


def policy_for(approval: Approval) -> Policy:
    """The rules saved in `ligui.yml` come before a mode's name; a `Policy` stands alone."""
    if isinstance(approval, Policy):
        return approval
    if not (isinstance(approval, str) or callable(approval)):
        raise UsageError(f'Approval cannot be {approval!r}. Pass "ask", "auto", "deny", a Policy or a function.')
    named = Policy.named(approval if isinstance(approval, str) else "ask")
    saved = read_setting("policy", Policy())
    if named.default == "deny":
        return Policy((*named.rules, *(rule for rule in saved.rules if rule.then == "deny")), "deny")
    return saved if named.default == "ask" else replace(saved, default=named.default)


def approver_for(approval: Approval, person: Approver | None) -> Approver | None:
    """A function decides in the person's stead. It returns True, False, a note that rejects, or a `Decision`."""
    if isinstance(approval, str | Policy):
        return person

    async def decide(proposal: Proposal) -> Decision:
        # On a thread, since it may block on input().
        answer = await anyio.to_thread.run_sync(approval, proposal, abandon_on_cancel=True)
        answer = await answer if inspect.isawaitable(answer) else answer
        if isinstance(answer, Decision):
            return answer
        if answer is True:
            return Decision(Verdict.APPROVE, by="function")
        return Decision(Verdict.REJECT, answer if isinstance(answer, str) else "", by="function")

    return decide
