import asyncio

import pytest

from ligui import Policy, Rule, Secret
from ligui.core import runtime
from ligui.core.approval import Decision, Verdict
from ligui.core.caller import Caller
from ligui.core.errors import BadArguments, UsageError
from ligui.core.secrets import Secrets
from ligui.core.tool import Call
from ligui.dispatch.approvers import approver_for, policy_for
from ligui.dispatch.dispatcher import Dispatcher
from tests.support.basics import wait_until


class Person:
    def __init__(self, *decisions):
        self.decisions = [d if isinstance(d, Decision) else Decision(d) for d in decisions]
        self.asked = []

    async def __call__(self, proposal):
        self.asked.append(proposal)
        if not self.decisions:
            await asyncio.Event().wait()
        return self.decisions.pop(0)


def door(desk, person=None, policy=None, secrets=None):
    return Dispatcher([desk], Caller.model(secrets=Secrets(secrets)), policy or Policy(), person)


def run(dispatcher, *calls):
    return runtime.block(dispatcher.run([Call("do", arguments) for arguments in calls]))


def outcomes(steps):
    return [step.outcome for step in steps]


@pytest.mark.parametrize(
    "effect", ["input", "navigate", "launch", "clipboard", "write", "forget", "shell", "script", "workflow", "unknown"]
)
def test_whatever_changes_something_needs_a_person(desk, effect):
    (step,) = run(door(desk), {"effect": effect})
    assert (step.outcome, step.delivery, desk.sent) == ("needs_approval", "not sent", [])
    assert "--approval auto" in step.text


def test_remembering_is_free_until_something_outside_was_read(desk):
    steps = run(door(desk), {"effect": "remember"}, {"effect": "look"}, {"effect": "remember"})
    assert outcomes(steps) == ["ok", "ok", "needs_approval"]


def test_a_rejection_sends_nothing_and_skips_the_rest(desk):
    steps = run(door(desk, Person(Decision(Verdict.REJECT, "use Archive"))), {"text": "a"}, {"text": "b"})
    assert (outcomes(steps), desk.sent) == (["rejected", "skipped"], [])
    assert "use Archive" in steps[0].text


def test_an_approval_covers_one_step(desk):
    person = Person(Verdict.APPROVE, Verdict.REJECT)
    run(door(desk, person), {"text": "a"}, {"text": "a"})
    assert desk.sent == ["a"]


def test_approving_the_steps_shown_covers_those_and_no_later_one(desk):
    person = Person(Verdict.APPROVE_ALL, Verdict.REJECT)
    dispatcher = door(desk, person)
    run(dispatcher, {"text": "a"}, {"text": "b"}, {"text": "c"})
    assert person.asked[0].upcoming == ("click b", "click c")
    run(dispatcher, {"text": "b"})
    assert desk.sent == ["a", "b", "c"]


@pytest.mark.parametrize(
    "beyond",
    [
        {"app": "mail"},
        {"effect": "launch"},
        {"effect": "shell"},
        {"caution": "A local file."},
        {"url": "http://a.test"},
    ],
)
def test_a_grant_ends_at_its_scope(desk, beyond):
    person = Person(Verdict.ALLOW_SCOPE, Verdict.REJECT)
    steps = run(door(desk, person), {"text": "a"}, {"text": "b"}, beyond)
    assert (outcomes(steps), steps[1].approved_by) == (["ok", "ok", "rejected"], "grant for editor")


def test_a_terminal_cannot_be_granted(desk):
    person = Person(Verdict.ALLOW_SCOPE, Verdict.REJECT)
    steps = run(door(desk, person), {"app": "xterm"}, {"app": "xterm"})
    assert (person.asked[0].scope, outcomes(steps)) == (None, ["ok", "rejected"])


def test_repeating_a_click_that_showed_nothing_asks_again_under_a_grant(desk):
    person = Person(Verdict.ALLOW_SCOPE, Verdict.REJECT)
    click = {"action": "click", "text": "dead"}
    run(door(desk, person), click, {"effect": "look", "text": "seen"}, click)
    assert desk.sent == ["dead", "seen"]
    assert "no effect" in person.asked[1].caution


def test_a_target_that_changed_during_the_approval_gets_nothing(desk):
    desk.moved = True
    (step,) = run(door(desk, Person(Verdict.APPROVE)), {})
    assert (step.outcome, step.delivery, desk.sent) == ("failed", "not sent", [])


def test_edited_arguments_are_sent_and_told_to_the_model(desk):
    (step,) = run(door(desk, Person(Decision(Verdict.APPROVE, arguments={"text": "mended"}))), {"text": "wrong"})
    assert desk.sent == ["mended"]
    assert "changed the call" in step.text


def test_an_edit_cannot_pass_a_deny_rule(desk):
    person = Person(Decision(Verdict.APPROVE, arguments={"app": "bank"}))
    assert outcomes(run(door(desk, person, Policy([Rule("deny", app="bank")])), {})) == ["denied"]


def test_silence_is_a_timeout(desk):
    steps = run(door(desk, Person(), Policy(timeout=0.01)), {})
    assert (outcomes(steps), desk.sent) == (["timeout"], [])


