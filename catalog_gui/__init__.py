"""Catalog Explorer: open a folder or a bucket and see the datasets in it."""

from catalog_gui.host import prepare_process

__version__ = "2.0.0"

prepare_process()
