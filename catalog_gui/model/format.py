"""All that the program knows of a format. `formats/known.py` lists them."""

from catalog_gui.model.value import Value


class Format(Value, frozen=True, kw_only=True):
    name: str  # In catalogs and JSON, so it never changes.
    title: str
    icon: str  # One of the Material Design Icons.
    color: int  # Its place in the theme's series of colours.
    media_type: str | None = None  # Only one that IANA has registered.

    suffixes: tuple[str, ...] = ()  # A file with one of these that is not in the format is damaged.
    shared_suffixes: tuple[str, ...] = ()  # Other kinds of file have these too.
    # An expression for its first bytes, with no capturing group. Where it has none, the suffix decides.
    magic: bytes = b""
    companions: tuple[str, ...] = ()  # How the names end of the files beside it that its reader opens.

    # Readers, as `module:function` below `catalog_gui.formats`, imported when the first such file is met.
    # Text formats have none here, since their content decides: see `formats/text_formats.py`.
    read: str = ""  # (file, origin) -> tables
    rows: str = ""  # (file, table, origin) -> batches

    table_word: str = "table"  # What `Table.sheet` names.
    several_tables: bool = False  # A file's tables are known by their names, even if it has only one.
    typed_by_values: bool = False  # It declares no types, so a file with no rows says nothing of them.
    sparse: bool = False  # A record may leave a field out, so a missing field is no change of schema.
    read_whole: bool = False  # A scan's time grows with the file's size.
    in_lakehouses: bool = False  # Delta, Iceberg and Hudi tables keep their rows in such files.

    # Code that reads the stream `source` into the frame `part`. {query} and {encoding} are filled in.
    pandas: str | None = None
    pandas_module: str | None = None  # What that code imports.
    pandas_needs_a_file: bool = False  # It reads the path `file`, and no stream.
    hive: str | None = None  # What follows STORED AS.
    spark_package: str | None = None  # What a Spark session needs in order to read it.
