"""Which type holds the values of two others."""

from catalog_gui.model.schema import FieldType

NUMBERS = frozenset({FieldType.INTEGER, FieldType.DECIMAL, FieldType.FLOAT})
NESTED = frozenset({FieldType.LIST, FieldType.MAP, FieldType.STRUCT, FieldType.UNION})
