"""Checks a catalog's exports against the standards' own schemas, in checkouts of their repositories.

.venv/bin/pip install pyshacl jsonschema-rs
.venv/bin/python -m benchmarks.standards CATALOG DATAPACKAGE DCAT-AP OPEN-DATA-CONTRACT-STANDARD
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema_rs  # jsonschema takes minutes on a contract with deeply nested fields.
import pyshacl
import rdflib
from frictionless import Package

NAMES = ("datapackage.json", "lake.jsonld", "lake.odcs.json")


def schema_errors(document: Path, schema: Path) -> list[str]:
    validator = jsonschema_rs.validator_for(json.loads(schema.read_bytes()), validate_formats=True)
    errors = validator.iter_errors(json.loads(document.read_bytes()))
    return [f"{error.instance_path}: {error.message[:200]}" for error in errors]


def shape_errors(document: Path, shapes: Path) -> list[str]:
    data = rdflib.Graph().parse(document, format="json-ld")
    _, report, _ = pyshacl.validate(data, shacl_graph=rdflib.Graph().parse(shapes))
    return [
        f"{report.value(result, rdflib.SH.resultPath)}: {report.value(result, rdflib.SH.resultMessage)}"
        for result in report.subjects(rdflib.SH.resultSeverity, rdflib.SH.Violation)
    ]


def main(catalog: Path, data_package: Path, dcat_ap: Path, odcs: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        package, dcat, contract = (Path(scratch, name) for name in NAMES)
        for path in (package, dcat, contract):
            terms = ("--publisher", "Alder & Finch", "--licence", "CC-BY-4.0")
            command = (sys.executable, "-m", "catalog_gui", "export", catalog, path, *terms)
            subprocess.run(command, check=True, capture_output=True)
        shapes = dcat_ap / "releases/3.0.1/html/shacl"
        errors = {
            "Data Package 2.0": schema_errors(package, data_package / "public/profiles/2.0/datapackage.json"),
            "frictionless": [each.note for each in Package.validate_descriptor(str(package)).errors],
            "DCAT-AP 3.0.1, mandatory": shape_errors(dcat, shapes / "shapes.ttl"),
            "DCAT-AP 3.0.1, ranges": shape_errors(dcat, shapes / "range.ttl"),
            "ODCS 3.1.0": schema_errors(contract, odcs / "schema/odcs-json-schema-v3.1.0.json"),
        }
    for name, found in errors.items():
        print(f"{name}: {len(found)} errors", *list(dict.fromkeys(found))[:10], sep="\n  ")
    sys.exit(any(errors.values()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
