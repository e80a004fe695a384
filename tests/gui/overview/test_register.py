from catalog_gui.gui.dialogs.personal_data_rules import PersonalDataRulesDialog
from tests.gui.steps import dialog_of

PEOPLE = "id,host,email,badge\n1,10.0.0.7,ada@example.org,S12\n"


def register_of(window, settle):
    window.menus.personal_data.trigger()
    settle(window.document)
    return window.explorer.overview.register


def columns(register):
    return [entry.column for entry in register.table.rows.items]


def test_the_steward_rejects_one_accepts_the_rest_and_can_undo(write, open_window, settle):
    write("people.csv", PEOPLE)
    window = open_window()
    document, register = window.document, register_of(window, settle)
    assert (register.isVisible(), columns(register)) == (True, ["host", "email"])

    register.table.setCurrentIndex(register.table.rows.index(0, 0))
    assert "1 of 1 distinct sampled values are IP addresses" in register.reason.text()
    register.reject.click()
    settle(document)
    assert columns(register) == ["email"]
    register.accept.click()
    settle(document)

    tags = [field.tags for field in document.catalog.datasets[0].fields]
    assert tags == [(), ("not-pii:ip-address",), ("pii:email",), ()]
    document.undo_stack.setIndex(0)
    settle(document)
    assert [entry.decision for entry in register.table.rows.items] == ["proposed", "proposed"]


def test_the_register_is_filtered_and_lists_what_was_not_checked(write, open_window, settle):
    write("people.csv", PEOPLE)
    write("cut.parquet", b"PAR1" + bytes(40))
    register = register_of(open_window(), settle)

    register.filter.box.setText("ip address")
    assert columns(register) == ["host"]
    register.filter.box.clear()
    register.view.setCurrentText("Not checked (1)")

    assert register.unchecked.isVisible()
    assert [each.place for each in register.unchecked.rows.items] == ["cut.parquet"]


def test_a_rule_typed_in_the_window_is_checked_and_then_applied(write, open_window, settle):
    write("people.csv", PEOPLE)
    window = open_window()
    register = register_of(window, settle)
    register.rules.click()
    dialog = dialog_of(window, PersonalDataRulesDialog)
    dialog.name.setText("Badge")
    dialog.values.setText(r"S(\d+")
    dialog.risk.setCurrentText("High")
    dialog.primary.click()
    assert "can't be used" in dialog.problem.text()

    dialog.values.setText(r"S\d+")
    dialog.primary.click()
    settle(window.document)

    first = register.table.rows.items[0]
    assert (first.column, first.kind, first.risk) == ("badge", "Badge", "high")


def test_the_rules_of_every_root_are_listed_and_changed_in_one_step(write, open_window, settle, tmp_path):
    write("people.csv", PEOPLE)
    (depot := tmp_path / "depot").mkdir()
    (depot / "pallets.csv").write_text("pallet,weight\n1,40\n")
    window = open_window()
    document = window.document
    document.workspace.add_root(str(depot), None, {"personal_data": [{"name": "Tag", "columns": ["tag"]}]})
    document.publish()
    assert window.windowTitle().startswith("lake and depot")
    register_of(window, settle).rules.click()
    dialog = dialog_of(window, PersonalDataRulesDialog)

    dialog.rules.setCurrentIndex(dialog.rules.rows.index(0, 0))
    dialog.name.setText("Badge")
    dialog.primary.click()
    settle(document)
    assert [(rule.name, rule.columns) for rule in document.catalog.personal_data_rules] == [
        ("Badge", ("tag",))
    ]

    window.menus.undo.trigger()
    settle(document)
    assert [rule.name for rule in document.catalog.personal_data_rules] == ["Tag"]


def test_a_long_column_name_is_shown_whole_beside_a_short_dataset_name(write, open_window, settle):
    write("people.csv", PEOPLE.replace("email", "second_contact_email"))
    table = register_of(open_window(), settle).table

    assert table.columnWidth(2) > table.fontMetrics().horizontalAdvance("second_contact_email")
