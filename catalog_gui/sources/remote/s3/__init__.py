"""Amazon S3, and stores that speak its protocol."""

from catalog_gui.model.connection import Connection
from catalog_gui.sources.source import Scheme, Source


def _source(path: str, connection: Connection | None) -> Source:
    from catalog_gui.sources.remote.s3.source import S3Source  # Here, since it imports pyarrow.

    return S3Source(path, connection)


S3 = Scheme(
    name="s3",
    example="s3://bucket/path",
    source=_source,
    hive_prefix="s3://",
    spark_prefix="s3a://",
    arrow_file_system="S3FileSystem",
    datahub_platform="s3",
    odcs_server="s3",
    duckdb_needs="its httpfs extension and an S3 secret",
)
