"""The user's own defaults, in settings.toml: keys at the top for all, and a table for each collection that differs."""

import dataclasses
import difflib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hybrid.errors import HybridError
from hybrid.locations import settings_file
from hybrid.settings import DEFAULTS, Settings

KNOBS = ("k1", "b", "scorer", "all_words", "rrf_constant", "lexical_weight", "dense_weight", "depth")
THEMES = ("dark", "light")

_TABLES = "collections"
_DEFAULTS = {name: value for name, value in vars(DEFAULTS).items() if name != "extra_synonyms"} | {"theme": THEMES[0]}


def saved_settings(collection: str | Path | None = None) -> Settings:
    """The defaults, with what the file changes. `collection` is a name or a folder."""
    return Settings(**{name: value for name, value in _values(collection).items() if name != "theme"})


def saved_theme(collection: str | Path | None = None) -> str:
    return str(_values(collection).get("theme", THEMES[0]))


def with_values(values: Mapping[str, object], collection: str | Path | None = None) -> str:
    """The file's text with these settings, in the collection's own table if it has one. All else in it stays."""
    current, document = _DEFAULTS | _values(collection), _document()
    own = _tables_for(document, collection)
    for name, value in values.items():
        if value != current[name]:
            (document[_TABLES][own[-1]] if own else document)[name] = value
    text: str = document.as_string()
    return text


def _values(collection: str | Path | None) -> dict[str, Any]:
    """Every table is checked, so that a mistake shows at once and not when its collection is next opened."""
    if not settings_file().exists():
        return {}
    document = _document()
    values = document.unwrap()
    tables = values.pop(_TABLES, {})
    if not (isinstance(tables, dict) and all(isinstance(each, dict) for each in tables.values())):
        raise HybridError(
            f'{settings_file()}: start a collection\'s settings with a line such as [{_TABLES}."~/notes"]'
        )
    for table, own in {None: values, **tables}.items():
        for name, value in own.items():
            if problem := _problem(name, value):
                raise HybridError(f"{settings_file()}: line {_line_of(table, name)}: {problem}")
    for table in _tables_for(document, collection):
        values |= tables[table]
    return dict(values)


def _problem(name: str, value: Any) -> str:
    if name not in _DEFAULTS:
        near = difflib.get_close_matches(name, [*_DEFAULTS, _TABLES], 1)
        return f"there is no setting {name!r}; {f'write {near[0]}' if near else 'remove it'}"
    if _kind(value) != _kind(_DEFAULTS[name]):
        return f"{name} must be {_kind(_DEFAULTS[name])}; mend it"
    if name == "theme":
        return "" if value in THEMES else f"there is no theme {value!r}; use {' or '.join(THEMES)}"
    try:
        dataclasses.replace(DEFAULTS, **{name: value})
    except HybridError as error:
        return str(error)
    return ""


def _tables_for(document: Any, collection: str | Path | None) -> list[str]:
    """Those of its name, or of its folder and the folders above; the nearest last."""
    if collection is None:
        return []
    folder, tables = Path(os.path.expanduser(collection)).resolve(), list(document.get(_TABLES, ()))
    paths = {table: Path(os.path.expanduser(table)) for table in tables}
    above = [table for table, path in paths.items() if path.is_absolute() and folder.is_relative_to(path.resolve())]
    named = [table for table in tables if table == os.fspath(collection) and not paths[table].is_absolute()]
    return named or sorted(above, key=lambda table: len(paths[table].resolve().parts))


def _line_of(table: str | None, name: str) -> int:
    """tomlkit keeps no places, so the value is changed and the texts are compared."""
    document, before = _document(), _document().as_string()
    (document if table is None else document[_TABLES][table])[name] = "\0"
    same: str = os.path.commonprefix([before, document.as_string()])
    return same.count("\n") + 1


def _document() -> Any:
    import tomlkit  # most users have no such file, and every command would wait for the import

    try:
        data = settings_file().read_bytes() if settings_file().exists() else b""
        return tomlkit.parse(data.decode(json.detect_encoding(data)).replace("\r\n", "\n"))  # Notepad writes UTF-16 too
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise HybridError(f"{settings_file()}: {error}; mend it, as TOML in UTF-8") from error


def _kind(value: object) -> str:
    if isinstance(value, bool):
        return "true or false"
    return "a number" if isinstance(value, int | float) else "a string" if isinstance(value, str | None) else "other"
