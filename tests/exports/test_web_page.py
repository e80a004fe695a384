import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from catalog_gui.__main__ import main
from catalog_gui.model.notes import NoteEdit
from catalog_gui.workspace.workspace import Workspace
from tests.checks.feeds import Till, day
from tests.exports import lakes

BROWSERS = (
    "chromium",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "C:/Program Files/Google/Chrome/Application/chrome.exe",
)
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
PHONE, LAPTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 720}
LONG_NAME = "average_monthly_temperature_anomaly_northern_hemisphere_adjusted"
SHELVES = [f"{a}{b}{c}" for a in "bcdf" for b in "aeiou" for c in ("lk", "mp", "sk")]
PEOPLE = "name,email,phone\n" + "".join(f"P{n},p{n}@example.com,+44 20 7946 0{n:03}\n" for n in range(30))
FILES = {
    "Users/tom/ids.csv": "id,colour\n1,red\n2,blue\n",
    "web/visits.csv": "UserID,page,Geprüft\n1,a,x\n2,b,y\n",
    "web/logins.csv": "user,session_id,telephone\n1,7,x\n2,8,y\n",
    "farm/bees.csv": f"GROUP_HONEY,{LONG_NAME},顧客名前\n1,2.5,x\n2,3.5,y\n",
    "farm/towns.csv": "town,people,area,county\nAyr,46000,5,Ayrshire\n",
    "sales/contacts.csv": PEOPLE,
    "sales/old/leads.csv": PEOPLE,
    "sales/forecast.parquet": b"PAR1\0\0cut",
    "sales/dismissal_meier.pdf": "%PDF-1.7",
    **{f"shelves/{name}/{name}.csv": f"{name}_code,{name}_size\nA,1\nB,2\n" for name in SHELVES},
}


