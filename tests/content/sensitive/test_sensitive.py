import json
import random
import uuid
from datetime import date, datetime, timedelta

import pytest
from stdnum import ean, iban, luhn
from stdnum.es import dni

from catalog_gui.cli.output import follow
from catalog_gui.workspace.contents.studying import Study
from catalog_gui.workspace.workspace import Workspace
from tests.content.lakes import write_parquet

chance = random.Random(1)


def digits(count):
    return "".join(chance.choices("0123456789", k=count))


def with_luhn(start):
    return start + luhn.calc_check_digit(start)


def an_iban():
    account = digits(18)
    return f"DE{iban.calc_check_digits('DE00' + account)}{account}"


def a_swiss_id():
    start = "756" + digits(9)
    return start + ean.calc_check_digit(start)


def a_spanish_id():
    start = digits(8)
    return start + dni.calc_check_digit(start)


def a_day():
    return date(1950, 1, 1) + timedelta(chance.randrange(20_000))


def a_person():
    return f"{one_of('Anna', 'José', 'Wei', 'Peter', 'Ngozi')()} {one_of('Meier', 'Li', 'Okoro')()}"


def one_of(*values):
    return lambda: chance.choice(values)


PERSONAL = [
    ("contact", lambda: f"user{digits(4)}@example.org", "email"),
    (
        "remarks",
        lambda: f"call back {digits(3)}" if chance.random() < 0.7 else f"ask x{digits(3)}@example.org.",
        "email",
    ),
    ("col_2", lambda: f"+41 44 {digits(3)} {digits(2)} {digits(2)}", "phone"),
    ("col_2", lambda: f"({digits(3)}) 555-{digits(4)}", "phone"),
    ("Telefon", lambda: f"044/{digits(7)}", "phone"),
    ("mobileNumber", lambda: int("79" + digits(8)), "phone"),
    ("account", lambda: iban.format(an_iban()), "iban"),
    ("paid_with", lambda: int(with_luhn("4" + digits(14))), "card-number"),
    ("cc", lambda: "5500-0000-0000-0004", "card-number"),
    ("col_2", lambda: "4111 1111 1111 1111", "card-number"),
    ("col_2", one_of("4111111111111111", "5555555555554444"), "card-number"),
    ("col_2", one_of("123-45-6789", "234-56-7890"), "national-id"),
    ("contact_number", lambda: f"079 {digits(7)}", "phone"),
    ("host", lambda: f"10.2.{chance.randrange(256)}.7", "ip-address"),
    ("peer", lambda: f"2001:db8::{digits(4)}", "ip-address"),
    ("number", a_swiss_id, "national-id"),
    ("documento", a_spanish_id, "national-id"),
    ("col_2", lambda: f"123-45-1{digits(3)}", "national-id"),
    ("SSN", lambda: digits(9), "national-id"),
    ("Prénom", one_of("Ngozi", "Søren", "美咲"), "person-name"),
    ("name", a_person, "person-name"),
    ("col_2", one_of("Ann Lee", "Bob Ray", "Zoë Müller", "Raj Patel"), "person-name"),
    ("approved_by", a_person, "person-name"),
    ("name_first", one_of("Ngozi", "Søren", "美咲"), "person-name"),
    ("winner_name", one_of("Iga Świątek", "Coco Gauff", "Elena Rybakina", "Maria Sakkari"), "person-name"),
    ("AddressLine1", lambda: f"{digits(2)} Mill Lane", "postal-address"),
    ("Straße", lambda: f"Am Bach {digits(2)}", "postal-address"),
    ("dateOfBirth", a_day, "birth-date"),
    ("DOB", lambda: a_day().strftime("%d %b %Y"), "birth-date"),
]
HARMLESS = [
    ("order_number", lambda: with_luhn("4" + digits(14))),
    ("order_no", lambda: f"{digits(3)}-{digits(3)}-{digits(4)}"),
    ("order_id", lambda: f"123-45-1{digits(3)}"),
    ("imei", lambda: with_luhn("34" + digits(12))),
    ("reference", lambda: "4" + digits(15)),
    *((f"n{length}", lambda length=length: int("1" + digits(length - 1))) for length in range(8, 19)),
    ("seen", lambda: 1_700_000_000_000 + chance.randrange(10**10)),
    ("seen", lambda: f"2025010{chance.randrange(1, 9)}12{chance.randrange(10, 59)}"),
    ("seen", lambda: datetime(2025, 1, 1) + timedelta(seconds=chance.randrange(10**7))),
    ("hired", a_day),
    ("phone_verified_at", lambda: 1_700_000_000 + chance.randrange(10**7)),
    ("birth_weight", lambda: chance.randrange(2000, 5000)),
    ("version", lambda: f"1.2.{chance.randrange(20)}.4"),
    ("EV", lambda: f"1.{chance.randrange(4)}.{chance.randrange(9)}.0"),
    ("key", lambda: str(uuid.UUID(int=chance.getrandbits(128)))),
    ("image", lambda: f"logo{digits(2)}@2x.png"),
    ("email_opt_in", one_of("yes", "no", "asked")),
    ("name", one_of("Steel bolt", "Copper wire", "Hex nut")),
    ("city", one_of("Bern", "Paris", "San Jose")),
    ("customer_name", one_of("Peter Meier GmbH", "Anna Tools Ltd", "Acme Inc.")),
    ("product_name", a_person),
    ("team_name", one_of("Oscar Racing", "Frank Williams", "Maria United", "Walter Wolf")),
    ("mac_address", lambda: f"00:1b:{digits(2)}:aa:3f:01"),
    ("web_address", lambda: f"https://example.org/page {digits(2)}"),
    ("religion", one_of("Catholic", "Muslim", "Hindu")),
    ("last_name_count", lambda: chance.randrange(9)),
]


