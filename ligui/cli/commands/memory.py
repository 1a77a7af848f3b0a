import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ligui.cli import options
from ligui.core.errors import UsageError, suggest

if TYPE_CHECKING:
    from ligui.api.memory import Memory

File = Annotated[Path | None, typer.Option("--file", metavar="PATH", help="Default: ligui-memory.jsonl in the home.")]


def register(app: typer.Typer) -> None:
    memory = typer.Typer(help="Read and change what agents remember.", invoke_without_command=True)
    memory.callback()(_show_by_default)
    for command in (show, search, add, relate, forget):
        memory.command()(command)
    app.add_typer(memory, name="memory")


def _show_by_default(context: typer.Context, file: File = None, as_json: options.Json = False) -> None:
    if context.invoked_subcommand is None:
        show(None, file, as_json)
    elif file or as_json:
        raise UsageError(f"Put --file and --json after {context.invoked_subcommand}.")


def show(
    names: Annotated[list[str] | None, typer.Argument()] = None, file: File = None, as_json: options.Json = False
) -> None:
    """Print these entities, or all."""
    memory = _open(file)
    for name in names or ():
        _existing(memory, name)
    _print(memory.open_nodes(names) if names else memory.read_graph(), as_json, f"Nothing is stored in {memory.path}.")


def search(words: list[str], file: File = None, as_json: options.Json = False) -> None:
    """Print the entities that hold all the words, best first."""
    _print(_open(file).search_nodes(" ".join(words)), as_json, "Nothing matches.")


def add(
    name: str,
    facts: list[str],
    kind: Annotated[
        str | None, typer.Option("--type", help="For a new entity. Default: its name up to a colon.")
    ] = None,
    file: File = None,
) -> None:
    """Remember facts about an entity, which is created if need be."""
    memory = _open(file)
    entity = {"name": name, "entityType": kind or name.partition(":")[0].lower(), "observations": facts}
    if not memory.create_entities([entity])["entities"]:
        memory.add_observations([{"entityName": name, "contents": facts}])
    memory.close()
    _print(memory.open_nodes([name]))


def relate(start: str, relation: str, end: str, file: File = None) -> None:
    """Remember a relation, as in: User works_on Project:shop."""
    memory = _open(file)
    memory.create_relations([{"from": start, "to": end, "relationType": relation}])
    _print(memory.open_nodes([start]))


def forget(name: str, facts: Annotated[list[str] | None, typer.Argument()] = None, file: File = None) -> None:
    """Erase these facts of an entity or, with none, the entity and its relations."""
    memory = _open(file)
    known = _existing(memory, name)["observations"]
    for fact in facts or ():
        if fact not in known:
            raise UsageError(f'"{name}" has no fact "{fact}", so nothing was erased.{suggest(fact, known)}')
    if facts:
        memory.delete_observations([{"entityName": name, "observations": facts}])
    else:
        memory.delete_entities([name])
    print("Erased.")


def _open(file: Path | None) -> "Memory":
    from ligui.api.memory import Memory

    return Memory(file)


def _existing(memory: "Memory", name: str) -> Any:
    if entities := memory.open_nodes([name])["entities"]:
        return entities[0]
    names = [entity["name"] for entity in memory.read_graph()["entities"]]
    raise UsageError(f'No entity is named "{name}".{suggest(name, names)}')


def _print(graph: dict[str, Any], as_json: bool = False, when_empty: str = "") -> None:
    from ligui.core.elements import quote

    def plain(text: str) -> str:
        return text if text.isprintable() else quote(text)

    if warning := graph.pop("warning", None):
        typer.echo(warning, err=True)
    if as_json:
        print(json.dumps(graph, ensure_ascii=False))
        return
    lines = []
    for entity in graph["entities"]:
        lines.append(f"{plain(entity['name'])} ({plain(entity['entityType'])})")
        lines += (f"  - {plain(fact)}" for fact in entity["observations"])
    for relation in graph["relations"]:
        lines.append(" -> ".join(plain(relation[part]) for part in ("from", "relationType", "to")))
    print("\n".join(lines) or when_empty)
