"""Against the real `@modelcontextprotocol/server-memory`."""

import json
import random

import pytest

import ligui
from ligui.core.errors import ToolError
from ligui.core.runtime import block
from ligui.mcp_client.connection import Connection
from ligui.mcp_client.settings import ServerSettings
from tests.support.memory import entity, reference_server, relation

NAMES = ["User", "user", "Project:厉鬼", "Ünï 😀", 'a "b"\\', "line\nbreak\u2028", "İstanbul"]
FACTS = ["Likes green tea", "tea, green", "喜欢绿茶", "STRASSE", "Straße", "ΟΔΟΣ", "", " ", "x\ty", "C++ (a|b)*"]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "memory.jsonl"
    connection = Connection("reference", ServerSettings(**reference_server(path)))

    def call(tool, **arguments):
        return block(connection.call(tool, arguments)).structured

    call.path = path
    yield call
    block(connection.close())


def random_call(chance):
    def some(items):
        return chance.sample(items, chance.randint(0, 3))

    relations = some([relation(a, kind, b) for a in NAMES[:4] for b in NAMES[2:5] for kind in ("uses", "Uses")])
    entities = [entity(name, *some(FACTS), kind=chance.choice(["person", "工具"])) for name in some(NAMES)]
    text = chance.choice(NAMES + FACTS)
    start = chance.randint(0, len(text))
    query = chance.choice([str.upper, str.lower, str])(text[start : start + chance.randint(1, 9)])
    adding = [
        ("create_entities", {"entities": entities}),
        ("create_relations", {"relations": relations}),
        ("add_observations", {"observations": [{"entityName": n, "contents": some(FACTS)} for n in some(NAMES)]}),
        ("search_nodes", {"query": query}),
    ]
    others = [
        ("delete_entities", {"entityNames": some(NAMES)}),
        ("delete_relations", {"relations": relations}),
        ("delete_observations", {"deletions": [{"entityName": n, "observations": some(FACTS)} for n in some(NAMES)]}),
        ("open_nodes", {"names": some(NAMES)}),
    ]
    return chance.choice(adding * 2 + others)


def outcome(call, *arguments, **named):
    try:
        return call(*arguments, **named)
    except ToolError:
        return "refused"


def unordered(graph):
    return {part: {json.dumps(item, sort_keys=True) for item in items} for part, items in graph.items()}


@pytest.mark.parametrize("seed", range(6))
def test_random_operations_agree(reference, memory, seed):
    reference.path.unlink(missing_ok=True)
    chance = random.Random(seed)
    for _ in range(200):
        tool, arguments = random_call(chance)
        ours, theirs = outcome(getattr(memory, tool), **arguments), outcome(reference, tool, **arguments)
        if tool == "search_nodes":
            for part, items in unordered(theirs).items():
                assert items <= unordered(ours)[part], arguments
            for found in ours["entities"]:
                text = "\n".join([found["name"], found["entityType"], *found["observations"]]).casefold()
                assert all(word in text for word in arguments["query"].casefold().split())
        elif tool == "open_nodes":
            assert unordered(ours) == unordered(theirs)
        elif tool.startswith("delete"):
            assert ours["success"] and theirs["success"]
        else:
            assert ours == theirs
        assert memory.read_graph() == reference("read_graph")

    whole = memory.read_graph()
    assert ligui.Memory(reference.path).read_graph() == whole
    memory.close()
    reference.path.write_bytes(memory.path.read_bytes())
    assert reference("read_graph") == whole


def test_both_take_turns_on_one_file(reference):
    reference.path.unlink(missing_ok=True)
    with ligui.Memory(reference.path) as memory:
        reference("create_entities", entities=[entity("A", "one")])
        memory.add_observations([{"entityName": "A", "contents": ["two"]}])
        reference("add_observations", observations=[{"entityName": "A", "contents": ["three"]}])
        memory.create_relations([relation("A", "uses", "B")])
    (only,) = reference("read_graph")["entities"]
    assert sorted(only["observations"]) == ["one", "three", "two"]
    assert reference("read_graph") == memory.read_graph()
