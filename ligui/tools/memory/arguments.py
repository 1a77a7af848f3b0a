"""The nine tools' arguments, named as the reference server names them."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ligui.core.tool import Arguments

MAX_TEXT = 100_000


def _within_limit(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise ValueError(f"{len(text):,} characters is more than the limit of {MAX_TEXT:,}")
    text.encode()  # Half a surrogate pair cannot be written.
    return text


Text = Annotated[str, AfterValidator(_within_limit)]


class Entity(Arguments):
    name: Text
    entityType: Text
    observations: list[Text] = Field(default_factory=list)


class Relation(Arguments):
    start: Text = Field(alias="from")
    to: Text
    relationType: Text


class Addition(Arguments):
    entityName: str
    contents: list[Text]


class Deletion(Arguments):
    entityName: str
    observations: list[str]


class Entities(Arguments):
    entities: list[Entity]


class Relations(Arguments):
    relations: list[Relation]


class Additions(Arguments):
    observations: list[Addition]


class Deletions(Arguments):
    deletions: list[Deletion]


class EntityNames(Arguments):
    entityNames: list[str]


class Names(Arguments):
    names: list[str]


class Query(Arguments):
    query: Text


class Nothing(Arguments):
    pass
