"""The scan options that several commands share."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.model.settings import DataHubEnvironment, OnChange, Strategy

if TYPE_CHECKING:
    from catalog_gui.workspace.workspace import Workspace

Result = TypeVar("Result")

_OPTIONS: dict[str, dict[str, Any]] = {
    "strategy": {
        "type": click.Choice(get_args(Strategy)),
        "help": "How files are grouped. The default is auto.",
    },
    "similarity-threshold": {"type": float, "help": "The share that counts as similar. The default is 0.7."},
    "pattern": {"metavar": "NAME=EXPRESSION", "multiple": True, "help": "Group what this matches."},
    "include": {"metavar": "GLOB", "multiple": True, "help": "Scan only these files."},
    "exclude": {"metavar": "GLOB", "multiple": True, "help": "Leave these files out."},
    "follow-links": {"help": "Follow links that lead out of the root."},
    "archive-pattern": {"metavar": "REGEX", "help": "Open only the archives of this name."},
    "member-pattern": {"metavar": "REGEX", "help": "Archive members of this name are one dataset."},
    "date": {
        "metavar": "DATE",
        "help": "Only paths that hold 2025-01-02, 2025-01-02T13, today, yesterday, this-hour or last-hour.",
    },
    "prefix": {"help": "Goes in front of every dataset's name."},
    "database": {"metavar": "NAME", "help": "The catalog's namespace in exports."},
    "publisher": {"metavar": "NAME", "help": "Who publishes the catalog, for data portals."},
    "licence": {"help": "That of the data, in exports: a web address, or a name such as CC-BY-4.0."},
    "environment": {
        "type": click.Choice(get_args(DataHubEnvironment), case_sensitive=False),
        "metavar": "NAME",
        "help": "The environment in DataHub, such as DEV. The default is PROD.",
    },
    "login": {
        "metavar": "OWNER=LOGIN",
        "multiple": True,
        "help": "An owner's login in DataHub, or group:NAME.",
    },
    "path-separator": {"metavar": "CHAR", "help": "Joins the folders in a dataset's path."},
    "matched-only": {"help": "Files that no pattern takes are in no dataset."},
    "on-change": {
        "type": click.Choice(get_args(OnChange)),
        "help": "What a changed schema does to the recorded one.",
    },
    "files-per-folder": {"type": int, "metavar": "N", "help": "Read only N files of a series in a folder."},
    "jobs": {"type": int, "metavar": "N", "help": "Worker processes. The default is one for each core."},
    "scheduler": {"metavar": "ADDRESS", "help": "Read the files on this Dask cluster."},
    "settings": {"metavar": "FILE.toml", "help": "A file with any of these, and classifiers and rules."},
}
_SWITCHES = ("follow-links", "matched-only")

catalog_argument = click.argument("catalog", type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def scan_options(command: Callable[..., Result]) -> Callable[..., Result]:
    """Adds the scan options to a command, which gets those that were given as `overrides`."""

    @functools.wraps(command)
    def with_overrides(*arguments: object, **values: Any) -> Result:
        given = {key: values.pop(key) for key in (name.replace("-", "_") for name in _OPTIONS)}
        return command(*arguments, **values, overrides=_overrides(given))

    decorated: Callable[..., Result] = with_overrides
    for name, traits in reversed(_OPTIONS.items()):
        flag = f"--{name}/--no-{name}" if name in _SWITCHES else f"--{name}"
        decorated = click.option(flag, default=None, **traits)(decorated)
    return decorated


def _overrides(values: dict[str, Any]) -> dict[str, object]:
    given = {key: value for key, value in values.items() if value is not None and value != ()}
    if "settings" not in given:
        return given
    from catalog_gui.workspace.settings import read_settings

    return {**read_settings(Path(given.pop("settings"))), **given}


def opened(catalog: Path, but: Path | None = None) -> "Workspace":
    from catalog_gui.cli.output import with_notices
    from catalog_gui.workspace.workspace import Workspace

    return with_notices(Workspace.open_catalog(catalog), but)


def catalog_of(source: str, overrides: Mapping[str, object]) -> "Workspace":
    """Opens a catalog file as it is, or scans a root."""
    from catalog_gui.cli.output import follow, with_notices
    from catalog_gui.workspace.workspace import Workspace

    workspace = with_notices(Workspace.open(source, overrides=overrides))
    if workspace.catalog_file is None:
        follow(workspace.scan())
    elif workspace.catalog.scanned is None:
        raise UserError(f"{source} holds no finished scan; run `catalog-gui scan` on it first.")
    elif workspace.needs_scan:
        raise WrongCall(f"These options change what is read; give them to `catalog-gui scan {source}` first.")
    return workspace
