"""What the steward can set. The names are those of the settings file."""

from collections.abc import Sequence
from typing import Literal

import msgspec

from catalog_gui.model.schema import FieldType

Strategy = Literal["auto", "folders", "parts", "similarity"]
OnChange = Literal["update", "add-columns", "keep"]
Risk = Literal["high", "medium", "low"]
CheckKind = Literal["not-null", "unique", "range", "allowed-values", "join", "least-rows", "due-by"]
DataHubEnvironment = Literal[
    "PROD", "DEV", "TEST", "QA", "UAT", "STG", "PRE", "EI", "NON_PROD", "CORP", "RVW", "PRD", "TST", "SIT",
    "SBX", "SANDBOX", "CERT",
]  # fmt: skip
StatedFormat = Literal["csv", "json", "xml", "excel"]  # Those whose layout is open to a classifier's word.


class _Section(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Pattern(_Section, frozen=True):
    name: str
    expression: str
    enabled: bool = True


class Rule(_Section, frozen=True):
    """A merge, a split or a new name: what it matches is one dataset."""

    name: str
    match: tuple[str, ...]
    sheet: str | None = None
    snapshots: bool = False  # Each period holds all the rows, so only the newest counts.


def overruled(rules: Sequence[Rule]) -> list[tuple[Rule, Rule]]:
    """Each with the later one that gives the very same files another name."""
    last = {(rule.match, rule.sheet): rule for rule in rules}
    return [(rule, later) for rule in rules if (later := last[rule.match, rule.sheet]).name != rule.name]


class Placement(_Section, frozen=True):
    """Where a table lies among the rows of a text file or a sheet. What is not stated is guessed."""

    skip_rows: int | None = None  # Above the header, empty ones included.
    header: bool | None = None
    header_rows: int | None = None
    footer_rows: int | None = None  # Filled rows below the data.
    only_records: bool | None = None  # Subtotals and headings among the rows are left out, even if unproven.
    ignore: bool | None = None  # On a sheet, or among several: it is no table.
    all_columns: bool | None = None  # What stands beside it belongs to it.
    side_by_side: bool | None = None  # An empty column parts two tables.

    @property
    def says_where(self) -> bool:
        return self.skip_rows is not None or self.header is not None or self.header_rows is not None


class FamilyRule(_Section, frozen=True):
    """The steward's word on like files whose paths differ in one place."""

    match: tuple[str, ...]  # Outlines such as `counties/results_{}`.
    # With `several` their parts are still judged by the evidence, and with `each` no two are merged.
    datasets: Literal["one", "several", "each"] = "one"
    columns: tuple[str, ...] = ()  # Only files that have these.
    same_columns: bool = False  # Only those among them whose columns are exactly the same.


class Classifier(_Section, frozen=True):
    """The steward's word on how to read some files."""

    name: str
    format: StatedFormat | None = None
    files: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    widths: tuple[int, ...] = ()  # Of the columns of fixed-width text. The last runs to the end of the line.
    encoding: str | None = None
    header: bool | None = None
    columns: tuple[str, ...] = ()
    skip_rows: int | None = None
    header_rows: int | None = None
    footer_rows: int | None = None
    only_records: bool | None = None
    tables: dict[str, Placement] = {}  # For single sheets, or tables of a file that has several, by name.
    sheets: tuple[str, ...] = ()
    types: dict[str, FieldType] = {}
    records: str | None = None
    row_tag: str | None = None
    day_first: bool | None = None  # Settles dates such as 01/02/2024 where no value does.
    year_first: bool | None = None  # Settles 24/01/31.
    decimal_comma: bool | None = None  # Settles 1.250 and 1,250.
    first_year: dict[str, int] = {}  # By column: of the hundred in which its two-digit years lie.
    words_as_missing: dict[str, bool] = {}  # By column: it holds numbers, and all else in it is missing.

    def placement(self, table: str | None = None) -> Placement:
        """What it says of all tables, and over that, of the one with this name."""
        whole = Placement(self.skip_rows, self.header, self.header_rows, self.footer_rows, self.only_records)
        own = self.tables.get(table or "")
        return msgspec.structs.replace(whole, **msgspec.to_builtins(own)) if own else whole


class PersonalDataRule(_Section, frozen=True):
    """The steward's own kind of personal data. A column must fit all that is stated."""

    name: str
    columns: tuple[str, ...] = ()  # Names, in which `*` stands for anything.
    values: str | None = None  # An expression for whole values.
    risk: Risk = "medium"


class Check(_Section, frozen=True):
    """What the steward demands of each delivery of a dataset."""

    dataset: str  # Its name or its id.
    kind: CheckKind
    columns: tuple[str, ...] = ()
    min: int | float | str | None = None  # A number, or a date in ISO 8601.
    max: int | float | str | None = None
    allowed: tuple[bool | int | float | str, ...] = ()
    to: str | None = None  # The dataset that a join refers to.
    to_columns: tuple[str, ...] = ()
    rows: int | None = None
    time: str | None = None  # Local, as 06:30.
    days: int = 0  # After the last day of the delivery's period.
    # These outrank the names, so that a check follows a dataset that is renamed.
    id: str | None = None
    to_id: str | None = None


class Login(_Section, frozen=True):
    """Who an owner is in DataHub."""

    name: str  # As the catalog has it.
    login: str  # Or `group:` and a group's name.


class Answer(_Section, frozen=True):
    """Keeps a question from being asked again, and keeps what it changed so that it can be taken back."""

    question: str  # Its id.
    yes: bool
    message: str = ""
    added: "Settings | None" = None
    removed: "Settings | None" = None


class Settings(_Section, frozen=True):
    strategy: Strategy = "auto"
    similarity_threshold: float = 0.7
    patterns: tuple[Pattern, ...] = msgspec.field(default=(), name="pattern")  # The first match wins.
    rules: tuple[Rule, ...] = msgspec.field(default=(), name="dataset")  # The newest is last, and wins.
    families: tuple[FamilyRule, ...] = msgspec.field(default=(), name="family")
    classifiers: tuple[Classifier, ...] = msgspec.field(default=(), name="classifier")
    answers: tuple[Answer, ...] = msgspec.field(default=(), name="answer")
    personal_data: tuple[PersonalDataRule, ...] = ()
    checks: tuple[Check, ...] = msgspec.field(default=(), name="check")
    newest_version: tuple[str, ...] = ()  # Globs: in their datasets, only a file's newest version counts.
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    follow_links: bool = False  # Wherever they lead.
    link_targets: tuple[str, ...] = ()  # The folders and files outside the root that links may lead to.
    archive_pattern: str | None = None
    member_pattern: str | None = None
    matched_only: bool = False
    prefix: str = ""
    database: str | None = None
    publisher: str | None = None
    licence: str | None = None  # One of `LICENCES`, or a web address.
    environment: DataHubEnvironment = "PROD"
    logins: tuple[Login, ...] = msgspec.field(default=(), name="login")
    path_separator: str = "/"
    on_change: OnChange = "update"
    files_per_folder: int | None = None
    # These hold for one run, and a catalog does not save them.
    date: str | None = None
    jobs: int | None = None
    scheduler: str | None = None
