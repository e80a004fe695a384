from datetime import date, timedelta

from catalog_gui.model.finding import FindingKind, Severity
from catalog_gui.model.notes import NoteEdit
from catalog_gui.workspace.workspace import Workspace


def write_days(write, days):
    for day in days:
        write(f"till_{date(2025, 1, 1) + timedelta(day)}.csv", "id,total\n1,2\n")


def test_a_finding_has_its_severity_and_details_in_the_json(write, scan):
    write_days(write, (0, 1, 3, 4))

    (finding,) = scan()["datasets"][0]["findings"]

    assert (finding["kind"], finding["severity"]) == ("missing-periods", "warning")
    assert finding["details"] == {"unit": "day", "periods": ["2025-01-03"]}


def test_a_dismissal_as_release_1_wrote_it_still_hides_its_finding(write, scan, tmp_path):
    write_days(write, (0, 1, 3, 4))
    catalog = tmp_path / "lake.catalog"
    (till,) = scan("--catalog", catalog)["datasets"]
    dismissal = NoteEdit(till["id"], (), "dismissed:missing-periods::2025-01-03", "missing-periods")

    Workspace.open_catalog(catalog).edit_notes([dismissal])

    assert scan(source=catalog)["datasets"][0]["findings"] == []


def test_a_later_releases_kind_is_a_warning():
    assert FindingKind("few-rows").severity is Severity.WARNING
