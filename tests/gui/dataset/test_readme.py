from catalog_gui.gui.dataset.readme import ReadmePanel
from catalog_gui.gui.dataset.schema import SchemaPanel


def test_a_dataset_shows_the_readme_beside_it_as_it_is_written(write, open_window, settle):
    text = '# Orders\n<img src="logo.png"> ![logo](logo.png) <b>and</b> [a link](other.md)'
    write("sales/orders.csv", "id,total\n1,5\n")
    write("sales/README.md", text)
    write("README.md", "About the whole drive")
    window = open_window()
    window.document.dataset_wanted.emit(window.document.catalog.datasets[0].id)
    settle(window.document)

    window.show_tab("README")
    settle(window.document)

    panel = window.findChild(ReadmePanel)
    assert (panel.isVisible(), panel.place.text(), panel.text.toPlainText()) == (
        True,
        "sales/README.md",
        text,
    )


def test_the_schema_names_the_source_of_its_descriptions(write, open_window, settle):
    write("orders.csv", "id,total\n1,5\n")
    write("README.md", "- id: Given at checkout\n- total: In euros\n")
    window = open_window()
    window.document.dataset_wanted.emit(window.document.catalog.datasets[0].id)
    settle(window.document)
    panel = window.findChild(SchemaPanel)
    assert panel.source.text() == "2 descriptions taken from README.md."

    panel.show_field(("total",))

    assert panel.source.text() == "From README.md: In euros"
