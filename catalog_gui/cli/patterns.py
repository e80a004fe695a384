"""`match` and `suggest`, which work on paths from standard input."""

import sys

import click

from catalog_gui.cli.options import json_option
from catalog_gui.cli.output import print_json, printable, warn
from catalog_gui.formats.text.encoding import decoded
from catalog_gui.model.settings import Pattern
from catalog_gui.model.wording import counted
from catalog_gui.patterns.match_reasons import Explainer
from catalog_gui.patterns.matching import Matcher, listed_paths


@click.command()
@click.argument("expression")
@click.option("--name", default="", help="Names the entity when the expression has no {logicalEntity:…}.")
@json_option
def match(expression: str, name: str, as_json: bool) -> None:
    """Test EXPRESSION on the paths on standard input: one a line, bucket first.

    EXPRESSION is a Java regular expression for the whole line. It may hold {bucketName:…},
    {logicalEntity:…} and {partitionKey:…}.
    """
    matcher = Matcher(Pattern(name, expression))
    entities: dict[str, list[str]] = {}
    unmatched = []
    for path in _read_paths():
        if found := matcher.full_match(path):
            entities.setdefault(matcher.entity_of(found), []).append(path)
        else:
            unmatched.append(path)
    if as_json:
        print_json({"entities": entities, "unmatched": unmatched})
    else:
        click.echo("\n".join(map(printable, _report(matcher, entities, unmatched))))


def _report(matcher: Matcher, entities: dict[str, list[str]], unmatched: list[str]) -> list[str]:
    lines = []
    for entity, paths in sorted(entities.items()):
        lines += [f"{entity} ({counted(len(paths), 'file')})", *(f"  {path}" for path in paths)]
    if unmatched:
        lines.append(f"Unmatched ({counted(len(unmatched), 'file')}); | marks where matching stops")
    explainer = Explainer(matcher)
    for path in unmatched:
        stop = explainer.stop(path)
        lines.append(
            f"  {path[: stop.position]}|{path[stop.position :]}  {stop.reason}" if stop else f"  {path}"
        )
    counts = f"{sum(map(len, entities.values())):,} matched, {len(unmatched):,} unmatched"
    return [*lines, f"{counted(len(entities), 'entity', 'entities')}, {counts}"]


@click.command()
def suggest() -> None:
    """Print an expression that groups the paths on standard input: one a line, bucket first.

    Paths that are like no other are left out, and named on standard error.
    """
    from catalog_gui.patterns.suggest import expression as suggesting

    suggestion = suggesting.suggest(_read_paths())
    for stray in suggestion.strays:
        warn(f"Left out, as no other path is like it: {stray}")
    click.echo(suggestion.expression)


def _read_paths() -> list[str]:
    if sys.stdin.isatty():
        warn("Type or paste paths, one a line; end with Ctrl+D (Ctrl+Z on Windows).")
    return listed_paths(decoded(sys.stdin.buffer.read()))
