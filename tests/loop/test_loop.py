import asyncio
import itertools
import subprocess
import sys

import pandas
import pytest
from PIL import Image
from pydantic import BaseModel

import ligui
from ligui.core.errors import UsageError
from ligui.testing import ScriptedModel, call, http_error
from tests.support.basics import wait_until


class Receipt(BaseModel):
    number: str
    total: float


def agent_for(desk, script, traits=(), **options):
    model = ScriptedModel(script, **dict(traits))
    return ligui.Agent(model, [desk], **{"approval": "auto"} | options), model


def numbered():
    return (call("do", text=f"item {n}") for n in itertools.count())


def test_calls_run_in_order_and_each_gets_a_result(desk):
    reply = [call("do", text="a"), call("do", action="fail"), call("do", text="c")]
    agent, model = agent_for(desk, [reply, "Enough."])
    run = agent.run("Go")
    assert (run.status, run.answer, desk.sent) == ("done", "Enough.", ["a"])
    assert [result.split()[0] for result in model.requests[1].results] == ["Shows", "Error:", "Error:"]
    assert [step.outcome for step in run.steps] == ["ok", "failed", "skipped"]


def test_with_nobody_to_ask_the_run_ends_at_once(desk):
    agent, model = agent_for(desk, [call("do"), "Never said."], approval="ask")
    run = agent.run("Go")
    assert (run.status, desk.sent, len(model.requests)) == ("needs_approval", [], 1)
    assert 'approval="auto"' in run.answer


def test_a_question_with_nobody_there_ends_as_needs_input(desk):
    agent, _ = agent_for(desk, [call("ask_user", question="Which?")])
    assert agent.run("Go").status == "needs_input"


def test_giving_up_is_failure_and_nothing_follows_it(desk):
    agent, _ = agent_for(desk, [[call("give_up", reason="No such order."), call("do")]])
    run = agent.run("Go")
    assert (run.status, run.answer, desk.sent) == ("failed", "No such order.", [])


def test_a_service_error_fails_the_run_with_its_cause(desk):
    run = agent_for(desk, [http_error(401, "wrong key")])[0].run("Go")
    assert (run.status, "401" in run.answer) == ("failed", True)


def test_the_step_limit_holds_inside_a_reply(desk):
    agent, _ = agent_for(desk, [[call("do", text=t) for t in "abcde"]], max_steps=3)
    assert (agent.run("Go").status, desk.sent) == ("max_steps", ["a", "b", "c"])


def test_the_cost_limit(desk):
    agent, model = agent_for(desk, numbered(), {"price": {"input": 1e6, "output": 1e6}}, max_cost=1)
    assert (agent.run("Go").status, len(model.requests)) == ("max_cost", 1)


def test_an_unknown_price_is_said_and_never_shown_as_zero(desk):
    agent, _ = agent_for(desk, ["Done."], {"price": None}, max_cost=1)
    with pytest.warns(UserWarning, match="max_cost cannot hold"):
        assert agent.run("Go").usage.cost is None


def test_the_time_limit_cuts_off_a_call(desk):
    assert agent_for(desk, [call("do", action="hang")], max_time=0.2)[0].run("Go").status == "max_time"


@pytest.mark.parametrize("limit", [{"max_steps": 0}, {"max_steps": None}, {"max_cost": -1}, {"max_time": "1"}])
def test_a_senseless_limit_is_refused(limit):
    with pytest.raises(UsageError, match=next(iter(limit))):
        ligui.Agent(tools=[], **limit)


def test_two_dead_calls_in_turn_are_stuck_too(desk):
    dead = itertools.cycle([call("do", text="dead"), call("do", action="type", text="dead")])
    assert agent_for(desk, dead)[0].run("Go").status == "stuck"


def test_a_call_repeated_between_others_that_make_progress_is_not_stuck(desk):
    replies = [[call("do", text="next"), call("do", text=f"row {n}")] for n in range(12)]
    assert agent_for(desk, [*replies, "Done."])[0].run("Go").status == "done"


