import os


def test_reading_every_file_again_finds_a_file_that_looks_unchanged(shop, lake, settle):
    file = lake / "sales/customers.csv"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"name", b"firm", 1))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    shop.menus.full_rescan.trigger()
    settle(shop.document)

    customers = next(dataset for dataset in shop.document.catalog.datasets if dataset.name == "customers")
    assert "firm" in [field.name for field in customers.fields]
