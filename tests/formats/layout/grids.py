"""Sheets with the cells of some text, and short views of a table."""

import csv
import io

from catalog_gui.model.settings import Classifier
from tests.formats.excel.workbook_files import xlsx_bytes


def as_cell(text):
    try:
        return float(text)
    except ValueError:
        return text or None


def as_workbook(text):
    return xlsx_bytes({"Data": [list(map(as_cell, row)) for row in csv.reader(io.StringIO(text))]})


def names_of(table):
    return [field.name for field in table.schema.fields]


def topics_of(table):
    return [doubt.topic for doubt in table.doubts]


def answered(table, yes):
    doubt = table.doubts[0]
    return (doubt.yes if yes else doubt.no).laid_over(Classifier("answer"))
