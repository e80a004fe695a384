"""The catalog as JSON. `resources/catalog.schema.json` describes it."""

import json
from collections.abc import Iterable, Mapping
from functools import partial
from math import isfinite

from catalog_gui.exports.caveats import is_on_hidden_sheet
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import json_bytes
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import Finding
from catalog_gui.model.keys import Join, Standing
from catalog_gui.model.period import Coverage
from catalog_gui.model.question import Question
from catalog_gui.model.schema import Field, FieldPath
from catalog_gui.model.titles import under_titles
from catalog_gui.model.wording import iso_time
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.personal_data.register import sensitive_tags


def catalog_json(catalog: Catalog) -> dict[str, object]:
    """For `print_json`: each dataset's part is made as it is written."""
    keys = KeyBook(catalog := under_titles(catalog))
    return _document(catalog, keys, map(partial(_dataset_json, catalog, keys), catalog.datasets))


def _document(catalog: Catalog, keys: KeyBook, datasets: Iterable[dict[str, object]]) -> dict[str, object]:
    return {
        "roots": [{"name": root.name, "away": root.away} for root in catalog.roots],
        "datasets": datasets,
        "unassigned": [
            {
                "root": catalog.root_of(file).name,
                "path": file.path,
                "kind": file.kind.value,
                "reason": file.reason,
                "description": file.description,
                "owner": file.owner,
            }
            for file in catalog.unassigned
        ],
        "findings": [
            {**_finding_json(each), "root": catalog.root_of(each).name} for each in catalog.findings
        ],
        "relationships": [relationship_json(join) for join in keys.joins if join.standing.is_believed],
        "questions": [question_json(question) for question in catalog.questions],
    }


def relationship_json(join: Join) -> dict[str, object]:
    link, match = join.link, join.match
    return {
        "from": {"dataset": link.child, "fields": link.fields},
        "to": {"dataset": link.parent, "fields": link.parent_fields},
        "match": match and match.rate,
        "orphans": match and match.orphans,
        "exact": match and match.exact,
        "status": _status(join.standing),
    }


def _status(standing: Standing) -> str:
    return "confirmed" if standing.is_settled else "proposed"


def _dataset_json(catalog: Catalog, keys: KeyBook, dataset: Dataset) -> dict[str, object]:
    key = keys.key(dataset.id)
    return {
        "id": dataset.id,
        "name": dataset.name,
        "root": catalog.root_of(dataset).name,
        "path": catalog.path_in_root(dataset),
        "format": dataset.format,
        "files": dataset.files,
        "sheet": _worksheet(dataset),
        "hidden_sheet": is_on_hidden_sheet(dataset),
        "primary_key": keys.believed_key(dataset.id),
        "primary_key_status": _status(key.standing) if key and key.standing.is_believed else None,
        "copy_of": dataset.copy_of and {"dataset": dataset.copy_of.dataset, "kind": dataset.copy_of.kind},
        "studied": dataset.studied
        and {"sampled": dataset.studied.sampled, "problem": dataset.studied.problem},
        "partition_keys": list(dataset.partition_keys),
        "row_count": dataset.row_count,
        "row_estimate": dataset.row_count if dataset.row_estimate is None else dataset.row_estimate,
        "size": dataset.size,
        "modified": iso_time(dataset.stamp),
        "period": dataset.period and _period_json(dataset.period),
        "why": dataset.why,
        "sampled": dataset.sampled,
        "unopened_files": dataset.unopened_files,
        "snapshots": dataset.snapshots,
        "findings": [_finding_json(finding) for finding in dataset.findings],
        "description": dataset.description,
        "owner": dataset.owner,
        "tags": list(dataset.tags),
        "status": dataset.status.value,
        "properties": dict(dataset.properties),
        "readme": dataset.readme,
        "fields": _fields_json(dataset.fields, sensitive_tags(dataset)),
    }


def _worksheet(dataset: Dataset) -> str | None:
    """The sheet's own name, also where it holds several tables and each has a name made from it."""
    first = next((member.table for member in dataset.members if member.table), None)
    return getattr(first and first.dialect, "worksheet", None) or dataset.sheet


def _period_json(period: Coverage) -> dict[str, object]:
    return {"first": str(period.first), "last": str(period.last), "cadence": period.cadence}


def _finding_json(finding: Finding) -> dict[str, object]:
    return {
        "kind": finding.kind.value,
        "severity": finding.severity.value,
        "message": finding.message,
        "field": finding.field,
        "files": list(finding.files),
        "details": json.loads(finding.details),
    }


def question_json(question: Question) -> dict[str, object]:
    return {
        "id": question.id,
        "kind": question.kind,
        "datasets": list(question.datasets),
        "message": question.message,
        "yes_does": question.yes_does,
        "no_does": question.no_does,
        "files": list(question.files),
        "if_yes": [list(files) for files in question.if_yes],
    }


def _fields_json(
    fields: tuple[Field, ...], sensitive: Mapping[FieldPath, str], above: FieldPath = ()
) -> list[dict[str, object]]:
    return [
        {
            "name": field.name,
            "physical_name": field.physical_name,
            "position": position,
            "type": field.type.value,
            "native_type": field.native_type,
            "nullable": field.nullable,
            "length": field.length,
            "precision": field.precision,
            "scale": field.scale,
            "default": None if field.default is None else _value_of(field.default),
            "description": field.description,
            "description_source": field.description_source,
            "sensitive": sensitive.get((*above, field.name)),
            "aliases": list(field.aliases),
            "properties": {key: _value_of(text) for key, text in field.properties},
            "tags": list(field.tags),
            "children": _fields_json(field.children, sensitive, (*above, field.name)),
        }
        for position, field in enumerate(fields, 1)
    ]


def _value_of(text: str) -> object:
    # An Avro default may be NaN or infinite, which JSON can only hold as text.
    return json.loads(text, parse_constant=str, parse_float=_finite)


def _finite(number: str) -> float | str:
    return float(number) if isfinite(float(number)) else number


def render(request: Request) -> Rendering:
    catalog, keys = request.catalog, KeyBook(request.catalog)
    datasets, _ = yield from each_dataset(catalog, partial(_dataset_json, catalog, keys))
    return Rendered(json_bytes(_document(catalog, keys, datasets)))
