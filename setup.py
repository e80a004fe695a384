"""Finds the packages. `pyproject.toml` can't, since `resources/` lies outside `catalog_gui/`."""

from setuptools import find_packages, setup

setup(packages=[*find_packages(include=["catalog_gui*"]), "catalog_gui.resources"])
