"""Catalog Explorer: open a folder or a bucket and see the datasets in it."""

__version__ = "2.0.0.dev0"
