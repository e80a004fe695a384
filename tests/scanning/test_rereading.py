import os


def test_a_new_classifier_reads_only_its_own_files_again(scan, write, tmp_path):
    write("stock.dat", "1,Oslo\n2,Lima\n")
    orders = write("orders.csv", "id,city\n1,Oslo\n")
    catalog, settings = tmp_path / "x.catalog", tmp_path / "settings.toml"
    scan("--catalog", catalog)
    before = orders.stat()
    orders.write_text("no,town\n1,Oslo\n")  # With its size and time kept, only reading it would show this.
    os.utime(orders, ns=(before.st_atime_ns, before.st_mtime_ns))
    settings.write_text(
        '[[classifier]]\nname = "s"\nfiles = "*.dat"\nheader = false\ncolumns = ["n", "place"]'
    )

    datasets = scan("--settings", settings, source=catalog)["datasets"]

    assert [[field["name"] for field in each["fields"]] for each in datasets] == [
        ["id", "city"],
        ["n", "place"],
    ]


def test_a_full_scan_finds_a_file_replaced_with_its_size_and_time_kept(scan, run, write, tmp_path):
    orders, catalog = write("orders.csv", "id,city\n1,Oslo\n"), tmp_path / "x.catalog"
    scan("--catalog", catalog)
    before = orders.stat()
    orders.write_text("id,town\n1,Oslo\n")
    os.utime(orders, ns=(before.st_atime_ns, before.st_mtime_ns))

    assert scan(source=catalog)["datasets"][0]["fields"][1]["name"] == "city"
    assert scan("--full", source=catalog)["datasets"][0]["fields"][1]["name"] == "town"
    assert "town" in run("diff", catalog)[1]
