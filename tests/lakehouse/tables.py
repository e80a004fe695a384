from catalog_gui.lakehouse.logs import find_tables, read_log
from catalog_gui.lakehouse.rows import live_rows
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.registry import source_for


def log_of(root):
    source = source_for(str(root))
    (table,) = find_tables([entry for entry in source.list() if isinstance(entry, FileEntry)])
    return read_log(source, table)


def rows_of(root):
    source, log = source_for(str(root)), log_of(root)
    assert log.problem is None
    batches = [batch for file in log.files for batch in live_rows(source, log, FileEntry(file.path))]
    return in_order(row for batch in batches for row in batch.to_pylist())


def in_order(rows):
    return sorted(rows, key=lambda row: next(iter(row.values())))


def outline(log):
    return [(field.name, field.type) for field in log.schema.fields]
