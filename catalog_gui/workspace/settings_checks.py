"""What a setting must satisfy beyond its type."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, timedelta

from catalog_gui.model.errors import WrongCall
from catalog_gui.model.settings import Classifier, Pattern, Rule, Settings

_DAYS_AGO = {"today": 0, "yesterday": 1}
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
    from catalog_gui.patterns.java import compile_java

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


_CHECKS: dict[str, Callable[..., None]] = {
    "include": _check_globs,
    "exclude": _check_globs,
    "archive_pattern": _check_expression,
    "member_pattern": _check_expression,
    "path_separator": _check_separator,
    "similarity_threshold": _check_share,
    "files_per_folder": _check_count,
    "jobs": _check_count,
}
_SECTION_CHECKS: dict[str, tuple[str, Callable[..., None]]] = {
    "patterns": ("pattern", _check_pattern),
    "rules": ("dataset rule", _check_rule),
    "classifiers": ("classifier", _check_classifier),
}
