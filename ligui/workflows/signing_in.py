"""The steps of a sign-in, which a replay does not meet while the browser is still signed in."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ligui.workflows import templates
from ligui.workflows.drafts import Draft

_WORDS = re.compile(r"(sign|log)[ -]?(in|on)\b|登录|登入", re.IGNORECASE)


def sign_in_steps(drafts: Sequence[Draft]) -> list[Draft]:
    """Only for one fixed account. Where a value names the account, a skipped sign-in would act as someone else."""
    opening = next((index for index, draft in enumerate(drafts) if draft.action == "navigate"), len(drafts))
    steps = list(takewhile(_is_on_a_sign_in_form, drafts[opening + 1 :]))
    is_fixed = not any(templates.holes(text) for step in steps for _, text in templates.texts(step.arguments))
    secret = sorted("{{" in str(step.arguments.get("text")) for step in steps if step.action == "type")
    return steps if is_fixed and secret == [False, True] and steps[-1] is not drafts[-1] else []


def _is_on_a_sign_in_form(draft: Draft) -> bool:
    elements = draft.before.elements
    says_so = any(element.role in ("button", "heading") and _WORDS.search(element.name) for element in elements)
    acts_on_it = draft.surface == "browser" and draft.action != "navigate"
    return acts_on_it and says_so and sum("password" in element.states for element in elements) == 1
