from catalog_gui.model.settings import Settings
from catalog_gui.scanning.scan import read_root
from catalog_gui.sources.local import LocalSource
from tests.scanning.faulty_source import finish

ORDERS = "id,city,total\n1,Oslo,5\n2,Lima,7\n"


def opened(lake, limit):
    inventory = finish(read_root(LocalSource(str(lake)), Settings(files_per_folder=limit)))
    return [each.entry.path for each in inventory.readings if each.tables and not each.tables[0].assumed]


def test_only_the_ends_of_each_series_are_read(write, lake):
    for number in range(1, 13):
        write(f"orders_{number}.csv", ORDERS)
    for month in ("Jan", "Feb", "Mar", "Apr"):
        write(f"stock {month} 2025.csv", "sku,count\na,1\n")

    assert opened(lake, 2) == ["orders_1.csv", "orders_12.csv", "stock Apr 2025.csv", "stock Jan 2025.csv"]


def test_a_sampled_dataset_has_all_its_files_and_says_that_it_was_sampled(write, scan, tmp_path):
    for day in range(1, 10):
        write(
            f"orders_2025-01-0{day}.csv", ORDERS if day < 7 else "id,city,total,tax\n1,Oslo,5,1\n2,Lima,7,2\n"
        )
    catalog = tmp_path / "x.catalog"

    (dataset,) = scan("--files-per-folder", 2, "--catalog", catalog)["datasets"]

    assert (len(dataset["files"]), dataset["unopened_files"], dataset["row_count"]) == (9, 7, None)
    assert [field["name"] for field in dataset["fields"]] == ["id", "city", "total", "tax"]
    (whole,) = scan("--files-per-folder", 100, source=catalog)["datasets"]
    assert (whole["id"], whole["row_count"]) == (dataset["id"], 18)


def test_where_neither_end_can_be_read_the_rest_is(write, lake):
    for number in range(1, 5):
        write(f"orders_{number}.csv", ORDERS if number in (2, 3) else b"PAR1\0\0\0\0\0\0\0\0\0\0")

    assert opened(lake, 2) == ["orders_2.csv", "orders_3.csv"]
