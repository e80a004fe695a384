import csv
import json

import pyarrow as pa
import pytest

from tests.content.lakes import write_parquet

SECRET = "ann@example.com"
MADE_UP_KEY = "AKIA" + "MADEUP0123456789"


@pytest.fixture
def tagged(write, run, lake, tmp_path):
    def tagged(name, content, field="email"):
        write(name, content)
        catalog = tmp_path / "lake.catalog"
        assert run("scan", lake, "--catalog", catalog)[0] == 0
        status, _, errors = run("annotate", catalog, "people", "--field", field, "--tag", "pii:email")
        assert status == 0, errors
        return catalog

    return tagged


@pytest.fixture
def handed_on(run, tmp_path):
    """All the text of a profile and an extract."""

    def handed_on(source, dataset, *options):
        profile = run("profile", source, dataset, "--json", *options)
        extract = run("extract", source, dataset, tmp_path / "out.csv", *options)
        assert (profile[0], extract[0]) == (0, 0)
        return "".join((*profile[1:], *extract[1:], (tmp_path / "out.csv").read_text()))

    return handed_on


def people(header, usual, broken, around=20):
    return f"{header}\n" + f"{usual}\n" * around + f"{broken}\n" + f"{usual}\n" * around


@pytest.mark.parametrize(
    "content",
    [
        people("id,town,age,email", "2,Chur,4,bob@example.com", f"1,Bern,BE,3,{SECRET}"),
        people("id,town,age,email", "2,Chur,4,bob@example.com", f"1,Bern,BE,3,{SECRET}", around=6000),
        people("id,town,email,note", "2,Chur,bob@example.com,fine", f"1,Bern,BE,{SECRET},good"),
        people("id,town,email", "2,Chur,bob@example.com", f"1,{SECRET}"),
        people("id,town,email", "2,Chur,bob@example.com", f"1;Bern;{SECRET}"),
        people("id,email,note", '2,bob@example.com,"fine"', f'1,cem@example.com,"good\n3,{SECRET},so so"'),
    ],
    ids=["overflow", "overflow past the sample", "pushed", "pulled", "other delimiter", "open quote"],
)
def test_a_mask_holds_on_a_broken_row(tagged, handed_on, content):
    catalog = tagged("people.csv", content)

    assert SECRET not in handed_on(catalog, "people")
    assert SECRET in handed_on(catalog, "people", "--unmask")


def test_a_mask_holds_on_a_damaged_line(tagged, handed_on):
    catalog = tagged(
        "people.jsonl", '{"id":1,"email":"bob@example.com"}\n' * 9 + f'{{"email":"{SECRET}","x\n'
    )

    assert SECRET not in handed_on(catalog, "people")


