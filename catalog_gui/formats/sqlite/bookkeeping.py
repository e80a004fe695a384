"""Which databases, and which of a database's tables, hold a program's own records and no one's data."""

import re

import apsw

from catalog_gui.formats.errors import housekeeping, not_data, unsupported

_CATALOG_ID = b"CatX"
_NO_APPLICATION = bytes(4)
_GEOPACKAGE_IDS = (b"GPKG", b"GP10", b"GP11")

# Programs that set no application id are known by tables that they always have.
_APPLICATIONS = {
    "a browser": (
        "moz_places moz_cookies moz_formhistory moz_perms moz_icons moz_deleted_logins urls+visits+meta "
        "cookies+meta logins+meta autofill+meta favicons+meta top_sites+meta history_items+history_visits "
        "cfurl_cache_response nssprivate nsspublic"
    ),
    "an Apple app": "z_metadata+z_primarykey _sqlitedatabaseproperties",
    "an editor": "itemtable",
    "a photo library": "adobe_variablestable",
    "a reference manager": "itemdatavalues+itemcreators",
    "a developer's tool": "coverage_schema wcroot+pristine sessions+history+output_history",
}
_OWN_TABLE = re.compile(
    r"sqlite_.*|android_metadata|room_master_table"
    # Records of a schema's migrations.
    r"|alembic_version|django_migrations|schema_migrations|ar_internal_metadata|flyway_schema_history"
    r"|__efmigrations\w+|_prisma_migrations|knex_migrations\w*"
    # SpatiaLite's.
    r"|(?:views_|virts_)?geometry_columns\w*|spatial_ref_sys\w*|spatialite_history|sql_statements_log"
    r"|data_licenses",
    re.IGNORECASE,
).fullmatch
# A full-text table that holds its own text. Any other virtual table is an index, or lies elsewhere.
_HOLDS_ITS_TEXT = re.compile(r"USING\s+fts\d(?!.*\bcontent\s*=)", re.IGNORECASE | re.DOTALL).search


def data_tables(database: apsw.Connection) -> list[str]:
    """In the order of their making. Raises Unreadable if the whole database is a program's."""
    listed = database.execute(
        "SELECT name, list.type, sql FROM sqlite_schema JOIN pragma_table_list AS list USING (name)"
        " WHERE sqlite_schema.type = 'table' AND list.schema = 'main' ORDER BY sqlite_schema.rowid"
    )
    names = [
        name for name, kind, sql in listed if kind == "table" or (kind == "virtual" and _HOLDS_ITS_TEXT(sql))
    ]
    known = {name.lower() for name in names}
    application = database.pragma("application_id").to_bytes(4, "big", signed=True)
    if application == _CATALOG_ID:
        raise housekeeping("a catalog file")
    if "gpkg_contents" in known:
        return _layers(database, names)
    if application not in (_NO_APPLICATION, *_GEOPACKAGE_IDS):
        raise not_data("an application's own database")
    for owner, signs in _APPLICATIONS.items():
        if any(known.issuperset(sign.split("+")) for sign in signs.split()):
            raise not_data(f"the database of {owner}")
    return [name for name in names if not _OWN_TABLE(name)]


def _layers(database: apsw.Connection, names: list[str]) -> list[str]:
    kinds = {
        str(name).lower(): kind
        for name, kind in database.execute("SELECT table_name, data_type FROM gpkg_contents")
    }
    pictures = {name for name, kind in kinds.items() if kind not in ("features", "attributes", "aspatial")}
    own = ("gpkg_", "gpkgext_", "rtree_", "sqlite_", "layer_styles")
    layers = [name for name in names if name.lower() not in pictures and not name.lower().startswith(own)]
    if pictures and not layers:
        raise unsupported("a GeoPackage of map tiles")
    return layers
