"""Judging a catalog's feeds, for people and for schedulers."""

import click
import msgspec

from catalog_gui.cli.options import json_option, scan_options
from catalog_gui.cli.output import follow, print_json, say, warn, with_notices
from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.wording import counted, some_of
from catalog_gui.store.signature import is_catalog
from catalog_gui.workspace.contents.checking import check_deliveries
from catalog_gui.workspace.workspace import Workspace

_FAILED = 3


@click.command()
@click.argument("catalog")
@json_option
@scan_options
def check(catalog: str, as_json: bool, overrides: dict[str, object]) -> int:
    """Scan CATALOG again, and judge the deliveries since its first scan. Exit 3 while one fails."""
    if not is_catalog(catalog):
        raise WrongCall(f"{catalog} is no catalog; make one with: scan ROOT --catalog NAME.catalog")
    workspace = with_notices(Workspace.open(catalog, overrides=overrides))
    follow(workspace.scan())
    checked = follow(check_deliveries(workspace))
    failures, roots = checked.failures, {each.id: checked.root_of(each).name for each in checked.datasets}
    if as_json:
        print_json({"failures": [_failure_json(each, roots.get(each.dataset)) for each in failures]})
    elif failures:
        for failure in failures:
            place = (
                f"{roots[failure.dataset]}/" if len(checked.roots) > 1 and failure.dataset in roots else ""
            )
            say(f"{failure.id}  {place}{failure.name}: {failure.message}")
        names = some_of(list(dict.fromkeys(failure.name for failure in failures)))
        summary = f"{counted(len(failures), 'check')} failed, in {names}."
        advice = "Replace the files, or accept a delivery with `answer CATALOG ID yes`."
        warn(f"{summary} {advice}")  # Which cron mails.
    else:
        say("No check fails.")
    return _FAILED if failures else 0


def _failure_json(failure: FailedCheck, root: str | None) -> dict[str, object]:
    comparison = failure.comparison
    return {
        "id": failure.id,
        "dataset": failure.name,
        "dataset_id": failure.dataset or None,
        "root": root,
        "file": failure.file,
        "kind": failure.kind,
        "field": failure.field,
        "other_fields": failure.other_fields,
        "message": failure.message,
        "period": failure.period,
        "comparison": comparison and msgspec.structs.asdict(comparison),
        "later": [each.file or each.period for each in failure.later],
    }
