"""The kinds of bucket, how their addresses are written, and what other tools call them."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from catalog_gui.model.connection import Connection
from catalog_gui.model.errors import WrongCall
from catalog_gui.sources.remote.azure_accounts import PUBLIC_CLOUD, StorageAccount, parts_of, usual_account
from catalog_gui.sources.source import ArrowPlace, Scheme, Source

_BUCKET = re.compile(r"\$?[\w.-]+")  # Azure's own containers are named such as `$web`.
_SIGNATURE = re.compile(r"[?&](sig|signature|x-amz-\w+|x-goog-\w+|access_token)=", re.IGNORECASE)


def _plain_bucket(bucket: str) -> str:
    if not _BUCKET.fullmatch(bucket):
        raise WrongCall("A root starts with its bucket's name, and has no keys or options in it.")
    return bucket


def _container_and_account(bucket: str) -> str:
    """The account becomes a part of the root, so that the catalog means the same on every computer."""
    container, _, host = bucket.partition("@")
    return f"{_plain_bucket(container)}@{(StorageAccount.of(host) if host else usual_account()).host('dfs')}"


def _sources(
    scheme: str, store: str, service: str, packages: str, bucket_of: Callable[[str], str] = _plain_bucket
) -> Callable[[str, Connection | None], Source]:
    def source(address: str, connection: Connection | None) -> Source:
        from catalog_gui.sources.remote.link import StoreLibrary
        from catalog_gui.sources.remote.source import BucketSource

        if _SIGNATURE.search(address):
            raise WrongCall("A root holds no token; give that in a connection or in the environment.")
        bucket, _, path = address.partition("/")
        at_root = replace(
            connection or Connection(), scheme=scheme, bucket=bucket_of(bucket), path=path.strip("/")
        )
        return BucketSource(StoreLibrary(f"{__package__}.{store}", service, packages), at_root)

    return source


def _azure_in_arrow(path: str) -> ArrowPlace:
    container, account, key = parts_of(path)
    options = {"account_name": account.name}
    if account.cloud != PUBLIC_CLOUD:
        options |= {f"{each}_storage_authority": f".{each}.{account.cloud}" for each in ("blob", "dfs")}
    return ArrowPlace("AzureFileSystem", options, f"{container}/{key}".rstrip("/"))


def _azure_in_duckdb(path: str) -> str:
    """Through the Blob service, which every account has."""
    container, account, key = parts_of(path)
    return f"az://{account.host('blob')}/{container}/{key}"


S3 = Scheme(
    name="s3",
    aliases=("s3a", "s3n"),
    example="s3://bucket/path",
    source=_sources("s3", "s3:S3Store", "S3", "botocore"),
    hive_prefix="s3://",
    spark_prefix="s3a://",
    in_arrow=lambda path: ArrowPlace("S3FileSystem", {}, path, "AWS_ENDPOINT_URL"),
    in_duckdb="s3://{}".format,
    duckdb_needs="its httpfs extension and an S3 secret",
    datahub_platform="s3",
    odcs_server="s3",
)
AZURE = Scheme(
    name="abfss",
    aliases=("az", "abfs", "wasb", "wasbs"),
    example="az://container/path",
    source=_sources(
        "abfss", "azure:AzureStore", "Azure", "azure-storage-blob azure-identity", _container_and_account
    ),
    hive_prefix="abfss://",
    spark_prefix="abfss://",
    in_arrow=_azure_in_arrow,
    in_duckdb=_azure_in_duckdb,
    duckdb_needs="its azure extension and an Azure secret",
    datahub_platform="abs",
    odcs_server="azure",
)
GOOGLE = Scheme(
    name="gs",
    aliases=("gcs",),
    example="gs://bucket/path",
    source=_sources("gs", "google:GoogleStore", "Google Cloud Storage", "google-cloud-storage"),
    hive_prefix="gs://",
    spark_prefix="gs://",
    in_arrow=lambda path: ArrowPlace("GcsFileSystem", {}, path),
    in_duckdb="gs://{}".format,
    duckdb_needs="its httpfs extension and a GCS secret",
    datahub_platform="gcs",
    odcs_server="custom",  # The standard has no type for it.
)
