import csv

import pytest

PEOPLE = (
    "id,name_last,street,badge,diagnosis\n1,Okoro,4 Mill Lane,123456,flu\n2,Holm,9 Elm Road,654321,gout\n"
)


def sensitive(catalog):
    return {
        (dataset["name"], field["name"]): field["sensitive"]
        for dataset in catalog["datasets"]
        for field in dataset["fields"]
        if field["sensitive"]
    }


def test_a_new_file_of_names_and_addresses_is_noticed_and_no_value_is_kept(write, study, catalog):
    write("stock.csv", "sku,count\nA,1\n")
    assert sensitive(study()) == {}

    write("hr/people.csv", PEOPLE)

    assert sensitive(study()) == {
        ("people", "name_last"): "pii:person-name",
        ("people", "street"): "pii:postal-address",
        ("people", "diagnosis"): "pii:health",
    }
    assert b"Okoro" not in catalog.read_bytes()


def test_a_feed_that_starts_to_put_phone_numbers_in_an_old_column_is_noticed(write, study):
    for day in (1, 2, 3):
        cell = "+41 44 123 4{:03}" if day == 3 else "desk {}"
        write(
            f"calls/2025-01-0{day}.csv", "id,who\n" + "".join(f"{n},{cell.format(n)}\n" for n in range(300))
        )

    assert sensitive(study()) == {("calls", "who"): "pii:phone"}


@pytest.mark.parametrize("rule", ['columns = "BAD*"', r"values = '\d{6}'"])
def test_a_new_rule_of_the_stewards_applies_to_what_was_studied_before(
    write, study, scan, catalog, tmp_path, rule
):
    write("people.csv", PEOPLE)
    assert ("people", "badge") not in sensitive(study())
    (settings := tmp_path / "rules.toml").write_text(f'[[personal_data]]\nname = "Staff number"\n{rule}\n')

    scan("--catalog", catalog, "--settings", settings)

    found = sensitive(study())
    assert (found["people", "badge"], len(found)) == ("pii:staff-number", 4)


@pytest.mark.parametrize(
    ("rule", "cause"), [("", "it needs the names of columns"), ("values = '('", "can't be used")]
)
def test_a_rule_that_can_match_nothing_is_refused_by_name(run, lake, tmp_path, rule, cause):
    (settings := tmp_path / "rules.toml").write_text(f'[[personal_data]]\nname = "Badge"\n{rule}\n')

    status, _, errors = run("study", lake, "--settings", settings)

    assert (status, '"Badge"' in errors, cause in errors) == (2, True, True)


def test_the_exported_register_ranks_by_risk_and_lists_what_was_not_checked(write, study, tmp_path):
    write("=people.csv", PEOPLE)
    write("visits.csv", "host,page\n" + "".join(f"10.0.0.{n},{n}\n" for n in range(50)))
    write("cut.parquet", b"PAR1" + bytes(40))

    study("--register", tmp_path / "register.csv")

    with open(tmp_path / "register.csv", encoding="utf-8-sig", newline="") as file:
        rows = [(row["status"], row["risk"], row["place"], row["column"]) for row in csv.DictReader(file)]
    assert rows == [
        ("proposed", "high", "'=people.csv", "diagnosis"),
        ("proposed", "medium", "'=people.csv", "name_last"),
        ("proposed", "medium", "'=people.csv", "street"),
        ("proposed", "low", "visits.csv", "host"),
        ("not checked", "", "cut.parquet", ""),
    ]


def test_the_phone_numbers_of_a_list_of_schools_are_not_personal_but_those_of_their_pupils_are(write, study):
    def table(header, schools):
        return header + "".join(f"\nSchool {n % schools},410-555-01{n:02}" for n in range(30))

    write("a/schools.csv", table("school_name,phone", 30))
    write("b/pupils.csv", table("school_name,phone", 3))
    write("c/caretakers.csv", table("school_name,mobile", 29))

    assert set(sensitive(study())) == {("pupils", "phone"), ("caretakers", "mobile")}


def test_surnames_are_found_beside_given_names_in_a_file_with_no_header(write, study):
    given = [
        "Anna",
        "Ben",
        "Carla",
        "David",
        "Emma",
        "Felix",
        "Hannah",
        "Ivan",
        "Julia",
        "Karl",
        "Laura",
        "Mark",
    ]
    family = [
        "Okoro",
        "Holm",
        "Vance",
        "Ito",
        "Brandt",
        "Silva",
        "Novak",
        "Quinn",
        "Reyes",
        "Haddad",
        "Lund",
        "Moss",
    ]
    towns = ("Bern", "Chur", "Thun")
    write("staff.csv", "".join(f"{n},{towns[n % 3]},{given[n]},{family[n]}\n" for n in range(12)))

    assert set(sensitive(study())) == {("staff", "column_3"), ("staff", "column_4")}
