from PySide6.QtCore import QDate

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
