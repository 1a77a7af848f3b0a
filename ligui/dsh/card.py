"""dsh's approval card as one more approver."""

from collections.abc import Awaitable, Callable

from ligui.core.approval import Decision, Proposal, Verdict
from ligui.core.elements import printable
from ligui.core.errors import NobodyToAsk

Ask = Callable[[str], Awaitable[str]]
"""Shows a card with this text, and gives dsh's word for what came of it."""

_NO_CARD = (
    "needs approval, and this dsh session cannot ask. To run unattended, "
    "install with --approval auto, or with a policy that allows it."
)


async def approve_on_card(ask: Ask, proposal: Proposal, *, grant_scope: bool) -> Decision:
    scope = proposal.scope if grant_scope else None
    grant = scope and f"This also allows all input to {scope} until the turn ends."
    text = "\n\n".join(filter(None, [str(proposal), proposal.caution, grant, proposal.diff]))
    match await ask(printable(text)):
        case "allowed-once":
            return Decision(Verdict.ALLOW_SCOPE if scope else Verdict.APPROVE)
        case "unavailable":
            raise NobodyToAsk(_NO_CARD)
    return Decision(Verdict.REJECT)
