from catalog_gui.lakehouse.logs import find_tables
from catalog_gui.model.files import FileEntry


def found(*paths):
    tables = find_tables([FileEntry(path) for path in paths])
    return [(table.folder, table.format, table.log_folder, len(table.entries)) for table in tables]


def test_tables_are_found_by_their_logs_at_any_depth():
    assert found(
        "b/t/metadata/v2.metadata.json",
        "b/t/metadata/snap-1.avro",
        "b/t/data/x.parquet",
        "a/_delta_log/00000000000000000000.json",
        "a/_delta_log/_sidecars/x.parquet",
    ) == [("a", "delta", "a/_delta_log", 2), ("b/t", "iceberg", "b/t/metadata", 2)]
    assert found("_delta_log/00000000000000000000.json") == [("", "delta", "_delta_log", 1)]


def test_folders_that_only_look_like_logs_are_no_tables():
    assert not found(
        "old_delta_log/0.json", "a/metadata/survey.metadata.json", "my_metadata/v1.metadata.json"
    )


def test_a_macs_shadow_of_a_log_is_no_table():
    assert not found("__MACOSX/t/_delta_log/._00000000000000000000.json")


def test_a_table_with_both_logs_is_one_delta_table():
    assert [table[1] for table in found("t/_delta_log/0.json", "t/metadata/v1.metadata.json")] == ["delta"]
