"""Which entities hold some words. Texts are joined in blocks, so that one scan in C rules out hundreds."""

from collections.abc import Callable, Iterator, Sequence

_BLOCK = 256


class TextIndex:
    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._names: list[str | None] = []
        self._positions: dict[str, int] = {}
        self._blocks: dict[int, str] = {}

    def touch(self, name: str) -> None:
        """The entity is new, or its text has changed."""
        position = self._positions.setdefault(name, len(self._names))
        if position == len(self._names):
            self._names.append(name)
        self._blocks.pop(position // _BLOCK, None)

    def drop(self, name: str) -> None:
        position = self._positions.pop(name)
        self._names[position] = None
        self._blocks.pop(position // _BLOCK, None)

    def holding(self, words: Sequence[str]) -> Iterator[str]:
        """The names of the entities whose text has every word, oldest first."""
        words = list(words)
        for number in range(-(-len(self._names) // _BLOCK)):
            block = self._block(number)
            absent = next((word for word in words if word not in block), None)
            if absent is None:
                yield from (name for name in self._members(number) if all(map(self._text_of(name).__contains__, words)))
            elif absent is not words[0]:
                words.remove(absent)
                words.insert(0, absent)  # It is the likeliest to rule out the next block too.

    def _members(self, number: int) -> list[str]:
        return [name for name in self._names[number * _BLOCK : (number + 1) * _BLOCK] if name is not None]

    def _block(self, number: int) -> str:
        if number not in self._blocks:
            self._blocks[number] = "\n".join(map(self._text_of, self._members(number)))
        return self._blocks[number]