def swept(lake):
    workspace = Workspace.open(str(lake))
    follow(workspace.scan())
    datasets = follow(Study(workspace).run()).datasets
    return {
        (each.name, *found.field): found.tag.partition(":")[2] for each in datasets for found in each.suspects
    }


def write_each(write, columns):
    """One dataset for each, so that no column is judged by its neighbours."""
    chance.seed(1)
    labels = [f"set {chr(97 + n // 26)}x{chr(97 + n % 26)}x" for n in range(len(columns))]
    for label, (name, make, *_) in zip(labels, columns, strict=True):
        write_parquet(
            write, f"{label}/{label}.parquet", **{name: [make() for _ in range(60)], label: [1] * 60}
        )
    return labels


def test_personal_data_is_found_by_its_values_or_its_name(write, lake):
    labels = write_each(write, PERSONAL)

    assert swept(lake) == {
        (label, name): kind for label, (name, _, kind) in zip(labels, PERSONAL, strict=True)
    }


def test_order_numbers_timestamps_and_other_lookalikes_are_not_flagged(write, lake, scan):
    write_each(write, HARMLESS)

    assert len(scan()["datasets"]) == len(HARMLESS)
    assert swept(lake) == {}


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_a_nested_field_is_proposed_by_its_own_path(write, lake, suffix):
    buyers = [
        {"email": f"u{n}@example.org", "city": "Bern", "phones": [f"+41 44 123 45 6{n}"]} for n in range(9)
    ]
    if suffix == "parquet":
        write_parquet(write, "orders.parquet", buyer=buyers)
    else:
        write("orders.jsonl", "".join(json.dumps({"buyer": buyer}) + "\n" for buyer in buyers))

    assert swept(lake) == {("orders", "buyer", "email"): "email", ("orders", "buyer", "phones"): "phone"}


def test_a_column_that_one_file_in_the_middle_has_is_found(write, lake):
    for day in range(10, 30):
        extra = ("", "") if day != 13 else (",contact", ",ada@example.org")
        write(f"sales/2025-01-{day}.csv", f"id,city,total{extra[0]}\n1,Bern,5{extra[1]}\n")

    assert swept(lake) == {("sales", "contact"): "email"}


def test_a_profile_names_the_kind(write, run, lake):
    write("people.csv", "id,email\n1,ada@example.org\n")

    fields = json.loads(run("profile", lake, "people", "--json")[1])["fields"]

    assert [field["sensitive"] for field in fields] == [None, "email"]


