"""What a catalog stores of where notes belong. See `store/records.py`."""

from catalog_gui.store.records import EntryRecord, Record


class StayRecord(Record):
    subject: str
    since: int = 0
    until: int | None = None
    question: str | None = None


class TrailPartRecord(Record):
    dataset: str
    trail: tuple[StayRecord, ...]
    tables: tuple[tuple[str, str | None], ...] = ()


class FieldRenameRecord(Record):
    subject: str
    old: tuple[str, ...]
    new: tuple[str, ...]
    epoch: int
    shared: bool = False
    question: str | None = None


class FormerFileRecord(Record):
    entry: EntryRecord
    sheet: str | None = None
    rows: int | None = None
    digest: str | None = None
    trail: int = 0


class FormerDatasetRecord(Record, kw_only=True):
    id: str
    key: str
    name: str
    epoch: int = 0
    heading: tuple[tuple[str, str], ...] = ()
    files: tuple[FormerFileRecord, ...] = ()
    trails: tuple[tuple[StayRecord, ...], ...] = ()
    merged_into: str | None = None
    root: str = ""


class EditRecord(Record):
    """As a data dictionary carries it."""

    id: str
    subject: str
    field: tuple[str, ...]
    key: str
    value: str | None
    author: str
    time: str
    replaces: tuple[str, ...] = ()
