"""Python code that loads a dataset, to paste into a script or a notebook.

Where DuckDB or Spark has no reader that gives the rows that a scan sees, the code reads them with pandas.
"""

from contextlib import suppress

from catalog_gui.exports.batches import batches_of
from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.code.pandas import pandas_blocks
from catalog_gui.exports.code.python_source import code_of, program
from catalog_gui.exports.code.spark import spark_lines
from catalog_gui.exports.request import Inexpressible
from catalog_gui.exports.sql.duckdb_query import Query
from catalog_gui.exports.sql.duckdb_values import macros_for
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.titles import dataset_under_titles

_SESSION = "spark = SparkSession.builder.getOrCreate()"


def loading_code(catalog: Catalog, dataset: Dataset, tool: str) -> str:
    """`tool` is pandas, duckdb or spark. The code leaves a frame in `df`, or DuckDB's relation in `rows`."""
    dataset = dataset_under_titles(dataset)
    remark = caveats(dataset)
    try:
        return (remark and f"# {remark}\n") + program(_TOOLS[tool.lower()](catalog, dataset))
    except Inexpressible as error:
        raise UserError(
            f"There is no code to load {dataset.name}, since {error}; extract its rows instead."
        ) from error


def _duckdb(catalog: Catalog, dataset: Dataset) -> list[str]:
    with suppress(Inexpressible):
        select = Query(catalog, dataset, with_globs=True).sql()
        macros = [f"duckdb.sql({_long_text(macro)})" for macro in macros_for(select)]
        return ["\n".join(macros), f"rows = duckdb.sql({_long_text(select)})"]
    return [*pandas_blocks(catalog, dataset), "rows = duckdb.from_df(df)"]


def _spark(catalog: Catalog, dataset: Dataset) -> list[str]:
    with suppress(Inexpressible):
        return [_SESSION, "\n".join(spark_lines(catalog, dataset))]
    blocks = pandas_blocks(catalog, dataset)
    columns = (column for batch in (() if dataset.log else batches_of(dataset)) for column in batch.columns)
    fine = sorted({column.field.name for column in columns if column.field and column.spelling.nanoseconds})
    as_text = f'# Spark has no nanoseconds.\ndf = df.astype(dict.fromkeys({code_of(fine)}, "string"))'
    return [
        *blocks,
        as_text * bool(fine),
        f"{_SESSION}\ndf = spark.createDataFrame(pyarrow.Table.from_pandas(df))",
    ]


def _long_text(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"').replace("\r", "\\r")
    return f'"""\n{escaped}\n"""'


_TOOLS = {"pandas": pandas_blocks, "duckdb": _duckdb, "spark": _spark}
