def panel_on_first_dataset(kind, document, qtbot):
    """Follows the document, as a tab of the window does."""
    panel = kind(document)
    qtbot.addWidget(panel)
    document.changed.connect(lambda: panel.show_dataset(document.catalog.datasets[0]))
    panel.resize(900, 400)
    panel.show()
    panel.show_dataset(document.catalog.datasets[0])
    return panel
