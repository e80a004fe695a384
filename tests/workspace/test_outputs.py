import pytest

ORDERS = "id,total\n1,20\n2,30\n"


@pytest.mark.parametrize("name", ["index.html", "datapackage.json", "private/notes.html"])
def test_an_export_replaces_no_file_under_the_root_that_others_wrote(write, lake, run, name):
    write("orders.csv", ORDERS)
    theirs = write(name, "Our only copy.")

    status, _, errors = run("export", lake, theirs, "--exclude", "private/")

    assert (status, theirs.read_text()) == (1, "Our only copy.")
    assert "scanned folder" in errors


@pytest.mark.parametrize("name", ["index.html", "datapackage.json"])
def test_our_own_export_is_renewed_until_someone_changes_it(write, lake, run, name):
    write("orders.csv", ORDERS)
    assert run("export", lake, lake / name)[0] == 0
    write("stock.csv", "item,count\nnail,3\n")

    assert run("export", lake, lake / name)[0] == 0
    assert "stock" in (lake / name).read_text(encoding="utf-8")

    write(name, "Edited by a colleague.")
    assert run("export", lake, lake / name)[0] == 1


def test_a_file_outside_the_root_is_replaced(write, lake, run, tmp_path):
    write("orders.csv", ORDERS)
    (tmp_path / "out.html").write_text("Last week's.")

    assert run("export", lake, tmp_path / "out.html")[0] == 0
    assert "orders" in (tmp_path / "out.html").read_text(encoding="utf-8")


def test_an_export_replaces_no_file_that_a_followed_link_leads_to(write, lake, run, tmp_path):
    (tmp_path / "ledger.csv").write_text(ORDERS)
    (lake / "orders.csv").symlink_to(tmp_path / "ledger.csv")

    status, _, _ = run("export", lake, tmp_path / "ledger.csv", "--follow-links")

    assert (status, (tmp_path / "ledger.csv").read_text()) == (1, ORDERS)
