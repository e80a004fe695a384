"""The settings: their file, the checks that they pass, and joining two changes to them."""

import math
import re
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache
from pathlib import Path
from typing import get_args, get_origin

import msgspec
from msgspec.structs import asdict, fields, replace

from catalog_gui.exports.terms import check_login, licence_of
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.settings import (
    Check,
    Classifier,
    Pattern,
    PersonalDataRule,
    Rule,
    Settings,
    overruled,
)

_DAYS_AGO = {"today": 0, "yesterday": 1}
MOST_DAYS_DUE = 366
_HOURS_AGO = {"this-hour": 0, "last-hour": 1}


def resolved_date(text: str | None) -> str | None:
    """As `2025-01-02` or `2025-01-02T13`."""
    if text is None:
        return None
    word = text.strip().lower()
    if word in _HOURS_AGO:
        return (datetime.now() - timedelta(hours=_HOURS_AGO[word])).isoformat()[:13]
    if word in _DAYS_AGO:
        return (date.today() - timedelta(days=_DAYS_AGO[word])).isoformat()
    if parts := re.fullmatch(r"(\d{4})[-/.]?(\d\d)[-/.]?(\d\d)(?:[t ](\d\d?))?", word):
        with suppress(ValueError):
            moment = datetime(int(parts[1]), int(parts[2]), int(parts[3]), int(parts[4] or 0))
            return moment.isoformat()[: 13 if parts[4] else 10]
    raise WrongCall(
        f'The setting "date" can\'t be "{text}"; write 2025-01-02, 2025-01-02T13, today or yesterday.'
    )


def check_setting(attribute: str, settings: Settings) -> None:
    """Raises a WrongCall that names the setting."""
    value = getattr(settings, attribute)
    if value is None:
        return
    if attribute in _SECTION_CHECKS:
        label, check = _SECTION_CHECKS[attribute]
        for section in value:
            try:
                if not section.name.strip():
                    raise WrongCall("it needs a name")
                check(section)
            except WrongCall as error:
                raise _refusal(f'{label} "{section.name}"', error) from error
    elif attribute in _CHECKS:
        try:
            _CHECKS[attribute](value)
        except WrongCall as error:
            raise _refusal(f'setting "{attribute}"', error) from error


def _refusal(subject: str, error: WrongCall) -> WrongCall:
    cause = str(error).rstrip(".")
    return WrongCall(f"The {subject} can't be used: {cause[:1].lower()}{cause[1:]}.")


def _check_expression(expression: str) -> None:
    from catalog_gui.patterns.java.engine import compile_java

    compile_java(expression)


def _check_globs(globs: tuple[str, ...]) -> None:
    from catalog_gui.sources.filters import glob_matcher

    if not all(glob.strip() for glob in globs):
        raise WrongCall("a glob is empty")
    try:
        glob_matcher(globs)
    except (ValueError, re.error) as error:
        raise WrongCall(str(error)) from error


def _check_separator(separator: str) -> None:
    if len(separator) != 1 or separator == ":":
        raise WrongCall('a path separator is any one character but ":"')


def _check_count(count: int) -> None:
    if count < 1:
        raise WrongCall("it must be 1 or more")


def _check_share(share: float) -> None:
    if not 0 < share <= 1:
        raise WrongCall("it must be above 0 and at most 1, such as 0.7")


def _check_pattern(pattern: Pattern) -> None:
    from catalog_gui.patterns.matching import Matcher

    if pattern.enabled:
        Matcher(pattern, "", None)


def _check_rule(rule: Rule) -> None:
    if not rule.match:
        raise WrongCall('"match" needs an expression')
    for expression in rule.match:
        _check_expression(expression)


def _check_classifier(classifier: Classifier) -> None:
    from catalog_gui.formats.classifiers import problem_with

    if classifier.files is not None:
        _check_globs((classifier.files,))
    if problem := problem_with(classifier):
        raise WrongCall(problem)
    if classifier.records is not None:
        import jsonpath

        try:
            jsonpath.compile(classifier.records)
        except jsonpath.JSONPathError as error:
            raise WrongCall('"records" must be a JSONPath, such as $.data[*]') from error


def _check_personal_data(rule: PersonalDataRule) -> None:
    if not rule.columns and not rule.values:
        raise WrongCall("it needs the names of columns, an expression for their values, or both")
    if rule.values:
        _check_expression(rule.values)


