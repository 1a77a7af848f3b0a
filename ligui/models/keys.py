"""A route's key. One that is saved outranks the environment, as in dsh."""

import os
import re

from ligui.core.errors import MissingCredential, UsageError
from ligui.core.secrets import guard_provider_key
from ligui.models.routes import Route, all_routes
from ligui.store.credentials import saved_keys

SECRET_HEADER = re.compile("auth|cookie|key|token|secret", re.IGNORECASE)


def key_source(route: Route) -> str | None:
    """One of "saved", "environment" and "not needed"; None when the key is missing."""
    if route.key_variable is None:
        return "not needed"
    if saved_keys().get(route.key_variable, "").strip():
        return "saved"
    return "environment" if os.environ.get(route.key_variable, "").strip() else None


def key_for(route: Route) -> str | None:
    if (variable := route.key_variable) is None:
        return None
    key = saved_keys().get(variable, "").strip() or os.environ.get(variable, "").strip()
    if not key:
        raise MissingCredential(
            f'MISSING_CREDENTIAL: the route "{route.name}" has no key. '
            f"Set {variable}, or save a key with: ligui models key {route.name}"
        )
    guard_provider_key(variable, key)
    return checked_key(variable, key)


def checked_key(variable: str, key: str) -> str:
    if not re.fullmatch(r"[!-~]+", key):
        raise UsageError(
            f"The key for {variable} is empty, or holds a space or a character outside ASCII. Copy it again."
        )
    return key


def guard_all_keys() -> None:
    """Keys of routes that are not in use must stay out of requests and records too."""
    for variable, key in saved_keys().items():
        guard_provider_key(variable, key.strip())
    for route in all_routes().values():
        if route.key_variable:
            guard_provider_key(route.key_variable, os.environ.get(route.key_variable, "").strip())
        for header, value in route.headers.items():
            if SECRET_HEADER.search(header):
                guard_provider_key(f"{route.name}-{header}", value.removeprefix("Bearer "))
