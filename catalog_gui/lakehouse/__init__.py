"""Finds Delta and Iceberg tables in a listing, and replays their logs."""
