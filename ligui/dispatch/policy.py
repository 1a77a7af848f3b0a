"""Which actions run, which ask and which are refused."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, get_args

from ligui.core.elements import Place
from ligui.core.errors import UsageError
from ligui.core.tool import Action, Effect

Ruling = Literal["allow", "ask", "deny"]

_WITHIN_A_PLACE = {Effect.INPUT, Effect.NAVIGATE}


@dataclass(frozen=True)
class Rule:
    """Applies to a call that matches every field given. `tool` may end in `*`."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    then: Ruling
    tool: str | None = None
    action: str | None = None
    app: str | None = None
    site: str | None = None

    def __post_init__(self) -> None:
        _check_ruling(self.then)

    def covers(self, place: Place | None) -> bool:
        place = place or Place()
        return (not self.app or place.in_app(self.app)) and (not self.site or place.on_site(self.site))

    def matches(self, tool: str, verb: str | None, action: Action) -> bool:
        if not (fnmatchcase(tool, self.tool or "*") and self.action in (None, verb) and self.covers(action.place)):
            return False
        named = bool(self.action or (self.tool and not (self.app or self.site)))
        if self.then == "allow":
            # Allowing an app by name is a choice to let it have input, even where it is a terminal.
            ordinary = action.effect in _WITHIN_A_PLACE and not action.caution
            return named or ordinary or not (self.app or self.site)
        return action.effect is not Effect.LOOK or named or (self.then == "deny" and bool(self.app or self.site))


@dataclass(frozen=True)
class Policy:
    """The first rule that matches decides. With none, looking is free and the rest falls to `default`."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    rules: tuple[Rule, ...] = ()
    default: Ruling = "ask"
    timeout: float = 900.0
    """Seconds after which an unanswered approval counts as a denial."""
    grant_scope: bool = False
    """Where an approver has only yes and no, as in dsh, a yes also allows that app or site until the turn ends."""

    def __post_init__(self) -> None:
        _check_ruling(self.default)
        object.__setattr__(self, "rules", tuple(self.rules))
        if wrong := [rule for rule in self.rules if not isinstance(rule, Rule)]:
            raise UsageError(f'{wrong[0]!r} is not a rule. Write it as ligui.Rule("allow", app="mousepad").')

    @classmethod
    def allowlist(cls, apps: Iterable[str] = (), sites: Iterable[str] = ()) -> "Policy":
        """Input to these apps and sites runs unasked, and nothing else runs."""
        apps, sites = ([names] if isinstance(names, str) else names for names in (apps, sites))
        rules = [Rule("allow", app=app) for app in apps]
        rules += [Rule("allow", action=verb, app=rule.app) for rule in rules for verb in ("launch", "focus")]
        return cls((*rules, *(Rule("allow", site=site) for site in sites)), default="deny")

    @classmethod
    def read_only(cls) -> "Policy":
        """Looking, and nothing else."""
        return cls((Rule("deny"),), default="deny")

    @classmethod
    def named(cls, name: str) -> "Policy":
        policies = {"ask": cls(), "auto": cls(default="allow"), "deny": cls(default="deny")}
        policies["read-only"] = cls.read_only()
        if name not in policies:
            raise UsageError(f"Approval cannot be {name!r}. Choose one of: {', '.join(policies)}.")
        return policies[name]

    def judge(self, tool: str, verb: str | None, action: Action, *, has_read_outside: bool) -> Ruling:
        for rule in self.rules:
            if rule.matches(tool, verb, action):
                return rule.then
        if action.effect is Effect.LOOK or (action.effect is Effect.REMEMBER and not has_read_outside):
            return "allow"
        return self.default

    def refuses(self, place: Place) -> bool:
        """Whether no call could be allowed or approved in this place."""
        for rule in self.rules:
            if rule.covers(place) and (rule.app or rule.site) and not (rule.then == "deny" and rule.action):
                return rule.then == "deny"
        return self.default == "deny" and any(rule.site for rule in self.rules)


def grantable_scope(action: Action) -> str | None:
    """The app or site that "allow for this" would name, for an action that such a grant covers."""
    if action.effect in _WITHIN_A_PLACE and action.place and not (action.caution or action.place.terminal):
        return action.place.scope or None
    return None


def _check_ruling(ruling: str) -> None:
    if ruling not in get_args(Ruling):
        raise UsageError(f'A rule or a default cannot be {ruling!r}. Choose "allow", "ask" or "deny".')
