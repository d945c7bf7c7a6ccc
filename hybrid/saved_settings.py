"""The user's own ranking defaults, in settings.toml."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from hybrid.errors import HybridError
from hybrid.locations import settings_file
from hybrid.settings import DEFAULTS, Settings

KNOBS = ("k1", "b", "scorer", "all_words", "rrf_constant", "lexical_weight", "dense_weight", "depth")


def saved_settings() -> Settings:
    """The defaults, with what the file changes."""
    values = _document().unwrap() if settings_file().exists() else {}
    for name, value in values.items():
        if name not in {field.name for field in dataclasses.fields(Settings)} - {"extra_synonyms"}:
            raise HybridError(f"{settings_file()}: there is no setting {name!r}; remove it")
        if _kind(value) != _kind(getattr(DEFAULTS, name)):
            raise HybridError(f"{settings_file()}: {name} must be {_kind(getattr(DEFAULTS, name))}; mend it")
    try:
        return Settings(**values)
    except HybridError as error:
        raise HybridError(f"{settings_file()}: {error}") from error


def with_values(values: Mapping[str, object]) -> str:
    """The file's text with these settings. All else in it, comments included, stays."""
    document = _document()
    for name, value in values.items():
        if value != document.get(name, getattr(DEFAULTS, name)):
            document[name] = value
    text: str = document.as_string()
    return text


def _document() -> Any:
    import tomlkit  # most users have no such file, and every command would wait for the import

    try:
        return tomlkit.parse(settings_file().read_text("utf-8-sig") if settings_file().exists() else "")
    except ValueError as error:
        raise HybridError(f"{settings_file()}: {error}; mend it, as TOML in UTF-8") from error


def _kind(value: object) -> str:
    if isinstance(value, bool):
        return "true or false"
    return "a number" if isinstance(value, int | float) else "a string" if isinstance(value, str | None) else "other"
