"""`ask_user`: a question to the person."""

from pydantic import Field

from ligui.core.approval import Question
from ligui.core.caller import Caller
from ligui.core.elements import quote
from ligui.core.errors import NobodyToAsk
from ligui.core.secrets import placeholder
from ligui.core.tool import Action, Arguments, Effect, Fill, Result, Tool


class Ask(Arguments):
    question: str = Field(min_length=1)
    choices: list[str] = Field(default_factory=list)
    secret: bool = Field(False, description="For a password or a code: you get a placeholder to type")


async def _prepare(given: Ask, caller: Caller) -> Action:
    async def send(fill: Fill) -> Result:
        try:
            if caller.ask is None:
                raise NobodyToAsk
            answer = await caller.ask(Question(given.question, tuple(given.choices), given.secret))
        except NobodyToAsk:
            message = f"Nobody is here to answer {quote(given.question)}. Put the answer in the task."
            raise NobodyToAsk(message) from None
        if not answer:
            return Result("The person gave no answer.", "")
        if given.secret:
            name = f"answer_{len(caller.secrets.names) + 1}"
            caller.secrets.declare(name, answer)
            return Result(f"The person answered. Type it as {placeholder(name)}.", placeholder(name))
        return Result(f"The person answered: {answer}", answer)

    return Action(summary=f"Ask {quote(given.question)}", effect=Effect.LOOK, send=send, reads_outside=False)


ASK_USER = Tool("ask_user", "Ask the person what only they can know or decide.", Ask, _prepare, read_only=True)
