import pytest


@pytest.fixture
def find(write, record, annotate, ask):
    write("crm/customers.csv", "customer_id,Straße,discount %,old_customer_id_hash\n1,a,2,x\n")
    write("shop/orders.csv", "id,CustomerID,größe,café\n1,2,3,4\n")
    write("shop/events.jsonl", '{"address": {"city": "a"}, "n": 1}\n' * 2)
    record()
    annotate(
        "orders", "--description", 'What\'s sold (net), 100% "final"', "--tag", "finance", "--owner", "Ada"
    )
    annotate("events", "--field", "address.city", "--description", "Where the buyer lives", "--tag", "pii")
    return lambda *words: [(hit["dataset"], hit["field"]) for hit in ask("search", "--", *words)["hits"]]


@pytest.mark.parametrize("words", [("customer", "id"), ("customer id",), ("customerid",), ("CUSTOMER-ID",)])
def test_a_name_is_found_however_its_words_are_joined(find, words):
    hits = find(*words)
    assert set(hits[:2]) == {("customers", "customer_id"), ("orders", "CustomerID")}
    assert ("customers", "old_customer_id_hash") in hits


def test_names_paths_and_notes_are_all_searched(find):
    assert find("custom")[0] == ("customers", None)
    assert find("crm") == [("customers", None)]
    assert find("finance") == find("sold") == find("ada") == [("orders", None)]
    assert find("buyer") == find("pii") == find("address.city") == [("events", "address.city")]
    assert find("orders", "id")[0] == ("orders", "id")
    assert find("strasse") == [("customers", "Straße")]
    assert find("cafe") == [("orders", "café")]
    assert find("orders", "zebra") == []


def test_punctuation_is_plain_text(find):
    assert set(find("%")) == {("customers", "discount %"), ("orders", None)}
    assert find("what's") == find("(net)") == find('"final"') == [("orders", None)]
    assert find(".*") == find("'; DROP TABLE notes; --") == find("\\") == find(" ") == []


def test_two_letters_inside_a_word_find_no_field_by_its_datasets_name(write, record, ask):
    write("staff.csv", "MiddleName,rowguid,BadgeId\na,b,1\n")
    record()

    assert [hit["field"] for hit in ask("search", "staff", "id")["hits"]] == ["BadgeId"]
