"""Finds in a listing the logs that say which of a table's files are current, and replays them."""
