"""Loaded tables, and DuckDB, which queries, sorts, filters and counts them."""
