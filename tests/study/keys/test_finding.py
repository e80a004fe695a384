import json
import os
import random
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog_gui.study.hashing import cell_hashes
from catalog_gui.study.keys import search
from catalog_gui.study.keys.tally import Tally, overlap
from tests.study.keys.shop import joins_in, keys_in, table, write_shop

ORDERS = "orders.customer_id > customers.id"


def test_keys_and_joins_are_found_with_their_orphans_and_a_count_is_no_join(write, study):
    write_shop(write)

    found = study()

    assert keys_in(found) == {
        "customers": ["id"],
        "order_lines": ["order_id", "line_no"],
        "orders": ["order_id"],
        "products": ["product_id"],
    }
    figures = {
        name: (j["match"], j["orphans"], j["exact"], j["status"]) for name, j in joins_in(found).items()
    }
    assert figures == {
        ORDERS: (0.98, 2, True, "proposed"),
        "order_lines.order_id > orders.order_id": (1, 0, True, "proposed"),
        "order_lines.product_id > products.product_id": (1, 0, True, "proposed"),
    }


def test_a_join_holds_across_formats_and_types_and_zero_stands_for_none(write, lake, study):
    pq.write_table(pa.table({"team_id": [str(n) for n in range(1, 9)]}), lake / "teams.parquet")
    rows = [{"game_id": n, "homeTeamId": float(n % 9) if n % 10 else None} for n in range(1, 41)]
    write("games.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    assert {name: join["orphans"] for name, join in joins_in(study()).items()} == {
        "games.homeTeamId > teams.team_id": 0
    }


def test_numbers_from_one_do_not_join_unrelated_folders_but_telling_codes_do(write, study):
    write_shop(write)
    write(
        "gym/visits.csv",
        table("visit_id,customer_id,country", ((n, 1 + n % 9, f"C{n % 7}X") for n in range(40))),
    )
    write("gym/rooms.csv", table("room_id,area", ((n, 2.5) for n in range(5))))
    write("shop/countries.csv", table("code,area", ((f"C{n}X", n * 1.5) for n in range(12))))

    assert [name for name in joins_in(study()) if "visits" in name] == ["visits.country > countries.code"]


def test_a_key_of_two_columns_is_joined_in_place_of_its_parts(write, study, run, catalog):
    write("parts.csv", table("part_id,weight", ((n, 0.5) for n in range(1, 11))))
    offers = [(part, seller) for part in range(1, 11) for seller in (part, part + 1)]
    write("offers.csv", table("part_id,seller_id,price", ((*offer, 1.5) for offer in offers)))
    write("sales.csv", table("sale_id,part_id,seller_id", ((n, *offers[n % 20]) for n in range(1, 2001))))

    joins = joins_in(study())

    assert {name: join["exact"] for name, join in joins.items()} == {
        "offers.part_id > parts.part_id": True,
        "sales.part_id+seller_id > offers.part_id+seller_id": False,
    }
    run("join", catalog, "sales", "offers", "confirm")
    assert [join["exact"] for join in study()["relationships"]] == [True, True]


