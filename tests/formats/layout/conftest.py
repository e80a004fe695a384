import pytest

from tests.formats.layout.grids import as_workbook
from tests.formats.text_files import rows_of, tables_of


@pytest.fixture(params=["csv", "xlsx"])
def tables(request):
    """Each table of the text, or of a sheet with its cells, and the table's rows."""

    def tables(text, *classifiers):
        data = text.encode() if request.param == "csv" else as_workbook(text)
        found = [
            (table, rows_of(data, table)) for table in tables_of(data, f"t.{request.param}", *classifiers)
        ]
        assert all(table.row_count == len(rows) for table, rows in found)
        return found

    return tables
