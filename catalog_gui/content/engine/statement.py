"""What a user's SQL asks for, and DuckDB's complaints as one sentence that quotes no cell."""

import json
import re
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.value import Value
from catalog_gui.model.wording import quoted

# The lock keeps the others from any file. Refusing them first says why, and guards the engine's state.
_MAKERS_OF_ROWS = ("range", "generate_series", "unnest", "repeat", "json_each", "json_tree")
_LISTS_OF_NAMES = ("column_names", "using_columns", "exclude_list")
_CLAUSES_ON_ALL_ROWS = ("where_clause", "group_expressions", "having", "qualify", "sample")
_LONGEST_EXCERPT = 60
_LONGEST_COMPLAINT = 300
_TEXT_AS_A_NUMBER = re.compile(r"No function matches .* '(sum|avg|round|abs|[-+*/])\(.*VARCHAR").match
_ABOUT_TEXT = (
    "VARCHAR is text, and a column is text if it is empty or any of its values is no number. "
    "Write TRY_CAST(column AS DOUBLE) to leave those out"
)
_FAULTS_IN_VALUES = {
    "Conversion": "A value does not fit the type that is needed{at}; try_cast gives null instead.",
    "Out of Range": "A figure is out of range{at}; cast it to a wider type, such as DOUBLE.",
    "Invalid Input": "A function was given a value that it can't take{at}; try(…) gives null instead.",
}


class Statement(Value, frozen=True):
    sql: str
    tables: tuple[str, ...]  # As they are spelt.
    defined: frozenset[str]  # By WITH, in lower case.
    columns: frozenset[str]  # All that it names, in lower case.
    first_rows: int | None  # If it only shows so many rows from the start of one table.


def statement_of(sql: str) -> Generator[Progress, None, Statement]:
    """Refuses all but one SELECT."""
    import duckdb

    from catalog_gui.content.engine.connection import locked

    yield Progress("Checking the query")
    if "\0" in sql or sql.encode(errors="replace").decode() != sql:
        raise UserError("The query holds a character that is no text.")
    with locked(threads=1) as connection:
        try:
            kinds = [each.type for each in connection.extract_statements(sql)]
        except duckdb.Error as error:
            raise UserError(before_any_row(error, sql)) from None
        if kinds != [duckdb.StatementType.SELECT]:
            raise UserError(_refusal(sql, len(kinds)))
        text = sql.replace("'", "''")
        ((tree,),) = connection.sql(f"SELECT json_serialize_sql('{text}')").fetchall()
    try:
        nodes = list(_nodes(json.loads(tree)))
    except RecursionError:
        raise UserError("The query is nested too deeply.") from None
    if nodes[0]["error"]:
        raise UserError(_refusal(sql, 1))
    # An outermost WITH hides a dataset of its name, except within the WITH itself.
    select = nodes[0]["statements"][0]["node"]
    outermost = select.get("cte_map", {}).get("map", [])
    inside = {name.lower() for name in map(_table_of, _nodes(outermost)) if name}
    hidden = {each["key"].lower() for each in outermost} - inside
    return Statement(
        sql,
        tuple(dict.fromkeys(name for name in map(_table_of, nodes) if name and name.lower() not in hidden)),
        frozenset(each["key"].lower() for node in nodes for each in node.get("cte_map", {}).get("map", ())),
        frozenset(
            str(name).lower() for node in nodes for key in _LISTS_OF_NAMES for name in node.get(key, ())
        ),
        None if outermost else _first_rows(select),
    )


def _first_rows(select: dict[str, Any]) -> int | None:
    match select:
        case {
            "select_list": shown,
            "from_table": {"type": "BASE_TABLE", "sample": None},
            "modifiers": [
                {
                    "limit": {"literal": {"kind": "INTEGER", "text": rows}},
                    "limit_type": "ROW_COUNT",
                    "offset": None,
                }
            ],
            "aggregate_handling": "STANDARD_HANDLING",
        } if rows.isdigit() and not any(map(select.get, _CLAUSES_ON_ALL_ROWS)):
            if all(node.get("class") in (None, "STAR", "COLUMN_REF") for node in _nodes(shown)):
                return int(rows)
    return None


def _refusal(sql: str, statements: int) -> str:
    if not statements:
        return "The query is empty; write a SELECT."
    if statements == 1 and re.search(r"\bpivot\b", sql, re.IGNORECASE):
        return "Only one SELECT can run, so a PIVOT must list its values, as in ON year IN (2024, 2025)."
    return "Only one SELECT can run, since a query changes nothing and writes no file."


def _nodes(tree: object) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        if isinstance(node := waiting.pop(), dict):
            yield node
            waiting += reversed(node.values())
        elif isinstance(node, list):
            waiting += reversed(node)


def _table_of(node: dict[str, Any]) -> str | None:
    if node.get("type") == "TABLE_FUNCTION":
        if (name := node["function"].get("function_name", "")).lower() not in _MAKERS_OF_ROWS:
            raise UserError(
                f"A query reads only the catalog's datasets, by their names, so {name} can't be used."
            )
    elif node.get("type") == "SHOW_REF" and not node.get("query"):
        raise UserError("The tables are the catalog's datasets; DESCRIBE one, or list them with scan.")
    elif node.get("type") == "BASE_TABLE":
        if len(path := node["qualified_name"]["path"]) > 1:
            raise UserError(f'Put a name with a dot in double quotes, as in "{".".join(path)}".')
        return str(path[0])
    return None


def before_any_row(error: Exception, sql: str) -> str:
    """Until a query runs, the engine knows only the user's own words and the names of columns."""
    details = _details(error)
    message = details.get("exception_message") or str(error).partition("Error: ")[2]
    first, *rest = message.strip().splitlines() or ["it is not valid"]
    nearest = re.search(r'(?:Candidate bindings:|Did you mean) "(.+?)"', "\n".join(rest))
    sentence = first.partition(". ")[0].rstrip("!.:")[:_LONGEST_COMPLAINT]
    if details.get("exception_type") == "Parser" and "\n" in sql.strip() and (place := _place(details)):
        line = sql.encode()[: place[0]].count(b"\n") + 1
        sentence += f" in line {line}"
    if _TEXT_AS_A_NUMBER(sentence):
        sentence += f". {_ABOUT_TEXT}"
    return f"The query can't run: {sentence}" + (f'; the nearest is "{nearest[1]}".' if nearest else ".")


def among_rows(error: Exception, sql: str) -> str:
    """The engine's own words may quote a cell, so only the kind of fault and its place are told."""
    details, at = _details(error), ""
    if (place := _place(details)) and (
        excerpt := sql.encode()[place[0] :][: place[-1]].decode(errors="ignore")
    ):
        at = f" at {quoted(' '.join(excerpt.split())[:_LONGEST_EXCERPT])}"
    if message_of(error).startswith("More than one row returned by a subquery"):
        return "A subquery that stands for one value gave several rows."
    usual = "The query failed on one of the values{at}."
    return _FAULTS_IN_VALUES.get(details.get("exception_type", ""), usual).format(at=at)


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or _details(error).get("exception_type") == "Out of Memory"


def message_of(error: Exception) -> str:
    return _details(error).get("exception_message", "")


def _details(error: Exception) -> dict[str, str]:
    text = str(error)
    with suppress(ValueError):
        return dict(json.JSONDecoder().raw_decode(text, text.index('{"exception_type"'))[0])
    return {"exception_type": text.partition(" Error: ")[0]}


def _place(details: dict[str, str]) -> list[int]:
    """Its start and length, in bytes."""
    return list(map(int, re.findall(r"\d+", details.get("location", ""))))
