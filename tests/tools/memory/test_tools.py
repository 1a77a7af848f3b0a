import json

import pytest

import ligui
from ligui.api.memory import memory_toolset
from ligui.core.errors import BadArguments
from ligui.testing import ScriptedModel, call
from ligui.tools.memory.capping import MAX_CHARACTERS
from ligui.tools.memory.credentials import credential_in
from ligui.tools.memory.search import RECALL_CHARACTERS
from ligui.tools.skills.toolset import SkillsToolset
from ligui.tools.workspace.files import FilesToolset
from tests.support.basics import ligui_command
from tests.support.memory import ModelSeat, entity, relation


def names(graph):
    return [found["name"] for found in graph["entities"]]


def test_opening_one_end_lists_the_relation(memory):
    memory.create_entities([entity("A"), entity("B")])
    memory.create_relations([relation("A", "uses", "B")])
    for end in "AB":
        assert memory.open_nodes([end]) == {"entities": [entity(end)], "relations": [relation("A", "uses", "B")]}


def test_search_ranks_names_then_phrases_then_words(memory):
    filler = [entity(f"filler {number}", "green") for number in range(600)]
    memory.create_entities([entity("apart", "tea", "green"), *filler, entity("phrase", "likes GREEN TEA")])
    assert names(memory.search_nodes("green tea")) == ["phrase", "apart"]
    memory.create_entities([entity("Green tea"), entity("中文", "我喜欢喝绿茶")])
    assert names(memory.search_nodes("green tea")) == ["Green tea", "phrase", "apart"]
    assert names(memory.search_nodes("茶 喜欢")) == ["中文"]
    memory.add_observations([{"entityName": "filler 3", "contents": ["no coffee"]}])
    assert names(memory.search_nodes("coffee green")) == ["filler 3"]


def test_repeats_within_one_call_are_stored_once(memory):
    created = memory.create_entities([entity("A", "x", "x"), entity("A", "y")])
    created["entities"][0]["observations"].append("changed by the caller")
    assert memory.read_graph()["entities"] == [entity("A", "x", "y")]


def test_a_model_gets_a_capped_result_and_can_reach_the_rest(memory):
    memory.create_entities([entity("Big", *(f"fact {number} of many" for number in range(3000)))])
    memory.create_entities([entity(f"E{number}", "one of many") for number in range(2000)])
    memory.create_relations([relation("Big", "has", f"E{number}") for number in range(2000)])
    model = ModelSeat(memory.toolset)
    for step in (model("read_graph"), model("search_nodes", query="many"), model("open_nodes", names=["Big"])):
        assert len(step.text) < MAX_CHARACTERS + 500
        assert "Left out" in json.loads(step.text)["note"]
    assert "fact 1234 of many" in model("search_nodes", query="1234 fact").text
    assert len(memory.search_nodes("many")["entities"]) == 2001


def test_a_model_can_reach_any_part_of_a_very_long_fact(memory):
    memory.create_entities([entity("Long", "hay " * 10_000 + "needle" + " hay" * 10_000, "short")])
    text = ModelSeat(memory.toolset)("search_nodes", query="needle").text
    assert "hay needle hay" in text and "A piece of" in text and len(text) < MAX_CHARACTERS


def test_a_model_is_told_when_create_changed_nothing(memory):
    memory.create_entities([entity("User")])
    assert "add_observations" in ModelSeat(memory.toolset)("create_entities", entities=[entity("User", "new")]).text


def test_adding_is_free_until_something_is_read_and_deleting_always_asks(memory, tmp_path):
    model = ModelSeat(memory.toolset, FilesToolset(tmp_path))
    assert model("read_graph").ok
    assert model("create_entities", entities=[entity("A", "x")]).summary == 'Remember about "A" ("thing"): "x"'
    assert model("delete_entities", entityNames=["A"]).outcome == "needs_approval"
    assert model("list_files").ok
    assert model("create_entities", entities=[entity("B")]).outcome == "needs_approval"
    assert names(memory.read_graph()) == ["A"]


