"""`picec study` in both browsers, with participants as they come."""

import numpy as np
import pytest
from selenium.webdriver import Keys

from picec.evaluation.study.answers import read_answers
from picec.evaluation.study.tally import write_tally
from picec.web.study import study

pytestmark = pytest.mark.slow

# The page's clock stands still while a picture shows, until `thaw()`.
FREEZE = """((running, stopped) => {
    window.setTimeout = (then, time) => ($("canvas") ? stopped.push(then) : running(then, time));
    window.thaw = () => ((window.setTimeout = running), stopped.forEach((then) => then()));
})(window.setTimeout.bind(window), [])"""


@pytest.fixture
def sit(tab, host, evaluated):
    """Opens a study with short showings, and returns its site."""

    def start(trials=2, side=32):
        evaluation = evaluated(2 * trials, side)
        tab.visit((site := host(lambda: study(evaluation, trials, 60))).address)
        return site

    return start


def click(tab, *labels):
    for label in labels:
        tab.button(label).click()


def test_a_sitting_through_the_command(serve, tab, evaluated):
    evaluation = evaluated()
    tab.visit(serve("study", evaluation, "--trials=1"))
    tab.button("Begin")
    assert "2 parts: 1 single picture, and then 1 pair." in tab.text("#stage")
    tab("""new MutationObserver(() => (window.seen ??= []).push(
        [document.querySelectorAll("canvas").length, performance.now(), document.body.innerHTML]
    )).observe($("#stage"), { childList: true, subtree: true })""")
    click(tab, "Begin")
    tab.button("Start")
    assert "press ← for real and → for altered" in tab.text("#stage")
    click(tab, "Start", "Real", "Start", "Left")
    tab.button("Next participant")
    counts, times, pages = zip(*tab("window.seen"), strict=True)
    assert max(counts) == 1
    showings = np.diff(times)[np.flatnonzero(counts)]
    assert len(showings) == 3
    assert showings.min() > 1900
    addresses = tab("performance.getEntriesByType('resource').map((entry) => entry.name)")
    everything = str([pages, addresses, tab("localStorage.sitting")])
    assert not any(word in everything for word in ("good", '"bad', "square", "orig", "fool"))
    single, pair = read_answers(evaluation)
    assert (single["taken_for_real"], pair["test"]) == (True, "pair")
    assert pair["shown_ms"] > 1900
    assert pair["response_ms"] > 0


def test_a_sitting_outlives_a_restart_and_a_lost_reply(sit, tab, tmp_path):
    site = sit()
    click(tab, "Begin", "Start", "Real")
    altered = tab.button("Altered")
    site.stop()
    altered.click()
    tab.button("Try again")
    assert "does not answer" in tab.text("#message")
    site.start()
    click(tab, "Try again")
    tab.button("Start")
    site.lose_reply("GET /people/.*/2/1")
    click(tab, "Start", "Try again")
    site.lose_reply("POST /people/.*/2")
    click(tab, "Left", "Try again", "Right")
    tab.button("Next participant")
    answers = [(answer["trial"], answer["choice"]) for answer in read_answers(tmp_path)]
    assert answers == [(0, 1), (1, 0), (2, 0), (3, 1)]


def test_a_reload_goes_on_and_someone_else_starts_anew(sit, tab, tmp_path):
    site = sit()
    click(tab, "Begin", "Start", "Real")
    tab.button("Real")
    tab.driver.refresh()
    click(tab, "Go on", "Start", "Real", "Start", "Left", "Left")
    click(tab, "Next participant", "Begin", "Start", "Real")
    tab.button("Real")
    tab.new()
    tab.visit(site.address)
    click(tab, "I am someone else", "Begin")
    assert [answer["showings"] for answer in read_answers(tmp_path)] == [1, 2, 1, 1, 1]
    assert "5 answers from 2 sitting(s), 1 of them unfinished" in write_tally(tmp_path)


@pytest.mark.parametrize(
    ("screen", "side", "answer"),
    [((390, 664), 256, "Bottom"), ((667, 375), 256, "Right"), ((1240, 680), 512, "Right")],
)
def test_pictures_show_whole_and_at_their_own_size(sit, tab, tmp_path, screen, side, answer):
    tab.resize(*screen)
    sit(trials=1, side=side)
    click(tab, "Begin", "Start", "Real")
    tab(FREEZE)
    click(tab, "Start")
    picture = tab.until("$('canvas')?.getBoundingClientRect().toJSON()")
    assert (picture["width"], picture["height"]) == (side, side)
    frames, stage = (tab(f"$('{x}').getBoundingClientRect().toJSON()") for x in ("#frames", "main"))
    assert min(frames["left"], frames["top"] - stage["top"]) >= 0
    assert frames["right"] <= screen[0]
    assert frames["bottom"] <= stage["bottom"] < screen[1]
    tab("window.thaw()")
    click(tab, answer)
    tab.button("Next participant")
    pair = read_answers(tmp_path)[1]
    assert (pair["width"], pair["choice"], pair["stacked"]) == (side, 1, answer == "Bottom")


def test_a_screen_that_is_too_small_is_told_so(sit, tab):
    tab.resize(900, 680)
    sit(trials=1, side=512)
    tab.until("$('#stage').textContent.includes('too small to show two pictures of 512')")
    assert not tab("$('button')")
    tab.resize(1240, 680)
    tab(FREEZE)
    click(tab, "Begin", "Start")
    tab.until("$('canvas')")
    tab.resize(1240, 400)
    click(tab, "Show it again")
    tab.until("$('#stage').textContent.includes('too small to show a picture')")


def test_only_a_fresh_and_plain_press_answers(sit, tab, tmp_path):
    sit()
    click(tab, "Begin", "Start")
    tab.button("Real")
    tab.press(Keys.RIGHT, holding=Keys.ALT)
    tab.actions().key_down(Keys.LEFT).perform()
    tab.until("$('#count').textContent === '2 of 2'")
    altered = tab.button("Altered")
    # Chromium's driver cannot repeat a key.
    tab("dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowLeft', repeat: true }))")
    tab.actions().key_up(Keys.LEFT).click(altered).perform()
    tab.button("Start")
    tab.press(Keys.RIGHT + Keys.LEFT)
    tab("$('button').dispatchEvent(new MouseEvent('click', { detail: 2 }))")
    tab.button("Start")
    assert tab.text("#count") == "Part 2 of 2"
    assert [answer["choice"] for answer in read_answers(tmp_path)] == [1, 0]
    tab.press(Keys.ENTER)
    tab.button("Left")


def test_a_showing_in_a_hidden_tab_does_not_count(sit, tab, tmp_path):
    sit(trials=1)
    tab(FREEZE)
    click(tab, "Begin", "Start")
    tab.until("$('canvas')")
    tab.new()()
    tab("window.thaw()")
    click(tab, "Show it again", "Real")
    tab.button("Start")
    assert read_answers(tmp_path)[0]["showings"] == 2