def test_a_key_that_holds_every_pair_does_not_take_the_place_of_its_parts(write, study):
    write("sizes.csv", table("size_id,width", ((n, 0.5) for n in range(1, 5))))
    write("colours.csv", table("colour_id,hue", ((n, 1.5) for n in range(1, 6))))
    write("stock.csv", table("size_id,colour_id,price", ((1 + n % 4, 1 + n // 4, 2.5) for n in range(20))))
    write("shirts.csv", table("shirt_id,size_id,colour_id", ((n, 1 + n % 4, 1 + n % 5) for n in range(50))))

    assert [name for name in joins_in(study()) if name.startswith("shirts")] == [
        "shirts.colour_id > colours.colour_id",
        "shirts.size_id > sizes.size_id",
    ]


def test_a_subtype_is_joined_by_telling_ids_and_not_by_numbers_from_one(write, study):
    ids = random.Random(1).sample(range(10**6), 30)
    write("sights.csv", table("sight_id,fee", ((n, 1.5) for n in ids)))
    write("museums.csv", table("museum_id,area", ((n, 2.5) for n in ids[:9])))
    write("buses.csv", table("bus_id,fare", ((n, 3.5) for n in range(1, 31))))
    write("guides.csv", table("guide_id,wage", ((n, 4.5) for n in range(1, 9))))

    assert list(joins_in(study())) == ["museums.museum_id > sights.sight_id"]


def test_a_superior_is_found_in_the_same_dataset(write, study):
    write(
        "staff.csv",
        table("staff_id,reports_to,floor", ((n, n // 3 or None, 1 + n % 3) for n in range(1, 20))),
    )

    assert list(joins_in(study())) == ["staff.reports_to > staff.staff_id"]


def test_a_duplicate_in_the_last_row_refutes_a_key_but_a_repeated_row_does_not(write, lake, study):
    count = 1_100_000  # More than are held to choose the candidates.
    ids = np.append(np.arange(count), 7)
    pq.write_table(pa.table({"event_id": ids, "kind": np.append(ids[:-1] % 2, 0)}), lake / "events.parquet")
    write("towns.csv", table("town_id,size", [(1, 2.5), (2, 3.5), (3, 2.5), (1, 2.5)]))

    keys = keys_in(study())

    assert (keys["events"] != ["event_id"], keys["towns"]) == (True, ["town_id"])


def test_all_columns_together_are_no_key_where_rows_repeat(write, study):
    write("cases.csv", table("district,cases", [("Anjou", "<5"), ("Anjou", 9), ("Dorval", 9), ("Dorval", 9)]))

    assert keys_in(study()).get("cases", []) == []


def test_a_copy_takes_no_join_from_its_original(write, lake, study):
    write_shop(write)
    write(
        "shop/Copy of customers.csv",
        (lake / "shop/customers.csv").read_text().replace("id,town", '"id",town'),
    )

    assert [name for name in joins_in(study()) if "customers" in name] == [ORDERS]


def test_figures_go_when_the_files_change_and_come_back_with_the_next_study(write, study, scan, catalog):
    write_shop(write)
    study()
    write("shop/customers.csv", table("id,town", ((n, "Bern") for n in (*range(1, 31), 999))))

    assert joins_in(scan(source=catalog))[ORDERS]["match"] is None
    assert joins_in(study())[ORDERS]["orphans"] == 1


def test_a_declared_join_is_measured(lake, study):
    with closing(sqlite3.connect(lake / "zoo.db")) as database, database:
        database.execute("CREATE TABLE pens (a INTEGER PRIMARY KEY, size REAL)")
        database.execute("CREATE TABLE animals (b INTEGER PRIMARY KEY, weight REFERENCES pens)")
        database.executemany("INSERT INTO pens VALUES (?, 1.5)", [(1,), (2,)])
        database.executemany("INSERT INTO animals VALUES (?, ?)", [(1, 1), (2, 2), (3, 2), (4, 5)])

    (join,) = study()["relationships"]

    assert (join["status"], join["match"], join["orphans"]) == ("confirmed", 0.75, 1)


def hashes_kept(values):
    """Those of the values whose hash, or its upper half, is in any file of the program's."""
    home = Path(os.environ["CATALOG_GUI_HOME"])
    files = [file.read_bytes() for file in home.rglob("*") if file.is_file()]
    halves = (cell_hashes(pa.array(values)) >> np.uint64(32)).astype("<u4")
    return [
        value for value, half in zip(values, halves, strict=True) if any(half.tobytes() in f for f in files)
    ]


def test_a_join_on_personal_data_is_found_and_no_hash_of_it_is_kept(write, study):
    emails = [f"kim{n}@example.com" for n in range(20)]
    write("members.csv", table("email,fee", ((email, 1.5) for email in emails)))
    write("letters.csv", table("letter_id,email", ((n, emails[n % 20]) for n in range(60))))

    assert joins_in(study())["letters.email > members.email"]["orphans"] == 0
    assert hashes_kept(emails) == []


def test_tagging_a_column_clears_its_hashes_at_once_and_its_join_stays(write, study, run, catalog):
    codes = [f"K-{n * 7}" for n in range(20)]
    write("cases.csv", table("case_code,fee", ((code, 1.5) for code in codes)))
    write("visits.csv", table("visit_id,case_code", ((n, codes[n % 20]) for n in range(60))))
    study()
    assert hashes_kept(codes) == codes

    for name in ("cases", "visits"):
        assert run("annotate", catalog, name, "--field", "case_code", "--tag", "phi")[0] == 0

    assert hashes_kept(codes) == []
    assert list(joins_in(study())) == ["visits.case_code > cases.case_code"]
    assert hashes_kept(codes) == []


def test_a_column_meets_a_bounded_number_of_keys_however_many_datasets_there_are(write, study, monkeypatch):
    compared = []
    monkeypatch.setattr(search, "overlap", lambda *both: compared.append(1) or overlap(*both))
    write("regions.csv", table("region_id,area", ((n, 0.5) for n in range(1, 6))))
    names = [f"{a}{b}{c}" for a in "bdgkp" for b in ("al", "or", "um") for c in ("ta", "ve", "xi", "zo")]
    for number, name in enumerate(names):
        rows = ((n, 1 + n % 5, number + 0.5) for n in range(1, 20))
        write(
            f"{name}.csv", table(f"id,region_id,{name}_a,{name}_b,{name}_c", ((*r, r[2], r[2]) for r in rows))
        )

    assert len(joins_in(study())) == len(names)
    assert len(compared) < 3 * len(names)


@pytest.mark.parametrize("seed", range(8))
def test_orphans_are_counted_exactly_or_called_an_estimate_that_is_near(seed):
    chance = random.Random(seed)
    keys = chance.sample(range(1, 10**6), 5000)
    skewed = chance.choices(keys, [1 / rank for rank in range(1, 5001)], k=40_000)
    orphans = chance.randrange(2000)
    values = skewed + [-2 - n for n in range(orphans)]
    chance.shuffle(values)

    def kept(numbers, capacity):
        hashes = cell_hashes(pa.array(numbers))
        tally = Tally(capacity, hashes[:1])
        for start in range(1, len(hashes), 7000):
            tally.add(hashes[start : start + 7000])
        return tally.kept()

    whole, sampled = (overlap(kept(values, capacity), kept(keys, 10**4)).match for capacity in (10**5, 512))

    assert (whole.rows, whole.orphans, whole.exact) == (len(values), orphans, True)
    assert not sampled.exact
    assert sampled.rate == pytest.approx(whole.rate, abs=0.02)


@pytest.mark.parametrize("also_as_json", [False, True])
def test_a_column_named_for_a_dataset_and_its_column_joins_by_that(write, study, also_as_json):
    titles = [f"Office of {letter * 3}" for letter in "abcdefghijklmnopqrst"]
    write("books/divisions.csv", table("code,account_title", enumerate(titles, 100)))
    costs = [(titles[n % 15], n + 0.5) for n in range(90)]
    write("books/costs/costs.csv", table("division_title,amount", costs))
    if also_as_json:  # That makes no neighbourhood of their folder.
        write("books/costs/costs.json", json.dumps([{"who": who, "sum": -cost} for who, cost in costs]))

    joins = joins_in(study())

    name = "costs (csv)" if also_as_json else "costs"
    assert joins[f"{name}.division_title > divisions.account_title"]["status"] == "proposed"
