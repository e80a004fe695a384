"""The table of targets. Each is a module of this package with a `render(request)`."""

from importlib import import_module
from pathlib import Path

from catalog_gui.exports.request import Rendering, Request
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.value import Value


class Target(Value, frozen=True):
    name: str
    title: str
    module: str
    file_name: str  # The usual name of the file, with `{}` for the catalog's.
    endings: tuple[str, ...]  # Those of a file's name that can only mean this target.

    def render(self, request: Request) -> Rendering:
        rendering: Rendering = import_module(f"catalog_gui.exports.{self.module}").render(request)
        return rendering


TARGETS = (
    Target("xlsx", "Data dictionary (Excel)", "dictionary.workbook", "{}.xlsx", (".xlsx",)),
    Target("html", "Web page", "web_page", "{}.html", (".html", ".htm")),
    Target("json", "Catalog as JSON", "catalog_json", "{}.json", (".json",)),
    Target("csv", "Fields as CSV", "field_list", "{}.csv", (".csv",)),
    Target("datapackage", "Data Package", "data_package", "datapackage.json", ("datapackage.json",)),
    Target("odcs", "Data contract (ODCS)", "odcs", "{}.odcs.yaml", (".yaml", ".yml", ".odcs.json")),
    Target("dcat", "DCAT for data portals", "dcat", "{}.jsonld", (".jsonld", ".dcat.json")),
    Target("duckdb", "DuckDB views", "sql.duckdb_views", "{}.duckdb.sql", (".duckdb.sql",)),
    Target("hive", "Hive or Athena tables", "sql.hive_tables", "{}.hive.sql", (".hive.sql", ".hql")),
    Target("spark", "Spark tables", "sql.spark_tables", "{}.spark.sql", (".spark.sql",)),
    Target("datahub", "DataHub metadata", "datahub", "{}.datahub.json", (".datahub.json",)),
)


# These are lists and no catalogs, so each is offered where it is shown.
CLEANUP = Target("cleanup", "Clean-up list", "cleanup", "{} clean-up.csv", ())
REGISTER = Target("register", "Register of personal data", "register", "{} personal data.csv", ())


def target_for(path: Path, name: str | None = None) -> Target:
    """The target of that name; without one, the target with the longest ending that the path has."""
    by_name = {target.name: target for target in TARGETS}
    if name in by_name:
        return by_name[name]
    file_name = path.name.lower()
    by_ending = {
        ending: target for target in TARGETS for ending in target.endings if file_name.endswith(ending)
    }
    if by_ending and name is None:
        return by_ending[max(by_ending, key=len)]
    choices = "duckdb, hive or spark" if file_name.endswith(".sql") else f"one of {', '.join(by_name)}"
    cause = f'"{name}" is no format' if name else f"The name {path.name} doesn't tell the format"
    raise WrongCall(f"{cause}; give --format with {choices}.")
