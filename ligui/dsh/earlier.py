"""Routes and the default model in patches that others wrote, such as the JavaScript ligui."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ligui.core.errors import UsageError
from ligui.export.bundle import PATCH
from ligui.export.routes import MODEL_ROW, ROUTES_ROW
from ligui.models.choice import save_default
from ligui.models.routes import BUILT_IN, ListedModel, Provider
from ligui.store.settings import read_setting, save_setting, settings_path
from ligui.store.yaml_files import read_yaml


def routes_in(folder: Path) -> dict[str, Any]:
    return dict(_config(folder, ROUTES_ROW).get("providers") or {})


def carry_over(bundle: Path, profile: Path) -> Iterator[str]:
    """Into `ligui.yml`, where nothing is replaced. The profile's patch outranks the bundle's, as in dsh."""
    stock = {route.name: {"apiKeyEnv": route.key_variable} for route in BUILT_IN}
    for name, entry in (routes_in(bundle) | routes_in(profile)).items():
        if entry and entry != stock.get(name) and name not in read_setting("providers", {}):
            yield _carry_route(name, entry, is_gateway=name not in stock)
    chosen = _config(profile, MODEL_ROW) or _config(bundle, MODEL_ROW)
    if chosen and not read_setting("model", ""):
        try:
            name = save_default(f"{chosen.get('provider')}/{chosen.get('model')}")
            yield f"The default model {name} is now in {settings_path()}."
        except UsageError as error:
            yield f"The default model was not carried over. {error}"


def _carry_route(name: str, entry: dict[str, Any], *, is_gateway: bool) -> str:
    kept, dropped = _known_fields(entry, Provider)
    if "models" in kept:
        models = [_known_fields(model, ListedModel) for model in kept["models"]]
        kept["models"] = [fields for fields, _ in models]
        dropped = dropped.union(*(names for _, names in models))
    try:
        provider = Provider.model_validate(kept)
    except ValidationError:
        provider = None
    if not provider or (is_gateway and not (provider.api and provider.base_url)):
        return f'The route "{name}" is not one that ligui can use as it is, so it is only in the backup.'
    data = provider.model_dump(by_alias=True, exclude_unset=True)
    save_setting("providers", read_setting("providers", {}) | {name: data})
    rest = f" Only the backup has its {', '.join(sorted(dropped))}." if dropped else ""
    return f'The route "{name}" is now in {settings_path()}.{rest}'


def _known_fields(entry: dict[str, Any], shape: type[BaseModel]) -> tuple[dict[str, Any], set[str]]:
    known = {field.alias or name for name, field in shape.model_fields.items()}
    return {name: value for name, value in entry.items() if name in known}, set(entry) - known


def _config(folder: Path, row_id: str) -> dict[str, Any]:
    """The last row wins."""
    path = folder / PATCH
    rows = (read_yaml(path) if path.exists() else None) or []
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise UsageError(f"{path} must hold a list of rows, each starting with `- id:`.")
    return next((dict(row["config"]) for row in reversed(rows) if row.get("id") == row_id and row.get("config")), {})
