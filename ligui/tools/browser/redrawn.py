"""A field that the page replaces with its like while it is being written."""

from typing import Any

from ligui.core.errors import Delivery, StaleTarget, ToolError
from ligui.tools.browser.fields import Field

_TRIES, _MOST_REDRAWINGS = 3, 10


class FollowedField(Field):
    _replaced = False

    async def write(self, text: str, *, slowly: bool = False) -> str:
        tries = _TRIES
        while True:
            tries -= 1
            try:
                return await super().write(text, slowly=slowly)
            except StaleTarget:
                if not (tries and await self.stage.follow(self.target)):
                    raise
            except _CutOffError:
                if not tries:
                    raise

    async def _read_back(self, text: str) -> str:
        self._replaced = False
        try:
            return await super()._read_back(text)
        except ToolError as error:
            # An empty one may mean that the page took the text and acted on it, which must not happen twice.
            if self._replaced and (facts := await self._facts_after()) and facts["text"]:
                raise _CutOffError(str(error), delivery=Delivery.SENT) from None
            raise

    async def _facts_after(self) -> dict[str, Any] | None:
        for _ in range(_MOST_REDRAWINGS):
            if (facts := await super()._facts_after()) or not await self.stage.follow(self.target):
                return facts
            self._replaced = True
        raise ToolError(f"The page keeps replacing {self.target}, so it cannot be read back.", delivery=Delivery.SENT)


class _CutOffError(ToolError):
    """The new field has only the keys that came before it."""
