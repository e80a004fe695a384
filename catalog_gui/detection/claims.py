"""The files that the steward's patterns take."""

from collections.abc import Iterable

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.partitions import partition_period
from catalog_gui.detection.sorting import Sorted
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.matching import Matcher


def claim_by_patterns(found: Sorted, patterns: Iterable[Pattern], inventory: Inventory) -> list[Draft]:
    matchers = [
        (pattern.name, Matcher(pattern, inventory.root_name, inventory.bucket_path))
        for pattern in patterns
        if pattern.enabled
    ]
    if not matchers:
        return []
    taken: dict[tuple[int, str], tuple[list[File], list[File], list[File]]] = {}

    def claim(files: list[File], kind: int) -> list[File]:
        left = []
        for file in files:
            for number, (_, matcher) in enumerate(matchers):
                match = matcher.match(file.member.entry.path)
                if match is None:
                    continue
                key = number, match.entity
                if kind == 0 and key not in taken:
                    taken[key] = [], [], []
                if key in taken:
                    member = (
                        replace(file.member, partition=match.partition) if match.partition else file.member
                    )
                    if member.period is None and match.partition:
                        member = replace(member, period=partition_period(match.partition))
                    taken[key][kind].append(replace(file, member=member) if match.partition else file)
                    break
            else:
                left.append(file)
        return left

    found.data, found.empty, found.damaged = (
        claim(found.data, 0),
        claim(found.empty, 1),
        claim(found.damaged, 2),
    )
    return [
        Draft(
            Basis.PATTERN,
            ("pattern", matchers[number][0], entity),
            files,
            entity,
            title=matchers[number][0],
            empty=tuple(empty),
            damaged=tuple(damaged),
        )
        for (number, entity), (files, empty, damaged) in taken.items()
    ]


def claim_archive_members(found: Sorted) -> list[Draft]:
    """With a member pattern, the members that were read are those that it picked."""

    def split(files: list[File]) -> tuple[list[File], list[File]]:
        inside = [file for file in files if file.member.entry.in_archive]
        return inside, [file for file in files if not file.member.entry.in_archive]

    members, found.data = split(found.data)
    if not members:
        return []
    (empty, found.empty), (damaged, found.damaged) = split(found.empty), split(found.damaged)
    return [Draft(Basis.MEMBER_PATTERN, ("members",), members, empty=tuple(empty), damaged=tuple(damaged))]
