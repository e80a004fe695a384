import csv

ROWS = [[f"{fruit}{end}", f"red{end}", f"round{end}"] for fruit in ("fig", "pear", "plum") for end in "xyz"]


def test_parts_of_only_text_lose_no_row_to_a_header(run, tmp_path):
    folder = tmp_path / "lake" / "fruit"
    folder.mkdir(parents=True)
    for part in range(3):
        (folder / f"part-0000{part}.csv").write_text("".join(f"{','.join(row)}\n" for row in ROWS[part::3]))

    run("scan", folder.parent, "--catalog", tmp_path / "lake.catalog")
    run("extract", tmp_path / "lake.catalog", "fruit", tmp_path / "out.csv")

    header, *rows = csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    assert header[:3] == ["column_1", "column_2", "column_3"]
    assert sorted(row[:3] for row in rows) == ROWS
