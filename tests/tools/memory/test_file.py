import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import ligui
from ligui.core.errors import BadArguments, UsageError
from tests.support.memory import entity, relation

WRITER = """
import sys, ligui
memory, who = ligui.Memory(), sys.argv[1]
for number in range(int(sys.argv[2])):
    memory.add_observations([{"entityName": "Log", "contents": [f"{who}-{number}"]}])
    print(f"{who}-{number}", flush=True)
    if number % 5 == 0:
        memory.create_entities([{"name": who, "entityType": "scratch"}])
        memory.delete_entities([who])
"""


def start_writer(who, count):
    return subprocess.Popen([sys.executable, "-c", WRITER, who, str(count)], stdout=subprocess.PIPE, text=True)


def facts(memory, name="Log"):
    return memory.open_nodes([name])["entities"][0]["observations"]


def add(memory, *contents):
    return memory.add_observations([{"entityName": "Log", "contents": list(contents)}])


def records(memory):
    return [json.loads(line) for line in memory.path.read_bytes().splitlines()]


@pytest.fixture
def log(memory):
    memory.create_entities([entity("Log")])
    return memory


def test_eight_processes_lose_nothing(log):
    for writer in [start_writer(f"w{who}", 50) for who in range(8)]:
        writer.communicate()
        assert writer.returncode == 0
    assert sorted(facts(log)) == sorted(f"w{who}-{number}" for who in range(8) for number in range(50))
    assert [len(record["observations"]) for record in records(log)] == [400]


def test_threads_lose_nothing(log):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: add(log if number % 2 else ligui.Memory(), str(number)), range(80)))
    assert len(facts(log)) == 80


def test_killed_writers_lose_nothing_that_was_acknowledged(log):
    acknowledged = set()
    writers = [start_writer(f"w{who}", 10**6) for who in range(6)]
    for who, writer in enumerate(writers):
        acknowledged |= {writer.stdout.readline().strip() for _ in range(20 + who)}
        writer.kill()
        acknowledged |= set(writer.communicate()[0].split("\n")[:-1])
    assert acknowledged <= set(facts(log))
    log.delete_entities(["Log"])
    assert not any(b"w0-0" in path.read_bytes() for path in log.path.parent.iterdir())


def test_a_write_is_synced_before_it_returns(log, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(log.path.read_bytes()))
    add(log, "durable")
    assert b"durable" in synced[0]


def test_damaged_lines_are_skipped_reported_and_kept(log):
    damaged = [b"\xff\xfe no text", b"[1]", b'{"type":"entity","name":"X","entityType":"t","observations":"abc"}']
    damaged += [b'{"type":"relation","from":1,"to":"B","relationType":"r"}', b'{"type":"entity","name":"Tor']
    log.path.write_bytes(log.path.read_bytes() + b"\n".join(damaged))
    add(log, "after", "gone")
    assert "line 2, 3, 4, 5, 6" in log.read_graph()["warning"]
    log.delete_observations([{"entityName": "Log", "observations": ["gone"]}])
    assert log.read_graph()["entities"] == [entity("Log", "after")]
    assert log.path.read_bytes().splitlines()[1:] == damaged
    log.delete_entities(["Log"])
    assert "line 1, 2, 3, 4, 5." in log.read_graph()["warning"]


def test_an_entity_whose_type_is_misspelt_is_reported(log):
    log.path.write_text(json.dumps({"type": "Entity", **entity("Ada")}))
    assert "on line 1" in log.read_graph()["warning"]


def test_unknown_fields_and_lines_survive_a_rewrite(log):
    kept = [
        {"type": "entity", **entity("A", "one"), "created": 2**70},
        {"type": "relation", **relation("A", "uses", "B"), "weight": 0.5},
        {"type": "comment", "text": "mine"},
    ]
    log.path.write_text("\n".join(map(json.dumps, [{"type": "entity", **entity("Log")}, *kept])))
    log.add_observations([{"entityName": "A", "contents": ["two"]}])
    log.delete_entities(["Log"])
    kept[0]["observations"].append("two")
    assert records(log) == kept


def test_edits_by_hand_are_seen_at_the_next_call(log):
    for number in range(30):
        add(log, f"old {number}")
        log.path.write_bytes(log.path.read_bytes().replace(b"old", b"new"))
        assert facts(log)[-1] == f"new {number}"
    log.path.write_bytes(log.path.read_bytes().replace(b"new 0", b"fix 0") + b"\n" * 9)
    assert facts(log)[0] == "fix 0"
    log.path.unlink()
    assert log.read_graph() == {"entities": [], "relations": []}
    log.close()
    assert not log.path.exists()


def test_a_file_saved_on_windows_is_read(log):
    add(log, "厉鬼")
    log.path.write_bytes(b"\xef\xbb\xbf" + log.path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert log.read_graph() == {"entities": [entity("Log", "厉鬼")], "relations": []}


@pytest.mark.parametrize(
    ("content", "advice"), [("{}".encode("utf-16"), "UTF-8"), (b'{"type":"ligui","version":2}', "Upgrade")]
)
def test_a_file_that_we_cannot_read_is_left_alone(log, content, advice):
    log.path.write_bytes(content)
    for _ in range(2):
        with pytest.raises(UsageError, match=advice):
            log.create_entities([entity("A")])
    assert log.path.read_bytes() == content


def test_repeated_lines_are_merged_now_and_then(log):
    for number in range(600):
        add(log, str(number))
    assert len(records(log)) < 200
    assert facts(ligui.Memory()) == [str(number) for number in range(600)]


def test_a_delete_that_cannot_be_written_changes_nothing(log, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(ligui.LiguiError, match="No space"):
        patch.setattr(os, "fsync", full)
        log.delete_entities(["Log"])
    assert facts(log) == []


def test_a_call_with_one_bad_item_stores_nothing(log):
    with pytest.raises(BadArguments, match="Nobody"):
        log.add_observations([{"entityName": name, "contents": ["x"]} for name in ("Log", "Nobody")])
    with pytest.raises(BadArguments, match="limit"):
        add(log, "x", "y" * 100_001)
    assert facts(log) == []


@pytest.mark.skipif(sys.platform == "win32", reason="permission bits")
def test_only_the_owner_can_read_it(log):
    assert log.path.stat().st_mode & 0o777 == 0o600