def test_a_name_beside_an_address_is_a_persons_unless_written_as_a_packages(write, lake):
    write("staff.csv", "name,email,desk\nNgozi Okoro,n@example.org,1\nSøren Holm,s@example.org,2\n")
    write("packages.csv", "name,maintainer\nserde-json,d@example.org\ntokio,t@example.org\n")

    assert set(swept(lake)) == {("staff", "name"), ("staff", "email"), ("packages", "maintainer")}


def test_special_categories_count_for_individuals_and_not_for_totals_or_motor_races(write, lake):
    write("ward.csv", "patient_id,diabetes,race,col_4\n1,true,White,Catholic\n2,false,Asian,Hindu\n")
    write("census.csv", "age,sex,ethnicity,population\n30,f,White,1200\n31,m,Asian,900\n")
    write("results.csv", "surname,race,points\nOkoro,Monza,25\nHolm,Spa,18\n")

    assert swept(lake) == {
        ("ward", "diabetes"): "health",
        ("ward", "race"): "ethnicity",
        ("ward", "col_4"): "religion",
        ("results", "surname"): "person-name",
    }


def test_a_customers_address_is_personal_and_a_shops_is_not(write, lake):
    write("buyers.csv", "customer_id,line,zip\n1,4 Mill Lane,10115\n2,Bachweg 7,80331\n3,9 rue Haute,75001\n")
    write("shops.csv", "store_id,address,zip,bays\n1,4 Mill Lane,10115,3\n2,12 High Street,80331,4\n")

    assert swept(lake) == {("buyers", "line"): "postal-address", ("buyers", "zip"): "postal-address"}


def test_one_email_address_among_thousands_of_remarks_is_found(write, lake):
    remarks = [f"{n},{'ask ada@example.org' if n == 3777 else f'call {n} back'}\n" for n in range(9000)]
    write("calls.csv", "id,remark\n" + "".join(remarks))

    assert swept(lake) == {("calls", "remark"): "email"}


def test_the_rows_of_a_questionnaire_are_individuals(write, lake):
    questions = "How do you rate us?,What is your job?,Where do you live?,I identify my ethnicity as"
    write("form.csv", f"{questions}\n4,Cook,Bern,Sami\n5,Clerk,Oslo,Roma\n")
    write("coded.csv", "Qyear_born,Q7_gender,Qethnicity,Qr_share\n1980,f,Sami,By mail\n1991,m,Roma,Never\n")

    assert swept(lake) == {
        ("form", "I identify my ethnicity as"): "ethnicity",
        ("coded", "Qethnicity"): "ethnicity",
    }


def test_what_a_row_says_of_a_patient_is_health_data_whatever_its_words(write, lake):
    write("shots.csv", "patient,code,description,cost\np1,140,Td (adult),12\np2,113,Zoster,14\n")
    write("sales.csv", "customer_id,code,description\n1,140,Hex nut\n2,113,Bolt\n")

    assert swept(lake) == {("shots", "code"): "health", ("shots", "description"): "health"}


def test_first_and_last_are_names_in_a_table_of_people_even_when_numbered(write, lake):
    write("roll.csv", "born,first,last\n1980-01-02,Ngozi,Okoro2\n1991-03-04,Søren,Holm1\n")
    write("lines.csv", "line,first,last\n1,Bern,Thun\n2,Biel,Chur\n")

    assert set(swept(lake)) == {("roll", "born"), ("roll", "first"), ("roll", "last")}


def test_coordinates_are_an_address_beside_a_persons_street_and_not_beside_a_shops(write, lake):
    write("members.csv", "surname,address,lat,lon\nOkoro,1 Mill Lane,46.9,7.4\nHolm,2 Elm Road,47.1,8.2\n")
    write("shops.csv", "shop,address,lat,lon\nNorth,1 Mill Lane,46.9,7.4\nSouth,2 Elm Road,47.1,8.2\n")

    assert set(swept(lake)) == {("members", name) for name in ("surname", "address", "lat", "lon")}


def test_the_name_of_a_firm_with_headquarters_is_no_persons_for_its_phone_alone(write, lake):
    write("insurers.csv", "name,headquarters,phone\nHumana,KY,844-330-7799\nAetna,CT,800-872-3862\n")

    assert set(swept(lake)) == {("insurers", "phone")}


