import pickle

import pytest

from catalog_gui.formats.avro import rows as avro_rows
from catalog_gui.formats.errors import EmptyFile
from catalog_gui.formats.excel import cells
from catalog_gui.formats.faults import failing_clearly
from catalog_gui.model.errors import ProgramFault
from tests.formats.samples import read_file, write_sample


@pytest.mark.parametrize(
    ("name", "module", "function"), [("avro", avro_rows, "_array"), ("excel", cells, "_opened")]
)
def test_a_reader_that_catches_all_damage_does_not_hide_our_slips(lake, monkeypatch, name, module, function):
    path = write_sample(lake, name)
    monkeypatch.delattr(module, function)

    with pytest.raises(ProgramFault, match="NameError"), failing_clearly():
        read_file(path)


def test_a_refusal_comes_whole_from_another_process():
    for error in (EmptyFile(), ProgramFault("KeyError", "a traceback")):
        received = pickle.loads(pickle.dumps(error))

        assert (type(received), str(received), vars(received)) == (type(error), str(error), vars(error))