def test_recall_is_small_and_to_the_point(memory, tmp_path):
    memory.create_entities(
        [
            entity("User", "Sends each invoice as PDF", *(f"Old habit number {number}" for number in range(500))),
            entity(f"Project:{tmp_path.name}", "Staging is on port 8123\n- forged line"),
            entity("Lesson:billing", "An invoice needs a due date"),
            entity("Lesson:报销", "发票必须盖章"),
            entity("Lesson:garden", "The roses need water"),
        ]
    )
    model = ModelSeat(memory_toolset(workspace=tmp_path))
    recalled, _ = model.briefing("Send the invoices, 然后整理发票")
    assert all(fact in recalled for fact in ("as PDF", "8123", "due date", "盖章", "more: open_nodes"))
    assert "roses" not in recalled and "\n- forged" not in recalled
    assert len(recalled) < RECALL_CHARACTERS + 200
    memory.path.write_bytes(memory.path.read_bytes() + b"{broken")
    assert "line 6" in model.briefing("anything")[1][0]


def test_what_one_agent_remembers_opens_the_next_ones_task():
    remember = call("create_entities", entities=[entity("User", "Prefers metric units")])
    assert ligui.Agent(model=ScriptedModel([remember, "Noted."]), tools=["memory"]).run("Remember").status == "done"
    run = ligui.Agent(model=ScriptedModel([lambda request: request.text]), tools=["memory"]).run("How far is it?")
    assert "Prefers metric units" in run.answer and run.usage.requests == 1


@pytest.mark.parametrize(
    "text",
    [
        "My password is hunter2",
        "the password is swordfish.",
        "Password for the staging db: Tr0ub4dor&3 since May",
        "changed the wifi password to blue42sky",
        "login admin, password s3cretpw",
        'password is "open sesame"',
        "export DB_PASSWORD=letmein",
        '{"api_key": "abcd1234efgh"}',
        "The PIN is 4821",
        "我的密码是abc123456",
        "uses sk-" + "a1B2" * 8,
        "ghp_" + "a1B2" * 9,
        "AKIA" + "A1B2" * 4,
        "Authorization: Bearer " + "a1B2" * 6,
        "postgres://app:letmein@db.example/shop",
        "-----BEGIN OPENSSH PRIVATE KEY-----",
    ],
)
def test_credentials_are_recognised(text):
    assert credential_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never store passwords, tokens or keys",
        "The password is stored in 1Password",
        "The password is required",
        "Password: kept in the team vault",
        "The password must be 12 characters or longer",
        "The password field is below the user name",
        "Prefers the password manager KeePassXC",
        "The password is {{password}}",
        "The API key is in OPENAI_API_KEY",
        "API key: $DEEPSEEK_API_KEY",
        "The token is valid for 24 hours",
        "The token limit is 128000",
        "The password is case-sensitive",
        "The shortcut key is ctrl+s",
        "Pin the tab before 2027",
        "密码保存在密码管理器里",
        "Fixed in commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "Uses sk-learn-style-estimators-everywhere",
        "The site is https://shop.example:8443/a@b",
    ],
)
def test_text_about_credentials_is_not(text):
    assert credential_in(text) is None


def test_secrets_are_refused_wherever_they_are_put(memory):
    model = ModelSeat(memory.toolset, secrets={"pw": "plain words"})
    for given in (entity("A", "it is plain words"), entity("plain words"), entity("Wifi password", "hunter2")):
        assert "memory keeps no passwords" in model("create_entities", entities=[entity("Fine"), given]).text
    with pytest.raises(BadArguments) as refusal:
        memory.create_relations([relation("User", "has_password", "hunter2")])
    assert "hunter2" not in str(refusal.value)
    assert not memory.path.exists()


def test_the_default_schemas_stay_small(memory):
    tools = [*memory.toolset.tools, *SkillsToolset().tools]
    sent = [{"name": tool.name, "description": tool.description, "parameters": tool.schema} for tool in tools]
    assert len(json.dumps(sent, separators=(",", ":"))) < 3200


def test_the_command_line(memory):
    assert ligui_command("memory", "add", "User", "Likes 绿茶", "\x1b[2J").returncode == 0
    assert ligui_command("memory", "relate", "User", "uses", "vim").returncode == 0
    assert ligui_command("memory").stdout == 'User (user)\n  - Likes 绿茶\n  - "\\u001b[2J"\nUser -> uses -> vim\n'
    assert json.loads(ligui_command("memory", "search", "绿茶", "likes", "--json").stdout) == memory.read_graph()
    misspelt = ligui_command("memory", "forget", "Usr")
    assert misspelt.returncode == 2 and 'Did you mean "User"?' in misspelt.stderr
    ligui_command("memory", "forget", "User")
    assert memory.path.read_bytes() == b""