def _check_checks(checks: tuple[Check, ...]) -> None:
    for check in checks:
        if need := lacking_in(check):
            raise WrongCall(f"the {check.kind} check of {check.dataset} needs {need}")


def lacking_in(check: Check) -> str | None:
    """What a check needs before it can run."""
    if check.kind == "least-rows":
        return None if check.rows and check.rows > 0 else '"rows", of 1 or more'
    if check.kind == "due-by":
        is_time = (
            _parses(time.fromisoformat, check.time or "") and not time.fromisoformat(check.time or "").tzinfo
        )
        return (
            None
            if is_time and 0 <= check.days <= MOST_DAYS_DUE
            else 'a "time" such as 06:30, and "days" from 0 to 366'
        )
    if not check.columns:
        return '"columns"'
    if check.kind == "join" and not (check.to and len(check.to_columns) == len(check.columns)):
        return '"to", and as many "to_columns" as "columns"'
    if check.kind == "allowed-values" and not check.allowed:
        return 'a list of "allowed" values'
    if check.kind == "range":
        ends = [end for end in (check.min, check.max) if end is not None]
        numbers = [end for end in ends if not isinstance(end, str) and math.isfinite(end)]
        dates = [end for end in ends if isinstance(end, str) and _parses(datetime.fromisoformat, end)]
        if not ends or len(ends) not in (len(numbers), len(dates)):
            return '"min", "max" or both, as numbers or as dates such as 2025-01-31'
        if numbers != sorted(numbers) or dates != sorted(dates):
            return 'a "min" that is not above its "max"'
    return None


def _parses(parse: Callable[[str], object], text: str) -> bool:
    try:
        parse(text)
    except ValueError:
        return False
    return True


_CHECKS: dict[str, Callable[..., object]] = {
    "checks": _check_checks,
    "include": _check_globs,
    "exclude": _check_globs,
    "newest_version": _check_globs,
    "archive_pattern": _check_expression,
    "member_pattern": _check_expression,
    "path_separator": _check_separator,
    "licence": licence_of,
    "similarity_threshold": _check_share,
    "files_per_folder": _check_count,
    "jobs": _check_count,
}
_SECTION_CHECKS: dict[str, tuple[str, Callable[..., None]]] = {
    "patterns": ("pattern", _check_pattern),
    "rules": ("dataset rule", _check_rule),
    "classifiers": ("classifier", _check_classifier),
    "logins": ("login of", check_login),
    "personal_data": ("rule on personal data", _check_personal_data),
}


RUN_ONLY = ("date", "jobs", "scheduler")
_LARGEST_FILE = 16 * 2**20
# The tables of the file, by their names in it.
_SECTIONS: dict[str, type[msgspec.Struct]] = {
    field.encode_name: item
    for field in fields(Settings)
    for item in get_args(field.type)[:1]
    if hasattr(item, "__struct_fields__")
}
_NAMED_IN_ONE_LINE = {"pattern": "expression", "login": "login"}
_CHOICES = ("strategy", "on_change", "format", "risk", "kind")
_ATTRIBUTES = dict(zip(Settings.__struct_encode_fields__, Settings.__struct_fields__, strict=True))
_OTHER_SPELLINGS = {"license": "licence", "datasets": "dataset"} | {v: k for k, v in _ATTRIBUTES.items()}


def read_settings(path: Path) -> dict[str, object]:
    """The file's settings, checked, under the keys that `with_overrides` takes."""
    import tomllib

    from catalog_gui.formats.text.encoding import decoded

    try:
        with open(path, "rb") as file:
            content = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"Can't read the settings file {path}: {error.strerror}.") from error
    if len(content) > _LARGEST_FILE:
        raise WrongCall(f"{path} is over 16 MB, which is too large for a settings file.")
    try:
        overrides = _tidied(tomllib.loads(decoded(content)))
        checked_overrides(overrides)
    except tomllib.TOMLDecodeError as error:
        hint = "; put expressions and Windows paths in 'single quotes'" if "'\\'" in str(error) else ""
        raise WrongCall(f"{path} is not valid TOML: {error}{hint}.") from error
    except RecursionError as error:
        raise WrongCall(f"{path} is nested too deeply for a settings file.") from error
    except WrongCall as error:
        raise WrongCall(f"{path}: {error}") from error
    return overrides


def with_overrides(settings: Settings, overrides: Mapping[str, object]) -> Settings:
    return overridden(settings, checked_overrides(overrides))


