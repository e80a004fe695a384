"""The question whether a JSON or XML document is a single record, though it has lists."""

from catalog_gui.model.doubt import Choice, Doubt


def ask_if_one_record(format: str, **as_one: str) -> Doubt:
    """`as_one` is what a classifier states for a yes. One that names the format takes the tables as found."""
    return Doubt(
        "records",
        "Is the whole of {files} one record? Its lists were read as tables, and the rest was left out.",
        Choice.of("The document is one row, and its lists are fields.", **as_one),
        Choice.of("Its lists are the tables.", format=format),
    )