def test_given_names_are_found_in_a_file_with_no_header(write, lake):
    names = ["Anna", "Ben", "Carl", "Dan", "Eva", "Finn", "Gary", "Hugo", "Ian", "Jack", "Ngozi", "Søren"]
    write("drivers.csv", "".join(f"{n},{name},Bern,{n * 3}\n" for n, name in enumerate(names, 1)))

    assert swept(lake) == {("drivers", "column_2"): "person-name"}


def test_a_licence_is_an_id_beside_a_birth_date_and_not_beside_a_firm(write, lake):
    write("patients.csv", "birthdate,drivers\n2003-05-24,S99948830\n2004-12-17,S99959086\n")
    write("bars.csv", "opened,licence\n2003-05-24,S99948830\n2004-12-17,S99959086\n")

    assert swept(lake) == {("patients", "birthdate"): "birth-date", ("patients", "drivers"): "national-id"}


@pytest.mark.parametrize("number", ["", "945"])
def test_few_common_given_names_are_enough_beside_a_gender(write, lake, number):
    given = [
        "Elena",
        "Daniel",
        "Maria",
        *(f"{start}{end}" for start in "BDKLMT" for end in ("ovi", "ela", "uno")),
    ]
    write("providers.csv", "name,gender\n" + "".join(f"{each}{number} Holm{number},F\n" for each in given))
    write("boats.csv", "name,berth\n" + "".join(f"{each}{number} Star{number},F\n" for each in given))

    assert swept(lake) == {("providers", "name"): "person-name"}


def test_coordinates_are_no_home_for_a_name_beside_a_phone_number_alone(write, lake):
    rows = "Crown Gardens,1 Mill Lane,+27 118053112,-25.9\nParkhurst,2 Elm Road,+27 114743413,-26.1\n"
    write("sites.csv", f"name,address,phone,lat\n{rows}")

    found = swept(lake)

    assert (("sites", "address") in found, ("sites", "lat") in found) == (True, False)


def test_a_nested_secret_is_listed_and_a_tokens_lifespan_is_not(write, lake):
    realm = {"accessTokenLifespan": 300, "refreshTokenMaxReuse": 2}
    realm["signer"] = {"privateKey": ["made up"], "access.token.claim": "true"}
    write("realms.jsonl", "".join(json.dumps({"id": n, **realm}) + "\n" for n in range(3)))

    assert list(swept(lake)) == [("realms", "signer", "privateKey")]


def test_a_bare_name_is_the_surname_beside_given_names_unless_another_column_is(write, lake):
    write("ballot.csv", "Nr,Vorname,Name\n1,Uwe,Okoro\n2,Ngozi,Holm\n")
    write("pets.csv", "first_name,last_name,name\nUwe,Okoro,Rex\nNgozi,Holm,Tiger\n")

    assert set(swept(lake)) == {
        ("ballot", "Vorname"),
        ("ballot", "Name"),
        ("pets", "first_name"),
        ("pets", "last_name"),
    }


def test_full_names_among_other_payees_are_found_in_a_file_with_no_header(write, lake):
    surnames = [f"{start}{end}" for start in ("Ok", "Hol", "Mei", "Lun") for end in ("oro", "mer", "dal")]
    payees = [f"{given} {surname}" for surname in surnames for given in ("Anna", "Ngozi", "Søren", "Print")]
    write("paid.csv", "".join(f"{n},{payee},{n * 3}.5\n" for n, payee in enumerate(payees, 1)))

    assert swept(lake) == {("paid", "column_2"): "person-name"}


def test_a_token_for_a_lifetime_is_a_secret_and_the_lifetime_of_a_token_is_not(write, lake):
    write("apps.csv", "app,lifetime_api_key,api_key_lifetime,access_token_ttl_s\nmail,made up,30,60\n")

    assert list(swept(lake)) == [("apps", "lifetime_api_key")]


def test_names_with_footnotes_and_remarks_are_names_but_not_those_of_firms(write, lake):
    names = ("Anna Okoro [ja]", "Peter Holm & family", "Ngozi Meier (chair)", "Maria Lund*", "Uwe Dal")
    write("donors.csv", "name,given\n" + "".join(f"{name},5\n" for name in names))
    write("firms.csv", "name,sales\nAnna Okoro & Co,1\nPeter Holm (UK) Ltd,2\nMaria Lund & Sons Inc,3\n")

    assert swept(lake) == {("donors", "name"): "person-name"}
