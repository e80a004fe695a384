"""A copy whose name gained a word, in any language, goes back to its series. Only its bytes can tell."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from itertools import chain, islice, takewhile

from msgspec.structs import replace

from catalog_gui.detection.copies.rivals import may_be_marked
from catalog_gui.detection.drafts import Draft, File, joined
from catalog_gui.model.sequences import grouped

_MOST_TRIED = 200  # Where more files than this are equal, their bytes tell nothing of which is whose copy.


def with_strays_taken_in(drafts: list[Draft], digests: Mapping[str, str]) -> list[Draft]:
    """Without the drafts that hold nothing but such copies of one dated series' files."""
    if not digests:
        return drafts

    # One file rules out nearly every draft, which saves counting all the digests of a large lake.
    suspects = [draft for draft in drafts if draft.files and not (draft.empty or draft.damaged)]
    suspects = _of_repeated_files(suspects, digests, tried=1)
    suspects = _of_repeated_files(suspects, digests, tried=None)
    if not suspects:
        return drafts
    wanted = {digests[file.path] for draft in suspects for file in draft.files}
    dated = [
        (draft, file)
        for draft in drafts
        if len(draft.files) > 1
        for file in draft.files
        if file.member.period and digests.get(file.path) in wanted and file.table.row_count != 0
    ]
    equal = grouped(dated, lambda pair: _content(pair[1], digests))
    of_period = grouped(dated, lambda pair: (_content(pair[1], digests), pair[1].member.period))

    def home_of(stray: Draft, file: File) -> tuple[Draft, File] | None:
        content = _content(file, digests)
        period = file.member.period
        for draft, original in islice(
            chain(of_period.get((content, period), ()), equal.get(content, ())), _MOST_TRIED
        ):
            if draft.files and draft is not stray and is_named_after(file, original):
                return draft, original
        return None

    for stray in suspects:
        found = list(filter(None, takewhile(bool, map(partial(home_of, stray), stray.files))))
        if len(found) == len(stray.files) and len({draft for draft, _ in found}) == 1:
            home = found[0][0]
            copies = (
                replace(original, member=replace(file.member, copy_of=original.path))
                for file, (_, original) in zip(stray.files, found, strict=True)
            )
            home.files, stray.files = joined([home.files, copies]), []
    return [draft for draft in drafts if draft.files]


def _of_repeated_files(drafts: list[Draft], digests: Mapping[str, str], tried: int | None) -> list[Draft]:
    """Those of which each of the first files has rows, and the same bytes as some other file."""
    wanted = {digests.get(file.path) for draft in drafts for file in draft.files[:tried]}
    counts: Counter[str | None] = Counter(filter(wanted.__contains__, digests.values() if wanted else ()))
    return [
        draft
        for draft in drafts
        if all(
            counts[digests.get(file.path)] > 1 and file.table.row_count != 0 for file in draft.files[:tried]
        )
    ]


def is_named_after(copy: File, original: File) -> bool:
    """`sales_2025-03 — копия` or `sales_current` beside it, or the same name in a folder such as `backup`."""
    # The date in `sales_2025-03 (conflicted copy 2025-04-02)` is that of the copying.
    has_remark = copy.path.startswith(f"{original.path.rpartition('.')[0]} (")
    if copy.member.period not in (None, original.member.period) and not has_remark:
        return False
    words, folder = original.name.words, original.folder
    if copy.folder.path == folder.path:
        return bool(words) and copy.name.words != words and words in copy.name.words
    below = copy.folder.shape.removeprefix(folder.shape)
    return copy.name.words == words and copy.folder.shape.startswith(folder.shape) and may_be_marked(below)


def _content(file: File, digests: Mapping[str, str]) -> tuple[str, str | None]:
    return digests[file.path], file.table.sheet
