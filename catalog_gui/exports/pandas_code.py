"""Python code that loads a dataset's rows into the pandas frame `df`."""

from catalog_gui.exports.batches import Batch, batches_of
from catalog_gui.exports.globs import exact_glob
from catalog_gui.exports.locations import address, exact_names, is_remote
from catalog_gui.exports.pandas_readers import INDENT, reading_lines
from catalog_gui.exports.partition_columns import PartitionColumn, partition_columns
from catalog_gui.exports.python_source import call, code_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member

_DECOMPRESSED = {
    "gzip": "gzip.open(source)",
    "bz2": "bz2.open(source)",
    "xz": "lzma.open(source)",
}


def pandas_blocks(catalog: Catalog, dataset: Dataset) -> list[str]:
    if dataset.log:
        return [_table(catalog, dataset)]
    batches, partitions = batches_of(dataset), partition_columns(dataset)
    if batches[0].dialect is None:
        batches = _joined(batches)
    blocks, loops = [_root(catalog)], []
    for number, batch in enumerate(batches, 1):
        name = "read" if len(batches) == 1 else f"read_{number}"
        blocks.append(_function(catalog, batch, name, partitions))
        loops.append(_loop(catalog, batch, name))
    keys = [column.key for column in partitions]
    columns = [field.name for field in dataset.fields] + keys
    found = dict.fromkeys([(c.field or c.stored).name for batch in batches for c in batch.columns] + keys)
    order = (
        "" if len(batches) == 1 and list(found) == columns and not keys else call(".reindex", columns=columns)
    )
    parts = "parts = " + "\nparts += ".join(loops)
    return [*blocks, f"{parts}\ndf = pd.concat(parts, ignore_index=True){order}"]


def _joined(batches: list[Batch]) -> list[Batch]:
    """Files that describe themselves need only one reader, unless it must rename columns."""
    if len({tuple(reading_lines(batch)) for batch in batches}) > 1:
        return batches
    members = sorted(
        (member for batch in batches for member in batch.members), key=lambda each: each.entry.path
    )
    return [batches[0]._replace(members=members)]


def _table(catalog: Catalog, dataset: Dataset) -> str:
    place = code_of(address(catalog, dataset.folder))
    if dataset.format == "delta":
        return f"df = DeltaTable({place}).to_pandas(engine={code_of('datafusion')})"
    return (
        f"df = StaticTable.from_metadata({code_of(_iceberg_metadata(catalog, dataset))}).scan().to_pandas()"
    )


def _iceberg_metadata(catalog: Catalog, dataset: Dataset) -> str:
    """The newest of the table's metadata files."""
    folder = f"{dataset.log.log_folder}/" if dataset.log else ""
    files = [
        file.path
        for file in catalog.unassigned
        if file.path.startswith(folder) and ".metadata.json" in file.path
    ]
    return address(catalog, max(files, key=lambda path: (len(path), path), default=dataset.folder))


def _root(catalog: Catalog) -> str:
    if is_remote(catalog):
        place = address(catalog, "").removeprefix("s3://")
        return f"s3 = pyarrow.fs.S3FileSystem()\nroot = PurePosixPath({code_of(place)})"
    return f"root = Path({code_of(address(catalog, ''))})"


def _function(catalog: Catalog, batch: Batch, name: str, partitions: list[PartitionColumn]) -> str:
    in_archives = any(member.entry.in_archive for member in batch.members)
    content = "s3.open_input_file(str(file)).read()" if is_remote(catalog) else "file.read_bytes()"
    lines = [
        f"source = unpack(io.BytesIO({content}), names)" if in_archives else f"source = io.BytesIO({content})"
    ]
    if batch.compression:
        by_arrow = f"io.BytesIO(pyarrow.input_stream(source, {code_of(batch.compression)}).read())"
        lines.append(f"source = {_DECOMPRESSED.get(batch.compression, by_arrow)}")
    lines += reading_lines(batch)
    lines += [
        f"part[{code_of(column.key)}] = {_partition_value(column, batch.members, in_archives)}"
        for column in partitions
    ]
    header = f"def {name}(file{', *names' if in_archives else ''}):"
    return f"\n{INDENT}".join([header, *lines, "return part"])


def _partition_value(column: PartitionColumn, members: list[Member], in_archives: bool) -> str:
    if column.depth:
        value = f"file.parts[-{column.depth}]" + (
            f".removeprefix({code_of(column.prefix)})" if column.prefix else ""
        )
        return f"int({value})" if column.is_number else value
    texts = {"/".join(exact_names(member.entry)): column.value_in(member) for member in members}
    values = {path: int(text) if text and column.is_number else text for path, text in texts.items()}
    path = "file.relative_to(root).as_posix()"
    return code_of(values, INDENT) + (f'["/".join([{path}, *names])]' if in_archives else f"[{path}]")


def _loop(catalog: Catalog, batch: Batch, function: str) -> str:
    names = [exact_names(member.entry) for member in batch.members]
    paths, inner = [path for path, *_ in names], {tuple(below) for _, *below in names}
    if len(inner) > 1:
        return f"[{function}(root / path, *names) for path, *names in {code_of(names)}]"
    rest = "".join(f", {code_of(name)}" for name in inner.pop())
    if len(paths) == 1:
        return f"[{function}(root / {code_of(paths[0])}{rest})]"
    if not is_remote(catalog) and (glob := exact_glob(catalog, paths)):
        return f"[{function}(file{rest}) for file in sorted(root.glob({code_of(glob)}))]"
    return f"[{function}(root / path{rest}) for path in {code_of(paths)}]"
