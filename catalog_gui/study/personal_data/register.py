"""The register of personal data: each column that was found or tagged, by risk, and what was not checked."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from catalog_gui.content.sensitive.tags import PUBLIC_TAG, REJECTED_PREFIX, Sensitivity
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Suspect
from catalog_gui.model.files import FailureKind
from catalog_gui.model.notes import NoteEdit, is_mask
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.settings import PersonalDataRule, Risk
from catalog_gui.model.titles import titled_path
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted

Decision = Literal["proposed", "accepted", "rejected"]
RISKS: tuple[Risk, ...] = get_args(Risk)

_KINDS = {kind.tag: kind for kind in Sensitivity}
_SPECIAL = frozenset({Sensitivity.HEALTH, Sensitivity.ETHNICITY, Sensitivity.RELIGION})
_OPENS_DOORS = frozenset(
    {
        Sensitivity.NATIONAL_ID,
        Sensitivity.CARD_NUMBER,
        Sensitivity.IBAN,
        Sensitivity.PASSWORD,
        Sensitivity.SECRET_KEY,
    }
)
_REACHES_SOMEONE = frozenset({Sensitivity.EMAIL, Sensitivity.PHONE})
_SAYS_WHO = frozenset({*_REACHES_SOMEONE, Sensitivity.PERSON_NAME, Sensitivity.NATIONAL_ID})
_NOT_LOOKED_INTO = {
    FailureKind.UNREADABLE: "It can't be read",
    FailureKind.UNSUPPORTED: "Its format is not read",
    FailureKind.NOT_DATA: "It holds no table",
    FailureKind.FILTERED: "Your settings leave it out",
}


class RegisterEntry(Value, frozen=True, kw_only=True):
    dataset: Dataset
    field: FieldPath
    tags: tuple[str, ...]  # All that the field has now.
    tag: str  # The one that was proposed, or else the steward's own.
    kind: str  # In words.
    reason: str
    decision: Decision
    risk: Risk
    why_risk: str

    @property
    def column(self) -> str:
        return ".".join(titled_path(self.dataset, self.field))


class Unchecked(Value, frozen=True):
    place: str
    reason: str
    dataset: Dataset | None = None


def tag_of_rule(rule: PersonalDataRule) -> str:
    return "pii:" + "-".join(re.findall(r"\w+", rule.name.casefold()) or ["own"])


def sensitive_tags(dataset: Dataset) -> dict[FieldPath, str]:
    """Of the fields that were found or tagged, and not rejected."""
    return {each.field: each.tag for each, _, decision in _judged(dataset) if decision != "rejected"}


def register_of(catalog: Catalog, datasets: Sequence[Dataset]) -> list[RegisterEntry]:
    """The highest risk first, and within it the datasets with the most rows. The rejected come last."""
    rules = {tag_of_rule(rule): rule for rule in reversed(catalog.personal_data_rules)}
    entries = []
    for dataset in datasets:
        judged = list(_judged(dataset))
        beside = {each.tag for each, _, decision in judged if decision != "rejected"}
        for suspect, field, decision in judged:
            kind, rule = _KINDS.get(suspect.tag), rules.get(suspect.tag)
            risk, why = (rule.risk, "your rule says so") if rule else _risk(kind, beside - {suspect.tag})
            entries.append(
                RegisterEntry(
                    dataset=dataset,
                    field=suspect.field,
                    tags=field.tags,
                    tag=suspect.tag,
                    kind=rule.name if rule else kind.label if kind else suspect.tag,
                    reason=suspect.reason,
                    decision=decision,
                    risk=risk,
                    why_risk=why,
                )
            )
    return sorted(
        entries,
        key=lambda each: (
            each.decision == "rejected",
            RISKS.index(each.risk),
            -(each.dataset.row_count or each.dataset.row_estimate or 0),
        ),
    )


def register_summary(entries: Sequence[RegisterEntry]) -> str:
    standing = [each for each in entries if each.decision != "rejected"]
    if not standing:
        return "No personal data was found."
    datasets = counted(len({each.dataset.id for each in standing}), "dataset")
    high = sum(each.risk == "high" for each in standing)
    return f"Personal data is likely in {counted(len(standing), 'column')} of {datasets}" + (
        f", {high:,} at high risk." if high else "."
    )


def decided(entries: Sequence[RegisterEntry], decision: Decision) -> list[NoteEdit]:
    """A decision is a tag, so it is shared, merged and undone as all notes are."""
    edits = []
    for entry in entries:
        if entry.decision != decision:
            rejection = REJECTED_PREFIX + entry.tag
            kept = [tag for tag in entry.tags if tag != rejection and not is_mask(tag)]
            added = {"accepted": [entry.tag], "rejected": [rejection], "proposed": []}[decision]
            edits.append(NoteEdit(entry.dataset.id, entry.field, "tags", (*kept, *added)))
    return edits


def unchecked_in(
    catalog: Catalog, datasets: Sequence[Dataset], folder: str | None, root: str | None = None
) -> list[Unchecked]:
    """With the files in no dataset that lie in the folder, if one is given."""
    unchecked = [
        Unchecked(catalog.shown_path(dataset.root, dataset.place) or dataset.name, reason, dataset)
        for dataset in datasets
        if (reason := _why_unchecked(dataset))
    ]
    if folder is not None:
        prefix = f"{folder}/" if folder else ""
        for kind, why in _NOT_LOOKED_INTO.items():
            files = (file for file in catalog.unassigned if file.kind is kind and not file.is_empty)
            unchecked += (
                Unchecked(catalog.shown_path(f.root, f.path), f"{why}: {f.reason}.")
                for f in files
                if f.path.startswith(prefix) and root in (None, f.root)
            )
    return unchecked


def _why_unchecked(dataset: Dataset) -> str | None:
    studied = dataset.studied
    if studied is None:
        return "It is new or has changed, and has not been studied since."
    if studied.problem:
        return studied.problem
    if studied.sampled:
        return f"It is over 1 GB, so only {counted(studied.rows, 'row')} were read."
    if dataset.snapshots and (older := len(dataset.members) - len(dataset.current_members)):
        return f"Only its newest snapshot was read, and not its {counted(older, 'older file')}."
    return None


def _judged(dataset: Dataset) -> Iterator[tuple[Suspect, Field, Decision]]:
    suspects = {suspect.field: suspect for suspect in dataset.suspects}
    for path, field in walk_fields(dataset.fields):
        suspect = suspects.get(path)
        if field.tags and (mask := next(filter(is_mask, field.tags), None)):
            yield suspect or Suspect(path, mask, "It is tagged so"), field, "accepted"
        elif suspect:
            is_rejected = PUBLIC_TAG in field.tags or REJECTED_PREFIX + suspect.tag in field.tags
            yield suspect, field, "rejected" if is_rejected else "proposed"


def _risk(kind: Sensitivity | None, other_tags: set[str]) -> tuple[Risk, str]:
    others = {_KINDS.get(tag) for tag in other_tags}
    if kind in _OPENS_DOORS:
        return "high", "it could be used for fraud or to break in"
    if kind in _SPECIAL:
        if others & _SAYS_WHO:
            return "high", "it is a special category, beside columns that say who is meant"
        return "medium", "it is a special category, but no column was found that says who is meant"
    if kind in _REACHES_SOMEONE:
        return "medium", "it lets a person be contacted"
    if kind is None:
        return "medium", "it was tagged by hand"
    if others & _SAYS_WHO or (kind is Sensitivity.PERSON_NAME and others):
        return "medium", "together with other columns, it tells about a known person"
    return "low", "by itself it tells little about a person"