def test_a_column_that_only_a_full_read_finds_can_be_tagged(tagged, handed_on, run):
    records = [{"id": n, "note": "words that make the file large"} for n in range(9000)]
    records[4500]["email"] = SECRET

    catalog = tagged("people.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    assert SECRET not in handed_on(catalog, "people")
    assert SECRET in handed_on(catalog, "people", "--unmask")
    assert 'no field "emial"' in run("annotate", catalog, "people", "--field", "emial", "--tag", "pii")[2]


def test_rows_that_only_lack_their_masked_cell_keep_the_others(tagged, handed_on):
    catalog = tagged("people.csv", people("id,town,email", "2,Chur,bob@example.com", "1,Bern"))

    assert '1,"Bern"' in handed_on(catalog, "people")


def test_an_extract_names_the_masked_columns_that_it_leaves_out(tagged, run, tmp_path):
    catalog = tagged("people.csv", f"id,email\n1,{SECRET}\n2,bob@example.com\n")

    _, _, errors = run("extract", catalog, "people", tmp_path / "out.csv")

    assert (tmp_path / "out.csv").read_text().splitlines()[0] == '"id","source_file"'
    assert errors.startswith("Left out 1 masked column: email.\n--unmask")


def test_an_extract_that_would_hold_only_file_names_is_refused(tagged, run, tmp_path):
    catalog = tagged("people.csv", f"email\n{SECRET}\nbob@example.com\n")

    status, _, errors = run("extract", catalog, "people", out := tmp_path / "out.csv")

    assert (status, out.exists()) == (1, False)
    assert "Every column is masked" in errors
    assert run("extract", catalog, "people", out, "--unmask")[0] == 0


def test_secrets_are_masked_before_anyone_tags_them_and_lookalikes_are_not(write, lake, run, handed_on):
    secrets = {
        "Password": "madeUp-one",
        "apiKey": "madeUp-two",
        "token": "madeUp3a9f77",
        "note": f"use {MADE_UP_KEY} for now",
        "store": "postgres://ann:madeUp@db/crm",
        "пароль": "madeUp",
        "パスワード": "madeUp",
        "pass": "madeUpWord",
        "PIN": 7310,
        "login": {"name": "ann", "passwd": "madeUp-five"},
    }
    harmless = {
        "password_changed": "never",
        "token_count": 3,
        "first_token": "the",
        "last_pass": "Gotthard",
        "pin_count": 4000,
        "key": "a1b2c3d4",
    }
    write_parquet(write, "logins.parquet", **{name: [value] for name, value in (secrets | harmless).items()})

    fields = json.loads(run("profile", lake, "logins", "--json")[1])["fields"]

    assert [field["name"] for field in fields if field["masked"]] == list(secrets)
    assert [field["sensitive"] for field in fields[:4]] == ["password", *["secret-key"] * 3]
    assert "madeup" not in handed_on(lake, "logins").lower()


@pytest.mark.parametrize(
    "odd",
    [
        {"context": {"smtp_password": "madeUp"}},
        {"context": {"all": [{"name": "apiKey", "value": "madeUp"}]}},
        {"note": f"madeUp {MADE_UP_KEY}"},
    ],
)
def test_one_secret_among_thousands_of_rows_masks_its_column(write, lake, handed_on, odd):
    records = [
        {"id": n, "note": "words that make the file large", "context": {"try": n}} for n in range(9000)
    ]
    records[4500] |= odd
    write("jobs.jsonl", "".join(json.dumps(record) + "\n" for record in records))

    assert "madeUp" not in handed_on(lake, "jobs")


def test_a_secret_among_settings_masks_their_values(write, lake, handed_on):
    write("settings.csv", "setting,val\nhost,db1\nport,5432\nsmtp_password,madeUp\n")
    settings = pa.array([[("host", "db1")], [("db.password", "madeUp")]], pa.map_(pa.string(), pa.string()))
    write_parquet(write, "servers.parquet", id=[1, 2], settings=settings)

    assert "madeUp" not in handed_on(lake, "settings") + handed_on(lake, "servers")


def test_a_key_that_comes_late_masks_its_column_from_the_start(
    write, lake, handed_on, monkeypatch, in_this_process
):
    monkeypatch.setattr("catalog_gui.content.rows.stream.CHUNK_BYTES", 1)
    for part, note in enumerate(("madeUp, in an unknown form", MADE_UP_KEY)):
        write_parquet(write, f"feed/part-{part}.parquet", id=[part], note=[note])

    assert "madeup" not in handed_on(lake, "feed").lower()


def test_the_tag_public_lifts_the_mask_of_a_lookalike(write, lake, run, tmp_path, handed_on):
    write("paths.csv", "id,pwd\n1,/srv/one\n2,/srv/two\n")
    run("scan", lake, "--catalog", catalog := tmp_path / "lake.catalog")
    assert "/srv/one" not in handed_on(catalog, "paths")

    run("annotate", catalog, "paths", "--field", "pwd", "--tag", "public")

    assert "/srv/one" in handed_on(catalog, "paths")


def test_a_csv_extract_defuses_formulas_and_leaves_phones_and_figures(write, lake, run, tmp_path):
    formulas = ["=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3+A1", "\t=1", "＝1"]
    harmless = ["+49 30 1234", "+1 (555) 123-4567 x12", "-1,250.50", "-5%", "-1.5e-3", "-", "a=b", ""]
    write_parquet(write, "notes.parquet", **{"=text": formulas + harmless})

    def extracted(*options):
        assert run("extract", lake, "notes", tmp_path / "out.csv", *options)[0] == 0
        with open(tmp_path / "out.csv", encoding="utf-8", newline="") as file:
            return [row[0] for row in csv.reader(file)]

    assert extracted() == [f"'{text}" for text in ("=text", *formulas)] + harmless
    assert extracted("--verbatim") == ["=text", *formulas, *harmless]
