"""The settings file, and the checks that every setting passes wherever it comes from."""

import json
import re
from collections.abc import Mapping
from datetime import date, datetime
from pathlib import Path

import msgspec
from msgspec.structs import fields, replace

from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.settings import Classifier, Pattern, Rule, Settings
from catalog_gui.workspace.settings_checks import check_setting, resolved_date

RUN_ONLY = ("date", "jobs", "scheduler")
_LARGEST_FILE = 16 * 2**20
_SECTIONS: dict[str, type[msgspec.Struct]] = {"pattern": Pattern, "dataset": Rule, "classifier": Classifier}
_LISTS = frozenset({"include", "exclude", "match", "columns", "sheets", *_SECTIONS})
_CHOICES = ("strategy", "on_change", "format")
_PLURALS = {f"{name}s": name for name in _SECTIONS}
_ATTRIBUTES = dict(zip(Settings.__struct_encode_fields__, Settings.__struct_fields__, strict=True))


def read_settings(path: Path) -> dict[str, object]:
    """The file's settings, checked, under the keys that `with_overrides` takes."""
    import tomllib

    from catalog_gui.formats.decoding import MARK, encoding_of

    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"Can't read the settings file {path}: {error.strerror}.") from error
    if len(content) > _LARGEST_FILE:
        raise WrongCall(f"{path} is over 16 MB, which is too large for a settings file.")
    try:
        overrides = _tidied(tomllib.loads(content.decode(encoding_of(content)).lstrip(MARK)))
        checked_overrides(overrides)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        hint = "; put expressions and Windows paths in 'single quotes'" if "'\\'" in str(error) else ""
        raise WrongCall(f"{path} is not valid TOML: {error}{hint}.") from error
    except RecursionError as error:
        raise WrongCall(f"{path} is nested too deeply for a settings file.") from error
    except WrongCall as error:
        raise WrongCall(f"{path}: {error}") from error
    return overrides


def with_overrides(settings: Settings, overrides: Mapping[str, object]) -> Settings:
    return replace(settings, **checked_overrides(overrides))


def checked_overrides(overrides: Mapping[str, object]) -> dict[str, object]:
    """The values by the attribute of `Settings` that they set. None stands for one that is not given."""
    values = {}
    for key, value in _tidied(overrides).items():
        if key not in _ATTRIBUTES:
            raise WrongCall(f'There is no setting "{key}"{_suggestion(key, list(_ATTRIBUTES))}.')
        if value is None:
            continue
        try:
            parsed = msgspec.convert({key: _plain(key, value)}, Settings, strict=False)
            msgspec.json.encode(parsed)
        except UnicodeEncodeError as error:  # A command line can hand over any bytes.
            raise WrongCall(f'The setting "{key}" holds bytes that are not UTF-8 text.') from error
        except msgspec.ValidationError as error:
            raise WrongCall(_explained(key, error)) from error
        attribute = _ATTRIBUTES[key]
        check_setting(attribute, parsed)
        values[attribute] = resolved_date(parsed.date) if key == "date" else getattr(parsed, attribute)
    return values


def write_settings(settings: Settings, path: Path) -> None:
    """Writes those that differ from the defaults, but not those that hold for one run."""
    from catalog_gui.sources.output import replacing

    values = msgspec.to_builtins(lasting(settings))
    lines = [f"{key} = {_toml(value)}" for key, value in values.items() if key not in _SECTIONS]
    for name in _SECTIONS:
        for section in values.get(name, ()):
            lines += ["", f"[[{name}]]", *(f"{key} = {_toml(value)}" for key, value in section.items())]
    with replacing(path) as temporary:
        temporary.write_text("\n".join(lines).lstrip() + "\n", encoding="utf-8")


def lasting(settings: Settings) -> Settings:
    """Without the settings that hold for one run."""
    return replace(settings, **dict.fromkeys(RUN_ONLY))


def _tidied(values: Mapping[str, object]) -> dict[str, object]:
    """With one spelling for each key, and a list where a lone item was given for one."""
    tidy: dict[str, object] = {}
    for spelling, value in values.items():
        key = spelling.strip().lower().replace("-", "_")
        key = _PLURALS.get(key, key)
        if key in tidy:
            raise WrongCall(f'The setting "{key}" is given twice; remove one.')
        if key in _CHOICES and isinstance(value, str):
            value = value.strip().lower()
        tidy[key] = [value] if key in _LISTS and isinstance(value, str | dict) else value
    return tidy


def _plain(key: str, value: object) -> object:
    if isinstance(value, date):  # TOML has dates of its own.
        return value.isoformat()[:13] if isinstance(value, datetime) else value.isoformat()
    if key not in _SECTIONS or not isinstance(value, list | tuple):
        return value
    return [_plain_section(key, item) for item in value]


def _plain_section(key: str, item: object) -> object:
    if key == "pattern" and isinstance(item, str):
        name, equals, expression = item.partition("=")
        if not equals:
            raise WrongCall(f'The setting "pattern" takes NAME=EXPRESSION, and "{item}" has no name.')
        return {"name": name, "expression": expression}
    return _tidied(item) if isinstance(item, dict) else msgspec.to_builtins(item)


def _explained(key: str, error: msgspec.ValidationError) -> str:
    from typing import get_args

    problem, _, where = str(error).partition(" - at `$.")
    name = re.sub(r"\[(\d+)\]\.?", lambda index: f" {int(index[1]) + 1} ", where.rstrip("`")).strip() or key
    owner = _SECTIONS.get(key, Settings)
    if unknown := re.search("unknown field `(.*)`", problem):
        known = list(owner.__struct_encode_fields__)
        return f'There is no setting "{unknown[1]}" in {name}{_suggestion(unknown[1], known)}.'
    if missing := re.search("missing required field `(.*)`", problem):
        return f'The setting "{name}" needs "{missing[1]}".'
    if problem.startswith("Invalid enum value"):
        kinds = [field.type for field in fields(owner) if name.endswith(field.encode_name)]
        choices = [word for kind in kinds for part in get_args(kind) for word in get_args(part) or [part]]
        listed = ", ".join(word for word in choices if isinstance(word, str))
        advice = f"; choose one of {listed}" if listed else ""
        return f'The setting "{name}" can\'t be {problem.removeprefix("Invalid enum value ")}{advice}.'
    return f'The setting "{name}" has the wrong kind of value: {problem.replace("`", "").lower()}.'


def _suggestion(key: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(key, known, n=1)
    return f'; the nearest is "{close[0]}"' if close else f"; there are {', '.join(known)}"


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return f"'{value}'"  # An expression reads best without doubled backslashes.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
