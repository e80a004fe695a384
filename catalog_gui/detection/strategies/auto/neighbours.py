"""Sorts files by shape, and corrects the shapes with what only their neighbours can show."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from msgspec.structs import replace

from catalog_gui.detection.drafts import File, joined
from catalog_gui.detection.schemas.compare import column_keys
from catalog_gui.model.files import nearest_of
from catalog_gui.model.period import Period
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.word_lists.months import DOUBTFUL_MONTHS
from catalog_gui.paths import vocabulary
from catalog_gui.paths.dates import period_in, within
from catalog_gui.paths.partitions import folder_at
from catalog_gui.paths.random_ids import words_without_ids
from catalog_gui.paths.shapes import Shape, shape_in, shape_of
from catalog_gui.paths.tokens import Kind, folded, folder_name, pieces, words_of

Shapes = dict[Shape, list[File]]

HUDI_SHAPE = "/.hoodie/"
_CURRENT = "current"
_LETTERS_OF_A_CODE = 2
_CODE = re.compile(r"[A-Z]{1,2}\d{5,}\.")
_LETTER_AND_DIGIT = re.compile(r"(?<![^\W_])([A-Za-z])(\d)(?![^\W_])")


def by_shape(files: Iterable[File]) -> Shapes:
    shapes: Shapes = {}
    folder, words, group = None, None, []
    for file in files:
        if file.folder is not folder or file.name.words != words:
            folder, words = file.folder, file.name.words
            group = shapes.setdefault(shape_in(folder, file.name), [])
        group.append(file)
    return shapes


def reshape(shapes: Shapes) -> None:
    _move(shapes, _random_folder_moves(shapes))
    _move(shapes, _random_name_moves(shapes))
    if any(len(files) > 1 for files in shapes.values()):  # The rest only add files to a series.
        for moves_in in (_stray_moves, _current_moves, _code_moves, _counter_moves):
            _move(shapes, moves_in(shapes))


def _move(shapes: Shapes, moves: dict[Shape, Shape]) -> None:
    leaving = {old: shapes.pop(old) for old in moves}
    for new, olds in grouped(moves, moves.__getitem__).items():
        shapes[new] = joined([shapes.get(new, []), *(leaving[old] for old in olds)])


def hudi_shapes(files: Iterable[File], tables: set[str]) -> tuple[Shapes, list[File]]:
    """One for each Hudi table, all of whose folders are partitions, and the files that are in none."""
    table_at = cache(lambda folder: nearest_of(folder, tables))
    by_table = grouped(files, lambda file: table_at(file.folder.path))
    others = by_table.pop(None, [])
    return {(f"{table}{HUDI_SHAPE}", ""): joined([own]) for table, own in by_table.items()}, others


def _random_folder_moves(shapes: Shapes) -> dict[Shape, Shape]:
    """Folders such as `runs/x7Kq2mZp`, each of which would otherwise be a shape of its own."""
    names: dict[str, dict[str, str]] = {}  # By the shape above: each folder's name, and its shape.
    hashed: dict[str, set[str]] = {}  # Likewise, those whose ids are plain from the name alone.
    seen = set()
    for files in shapes.values():
        if files[0].folder.shape not in seen:
            seen.add(files[0].folder.shape)
            for path in {file.folder.path: None for file in spread(files, 3)}:
                for above, name, own in _folders_above(path):
                    if folder_name(name).has_id:
                        hashed.setdefault(above, set()).add(name)
                    if own != above:
                        names.setdefault(above, {})[name] = own
    new_shapes = {
        children[name]: f"{above}{words}/" if words else above
        for above, children in names.items()
        if len(children) > 1 or above in hashed
        for name, words in words_without_ids(children, sorted(hashed.get(above, ()))).items()
    }
    moves = {}
    for shape in shapes if new_shapes else ():
        folder_shape = shape[0]
        for end in reversed([slash.end() for slash in re.finditer("/", folder_shape)]):
            if (new := new_shapes.get(folder_shape[:end])) is not None:
                moves[shape] = (new + folder_shape[end:], shape[1])
                break
    return moves


def _folders_above(path: str) -> Iterable[tuple[str, str, str]]:
    while path:
        above, _, name = path.rpartition("/")
        if "=" not in name:
            yield folder_at(above).shape, name, folder_at(path).shape
        path = above


def _random_name_moves(shapes: Shapes) -> dict[Shape, Shape]:
    moves = {}
    by_folder: dict[str, Shapes] = defaultdict(dict)
    for shape, files in shapes.items():
        by_folder[shape[0]][shape] = files
    for folder_shape, neighbours in by_folder.items():
        if len(neighbours) == 1 or all(
            len(files) == 1 and files[0].name.is_bare for files in neighbours.values()
        ):
            continue
        names = {files[0].member.entry.name: shape for shape, files in neighbours.items() if shape[1]}
        hashed = [
            file.member.entry.name
            for files in neighbours.values()
            if files[0].name.has_id or len(files) > 1
            for file in spread(files)
            if file.name.has_id
        ]
        for name, words in words_without_ids(names, hashed).items():
            if words != names[name][1]:
                moves[names[name]] = (folder_shape, words)
    return moves


def _code_moves(shapes: Shapes) -> dict[Shape, Shape]:
    """Station `A0000253928` among `01001099999` and `72503014732`: the letter is part of its number."""
    moves = {}
    for (folder_shape, words), files in shapes.items():
        if 0 < len(words) <= _LETTERS_OF_A_CODE and _CODE.match(name := files[0].member.entry.name):
            numbered = shapes.get((folder_shape, ""), [])
            as_long = [file for file in spread(numbered) if len(file.member.entry.name) == len(name)]
            if len(numbered) > len(files) and _has_columns_of(files[0], as_long):
                moves[folder_shape, words] = (folder_shape, "")
    return moves


def _counter_moves(shapes: Shapes) -> dict[Shape, Shape]:
    """`W9` goes with `W10`, though by itself only one of them reads as a week, a quarter or a well."""
    moves = {}
    for shape, files in shapes.items():
        if len(files) > 1:
            for found in _LETTER_AND_DIGIT.finditer(path := files[0].path):
                start, end = path[: found.end(1)], path[found.end() :]
                home = shape_of(f"{start}10{end}")
                tenth = re.compile(rf"{re.escape(start)}\d\d(?!\d)")
                if home != shape and any(tenth.match(file.path) for file in spread(shapes.get(home, []))):
                    moves[shape] = home
    return moves


def _stray_moves(shapes: Shapes) -> dict[Shape, Shape]:
    """Files of a dated series that carry a word more: `Sales Mar 2024 signed`, `vendas_out_2024`."""
    dated = {shape for shape, files in shapes.items() if len(files) > 1 and files[0].member.period}
    folders = {folder for folder, _ in dated}
    periods: dict[Shape, list[Period]] = {}
    moves = {}
    for shape, files in shapes.items() if dated else ():
        if shape[0] not in folders or not shape[1]:
            continue
        first = files[0]
        text = first.member.entry.name
        if any(month in shape[1] for month in DOUBTFUL_MONTHS):
            home = (
                shape[0],
                "".join(word for word in words_of(text) if word not in DOUBTFUL_MONTHS),
            )
            if home != shape and home in dated and any(file.name.has_month for file in spread(shapes[home])):
                files[:] = map(_with_doubtful_month, files)
                moves[shape] = home
                continue
        if first.path != files[-1].path or not first.name.date_spans or not first.member.period:
            continue
        own, extra = _words_around_date(text, first.name.date_spans[-1][1])
        home = (shape[0], own)
        if extra and home in dated and _has_columns_of(first, shapes[home]):
            if home not in periods:
                periods[home] = sorted({period for file in shapes[home] if (period := file.member.period)})
            if _fills_a_gap(first.member.period, periods[home]) or vocabulary.DOUBTFUL_MARKS.issuperset(
                extra
            ):
                files[:] = (replace(file, name=replace(file.name, marked=True)) for file in files)
                moves[shape] = home
    return moves


def _current_moves(shapes: Shapes) -> dict[Shape, Shape]:
    """`rankings_current` is to `rankings_2023` and `rankings_2024` what `rankings_latest` is."""
    moves = {}
    for home, series in [(shape, files) for shape, files in shapes.items() if len(files) > 1]:
        shape = home[0], home[1] + _CURRENT
        if shape not in shapes:
            continue
        file, *others = shapes[shape]
        if not (others or file.name.date_spans) and _has_columns_of(file, series):
            shapes[shape] = [replace(file, name=replace(file.name, marked=True))]
            moves[shape] = home
    return moves


def _fills_a_gap(period: Period, held: list[Period]) -> bool:
    """`sales_2025_forecast` after 2024 fills none, and nor does `sales_2024_total` among months."""
    place = bisect_left(held, period)
    return 0 < place < len(held) and held[place] != period and held[place].grain is period.grain


def _words_around_date(text: str, date_end: int) -> tuple[str, list[str]]:
    words = [piece for piece in pieces(text) if piece.kind is Kind.WORD]
    before = "".join(text[piece.start : piece.end] for piece in words if piece.start < date_end)
    return folded(before), [
        folded(text[piece.start : piece.end]) for piece in words if piece.start >= date_end
    ]


def _has_columns_of(file: File, series: list[File]) -> bool:
    if file.member.table is None:
        return False
    columns = column_keys(file.table.schema)
    return any(other.member.table and column_keys(other.table.schema) == columns for other in spread(series))


def _with_doubtful_month(file: File) -> File:
    period = within(file.folder.period, period_in(file.member.entry.name, doubtful_months=True))
    return replace(file, member=replace(file.member, period=period))