def test_after_a_stop_the_conversation_goes_on(desk, serve_model, api):
    server = serve_model([[call("do", action="hang"), call("do")], "Going on."], api)
    agent = ligui.Agent(tools=[desk], approval="auto")
    run = agent.start("Go")
    wait_until(lambda: desk.sent)
    with pytest.raises(UsageError, match="busy"):
        agent.run("Another")
    run.stop()
    assert run.wait().status == "stopped"
    assert agent.run("Again").answer == "Going on."
    assert "unknown" in server.requests[-1].results[0]


def test_cancelling_arun_stops_the_run_in_good_order(desk):
    agent, _ = agent_for(desk, [call("do", action="hang")])

    async def cancel_midway():
        task = asyncio.create_task(agent.arun("Go"))
        await asyncio.to_thread(wait_until, lambda: desk.sent)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(cancel_midway())
    assert (agent.last_run.status, agent.last_run.steps[0].delivery) == ("stopped", "unknown")
    assert desk.releases


def test_a_message_sent_mid_run_steers_the_next_step(desk):
    def steer(proposal):
        agent.last_run.steer("Use the blue one")
        return True

    agent, model = agent_for(desk, [call("do"), "Done."], approval=steer)
    agent.run("Go")
    assert "Use the blue one" in model.requests[1].latest


@pytest.mark.parametrize(
    "script",
    [
        [call("final_result", number="A-1"), call("final_result", number="A-1", total=3)],
        ['```json\n{"number": "A-1", "total": 3}\n```'],
        ["It is A-1.", call("final_result", number="A-1", total=3)],
    ],
)
def test_output_is_validated(desk, script):
    run = agent_for(desk, script)[0].run("Go", output=Receipt)
    assert run.output == Receipt(number="A-1", total=3)
    assert ligui.Run.load(run.id).output == {"number": "A-1", "total": 3}


def test_output_of_a_plain_type_and_output_that_never_comes(desk):
    agent, _ = agent_for(desk, [call("final_result", value=["a"]), "No.", "No.", "No."])
    assert agent.run("Go", output=list[str]).output == ["a"]
    assert (agent.run("Go", output=Receipt).status, agent.last_run.output) == ("failed", None)


def test_attachments(desk):
    agent, model = agent_for(desk, ["Seen."], secrets={"pw": "hunter-2"})
    orders = pandas.DataFrame({"no": ["007"], "note": ["hunter-2"]})
    agent.run("Look", attach={"orders": orders, "logo": Image.new("RGB", (4000, 10)), "note": "厉鬼"})
    assert "no,note\n007,{{pw}}" in model.requests[0].text
    assert ("厉鬼" in model.requests[0].latest, model.requests[0].images) == (True, 1)
    with pytest.raises(UsageError, match="200,000"):
        agent.run("Look", attach={"big": pandas.DataFrame({"n": range(10**6)})})


def test_a_conversation_resumes_in_another_process(desk, serve_model, api):
    server = serve_model([call("do", text="plum"), "First.", "Second."], api)
    ligui.Agent(tools=[desk], approval="auto").run("Pick a fruit")
    (saved,) = ligui.Agent.conversations()
    code = f"import ligui; print(ligui.Agent(tools=[]).resume({saved.id!r}).run('Which?').answer)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, stdin=subprocess.DEVNULL)
    assert (saved.title, printed.strip()) == ("Pick a fruit", "Second.")
    assert "Shows plum" in server.requests[-1].text


def test_history_is_summarised_near_the_limit_and_the_task_survives(desk, serve_model, api, home):
    steps = [call("do", text=f"{n} " + "word " * 300) for n in range(20)]
    server = serve_model([*steps, "Done."], api)
    with (home / "ligui.yml").open("a") as settings:
        settings.write("models:\n  local/eye: {context_window: 8000}\n")
    assert ligui.Agent(tools=[desk], approval="auto").run("Count the plums").status == "done"
    last = server.requests[-1]
    assert "A scripted summary." in last.text
    assert "Count the plums" in last.text
    assert max(len(request.text) for request in server.requests) < 8000 * 4
