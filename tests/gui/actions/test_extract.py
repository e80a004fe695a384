from PySide6.QtCore import QDate
from PySide6.QtWidgets import QMessageBox

from catalog_gui.gui.actions.extract import ExtractDialog, extract_rows


def test_one_days_rows_are_extracted_from_the_window(write, open_window, settle, tmp_path, qtbot):
    for day in (1, 2, 3):
        write(f"sales_2025-01-0{day}.csv", f"id,city\n{day},Bern\n")
    window = open_window()
    extract_rows(window.document, window.document.catalog.datasets[0], window)
    dialog = window.findChild(ExtractDialog)

    dialog.one_day.click()
    dialog.day.setDate(QDate(2025, 1, 2))
    with qtbot.waitSignal(window.document.said, timeout=60_000) as said:
        dialog.save_to(tmp_path / "day.csv")

    assert said.args == ["Wrote 1 row of 1 file to day.csv."]
    assert (tmp_path / "day.csv").read_text().splitlines()[1:] == ['2,"Bern","sales_2025-01-02.csv"']


def test_masked_columns_and_formulas_come_out_only_when_asked(write, open_window, settle, tmp_path):
    write("logins.csv", "id,password,note\n1,madeUp,=1+1\n2,madeUp,fine\n")
    window = open_window()

    def first_row(*boxes):
        dialog = ExtractDialog(window.document, window.document.catalog.datasets[0], window)
        for box in ("csv", *boxes):
            getattr(dialog, box).click()
        dialog.save_to(tmp_path / "out.csv")
        settle(window.document)
        return (tmp_path / "out.csv").read_text().splitlines()[1]

    assert first_row("unmask", "defuse") == '1,"madeUp","=1+1","logins.csv"'
    assert first_row() == '1,"\'=1+1","logins.csv"'
    assert "Left out 1 masked column: password." in window.findChild(QMessageBox).text()


def test_a_dataset_of_only_masked_columns_is_extracted_only_with_them(write, open_window):
    write("logins.csv", "password,api_key\nmadeUp,12\nmadeUp,13\n")
    window = open_window()
    dialog = ExtractDialog(window.document, window.document.catalog.datasets[0], window)
    assert not dialog.primary.isEnabled()

    dialog.unmask.click()

    assert dialog.primary.isEnabled()
