"""Names, postal addresses and special categories, which are personal only where the rows are people's."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import digits

from catalog_gui.content.sensitive import values as checks
from catalog_gui.content.sensitive import words
from catalog_gui.content.sensitive.tags import NAME_SAYS_SO, Sensitivity, Suspicion
from catalog_gui.content.sensitive.values import FEW, HALF, MANY, MOST, NEARLY_ALL, SOME, passing
from catalog_gui.model.schema import FieldPath

_LETTER = re.compile(r"[^\W\d]").search
_BESIDE_PERSONAL_DATA = "A column of names next to other personal data"
_SURNAMES = Suspicion(Sensitivity.PERSON_NAME, "A column of names next to given names")
_FEWEST_GIVEN_NAMES = 3
_FEWEST_UNNAMED_GIVEN_NAMES = 10
_UNNAMED = "column"  # `column_5`, of a file with no header.
_FEWEST_STREETS = 3
_FEWEST_CATEGORIES = 2  # A lone `White` may be a colour, and a lone `Christian` a name.
_FEWEST_QUESTIONS = 3
_WORDS_OF_A_FULL_NAME = range(2, 5)
_PARTS_OF_A_NAME = ("first", "middle", "last", "given", "family", "maiden")
# A shop or a school has a phone number and an e-mail address too.
_ONLY_PEOPLE_HAVE = frozenset({Sensitivity.PERSON_NAME, Sensitivity.BIRTH_DATE, Sensitivity.NATIONAL_ID})


class Siblings:
    """The fields that lie side by side, in a row or in one nested value, and what is known of them so far."""

    def __init__(self, samples: Mapping[FieldPath, Sequence[str]], found: dict[FieldPath, Suspicion]) -> None:
        self._samples, self._found = samples, found
        above = [words.words_of(name) for name in next(iter(samples))[:-1]]
        self._names = {path: words.words_of(path[-1]) for path in samples}
        self._titles = [*self._names.values(), *above]
        # `first` and `last` may be dates or stations, unless the rest shows that the rows are people's.
        has_both = {"first", "last"} <= set(self._titles)
        if above[-1:] == ["name"] or (has_both and self._is_of_individuals()):
            self._names |= {
                path: f"{name} name" for path, name in self._names.items() if name in _PARTS_OF_A_NAME
            }

    def judge(self) -> None:
        """Each rule goes by what those before it have found."""
        addresses = (self._streets, self._postcodes, self._homes)
        names = (self._person_names, self._bare_surnames, self._unnamed_surnames)
        for rule in (*names, self._licences, *addresses, self._special_categories):
            self._found.update(list(rule()))
        for path in list(self._switchboards()):
            del self._found[path]

    def _open(self) -> Iterator[tuple[FieldPath, str, Sequence[str]]]:
        for path, values in self._samples.items():
            if path not in self._found:
                yield path, self._names[path], values

    def _kinds(self) -> set[Sensitivity]:
        return {self._found[path].kind for path in self._samples if path in self._found}

    def _has(self, test: Callable[[str], object]) -> bool:
        return any(map(test, self._titles))

    def _is_of_places(self) -> bool:
        return self._has(words.ORGANISATION_KEY.search) and not self._has(words.PERSON_KEY.search)

    def _is_of_individuals(self) -> bool:
        """And no table of counts by age, sex and race."""
        if self._kinds() & {*_ONLY_PEOPLE_HAVE, Sensitivity.EMAIL} or self._has(words.PERSON_KEY.search):
            return True
        if sum(bool(words.TO_A_RESPONDENT.search(title)) for title in self._titles) >= _FEWEST_QUESTIONS:
            return True
        has_traits = self._has(words.AGE.search) and self._has(words.SEX.search)
        figures = (path for path, values in self._samples.items() if not any(map(_LETTER, values)))
        return has_traits and not any(words.TALLY.search(self._names[path]) for path in figures)

    def _person_names(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        is_beside = bool(self._kinds() - {Sensitivity.IP_ADDRESS}) and not self._is_of_places()
        has_sex = self._has(words.SEX.search)
        for path, name, values in self._open():
            evidence = _names_people(name, values, is_beside, has_sex) if values else None
            if values and not evidence and words.MAYBE_PERSON_NAME.search(name):
                # Things have remarks too, so only the given names count here, and not the neighbours.
                evidence = _names_people(name, list(map(checks.without_remark, values)), False, False)
            if evidence:
                yield path, Suspicion(Sensitivity.PERSON_NAME, evidence)

    def _bare_surnames(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        """`Name` beside `Vorname` is the surname, unless another column is."""
        parts = [
            name
            for path, name in self._names.items()
            if path in self._found and words.PERSON_NAME.search(name)
        ]
        if parts and all(map(words.GIVEN_NAME.search, parts)):
            for path, name, values in self._open():
                if words.BARE_NAME.search(name) and passing(checks.could_be_name, values, NEARLY_ALL):
                    yield path, _SURNAMES

    def _unnamed_surnames(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        """With no header, they are the more varied neighbour of the given names."""
        paths = list(self._samples)
        for at, path in enumerate(paths):
            given, found = self._samples[path], self._found.get(path)
            if self._names[path] != _UNNAMED or not found or found.kind is not Sensitivity.PERSON_NAME:
                continue
            beside = [
                each
                for each in paths[max(at - 1, 0) : at + 2]
                if each not in self._found
                and self._names[each] == _UNNAMED
                and len(self._samples[each]) >= MOST * len(given)
                and passing(_is_lone_name, self._samples[each], NEARLY_ALL)
            ]
            if beside and passing(_is_lone_name, given, HALF):
                surnames = max(beside, key=lambda each: len(self._samples[each]))
                yield surnames, _SURNAMES

    def _switchboards(self) -> Iterator[FieldPath]:
        """The phone numbers in a list of schools or shops: one for each, and no sign of any person."""
        if (
            self._kinds() != {Sensitivity.PHONE}
            or self._is_of_individuals()
            or self._has(words.PEOPLE.search)
        ):
            return
        institutions = (
            values
            for path, values in self._samples.items()
            if words.INSTITUTION_NAME.search(self._names[path])
        )
        most = max(map(len, institutions), default=0) / NEARLY_ALL
        for path, values in self._samples.items():
            if (
                path in self._found
                and len(values) <= most
                and not words.PRIVATE_PHONE.search(self._names[path])
            ):
                yield path

    def _licences(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        if self._kinds() & {Sensitivity.BIRTH_DATE, Sensitivity.NATIONAL_ID}:
            for path, name, values in self._open():
                if words.LICENCE.search(name) and passing(checks.could_be_id_number, values, MOST):
                    yield (
                        path,
                        Suspicion(Sensitivity.NATIONAL_ID, "A licence's number beside birth dates or ids"),
                    )

    def _streets(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        kinds = self._kinds()
        has_people = bool(kinds & _ONLY_PEOPLE_HAVE) or self._has(words.PERSON_KEY.search)
        is_of_places = self._is_of_places() or (self._has(words.COORDINATE.search) and not has_people)
        for path, name, values in self._open():
            is_named = words.STREET.search(name) and not words.NO_STREET.search(name)
            is_a_home = is_named and (words.HOME.search(name) or words.PEOPLE.search(name))
            if not values or words.ORGANISATION.search(name):
                continue
            if is_of_places and not is_a_home and not kinds & _ONLY_PEOPLE_HAVE:
                continue
            if is_named and passing(checks.could_be_street, values, MANY if has_people else MOST):
                yield path, Suspicion(Sensitivity.POSTAL_ADDRESS, NAME_SAYS_SO)
            elif has_people and (count := passing(checks.is_street, values, HALF)) >= _FEWEST_STREETS:
                evidence = f"{count} of {len(values)} distinct sampled values are a street and a house number"
                yield path, Suspicion(Sensitivity.POSTAL_ADDRESS, evidence)

    def _postcodes(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        kinds = self._kinds()
        is_beside_a_street = Sensitivity.POSTAL_ADDRESS in kinds
        if is_beside_a_street or (kinds & _ONLY_PEOPLE_HAVE and not self._is_of_places()):
            evidence = f"A postcode beside {'a street address' if is_beside_a_street else 'people'}"
            for path, name, _ in self._open():
                if words.POSTCODE.search(name) and not words.ORGANISATION.search(name):
                    yield path, Suspicion(Sensitivity.POSTAL_ADDRESS, evidence)

    def _homes(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        """A masked street hides nothing while its coordinates show."""
        found = filter(None, map(self._found.get, self._samples))
        # A clinic has a name beside its phone number too.
        kinds = {each.kind for each in found if each.evidence != _BESIDE_PERSONAL_DATA}
        if Sensitivity.POSTAL_ADDRESS in kinds and kinds & _ONLY_PEOPLE_HAVE and not self._is_of_places():
            for path, name, _ in self._open():
                if words.COORDINATE.search(name):
                    yield path, Suspicion(Sensitivity.POSTAL_ADDRESS, "Coordinates beside people's addresses")

    def _special_categories(self) -> Iterator[tuple[FieldPath, Suspicion]]:
        if self._is_of_individuals():
            is_of_patients = self._has(words.PATIENT_KEY.search)
            for path, name, values in self._open():
                if suspicion := _special_category(name, values):
                    yield path, suspicion
                elif is_of_patients and words.OF_A_PATIENT.search(name):
                    yield path, Suspicion(Sensitivity.HEALTH, "It says what was found or done for a patient")


def _is_lone_name(text: str) -> bool:
    return checks.could_be_name(text) and " " not in text and text[0].isupper()


def _names_people(
    name: str, values: Sequence[str], beside_personal_data: bool, beside_sex: bool
) -> str | None:
    if words.ABOUT.search(name):
        return None
    if words.PERSON_NAME.search(name):
        unnumbered = [value.rstrip(digits) for value in values]  # Namesakes are told apart as Smith2.
        return NAME_SAYS_SO if passing(checks.could_be_name, unnumbered, NEARLY_ALL) else None
    if beside_sex and words.MAYBE_PERSON_NAME.search(name):
        values = [" ".join(word.rstrip(digits) for word in value.split()) for value in values]
    if words.NAME_OF_A_THING.search(name) or not passing(checks.could_be_name, values, NEARLY_ALL):
        return None
    parts = [words.words_of(value).split() for value in values]
    known = sum(not words.GIVEN_NAMES.isdisjoint(part) for part in parts)
    full_names = sum(len(part) in _WORDS_OF_A_FULL_NAME for part in parts) >= NEARLY_ALL * len(values)
    several = full_names and known >= _FEWEST_GIVEN_NAMES
    if words.MAYBE_PERSON_NAME.search(name):
        is_likely = known >= SOME * len(values) or (
            several and known >= FEW * len(values) and (beside_sex or words.PEOPLE.search(name))
        )
        if not is_likely and beside_personal_data and not passing(str.islower, values, HALF):  # As packages'.
            return _BESIDE_PERSONAL_DATA
    elif words.PEOPLE.search(name) or name.endswith(" by"):
        is_likely = known >= MANY * len(values) or (several and known >= SOME * len(values))
    elif name == _UNNAMED and known >= max(_FEWEST_UNNAMED_GIVEN_NAMES, SOME * len(values)):
        is_likely = True
    else:
        is_likely = several and known >= (MANY if name.endswith("name") else HALF) * len(values)
    return f"{known} of {len(values)} distinct sampled values hold a common given name" if is_likely else None


def _special_category(name: str, values: Sequence[str]) -> Suspicion | None:
    if words.TALLY.search(name) or words.ORGANISATION.search(name):
        return None
    for kind, names, terms in (
        (Sensitivity.ETHNICITY, words.ETHNICITY, words.ETHNIC_GROUPS),
        (Sensitivity.RELIGION, words.RELIGION, words.RELIGIONS),
        (Sensitivity.HEALTH, words.HEALTH, words.ILLNESSES),
    ):
        if names.search(name):
            return Suspicion(kind, "The name says so, and the rows are about individuals")
        share = MANY if words.MAYBE_SPECIAL.search(name) else MOST
        count = passing(terms.search, values, share) if values else 0
        if count >= _FEWEST_CATEGORIES and not words.COLOUR.search(name):
            evidence = f"{count} of {len(values)} distinct sampled values are terms for it"
            return Suspicion(kind, f"{evidence}, and the rows are about individuals")
    return None
