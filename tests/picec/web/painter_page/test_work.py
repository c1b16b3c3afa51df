"""Work outlives slow replies, restarts and reloads, until the user discards it."""

import pytest
from numpy.testing import assert_array_equal
from selenium.webdriver import Keys

pytestmark = pytest.mark.slow

A, B, GREEN = (32, 64), (96, 64), [0, 255, 0]
STORED = """new Promise((done) => (indexedDB.open("picec").onsuccess = ({ target }) => {
    const stores = target.result.transaction(["works", "files"], "readwrite");
    const [works, files] = ["works", "files"].map((name) => stores.objectStore(name).getAll());
    works.onsuccess = () => works.result.forEach((work) => {
        stores.objectStore("works").put({ ...work, time: work.time - arguments[0] * 86400000 });
    });
    stores.oncomplete = () => done([works.result.length, files.result.length]);
}))"""


def stored(page, days_older=0):
    """The numbers of works and of photos in the browser."""
    return page.tab(STORED, days_older)


def test_work_outlives_a_restart_a_reload_and_its_tab(page, spotted):
    page.drag(A)
    page.press("k")
    page.drag(B)
    page.press("a")
    repaired = page.result()
    (page.folder / "photo.png").unlink()
    page.site.restart()
    assert_array_equal(page.result(), repaired)

    page.press("z", Keys.CONTROL)
    page.site.restart()
    page.tab.driver.refresh()
    page.settle()
    assert GREEN not in (page.shown(A), page.shown(B))
    page.press("y", Keys.CONTROL)

    page.tab.new()
    page.visit()
    assert "under Recent" in page.tab.text("#message")
    page.tab.button("Recent").click()
    page.tab.button("Go on").click()
    page.settle()
    assert_array_equal(page.result(), repaired)
    page.press("zzzz", Keys.CONTROL)
    assert_array_equal(page.result(), spotted)


def test_two_tabs_on_one_work_each_keep_their_own(page):
    back = page.tab.new()
    page.visit()
    page.tab.button("Recent").click()
    page.tab.button("Go on").click()
    page.settle()
    page.drag(B)
    back()
    page.drag(A)
    page.tab.driver.refresh()
    page.settle()
    assert page.mask()[64, [32, 96]].tolist() == [True, False]
    assert stored(page) == [2, 1]


def test_discarded_and_old_work_leaves_nothing_behind(page, spotted):
    page.open(255 - spotted, "<b>other.png")
    page.drag(A)
    asked = page.tab("performance.getEntriesByType('resource').map((entry) => entry.name)")
    view = [address for address in asked if address.endswith("/view")][-1]
    page.tab.button("Recent").click()
    discard = page.tab.button("Discard")
    assert page.tab.text("#works span").startswith("<b>other.png1 step,")
    page.tab("window.confirm = () => true")
    discard.click()
    page.settle()
    assert page.tab("document.title").startswith("photo.png")
    assert page.site.app.test_client().post(view).status_code == 410
    for days_older, left in ((6, [1, 1]), (2, [0, 0])):
        assert stored(page, days_older) == [1, 1]
        page.visit()
        assert stored(page) == left
    assert page.tab.find("#welcome").is_displayed()


def test_a_browser_that_cannot_save_says_so_and_warns_before_a_reload(page):
    warns = "!dispatchEvent(new Event('beforeunload', { cancelable: true }))"
    page.drag(A)
    assert not page.tab(warns)
    page.tab("IDBObjectStore.prototype.put = function () { this.transaction.abort() }")
    page.drag(B)
    assert "cannot save" in page.tab.text("#message")
    assert page.tab(warns)
    assert page.mask()[64, [32, 96]].all()


def test_steps_during_a_slow_fill_stand_in_their_order(page):
    with page.site.holding("/preview") as arrived:
        page.drag(A, settle=False)
        assert arrived()
        page.tab.press("k")
        page.tab.press("z", Keys.CONTROL)
        page.drag(B, settle=False)
    page.settle()
    assert GREEN not in (page.shown(A), page.shown(B))
    assert page.mask()[64, [32, 96]].all()
    page.tab.actions().double_click(page.tab.find("#keep")).perform()
    page.press("z", Keys.CONTROL)
    assert page.enabled("#keep")


@pytest.mark.parametrize("slow", ["name=slow.png", "/preview"])
def test_a_slow_photo_does_not_come_back_over_a_later_one(page, spotted, slow):
    with page.site.holding(slow) as arrived:
        page.send(spotted[::-1], "slow.png")
        assert arrived()
        page.send(255 - spotted, "later.png")
        page.tab.until("document.title === 'later.png - picec paint'")
    page.settle()
    assert page.shown(A) == [255, 0, 255]
    assert_array_equal(page.result(), 255 - spotted)
    page.press("zz", Keys.CONTROL)
    assert page.tab("document.title") == "photo.png - picec paint"


def test_a_failed_preview_is_tried_again(page):
    page.site.stop()
    page.drag(A)
    assert "goes on trying" in page.tab.text("#message")
    page.site.start()
    page.tab.until("$('#message').hidden")
    page.settle()
    assert page.shown((32.5, 64.5)) == page.result()[64, 32].tolist() != GREEN
