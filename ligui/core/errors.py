"""Every error that ligui raises.

LiguiError
├── SetupError          the machine or the settings lack something
│   ├── MissingCredential
│   └── MissingExtra
├── UsageError          a wrong argument or a file that cannot be used
├── ModelError          the model's service failed
├── ToolError           a call failed; a model reads the message and may try something else
│   ├── BadArguments
│   │   └── UnfitValue
│   ├── TargetError
│   │   ├── TargetNotFound
│   │   ├── AmbiguousTarget
│   │   └── StaleTarget
│   └── NotApproved
├── NobodyToAsk         an approval or an answer is needed and no person is there
└── Halted              the person stopped the run or took over
"""

from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class Delivery(StrEnum):
    """Whether an action reached the outside world."""

    SENT = "sent"
    NOT_SENT = "not sent"
    UNKNOWN = "unknown"


class LiguiError(Exception):
    pass


class SetupError(LiguiError):
    pass


class MissingCredential(SetupError):
    pass


class MissingExtra(SetupError):
    @classmethod
    def named(cls, extra: str, needed_for: str) -> "MissingExtra":
        return cls(f'{needed_for} needs the "{extra}" extra. {cls.command(extra)}')

    @staticmethod
    def command(extra: str) -> str:
        return f'In your clone of ligui, run: pip install ".[{extra}]"'


class UsageError(LiguiError, ValueError):
    pass


class ModelError(LiguiError):
    pass


class ToolError(LiguiError):
    def __init__(self, message: str, *, delivery: Delivery = Delivery.NOT_SENT) -> None:
        super().__init__(message)
        self.delivery = delivery


class BadArguments(ToolError, ValueError):
    pass


class UnfitValue(BadArguments):
    """An element does not take that value. The message quotes the screen, where its parent's quotes only the call."""


class TargetError(ToolError):
    pass


class TargetNotFound(TargetError):
    pass


class AmbiguousTarget(TargetError):
    pass


class StaleTarget(TargetError):
    pass


class NotApproved(ToolError):
    pass


class NobodyToAsk(LiguiError):
    pass


class Halted(LiguiError):
    pass


def suggest(word: str, known: Iterable[str]) -> str:
    """' Did you mean "x"?' for the nearest known word, or nothing."""
    nearest = get_close_matches(word, list(known), n=1)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""


def explain(error: "ValidationError") -> str:
    """One line for all of a validation's problems, each with its field and the value given."""
    problems = []
    for problem in error.errors(include_url=False):
        field = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            message = "no such field"
        elif not isinstance(problem["input"], dict):
            given = repr(problem["input"])
            # Never cut a value: redaction would not recognise half a secret.
            message += f" (got {given})" if len(given) <= 200 else ""
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)
