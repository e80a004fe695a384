"""The table of commands, and the one place where errors become a sentence and an exit status."""

import importlib
import io
import os
import sys
from collections.abc import Callable, Mapping, Sequence

import click

from catalog_gui import __version__
from catalog_gui.cli.options import scan_options
from catalog_gui.model.errors import UserError, WrongCall
from catalog_gui.workspace.error_log import keep_error_log, log_unexpected

OpenWindow = Callable[[str | None, Mapping[str, object]], int]

# Each command's module and summary. `--help` prints the summaries without importing the modules.
COMMANDS = {
    "scan": ("scan", "Find the datasets in a folder, a bucket or a catalog's roots."),
    "add-root": ("roots", "Add another folder or bucket to a catalog."),
    "remove-root": ("roots", "Remove a root from a catalog, and keep its notes."),
    "roots": ("roots", "List the roots of a catalog."),
    "match": ("patterns", "Test an expression on the paths on standard input."),
    "suggest": ("patterns", "Print an expression that groups the paths on standard input."),
    "export": ("exports", "Write the catalog for colleagues or for other tools."),
    "diff": ("catalog", "Show what changed between two scans."),
    "check": ("checks", "Scan again, and judge the new deliveries of each feed."),
    "history": ("catalog", "List the scans of a catalog."),
    "search": ("catalog", "Find datasets and fields."),
    "questions": ("questions", "List what the program is not sure of."),
    "answer": ("questions", "Answer a question with yes or no."),
    "annotate": ("catalog", "Save a description, an owner or tags."),
    "merge": ("catalog", "Take the notes, rules and answers of another catalog."),
    "import-notes": ("exports", "Take notes back from an edited data dictionary."),
    "study": ("study", "Read all rows, for exact facts, copies, joins and personal data."),
    "joins": ("keys", "List the primary keys and the joins."),
    "key": ("keys", "Confirm, reject or set a dataset's primary key."),
    "join": ("keys", "Confirm, reject or add a join."),
    "profile": ("content", "Show statistics of each column of a dataset."),
    "extract": ("content", "Write a dataset's rows as one Parquet or CSV file."),
    "query": ("content", "Run one SELECT over the datasets."),
    "sample": ("exports", "Write the sample lake."),
}
_INTERRUPTED = 130


@click.command(name="")
@click.argument("source", required=False)
@scan_options
@click.pass_obj
def window(open_window: OpenWindow, source: str | None, overrides: dict[str, object]) -> int:
    """Open the window and, given a SOURCE, show its datasets."""
    return open_window(source, overrides)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        module = importlib.import_module(f"catalog_gui.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_Commands, subcommand_metavar="[SOURCE | COMMAND [ARGS]...]")
@click.version_option(__version__, prog_name="Catalog Explorer")
def commands() -> None:
    """Catalog Explorer shows the datasets in a folder or a bucket.

    With no command it opens the window. SOURCE is a folder, a data file, a bucket or a
    *.catalog file. `catalog-gui COMMAND --help` explains a command.
    """


def run_command(arguments: Sequence[str], open_window: OpenWindow) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    keep_error_log()
    try:
        status = _chosen(arguments).main(
            list(arguments),
            "catalog-gui",
            standalone_mode=False,
            windows_expand_args=False,  # Globs and expressions are ours to read.
            obj=open_window,
            help_option_names=["-h", "--help"],
        )
        return status if isinstance(status, int) else 0
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except UserError as error:
        return _fail(str(error), 2 if isinstance(error, WrongCall) else 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail("Cancelled.", _INTERRUPTED)
    except Exception as error:
        return _fail(log_unexpected(error), 1)


def _chosen(arguments: Sequence[str]) -> click.Command:
    first = arguments[0] if arguments else ""
    if first in COMMANDS or first in ("-h", "--help", "--version"):
        return commands
    if first.replace("-", "_").isidentifier() and not first.startswith("-") and not os.path.exists(first):
        import difflib

        for near in difflib.get_close_matches(first, COMMANDS, n=1):
            raise WrongCall(f"{first} is neither a command nor a folder; did you mean {near}?")
    return window


def _fail(message: str, status: int) -> int:
    from catalog_gui.cli.output import warn

    for line in message.split("\n"):  # That of a query points to its fault on a line of its own.
        warn(line)
    return status