def test_a_hotkey_answers_only_the_proposal_that_it_names(desk):
    person = Person()
    dispatcher = door(desk, person)
    job = runtime.Job(dispatcher.run([Call("do", {"text": "a"})]))
    proposal = wait_until(lambda: person.asked)[0]
    runtime.soon(dispatcher.caller.control.answer, "another", Decision(Verdict.REJECT))
    runtime.soon(dispatcher.caller.control.answer, proposal.id, Decision(Verdict.APPROVE, by="hotkey"))
    assert job.wait()[0].approved_by == "hotkey"


@pytest.mark.parametrize("halt", ["stop", "take_over"])
def test_the_person_cuts_off_an_action_and_its_effect_is_unknown(desk, halt):
    dispatcher = door(desk, policy=Policy(default="allow"))
    job = runtime.Job(dispatcher.run([Call("do", {"action": "hang"}), Call("do", {})]))
    wait_until(lambda: desk.sent)
    runtime.soon(getattr(dispatcher.caller.control, halt), "Mine now.")
    steps = job.wait()
    assert (outcomes(steps), steps[0].delivery, desk.releases) == (["halted", "skipped"], "unknown", 1)


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (Call("doo"), 'Did you mean "do"'),
        (Call("do", '{"text": '), "not valid JSON"),
        (Call("do", "[]"), "JSON object"),
        (Call("do", {"txet": "a"}), "txet: no such field"),
        (Call("do", {"effect": "big"}), "(got 'big')"),
    ],
)
def test_bad_calls_come_back_as_usable_errors(desk, call, told):
    (step,) = runtime.block(door(desk).run([call]))
    assert step.outcome == "failed"
    assert told in step.text


def test_code_needs_no_approval_and_gets_errors_raised(desk):
    dispatcher = Dispatcher([desk], Caller())
    assert runtime.block(dispatcher.call("do", {"text": "{{x}}"})).text == "Shows {{x}}"
    with pytest.raises(BadArguments):
        runtime.block(dispatcher.call("do", {"nope": 1}))


def test_a_secret_stays_with_the_first_site_that_got_it(desk):
    dispatcher = door(desk, policy=Policy(default="allow"), secrets={"pw": "hunter-2"})
    typed = [{"text": "{{pw}}", "url": url} for url in ("https://a.test/x", "https://a.test/y", "https://b.test")]
    steps = run(dispatcher, *typed)
    assert (outcomes(steps), desk.sent) == (["ok", "ok", "denied"], ["hunter-2"] * 2)
    assert steps[0].text == "Shows {{pw}}"


def test_a_secret_for_another_site_asks_and_says_why(desk):
    person = Person(Verdict.APPROVE)
    codes = iter(["111222", "333444"])
    dispatcher = door(desk, person, Policy(default="allow"), {"code": Secret(lambda: next(codes), site="a.test")})
    steps = run(dispatcher, {"text": "{{code}}", "url": "https://a.test.evil.test"})
    assert "belongs to a.test" in person.asked[0].caution
    assert (desk.sent, steps[0].text) == (["111222"], "Shows {{code}}")


@pytest.mark.parametrize(
    ("policy", "call", "outcome"),
    [
        (Policy.allowlist(apps=["Editor"]), {}, "ok"),
        (Policy.allowlist(apps=["editor"]), {"app": "editor-plus"}, "denied"),
        (Policy.allowlist(apps=["editor"]), {"action": "launch", "effect": "launch"}, "ok"),
        (Policy.allowlist(apps=["editor"]), {"effect": "shell"}, "denied"),
        (Policy.allowlist(sites=["*.a.test"]), {"url": "https://www.a.test/"}, "ok"),
        (Policy.allowlist(sites=["*.a.test"]), {"url": "https://nota.test/"}, "denied"),
        (Policy.allowlist(sites=["a.test"]), {"url": "https://a.test@b.test/"}, "denied"),
        (Policy([Rule("allow", site="a.test")]), {"url": "https://a.test", "effect": "script"}, "needs_approval"),
        (Policy([Rule("deny", action="type"), Rule("allow", tool="d*")]), {"action": "type"}, "denied"),
        (Policy([Rule("deny", action="type"), Rule("allow", tool="d*")]), {}, "ok"),
        (Policy([Rule("ask", app="editor")], "allow"), {}, "needs_approval"),
        (Policy.read_only(), {"effect": "look"}, "ok"),
        (Policy.read_only(), {"effect": "remember"}, "denied"),
    ],
)
def test_rules(desk, policy, call, outcome):
    assert outcomes(run(door(desk, policy=policy), call)) == [outcome]


@pytest.mark.parametrize(("answer", "sent"), [(True, ["a"]), (False, []), (None, []), ("not that", []), (1, [])])
def test_only_true_from_a_function_approves(desk, answer, sent):
    run(door(desk, approver_for(lambda proposal: answer, None)), {"text": "a"})
    assert desk.sent == sent


def test_saved_deny_rules_hold_under_auto(desk, home):
    home.mkdir()
    (home / "ligui.yml").write_text("policy:\n  rules:\n    - {then: deny, app: bank}\n")
    assert outcomes(run(door(desk, policy=policy_for("auto")), {}, {"app": "bank"})) == ["ok", "denied"]


def test_an_unknown_mode_lists_the_modes():
    with pytest.raises(UsageError, match="ask, auto, deny, read-only"):
        policy_for("yes")
