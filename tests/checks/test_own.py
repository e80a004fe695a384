"""The steward's own checks, from the settings file."""

import json
import shutil
from importlib.resources import files

import jsonschema
import pytest

from catalog_gui.checks.own import demand, proposals
from catalog_gui.cli.output import follow
from catalog_gui.workspace.contents.rows import profile
from catalog_gui.workspace.settings import read_settings, write_settings
from catalog_gui.workspace.workspace import Workspace
from tests.checks.feeds import Till, day, path, rows, told

SHOPS = "name,town\n" + "".join(f"shop {n},Bern\n" for n in range(50))
CHECKS = {
    "not-null": ('columns = "paid_by"', f"{day(0)},shop 45,100,\n"),
    "unique": ('columns = ["day", "shop"]', f"{day(0)},shop 1,999,cash\n"),
    "range": ('columns = "takings"\nmin = 0\nmax = 200.5', f"{day(0)},shop 45,201,cash\n"),
    "allowed-values": ('columns = "paid_by"\nallowed = ["card", "cash"]', f"{day(0)},shop 45,100,barter\n"),
    "join": ('columns = "shop"\nto = "shops"\nto_columns = "name"', f"{day(0)},shop 77,100,cash\n"),
}


@pytest.fixture
def demanding(tmp_path):
    def demanding(kind, lines, dataset="till"):
        file = tmp_path / "settings.toml"
        file.write_text(f'[[check]]\ndataset = "{dataset}"\nkind = "{kind}"\n{lines}\n')
        return "--settings", file

    return demanding


@pytest.mark.parametrize("kind", CHECKS)
def test_one_row_that_breaks_a_check_fails_its_delivery_and_is_not_quoted(
    kind, till, write, record, check, demanding
):
    write("shops.csv", SHOPS)
    settings, bad_row = CHECKS[kind]
    record(*demanding(kind, settings))
    assert check() == []
    till.spoil(0, [*rows(0), bad_row])

    (failure,) = check()
    assert (failure["kind"], failure["file"]) == (kind, path(0))
    assert failure["message"].endswith("in 1 of 41 rows.")
    assert not any(cell in failure["message"] for cell in ("shop ", "201", "barter", "cash"))
    till.deliver(0)
    assert check() == []


def test_a_range_of_dates_takes_in_its_last_day(write, record, check, demanding):
    write("log.csv", "at,n\n2025-01-01 00:00:00,1\n2025-01-31 23:30:00,2\n2025-02-01 00:00:00,3\n")
    record(*demanding("range", 'columns = "at"\nmin = 2025-01-01\nmax = 2025-01-31', "log"))

    assert [each["message"] for each in check()] == ["In log.csv, “at” is out of range in 1 of 3 rows."]


def test_a_new_check_judges_the_newest_delivery_even_if_that_was_accepted(
    till, record, check, demanding, run, catalog
):
    record()
    till.spoil(0, rows(0)[:3])
    run("answer", catalog, check()[0]["id"], "yes")

    assert told(check(*demanding("least-rows", "rows = 42"))) == [("least-rows", path(0), None)]


def test_a_deadline_takes_the_place_of_the_feeds_habit(write, record, check, demanding):
    Till(write).deliver(*range(2, 22))
    record()

    assert [each["kind"] for each in check(*demanding("due-by", 'time = "00:00"\ndays = 1'))] == ["due-by"]
    assert check(*demanding("due-by", "time = 00:00:00\ndays = 2")) == []


@pytest.mark.parametrize(("dataset", "column"), [("till", "tips"), ("tills", "shop")])
def test_a_check_that_cannot_run_fails(dataset, column, till, record, check, demanding):
    record(*demanding("not-null", f'columns = "{column}"', dataset))

    assert [each["kind"] for each in check()] == ["unusable-check"]


@pytest.mark.parametrize(
    ("kind", "lines", "said"),
    [
        ("range", 'columns = "takings"', '"min", "max" or both'),
        ("range", 'columns = "takings"\nmin = 5\nmax = 1', "not above"),
        ("due-by", 'time = "soon"', "such as 06:30"),
        ("sorted", "", "choose one of not-null, unique"),
    ],
)
def test_a_check_that_lacks_something_is_refused_with_the_cause(
    kind, lines, said, till, lake, run, demanding
):
    status, _, errors = run("scan", lake, *demanding(kind, lines))

    assert status == 2
    assert said in errors


