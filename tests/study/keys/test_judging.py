import json
import shutil

import pytest

from tests.study.keys.shop import joins_in, keys_in, table, write_shop

ORDERS = "orders.customer_id > customers.id"


@pytest.fixture
def say(write, study, run, catalog):
    """Runs a command on the catalog of the studied shop."""
    write_shop(write)
    study()

    def say(command, *arguments, on=catalog):
        status, output, errors = run(command, on, *arguments)
        assert status == 0, errors
        return output

    return say


def test_a_verdict_on_a_join_outlasts_studies_until_it_is_undone(say, study):
    assert "(confirmed; 98% match, 2 orphan rows)" in say("join", "orders", "customers", "confirm")
    assert joins_in(study("--again"))[ORDERS]["status"] == "confirmed"

    say("join", "orders", "customers", "reject")
    assert ORDERS not in joins_in(study("--again"))
    assert "orders.customer_id -> customers.id (rejected" in say("joins", "customers")

    say("join", "orders", "customers", "undo")
    assert joins_in(study())[ORDERS]["status"] == "proposed"


def test_a_join_added_by_hand_is_measured_by_the_next_study(say, study):
    assert "not measured yet" in say("join", "orders", "products", "confirm", "--on", "quantity=product_id")
    say("join", "products", "customers", "confirm", "--on", "price=id")

    joins = joins_in(study())

    assert joins["orders.quantity > products.product_id"]["match"] == 1
    assert joins["products.price > customers.id"]["orphans"] == 10


def test_a_key_can_be_rejected_and_another_set(say, study):
    say("key", "orders", "reject")
    assert keys_in(study())["orders"] == []

    say("key", "orders", "confirm", "customer_id", "order_id")
    assert keys_in(study())["orders"] == ["customer_id", "order_id"]

    say("key", "orders", "confirm", "order_id")
    (key,) = json.loads(say("joins", "orders", "--json"))["keys"]
    assert (key["fields"], key["standing"]) == (["order_id"], "confirmed")


def test_a_confirmed_join_follows_a_moved_folder_and_a_respelled_column(say, write, lake, scan, catalog):
    say("join", "orders", "customers", "confirm")
    (lake / "shop").rename(lake / "store")
    scan(source=catalog)
    write("store/customers.csv", (lake / "store/customers.csv").read_text().replace("id,", "ID,"))

    assert joins_in(scan(source=catalog))["orders.customer_id > customers.ID"]["status"] == "confirmed"


def test_a_join_to_a_dataset_that_is_gone_is_kept_until_it_returns(say, lake, scan, catalog, tmp_path):
    say("join", "orders", "customers", "confirm")
    shutil.move(lake / "shop/customers.csv", tmp_path)

    without = scan(source=catalog)
    shutil.move(tmp_path / "customers.csv", lake / "shop")

    assert ORDERS not in joins_in(without)
    assert "join of id" in without["findings"][0]["message"]
    assert joins_in(scan(source=catalog))[ORDERS]["status"] == "confirmed"


def test_a_merge_brings_a_colleagues_verdicts_and_tells_where_they_differ(say, scan, catalog, tmp_path):
    theirs = shutil.copy(catalog, tmp_path / "theirs.catalog")
    say("join", "order_lines", "products", "confirm", on=theirs)
    say("join", "orders", "customers", "reject", on=theirs)
    say("join", "orders", "customers", "confirm")

    told = say("merge", theirs)

    joins = joins_in(scan(source=catalog))
    assert joins["order_lines.product_id > products.product_id"]["status"] == "confirmed"
    assert (joins[ORDERS]["status"], "rejected" in told) == ("confirmed", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("join", "orders", "products", "confirm"), "name the columns with --on"),
        (("join", "orders", "products", "confirm", "--on", "sku"), 'orders has no column "sku"'),
        (("join", "orders", "orders", "confirm", "--on", "order_id"), "can't refer to itself"),
        (("key", "orders", "confirm", "order_id", "order_id"), "each only once"),
    ],
)
def test_a_wrong_call_names_its_cause(write, scan, run, catalog, arguments, cause):
    write("orders.csv", table("order_id,total", [(1, 2.5)]))
    write("products.csv", table("product_id,label", [(1, "a")]))
    scan("--catalog", catalog)

    status, _, errors = run(arguments[0], catalog, *arguments[1:])

    assert (status, cause in errors) == (2, True)
