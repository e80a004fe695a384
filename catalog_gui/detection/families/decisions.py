"""One decision for each family, round by round: one dataset, several, or ask."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin, joined
from catalog_gui.detection.families import candidates
from catalog_gui.detection.families.evidence import CAUTIONS, Evidence, fitted_model, strongest_sign
from catalog_gui.detection.families.family import ANY, DEEP_SLOT, SLOT, Family, Slot, Unit
from catalog_gui.detection.families.rules import ruling
from catalog_gui.detection.schemas.links import Links
from catalog_gui.detection.sheets import LIKE_SHEETS
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.settings import FamilyRule

Judge = Callable[[Evidence], float]

# Scores. Between the first and the last, what was decided is also put to the steward.
SURELY_SEVERAL, ONE, SURELY_ONE = -2.0, 0.0, 1.0
PART_IS_ONE = 1.0  # Among a family's many parts, some look like one dataset by chance.
_FEW = 3  # So do families of no more members than this, whose columns differ.
_LIKE_VARIANTS = 0.6  # Families that share this many of their variants get one decision.
_VARIANTS_COMPARED = 16
_FAMILIES_COMPARED = 3  # For each variant.
_DEEPEST_SUBFAMILY = 3
_SCHEMAS_KEPT = 12
_MOST_COPIES = 4  # Of one folder. More folders than this with an equal file are entities that share it.
_FILES_COMPARED = 3  # Of each member, for copies.
_TELLING_SIZE = 1 << 16  # Larger files have no digest, and seldom have one name and size by chance.
_BY_RULE = "you said that they are one"


def by_fitted_model(facts: Evidence) -> float:
    return fitted_model().score(facts)


@dataclass
class CloseCall:
    """Like families that were decided on little evidence."""

    families: list[Family]
    merged: list[Draft]  # For each family its dataset, or nothing if they were left apart.
    score: float

    @property
    def doubt(self) -> float:
        """The chance that the decision is wrong."""
        one = 1 / (1 + math.exp(-self.score))
        return 1 - one if self.merged else one


def decide(
    drafts: list[Draft], rules: Sequence[FamilyRule], digests: Mapping[str, str], judge: Judge
) -> tuple[list[Unit], list[CloseCall]]:
    """The datasets that these series make."""
    units = list(map(Unit.of, drafts))
    rounds = _Rounds(units, rules, digests, judge)
    units = rounds.take(candidates.by_columns(units), units)
    kin = candidates.kindred(units)
    related = rounds.take(candidates.by_name(kin), list(chain.from_iterable(kin)))
    namesakes = candidates.namesakes(related, rounds.standing())
    for depth in candidates.folder_depths(namesakes):
        namesakes = rounds.take(candidates.by_folder(namesakes, depth), namesakes)
    if places := {unit.place for unit in (*related, *namesakes) if unit.series > 1}:
        # A merged family is a member like any other, so names are looked at again.
        related = [unit for unit in dict.fromkeys(related + namesakes) if not unit.absorbed]
        again = candidates.by_name(candidates.kindred([unit for unit in related if unit.place in places]))
        related = rounds.take(
            (each for each in again if any(unit.series > 1 for unit in each.members)), related
        )
        kin = candidates.kindred(related)
    rounds.take(candidates.by_several(kin), [])
    rounds.take(candidates.by_sheet_name(rounds.standing()), [])
    return rounds.standing(), rounds.close_calls


class _Rounds:
    def __init__(
        self, units: list[Unit], rules: Sequence[FamilyRule], digests: Mapping[str, str], judge: Judge
    ) -> None:
        self.units = list(units)  # Some may have been absorbed since.
        self._has_absorbed = False
        self.close_calls: list[CloseCall] = []
        self._rules, self._digests, self._judge = rules, digests, judge
        self._series = units

    @cached_property
    def _neighbours(self) -> dict[str, list[Unit]]:
        return grouped(self._series, lambda unit: unit.place)

    def standing(self) -> list[Unit]:
        """Those that are no part of another. Not to be asked during a round."""
        if self._has_absorbed:
            self.units, self._has_absorbed = [unit for unit in self.units if not unit.absorbed], False
        return self.units

    def take(self, found: Iterable[Family], among: list[Unit]) -> list[Unit]:
        """Decides one round's families, and then the parts of those that are not merged.

        Returns what has become of the units that they were found among.
        """
        families, before = list(found), len(self.units)
        not_one: list[Family] = []
        for depth in range(_DEEPEST_SUBFAMILY + 1):
            bar = PART_IS_ONE if depth else ONE
            unmerged = [
                left for like in _like_families(families) for left in self._decide(like, bar, not_one)
            ]
            parts = (part for family in unmerged for part in candidates.subfamilies(family))
            families = list({tuple(part.members): part for part in parts if _is_whole(part)}.values())
        for family in not_one:
            _keep_apart(family)
        made = self.units[before:]
        return [unit for unit in among if not unit.absorbed] + made if made else among

    def _decide(self, like: list[Family], bar: float, not_one: list[Family]) -> list[Family]:
        """Returns those that are not merged."""
        unruled, unmerged = [], []
        for family in filter(_is_whole, like):
            rule = ruling(self._rules, family)
            if rule and rule.datasets == "one":
                self._merge(family, _BY_RULE)
            elif rule is None and not (self._rules and _was_kept_apart(family)):
                unruled.append(family)
            else:
                unmerged.append(family)
                if rule and rule.datasets == "each":
                    _keep_apart(family)
                elif rule:
                    not_one.append(family)  # Its parts may still be merged in this round.
        return unmerged + (self._weigh(unruled, bar) if unruled else [])

    def _weigh(self, like: list[Family], bar: float) -> list[Family]:
        """Merges them all or none, and returns those that are left."""
        facts = [Evidence(family, self._neighbours.get(family.home, ())) for family in like]
        weighed = spread(facts)
        score = sum(map(self._judge, weighed)) / len(weighed)
        are_copies = 2 * sum(_are_copies(each.family, self._digests) for each in weighed) >= len(weighed)
        if are_copies and like[0].slot is not Slot.NAME and len(like[0].members) <= _MOST_COPIES:
            return like
        first = like[0]
        if first.slot is not Slot.NONE and len(first.members) <= _FEW and not first.has_one_set_of_columns:
            bar = PART_IS_ONE
        if score > bar and not any(caution(each) for each in weighed for caution in CAUTIONS):
            merged = [self._merge(each.family, strongest_sign(each)) for each in facts]
            if score < SURELY_ONE:
                self.close_calls.append(CloseCall(like, merged, score))
            return []
        if score > SURELY_SEVERAL and not are_copies:
            self.close_calls.append(CloseCall(like, [], score))
        return like

    def _merge(self, family: Family, sign: str) -> Draft:
        for unit in family.members:
            unit.absorbed = True
        self._has_absorbed = True
        self.units.append(_merged(family, sign))
        return self.units[-1].draft


def _is_whole(family: Family) -> bool:
    return not any(unit.absorbed for unit in family.members)


def _are_copies(family: Family, digests: Mapping[str, str]) -> bool:
    """Whether most members have a file that another has too, so that a merge would count rows twice."""

    def content(file: File) -> Hashable:
        entry = file.member.entry
        return digests.get(entry.path) or (
            entry.size if entry.size >= _TELLING_SIZE else entry.path,
            entry.name,
        )

    held = [
        {
            (content(file), file.member.period, file.table.sheet)
            for file in unit.draft.files[:_FILES_COMPARED]
            if file.table.row_count != 0
        }
        for unit in family.sample
    ]
    uses = Counter(chain.from_iterable(held))
    return 2 * sum(any(uses[each] > 1 for each in own) for own in held) > len(held)


def _keep_apart(family: Family) -> None:
    for unit in family.members:
        unit.ruled_apart |= {family}


def _was_kept_apart(family: Family) -> bool:
    """Whether it would join two that the steward parted."""
    rulings = [ruled for unit in family.members for ruled in unit.ruled_apart]
    return len(set(rulings)) < len(rulings)


def _like_families(families: list[Family]) -> list[list[Family]]:
    """`*/matches.csv` and `*/history.csv` of the same players belong together. The largest come first."""
    links = Links[Family]()
    holders: dict[str, list[tuple[Family, set[str]]]] = {}
    for family in families if len(families) > 1 else ():
        own = family.some_variants(_VARIANTS_COMPARED)
        earlier = dict(each for variant in own for each in holders.get(variant, ())[-_FAMILIES_COMPARED:])
        for other, theirs in earlier.items():
            if len(own & theirs) >= _LIKE_VARIANTS * max(len(own), len(theirs)):
                links.join((other, family))
        for variant in own:
            holders.setdefault(variant, []).append((family, own))
    sheets = (family for family in families if family.slot is Slot.NONE)
    for of_one_workbook in grouped(sheets, lambda family: family.outline).values():
        links.join(of_one_workbook)
    largest_first = sorted(families, key=lambda family: -len(family.members))
    return [each for like in grouped(largest_first, links.leader).values() for each in _without_overlap(like)]


def _without_overlap(like: list[Family]) -> list[list[Family]]:
    """Two parts of one family may share members, and then only one of them can be merged."""
    held: set[Unit] = set()
    groups: list[list[Family]] = [[]]
    for family in like:
        if held.isdisjoint(family.members):
            groups[0].append(family)
            held.update(family.members if len(like) > 1 else ())
        else:
            groups.append([family])
    return groups


def _merged(family: Family, sign: str) -> Unit:
    drafts = [unit.draft for unit in family.members]
    files = joined([draft.files for draft in drafts])
    first = drafts[0]
    place = family.place.replace(DEEP_SLOT, ANY).replace(SLOT, ANY)
    terms = tuple(ANY if term == SLOT else term for term in family.terms)
    sheet_key = LIKE_SHEETS if family.slot is Slot.SHEET else first.sheet_key
    if family.slot is Slot.NONE:
        identity = first.identity
    elif family.slot is Slot.NAME and ANY not in place:
        folder = place if files[0].folder.partition else files[0].folder.path
        identity = Identity(Origin.SIBLINGS, folder, None, first.identity.format, (first.sheet_key or "",))
    else:
        sheet = () if sheet_key is None else (sheet_key,)
        identity = Identity(Origin.SHAPE, place, "".join(terms), first.identity.format, sheet)
    draft = Draft(
        {Slot.NONE: Basis.SERIES, Slot.SHEET: first.basis}.get(family.slot, Basis.FAMILY),
        identity,
        files,
        sheet_key=sheet_key,
        empty=tuple([file for draft in drafts if draft.empty for file in draft.empty]),
        damaged=tuple([file for draft in drafts if draft.damaged for file in draft.damaged]),
        silent=frozenset().union(*[draft.silent for draft in drafts if draft.silent]),
        sign=sign,
    )
    schemas = list(dict.fromkeys(schema for unit in family.sample for schema in unit.schemas))
    series = 1 if family.slot is Slot.NONE else sum([unit.series for unit in family.members])
    ruled = frozenset().union(*[unit.ruled_apart for unit in family.members if unit.ruled_apart])
    return Unit(
        draft,
        place,
        "".join(terms),
        schemas[:_SCHEMAS_KEPT],
        series,
        terms,
        is_merged=True,
        ruled_apart=ruled,
    )
