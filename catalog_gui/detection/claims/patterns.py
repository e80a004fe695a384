"""The files that the steward's patterns take."""

from collections.abc import Iterable

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin, joined
from catalog_gui.detection.triage import Sorted
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.settings import Pattern
from catalog_gui.paths.partitions import partition_period
from catalog_gui.patterns.matching import Matcher

_Entity = tuple[int, str]  # The number of the pattern, and the name that it gives.


def claim_by_patterns(found: Sorted, patterns: Iterable[Pattern], inventory: Inventory) -> list[Draft]:
    matchers = [
        (pattern.name, Matcher(pattern, inventory.root_name, inventory.bucket_path))
        for pattern in patterns
        if pattern.enabled
    ]
    if not matchers:
        return []

    def by_entity(files: list[File]) -> dict[_Entity | None, list[File]]:
        result: dict[_Entity | None, list[File]] = {}
        for file in files:
            for number, (_, matcher) in enumerate(matchers):
                if match := matcher.match(file.member.entry.path):
                    result.setdefault((number, match.entity), []).append(_in_partition(file, match.partition))
                    break
            else:
                result.setdefault(None, []).append(file)
        return result

    data, empty, damaged = by_entity(found.data), by_entity(found.empty), by_entity(found.damaged)
    drafts = []
    for entity, files in data.items():
        if entity:
            title, name = matchers[entity[0]][0], entity[1]
            draft = Draft(Basis.PATTERN, Identity(Origin.PATTERN, details=(title, name)), files, name, title)
            draft.empty, draft.damaged = tuple(empty.pop(entity, ())), tuple(damaged.pop(entity, ()))
            drafts.append(draft)
    found.data, found.empty, found.damaged = (
        data.get(None, []),
        joined(empty.values()),
        joined(damaged.values()),
    )
    return drafts


def _in_partition(file: File, captured: Partition) -> File:
    if not captured:
        return file
    period = file.member.period or partition_period(captured)
    return replace(file, member=replace(file.member, partition=captured, period=period))


def claim_archive_members(found: Sorted) -> list[Draft]:
    """With a member pattern, the members that were read are those that it picked."""

    def split(files: list[File]) -> tuple[list[File], list[File]]:
        inside = [file for file in files if file.member.entry.in_archive]
        return inside, [file for file in files if not file.member.entry.in_archive]

    members, found.data = split(found.data)
    if not members:
        return []
    (empty, found.empty), (damaged, found.damaged) = split(found.empty), split(found.damaged)
    return [
        Draft(
            Basis.MEMBER_PATTERN,
            Identity(Origin.MEMBERS),
            members,
            empty=tuple(empty),
            damaged=tuple(damaged),
        )
    ]
