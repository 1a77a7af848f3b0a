"""The file that people edit, and the values that they pass."""

import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ligui
from ligui.api.workflow_run import make_surface, surfaces_for
from ligui.core.errors import UsageError
from ligui.workflows import templates
from ligui.workflows.script import Act, Script
from tests.support.basics import REPOSITORY
from tests.support.workflows import written

GO = "- browser.navigate: {url: http://a.test}\n"


@pytest.mark.parametrize(
    "text", ["007", "1.10", "true", "null", "2026-01-31", "0000-00-00", "=", "1e3", "12:30", "0x1F"]
)
def test_unquoted_text_stays_as_it_was_written(text):
    assert written(f"- desktop.type:\n    text: {text}").script.steps[0].arguments == {"text": text}


@settings(deadline=None, max_examples=60)
@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_text_survives_the_file_and_the_python(text):
    class Page:
        def type(self, text):
            self.text = text

    step = Act(verb="browser.type", arguments={"text": templates.escape(text)})
    flow = ligui.Workflow.from_yaml(ligui.Workflow(Script(description=text, steps=(step,))).to_yaml())
    source, page = {}, Page()
    exec(flow.to_python(), source)
    source["workflow"](page)
    assert page.text == text


@pytest.mark.parametrize(
    ("step", "problem"),
    [
        ("- chek: {shows: Saved}", 'line 4: a step does one thing.*Did you mean "check"'),
        ("- check:\n    shows: Saved\n    titel: x", "line 6: check.titel: no such field"),
        ("- browser.type: {text: '${custmer}'}", 'line 4: .*Did you mean "customer"'),
        ("- desktop.key: {key: '${customer}'}", "line 4: .*cannot stand in a key"),
        ("- for_each: customer\n  steps: [browser.navigate_back]", "to be a list"),
        ("- read: {into: x, shows: Total}", r"line 4: .*needs one \$\{\?\}"),
        ("- browser.click: {target: {nmae: Save}", "not valid YAML"),
        ("- browser.type:\n    text: {{password}}", "line 5: .*Put quotes around"),
        ("- browser.type: {text: ${customer}}", "line 4: .*Put quotes around"),
        ("- browser.click: Save", "line 4: browser.click takes named arguments"),
        pytest.param("- desktop.key: {key: a}\n" * 100_000, "limit of 30,000 lines", id="long"),
        ("\n".join(["- &n0 [x]", *(f"- &n{n + 1} [*n{n}, *n{n}]" for n in range(40))]), "limit"),
    ],
)
def test_errors_name_the_line(step, problem):
    with pytest.raises(UsageError, match=problem):
        written(GO + step, parameters="[customer]")


def test_a_newer_format_is_refused():
    with pytest.raises(UsageError, match="Upgrade"):
        written(GO, version=2)


def test_saving_a_loaded_file_keeps_its_comments(tmp_path):
    (tmp_path / "a.yaml").write_text(f"# Ask before changing\nsteps:\n{GO}", encoding="utf-8")
    assert "# Ask before" in ligui.Workflow.load(tmp_path / "a.yaml").save(tmp_path / "a.yaml").read_text("utf-8")


def test_the_manuals_example_is_a_workflow():
    page = (REPOSITORY / "docs/workflows.md").read_text(encoding="utf-8")
    flow = ligui.Workflow.from_yaml(page.partition("```yaml\n")[2].partition("```")[0])
    assert surfaces_for(flow, [make_surface("browser")])
    assert compile(flow.to_python(), "invoice.py", "exec")


def test_saved_by_windows_notepad(tmp_path):
    (tmp_path / "order.yaml").write_text("steps:\n- desktop.type: {text: 厉鬼}\n", encoding="utf-8-sig", newline="\r\n")
    flow = ligui.Workflow.load(tmp_path / "order.yaml")
    assert (flow.name, flow.script.steps[0].arguments) == ("order", {"text": "厉鬼"})


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (12.0, None, "12"),
        (0.1 + 0.2, None, "0.3"),
        (1e-7, None, "0.0000001"),
        (datetime.datetime(2026, 1, 31), None, "2026-01-31"),
        ("2026-01-31", "%d.%m.%Y", "31.01.2026"),
        ("31.01.2026", "%d.%m.%Y", "31.01.2026"),
        ("1234.5", ",.2f", "1,234.50"),
        (7, "03d", "007"),
    ],
)
def test_values_are_typed_as_a_person_would_write_them(value, style, text):
    flow = written(GO, parameters=f"{{v: {{format: '{style}'}}}}" if style else "[v]")
    assert flow.check({"v": value}) == {"v": text}


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({}, "needs a value for who, lines"),
        ({"whom": 1}, 'Did you mean "who"'),
        ({"who": float("nan"), "lines": [{"item": 1}]}, "has no value"),
        ({"who": "Ada", "lines": "Tea"}, "takes a list"),
        ({"who": "Ada", "lines": [{"item": 1}, {}]}, "item in item 2"),
    ],
)
def test_wrong_values_are_named(values, problem):
    with pytest.raises(UsageError, match=problem):
        written(GO, parameters="{who: , lines: {fields: [item]}}").check(values)
