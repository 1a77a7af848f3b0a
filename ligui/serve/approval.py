"""An approval as a question to an MCP client's user."""

from mcp import types
from mcp.server import ServerRequestContext

from ligui.core.approval import Decision, Proposal, Verdict

NO_ELICITATION = (
    "needs approval, and this MCP client cannot ask its user. If the client confirms tool calls itself, "
    "start the server as: ligui mcp --approval auto"
)


def can_ask(context: ServerRequestContext) -> bool:
    elicitation = getattr(context.session.client_capabilities, "elicitation", None)
    return elicitation is not None and (elicitation.form is not None or elicitation.url is None)


def form_for(proposal: Proposal) -> types.ElicitRequestFormParams:
    fields: dict[str, object] = {"note": {"type": "string", "title": "A note for the model"}}
    if proposal.scope:
        fields["allow"] = {"type": "boolean", "title": f"Allow all input to {proposal.scope}", "default": False}
    message = "\n\n".join(filter(None, [f"Approve this? {proposal}", proposal.caution, proposal.diff]))
    return types.ElicitRequestFormParams(message=message, requested_schema={"type": "object", "properties": fields})


def decision_in(answer: object) -> Decision:
    if not isinstance(answer, types.ElicitResult):
        return Decision(Verdict.REJECT)
    content = answer.content or {}
    note = str(content.get("note") or "")
    if answer.action != "accept":
        return Decision(Verdict.REJECT, note)
    return Decision(Verdict.ALLOW_SCOPE if content.get("allow") is True else Verdict.APPROVE, note)
