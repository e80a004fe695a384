"""Whether the words in a slot name one thing of many (`aurora`, `DE`) or a kind of record (`deaths`)."""

from collections.abc import Mapping
from functools import cache, lru_cache

from catalog_gui.detection.families.family import Variant
from catalog_gui.model.schema import Schema
from catalog_gui.paths import vocabulary
from catalog_gui.paths.tokens import folded, words_of

_LONGEST_CODE, _LONGEST_CODE_IN_CAPITALS = 2, 5
_COLUMNS_READ = 60


@cache
def _english() -> Mapping[str, str]:
    """It spells proper names with a capital. Loading it takes 0.2 s, which only a family with words pays."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


@lru_cache(maxsize=4096)
def is_english(word: str) -> bool:
    return _english().get(folded(word)) is not None


@lru_cache(maxsize=256)
def is_code(variant: Variant) -> bool:
    """`DE`, `KSEA`, and the points of the compass, which stand for places as codes do."""
    text = "".join(variant)
    longest = _LONGEST_CODE_IN_CAPITALS if text.isupper() else _LONGEST_CODE if text.isascii() else 0
    return 0 < len(text) <= longest or text.lower() in vocabulary.COMPASS_POINTS


@lru_cache(maxsize=256)
def is_ordinary(variant: Variant) -> bool:
    """At least half of its words are everyday ones, as in `gdp_growth`, and none is a known name."""
    if not variant or is_code(variant):
        return False
    return 2 * sum(map(is_english, variant)) >= len(variant) and not has_proper_name(variant)


@lru_cache(maxsize=256)
def has_proper_name(variant: Variant) -> bool:
    return not is_code(variant) and any(
        _english().get(term.title()) is not None and not is_english(term) for term in variant
    )


def is_plural(variant: Variant) -> bool:
    return is_ordinary(variant) and any(term[-1] in "sS" and is_english(term[:-1]) for term in variant)


@lru_cache(maxsize=4096)
def words_in(schema: Schema) -> frozenset[str]:
    """Those of its columns' names, without a plural's s."""
    fields = schema.fields[:_COLUMNS_READ] if schema.has_names else ()
    return frozenset(word for field in fields for word in _words_of_column(field.name))


@lru_cache(maxsize=16384)
def _words_of_column(name: str) -> list[str]:
    return [word.removesuffix("s") for word in words_of(name, is_folder=True) if len(word) > _LONGEST_CODE]