def overridden(saved: Settings, values: Mapping[str, object]) -> Settings:
    """A list that is given replaces the saved one, except for what the steward's answers added to it."""
    added = [answer.added for answer in saved.answers if answer.added and "answers" not in values]
    changes = dict(values)
    for name, given in values.items():
        if added and isinstance(given, tuple):
            held = [item for item in getattr(saved, name) if item not in given]
            kept = [item for item in held if any(item in getattr(each, name) for each in added)]
            # An answer must win: among classifiers the first does, and among rules the last.
            changes[name] = (*kept, *given) if name == "classifiers" else (*given, *kept)
    return replace(saved, **changes)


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
    import tomlkit

    from catalog_gui.sources.output import replacing

    def legible(value: object) -> object:
        if isinstance(value, dict):
            return {key: legible(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(legible, value))
        if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
            return tomlkit.string(value, literal=True)  # So that backslashes are not doubled.
        return value

    values = msgspec.to_builtins(lasting(settings))
    with replacing(path) as temporary:
        temporary.write_text(tomlkit.dumps({key: legible(values[key]) for key in values}), encoding="utf-8")


def lasting(settings: Settings) -> Settings:
    """Without the settings that hold for one run."""
    return replace(settings, **dict.fromkeys(RUN_ONLY))


def _tidied(values: Mapping[str, object], owner: type[msgspec.Struct] = Settings) -> dict[str, object]:
    """With one spelling for each key, and a list where a lone item was given for one."""
    tidy: dict[str, object] = {}
    lists = _lists_of(owner)
    for spelling, value in values.items():
        key = spelling.strip().lower().replace("-", "_")
        key = _OTHER_SPELLINGS.get(key, key) if owner is Settings else key
        if key in tidy:
            raise WrongCall(f'The setting "{key}" is given twice; remove one.')
        if key in _CHOICES and isinstance(value, str):
            value = value.strip().lower()
        elif key == "environment" and isinstance(value, str):
            value = value.strip().upper()
        tidy[key] = [value] if key in lists and isinstance(value, str | dict) else value
    return tidy


@cache
def _lists_of(owner: type[msgspec.Struct]) -> set[str]:
    return {field.encode_name for field in fields(owner) if get_origin(field.type) is tuple}


def _plain(key: str, value: object) -> object:
    if isinstance(value, date):  # TOML has dates of its own.
        return value.isoformat()[:13] if isinstance(value, datetime) else value.isoformat()
    if key not in _SECTIONS or not isinstance(value, list | tuple):
        return value
    return [_plain_section(key, item) for item in value]


def _plain_section(key: str, item: object) -> object:
    if isinstance(item, str) and (other := _NAMED_IN_ONE_LINE.get(key)):
        name, equals, text = item.partition("=")
        if not (name and equals) or "{" in name:  # That = is the expression's own.
            raise WrongCall(f'The setting "{key}" takes NAME={other.upper()}; put a name and = before {item}')
        return {"name": name, other: text}
    return msgspec.to_builtins(_tidied(item, _SECTIONS[key]) if isinstance(item, dict) else item)


def _explained(key: str, error: msgspec.ValidationError) -> str:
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


def merged_settings(base: Settings, mine: Settings, theirs: Settings) -> Settings:
    """Theirs, with what I changed since `base`. A list keeps what each of us added or removed."""
    reasked = {each.question for each in mine.answers if each not in base.answers}
    for rival in theirs.answers:  # A question has one answer, or the record and the reading could differ.
        if (
            rival.question in reasked
            and rival not in (*base.answers, *mine.answers)
            and rival in theirs.answers
        ):
            from catalog_gui.workspace.answers import taken_back

            theirs = taken_back(theirs, rival.question)
    changes: dict[str, object] = {}
    for name, value in asdict(mine).items():
        original, other = getattr(base, name), getattr(theirs, name)
        if value == original:
            continue
        if isinstance(value, tuple) and other != original:
            kept = [item for item in value if item in other or item not in original]
            value = (*(item for item in other if item not in original and item not in kept), *kept)
        changes[name] = value
    return replace(theirs, **changes)


def rival_names(rules: Sequence[Rule], own: Container[Rule]) -> list[tuple[str, str]]:
    """Another's name for some files, and the name that one of my `own` rules puts in its place."""
    return list(dict.fromkeys((a.name, b.name) for a, b in overruled(rules) if a not in own and b in own))
