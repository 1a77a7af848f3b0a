"""What a failed request means, and whether another try can help."""

import re

from ligui.core.errors import ModelError
from ligui.core.secrets import Secrets
from ligui.models.routes import Route

# For gateways, whose wording the library does not know.
_TOO_LONG = re.compile(r"context.(length|window|size)|prompt is too long|maximum number of tokens", re.IGNORECASE)


class ContextOverflow(ModelError):
    """The request is more than the model takes."""


class Transient(ModelError):
    """The same request may work later."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def failure(error: Exception, name: str, route: Route | None) -> ModelError:
    from pydantic_ai import exceptions as library

    status = getattr(error, "status_code", None)
    said = plain(f"{f'HTTP {status}: ' if status else ''}{_message_in(getattr(error, 'body', None)) or error}")
    if isinstance(error, library.ModelAuthenticationError) or status == 401:
        return ModelError(f"{name} refused the key ({said}).{_key_advice(route)}")
    if isinstance(error, library.ModelNotFoundError) or status == 404:
        advice = (
            f" Check the name and the address {route.base_url}, or run: ligui models discover {route.name}"
            if route
            else ""
        )
        return ModelError(f"{name} was not found ({said}).{advice}")
    if isinstance(error, library.ModelQuotaExceededError) or status == 402:
        return ModelError(f"{name} has no credit or quota left ({said}). Top the account up, or pick another model.")
    too_long = status == 413 or (status == 400 and _TOO_LONG.search(said))
    if too_long or isinstance(error, library.ModelContextWindowExceededError):
        return ContextOverflow(f"The conversation is too long for {name} ({said}).")
    if isinstance(error, library.ModelConnectionError):
        return Transient(f"The connection to {name}{f' at {route.base_url}' if route else ''} failed ({said}).")
    if isinstance(error, library.ModelRequestRejectedError) or (
        status and status < 500 and status not in (408, 409, 429)
    ):
        return ModelError(f"{name} refused the request ({said}).")
    if isinstance(error, library.ModelAPIError):
        return Transient(f"{name} failed ({said}).", error.retry_after)
    return ModelError(f"{name} failed ({type(error).__name__}: {said}).")


def plain(said: str) -> str:
    """A service's words on one short line, without keys or terminal escapes."""
    line = " ".join(Secrets().redact(said).split())
    return "".join(filter(str.isprintable, line))[:500].rstrip(".")


def _message_in(body: object) -> object:
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
        body = inner
    return body


def _key_advice(route: Route | None) -> str:
    if route is None:
        return ""
    if route.key_variable is None:
        return f' Give the gateway "{route.name}" an apiKeyEnv.'
    return f" Check {route.key_variable}; a saved key outranks it. To save one, run: ligui models key {route.name}"
