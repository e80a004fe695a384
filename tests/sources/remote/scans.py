"""What the tests of buckets share."""

from catalog_gui.model.connection import Connection
from catalog_gui.model.files import FileEntry
from catalog_gui.model.location import Location
from catalog_gui.workspace.connections import connected_source, save_connection

ORDERS = b"id,city,amount\n1,Oslo,2.5\n2,Lima,3.5\n"


def reasons(catalog):
    return {file["path"]: file["reason"] for file in catalog["unassigned"]}


def files(catalog):
    return sorted(path for dataset in catalog["datasets"] for path in dataset["files"])


def contents(root):
    """Every object, read in this process, which is quicker than a scan."""
    source = connected_source(root)
    return {each.path: source.open(each).read() for each in source.list() if isinstance(each, FileEntry)}


def connect(store, keys=None, **settings):
    bucket = Location.of(store.root).path
    connection = Connection("Work", bucket, scheme=store.scheme, keys_in_keyring=bool(keys), **settings)
    return save_connection(connection, keys)
