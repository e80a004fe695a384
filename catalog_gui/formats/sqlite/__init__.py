"""SQLite databases, and so GeoPackages."""