@pytest.fixture(scope="module")
def drive(tmp_path_factory):
    """Scanned twice, checked and studied, with a break, a failed check, a gap, a copy and many tags."""
    folder = tmp_path_factory.mktemp("drive")
    root, file, page = folder / "drive", folder / "drive.catalog", folder / "drive.html"
    till = Till(lambda path, content: lakes.write(root, path, content))
    for path, content in FILES.items():
        lakes.write(root, path, content)
    till.deliver(*range(20, 6, -1), 5, 4, 3, 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CATALOG_GUI_HOME", str(folder / "home"))
        assert main(["scan", str(root), "--catalog", str(file), "--jobs", "1"]) == 0
        lakes.write(root, "farm/towns.csv", "town,people,area\nAyr,46000,5\n")
        (root / "web").rename(root / "website")
        till.spoil(1, [])
        assert main(["check", str(file)]) != 0
        assert main(["study", str(file)]) == 0
        workspace = Workspace.open(str(file))
        ids = {dataset.name: dataset.id for dataset in workspace.catalog.datasets}
        tags = {name: (f"aisle {at % 30}",) for at, name in enumerate(SHELVES)}
        tags |= {"visits": ("gold", "R&D = 100%"), "logins": ("gold",), "till": ("gold",)}
        workspace.edit_notes([NoteEdit(ids[name], (), "tags", each) for name, each in tags.items()])
        assert main(["export", str(file), str(page)]) == 0
    return SimpleNamespace(file=file, page=page, ids=ids)


@pytest.fixture(scope="module")
def browser(outside_program):
    chromium = outside_program("chromium", next(filter(None, map(shutil.which, BROWSERS)), None))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a file in Chromium, offline. A script error or any other request fails the test."""
    troubles = []

    def visit(path, fragment="", **options):
        page = browser.new_context(offline=True, **options).new_page()
        page.on("pageerror", troubles.append)
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or troubles.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not troubles


each_screen = pytest.mark.parametrize("viewport", [LAPTOP, PHONE], ids=["laptop", "phone"])


def listed(page):
    return page.locator("#results .title > b:visible").all_text_contents()


def found(page, words):
    """Each result, with what it says of why it matched."""
    page.fill("#search", words)
    rows = """rows => rows.map(row => [
        row.querySelector('b').textContent, row.querySelector('.why')?.textContent ?? ''])"""
    return dict(page.locator("#results a").evaluate_all(rows))


@each_screen
def test_back_and_reload_keep_the_search_and_the_filters(drive, visit, viewport):
    page = visit(drive.page, viewport=viewport)
    page.select_option("[name=tag]", "gold")
    page.locator("#search").press_sequentially("user")
    page.click("#results a:has-text('visits')")
    assert page.locator("#shown tr.match td.name").all_text_contents() == ["UserID"]

    def state():
        return page.input_value("#search"), page.input_value("[name=tag]"), listed(page)

    page.go_back()
    assert state() == ("user", "gold", ["logins", "visits"])
    expect(page.locator("#results a:has-text('visits')")).to_be_focused()
    page.goto("about:blank")
    page.go_back()
    page.reload()
    assert state() == ("user", "gold", ["logins", "visits"])
    page.go_back()
    assert state() == ("", "gold", ["till", "logins", "visits"])
    page.go_back()
    assert (state()[:2], page.is_visible("#headlines")) == (("", ""), True)


def test_back_returns_to_the_same_place_in_a_long_list(drive, visit):
    page = visit(drive.page, "#datasets")
    page.click("#more")
    page.click("#results a:has-text('visits')")

    page.click("#back")

    expect(page.locator("#results a:has-text('visits')")).to_be_in_viewport()


def test_a_copied_link_opens_its_dataset_whatever_the_filters_hide(drive, visit):
    page = visit(drive.page, "#q=towns", permissions=["clipboard-read", "clipboard-write"])
    page.click("#results a")
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == f"{drive.page.as_uri()}#d-{drive.ids['towns']}"

    page.goto(f"{drive.page.as_uri()}#q=visits&tag=gold")
    page.goto(link)
    expect(page.locator("#shown .title b")).to_have_text("towns")
    assert "county" in visit(drive.page, f"#d-{drive.ids['towns']}").inner_text("#shown .note.error")

    page.evaluate("navigator.clipboard.writeText = undefined")
    page.click("#copy")
    assert (page.is_visible("#address"), page.input_value("#address")) == (True, link)
    assert visit(drive.page, "#d-0123").is_visible("#gone")


@each_screen
def test_the_briefing_leads_to_what_broke_the_findings_and_the_folders(drive, visit, viewport):
    page = visit(drive.page, viewport=viewport)

    headlines = page.locator("#headlines a > span").all_inner_texts()
    assert headlines == ["68 datasets", "2 broken", "1 finding", "2 sensitive", "1 copy", "0 stale"]
    change, failure = page.locator("#broken li").all_inner_texts()
    assert ("“county” is gone" in change, "Failed check" in failure) == (True, True)
    assert failure.count(f"till_{day(1)}.csv") == 1
    farm = page.locator("#folders .row:has-text('farm')").inner_text()
    assert " ".join(farm.split()) == "farm 1 broken 2 datasets 2 files 135 bytes"

    page.click("#all-changes a")
    assert "Moved from web, with 2 datasets." in page.inner_text("#changes details")
    page.click("#headlines a:has-text('finding')")
    assert str(day(6)) in page.inner_text("#findings li:visible:has-text('till')")
    page.click("#headlines a:has-text('copy')")
    assert "Identical to contacts" in page.inner_text("#copies li:visible")
    page.click("#home")
    page.click("#folders a:text-is('sales')")
    assert listed(page) == ["contacts", "leads"]


@each_screen
def test_tags_are_listed_and_filter_the_datasets(drive, visit, viewport):
    page = visit(drive.page, viewport=viewport)
    assert page.locator("#tags a:visible").all_inner_texts()[:2] == ["gold 3", "aisle 0 2"]

    page.click("#tags summary:has-text('12 more tags')")
    page.click("#tags a:has-text('R&D')")

    assert (listed(page), page.inner_text("#count")) == (["visits"], "1 of 68 datasets")
    page.select_option("[name=only]", "broken")
    assert page.is_visible("#nothing")
    page.click("#unfiltered")
    assert page.inner_text("#count") == "68 datasets"


def test_a_dataset_says_whether_it_was_checked_for_personal_data(drive, lake, write, export, visit):
    page = visit(drive.page, f"#d-{drive.ids['contacts']}")
    assert "All fields were checked for personal data. 2 are marked" in page.inner_text("#shown .checked")
    assert "likely: E-mail address" in page.inner_text("#shown tr:has-text('email')")
    assert not [text for text in ("p1@example.com", "meier") if text in drive.page.read_text("utf-8")]

    write("contacts.csv", PEOPLE)
    page = visit(export(lake, "lake.html").path)
    assert "? sensitive" in page.inner_text("#headlines")
    page.click("#results a")
    assert page.inner_text("#shown .checked") == "The fields have not been checked for personal data."


def test_search_finds_words_and_says_why(drive, visit):
    page = visit(drive.page)

    assert list(found(page, "user id").items()) == [
        ("visits", "Field UserID"),
        ("logins", "Field userField session_id"),
    ]
    assert page.inner_text(".divider + a b") == "logins"
    assert found(page, '"user id"') == found(page, "userid") == {"visits": "Field UserID"}
    assert list(found(page, "phone")) == ["contacts", "leads", "logins"]
    assert page.locator("#results mark").all_text_contents() == ["phone", "phone", "telephone"]
    assert list(found(page, "“phone”")) == ["contacts", "leads"]
    assert (list(found(page, "hon")), found(page, '"hon"')) == (["bees"], {})
    assert found(page, "visit page") == found(page, "pages") == {"visits": "Field page"}
    assert (list(found(page, "gepruft")), list(found(page, "名前"))) == (["visits"], ["bees"])
    assert (found(page, "no such (thing[ $"), page.is_visible("#nothing")) == ({}, True)


def test_search_finds_file_names_findings_and_unread_files(drive, visit):
    page = visit(drive.page)

    assert found(page, f"till_{day(2)}.csv") == {"till": f"File till_{day(2)}.csv"}
    assert found(page, '"there is no file"')["till"].startswith("Finding There is no file")
    assert "cut short" in found(page, "forecast")["sales/forecast.parquet"]
    page.click("#results a")
    assert "sales/forecast.parquet" in page.inner_text("#other-files li:visible")


def test_a_phone_shows_rows_and_size_and_breaks_no_word(drive, visit):
    page = visit(drive.page, "#q=bees", viewport=PHONE)
    assert page.locator("#results .figures > :visible").all_inner_texts()[2:] == ["2 rows", "106 bytes"]
    page.click("#results a")

    broken = page.evaluate("""() => {
        const words = [], walker = document.createTreeWalker(document.getElementById("shown"), 4);
        for (let node; node = walker.nextNode();) for (const word of node.data.matchAll(/[a-z]+/gi)) {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            const boxes = range.getClientRects();
            if (boxes.length > 1 || boxes[0]?.right > innerWidth - 12) words.push(word[0]);
        }
        return words;
    }""")

    assert (LONG_NAME in page.inner_text("#shown"), broken) == (True, [])
    for fragment in ("", "#changes", "#personal-data", "#other-files", "#q=anomaly"):
        page.goto(drive.page.as_uri() + fragment)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


@each_screen
def test_neither_the_focus_nor_the_first_result_is_out_of_sight(drive, visit, viewport):
    page = visit(drive.page, viewport=viewport)
    below_the_bar = "each => each.getBoundingClientRect().top >= bar.getBoundingClientRect().bottom"
    page.focus("#more")

    for _ in range(20):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(below_the_bar)

    page.keyboard.press("/")
    page.keyboard.type("code")
    first = page.locator("#results a").first
    expect(first).to_be_in_viewport(ratio=1)
    assert (page.input_value("#search"), first.evaluate(below_the_bar)) == ("code", True)


def test_a_print_has_the_findings_and_every_dataset(drive, visit):
    page = visit(drive.page)
    assert str(day(6)) not in page.inner_text("body")

    page.pdf()
    page.emulate_media(media="print")

    assert (str(day(6)) in page.inner_text("body"), len(listed(page))) == (True, len(drive.ids))
    page.goto(f"{drive.page.as_uri()}#tag=gold")
    assert str(day(6)) in page.inner_text("#results")


def test_the_page_is_whole_without_scripts(drive, visit):
    page = visit(drive.page, java_script_enabled=False)

    assert sorted(page.locator(".dataset > summary b:visible").all_text_contents()) == sorted(drive.ids)
    assert (str(day(6)) in page.inner_text("#findings"), page.is_visible("#search")) == (True, False)
    ids = {each.get_attribute("id") for each in page.locator("[id^=tag], [id^=folder]").all()}
    assert {"tag=R%26D%20%3D%20100%25", "folder=sales"} < ids
    page.click("#broken a:text-is('towns')")
    assert page.locator("td.name:visible").all_text_contents() == ["town", "people", "area"]


def test_a_selection_tells_nothing_of_the_other_datasets(drive, export):
    text = export(drive.file, "leads.html", "--dataset", "leads").text()

    assert "Identical to another dataset" in text
    assert not [word for word in ("contacts", "till_", "county", "forecast") if word in text]


def test_several_roots_are_folders_and_tell_like_names_apart(lake, write, run, export, visit, tmp_path):
    write("uk/towns.csv", "town,people\nAyr,46000\n")
    lakes.write(tmp_path, "depot/towns.csv", "town,vans\nAyr,4\n")
    catalog = tmp_path / "lake.catalog"
    run("scan", lake, "--catalog", catalog)
    run("add-root", catalog, tmp_path / "depot")
    run("scan", catalog)

    page = visit(export(catalog, "lake.html").path)

    assert sorted(listed(page)) == ["depot/towns", "lake/towns"]
    page.click("#folders a:text-is('lake')")
    assert (listed(page), page.inner_text("#results .title > small")) == (["lake/towns"], "lake/uk")


def test_hostile_names_and_notes_show_as_typed(hostile, export, visit):
    path = export(hostile.file, "lake.html").path
    page = visit(path)

    page.click("#tags a:has-text('<b>')")
    assert sorted(found(page, "</script>")) == sorted(hostile.datasets)
    page.click("#results a:has(.why:has-text('Field </script>'))")

    assert lakes.MARKUP in page.locator("#shown td.name").all_text_contents()
    for each in (page, visit(path, java_script_enabled=False)):
        assert (each.locator("img").count(), each.locator("script").count()) == (0, 1)
    assert page.evaluate("window.hacked") is None


def test_a_page_of_two_roots_is_titled_by_both(write, scan, run, tmp_path):
    write("orders.csv", "id,total\n1,5\n")
    (depot := tmp_path / "depot").mkdir()
    (depot / "stock.csv").write_text("item,count\nnut,3\n")
    scan("--catalog", catalog := tmp_path / "both.catalog")
    run("add-root", catalog, depot)
    scan(source=catalog)

    run("export", catalog, tmp_path / "both.html")

    assert "<title>lake and depot · " in (tmp_path / "both.html").read_text("utf-8")


def test_a_failed_file_is_named_once(write, run, scan, tmp_path):
    file, page, till = tmp_path / "lake.catalog", tmp_path / "lake.html", Till(write)
    till.deliver(*range(12, 1, -1))
    scan("--catalog", file)
    till.spoil(1, [], header="\0\1\2" * 50)
    assert run("check", file)[0] != 0

    run("export", file, page)

    broken = page.read_text("utf-8").partition('id="broken"')[2].partition("</ul>")[0]
    assert broken.count(f"till_{day(1)}.csv") == 1
