from PySide6.QtCore import Qt

from catalog_gui.gui.dialogs.sensitive import SensitiveDialog, sweep_for_sensitive_columns
from catalog_gui.model.notes import NoteEdit


def test_ticked_proposals_become_tags_and_no_value_is_stored(write, open_window, settle, qtbot):
    write("people.csv", "id,host,email\n1,10.0.0.7,ada@example.org\n")
    window = open_window()
    document = window.document
    document.edit_notes([NoteEdit(document.catalog.datasets[0].id, ("email",), "tags", ("login",))], "Tag")

    def swept():
        sweep_for_sensitive_columns(document, window)
        settle(document)
        return next(dialog for dialog in window.findChildren(SensitiveDialog) if dialog.isVisible())

    dialog = swept()
    assert dialog.title.text() == "Personal data is likely in 2 columns of 1 dataset"
    dialog.view.setCurrentIndex(dialog.proposals.index(0, 0))
    qtbot.keyClick(dialog.view, Qt.Key.Key_Space)
    assert dialog.tag.text() == "Tag 1 column"
    dialog.tag.click()
    settle(document)

    assert [field.tags for field in document.catalog.datasets[0].fields] == [(), (), ("login", "pii:email")]
    assert b"ada@example" not in document.workspace.catalog_file.read_bytes()
    again = swept()
    assert [proposal.field for proposal in again.proposals.items] == [("host",)]
    again.reject()
