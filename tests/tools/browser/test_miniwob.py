import pytest

from benchmarks.miniwob import tasks
from benchmarks.miniwob.play import SAMPLE, by_model, by_script
from ligui.testing import ScriptedModel, call
from tests.support.browser import need_browser


@pytest.fixture(scope="module")
def arena():
    need_browser()
    with tasks.arena() as opened:
        yield opened


@pytest.mark.parametrize("task", SAMPLE)
def test_a_task_of_each_kind_is_solved(arena, task):
    assert by_script(arena, task, seed=0) is None


@pytest.mark.parametrize(("order", "solved"), [(("ONE", "TWO"), True), (("TWO", "ONE"), False)])
def test_a_model_is_scored_by_the_page(arena, order, solved):
    cheat = call("browser_evaluate", function="() => core.endEpisode(1)")
    model = ScriptedModel([cheat, [call("browser_click", name=name) for name in order], "Done."])
    episode = by_model(arena, "click-button-sequence", 1, model)
    assert (episode.solved, episode.model_calls, episode.tokens > 0) == (solved, 3, True)