def test_merge_brings_a_colleagues_checks_and_what_they_accepted(
    till, record, check, demanding, run, catalog, tmp_path
):
    record()
    till.spoil(0, [])
    (failure,) = check()
    theirs = shutil.copy(catalog, tmp_path / "theirs.catalog")
    run("answer", theirs, failure["id"], "yes")
    run("scan", theirs, *demanding("least-rows", "rows = 1"))

    assert "1 check" in run("merge", catalog, theirs)[1]
    assert [each["kind"] for each in check()] == ["least-rows"]


def test_proposals_hold_for_the_data_and_quote_no_sensitive_column(
    till, record, check, run, catalog, tmp_path
):
    def proposed():
        workspace = Workspace.open_catalog(catalog)
        dataset = workspace.dataset_named("till")
        return workspace.settings, proposals(workspace.catalog, dataset, follow(profile(workspace, dataset)))

    record()
    settings, checks = proposed()
    quoting = {"takings is from 0 to 200", "paid_by is one of “card” and “cash”"}
    assert quoting | {"shop is never empty", "At least 30 rows"} <= set(map(demand, checks))
    write_settings(type(settings)(checks=tuple(checks)), tmp_path / "proposed.toml")
    assert len(read_settings(tmp_path / "proposed.toml")["check"]) == len(checks)

    for field in ("takings", "paid_by"):
        run("annotate", catalog, "till", "--field", field, "--tag", "pii")
    assert set(map(demand, proposed()[1])) == set(map(demand, checks)) - quoting
    assert check("--settings", tmp_path / "proposed.toml") == []


def test_no_range_is_proposed_from_a_delivery_that_fails(till, record, check, catalog):
    record()
    till.spoil(0, rows(0, -1000))
    check()
    workspace = Workspace.open_catalog(catalog)
    dataset = workspace.dataset_named("till")

    checks = proposals(workspace.catalog, dataset, follow(profile(workspace, dataset)))

    assert {each.kind for each in checks} & {"range", "allowed-values"} == {"allowed-values"}


def test_the_odcs_export_states_the_checks_but_no_value_of_a_sensitive_column(
    till, record, run, catalog, tmp_path
):
    def exported():
        run("export", catalog, tmp_path / "lake.odcs.json", "--format", "odcs")
        contract = json.loads((tmp_path / "lake.odcs.json").read_text())
        standard = files("open_data_contract_standard").joinpath("schema.json").read_text()
        jsonschema.validate(contract, json.loads(standard))
        return contract

    kinds = {
        **{kind: lines for kind, (lines, _) in CHECKS.items()},
        "least-rows": "rows = 9",
        "due-by": 'time = "06:30"',
    }
    sections = (f'[[check]]\ndataset = "till"\nkind = "{kind}"\n{lines}\n' for kind, lines in kinds.items())
    (tmp_path / "all.toml").write_text("".join(sections))
    record("--settings", tmp_path / "all.toml")

    contract = exported()
    (table,) = contract["schema"]
    _, _, takings, paid_by = table["properties"]
    assert takings["logicalTypeOptions"] == {"minimum": 0, "maximum": 200.5}
    assert [(each["metric"], each.get("arguments")) for each in paid_by["quality"]] == [
        ("nullValues", None),
        ("invalidValues", {"validValues": ["card", "cash"]}),
    ]
    assert [each.get("mustBeGreaterOrEqualTo") for each in table["quality"]] == [None, None, 9, None]
    assert [(each["element"], each["value"]) for each in contract["slaProperties"]] == [("till", "06:30")]
    for field in ("takings", "paid_by"):
        run("annotate", catalog, "till", "--field", field, "--tag", "pii")
    assert not any(value in json.dumps(exported()) for value in ("200.5", "cash"))


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), ("TRUE", "FALSE"), ("Y", "N")])
def test_allowed_values_are_spelt_as_a_column_of_flags_has_them(yes, no, write, record, check, demanding):
    write("log.csv", f"id,paid\n1,{yes}\n2,{no}\n3,{no}\n")
    record(*demanding("allowed-values", f'columns = "paid"\nallowed = ["{yes}", "{no}"]', "log"))
    assert check() == []

    (failure,) = check(*demanding("allowed-values", f'columns = "paid"\nallowed = ["{yes}"]', "log"))
    assert failure["message"].endswith("in 2 of 3 rows.")
