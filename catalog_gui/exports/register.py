"""The register of personal data as a CSV file. What was not checked follows in the same columns."""

from catalog_gui.exports.csv_file import CsvFile
from catalog_gui.exports.request import Rendering, Request
from catalog_gui.model.progress import Progress
from catalog_gui.study.personal_data.register import register_of, unchecked_in

_COLUMNS = (
    "status",
    "risk",
    "dataset",
    "place",
    "column",
    "holds",
    "reason",
    "why_this_risk",
    "owner",
    "rows",
)


def render(request: Request) -> Rendering:
    catalog, file = request.catalog, CsvFile(_COLUMNS)
    yield Progress("Exporting", 0, len(catalog.datasets), "datasets")
    for entry in register_of(catalog, catalog.datasets):
        dataset = entry.dataset
        where = (dataset.name, catalog.shown_path(dataset.root, dataset.place), entry.column)
        what = (entry.kind, entry.reason, entry.why_risk)
        file.add(entry.decision, entry.risk, *where, *what, dataset.owner, dataset.row_count)
    for each in unchecked_in(catalog, catalog.datasets, ""):
        name, owner = (each.dataset.name, each.dataset.owner) if each.dataset else ("", "")
        file.add("not checked", "", name, each.place, "", "", each.reason, "", owner, None)
    return file.rendered()
