"""Both browsers as Debian ships them, driven by WebDriver, and servers that can be disturbed."""

import logging
import re
import shutil
import subprocess
from contextlib import contextmanager
from threading import Event, Thread

import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait
from werkzeug.serving import make_server

from picec.evaluation.layout import ORIGINALS, result_path

PATIENCE = 60
DESKTOP = (1240, 680)


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"the pages' tests need {names[0]}; see .ci/run"
    return found


def chromium(downloads):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "google-chrome")
    for flag in (
        "--headless",
        "--no-sandbox",  # which root and most containers cannot use
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--force-prefers-reduced-motion",  # an animation is costly without a GPU
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ):
        options.add_argument(flag)
    preferences = {
        "download.default_directory": str(downloads),
        "profile.default_content_setting_values.automatic_downloads": 1,
    }
    options.add_experimental_option("prefs", preferences)
    return webdriver.Chrome, options, webdriver.ChromeService(program("chromedriver"))


def firefox(downloads):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    preferences = {
        "network.dns.disabled": True,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "ui.prefersReducedMotion": 1,
        "fission.autostart": False,  # or each test's new address starts a process
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    return webdriver.Firefox, options, webdriver.FirefoxService(program("geckodriver"))


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    downloads = tmp_path_factory.mktemp("downloads")
    start, options, service = request.param(downloads)
    options.enable_bidi = True
    options.set_capability(
        "unhandledPromptBehavior", {"beforeUnload": "accept", "default": "ignore"}
    )
    with start(options=options, service=service) as driver:
        driver.downloads, driver.faults = downloads, []
        driver.script.add_javascript_error_handler(driver.faults.append)
        yield driver


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def __call__(self, expression, *arguments):
        """The value of JavaScript, in which `$` finds an element."""
        script = f"const $ = (query) => document.querySelector(query); return {expression}"
        return self.driver.execute_script(script, *arguments)

    def until(self, condition):
        """Waits for a function's or a JavaScript expression's true value."""
        test = condition if callable(condition) else lambda: self(condition)
        wait = WebDriverWait(self.driver, PATIENCE, poll_frequency=0.03)
        return wait.until(lambda _: test(), f"waited for {condition}")

    def visit(self, address):
        self.driver.get(address)

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(self.driver.current_window_handle, size)
        self.until(f"innerWidth === {width} && innerHeight === {height}")

    def find(self, query):
        return self.driver.find_element("css selector", query)

    def text(self, query):
        return self(f"$({query!r}).textContent")

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def press(self, keys, holding=None):
        actions = self.actions()
        if holding:
            actions.key_down(holding).send_keys(keys).key_up(holding).perform()
        else:
            actions.send_keys(keys).perform()

    def button(self, label):
        """Once it is there and enabled."""
        enabled = "[...document.querySelectorAll('button:enabled')]"
        return self.until(f"{enabled}.find((b) => b.firstChild.data === {label!r})")

    def new(self):
        """Opens another tab in front. Returns a function that goes back to this one."""
        here = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        return lambda: self.driver.switch_to.window(here)


@pytest.fixture
def tab(browser):
    """Script errors and requests to other hosts fail the test."""
    tab, first = Tab(browser), browser.current_window_handle
    tab.resize(*DESKTOP)
    yield tab
    asked = tab("performance.getEntriesByType('resource').map((entry) => entry.name)")
    for handle in set(browser.window_handles) - {first}:
        browser.switch_to.window(handle)
        browser.close()
    browser.switch_to.window(first)
    browser.execute("clearActionState")
    faults, browser.faults[:] = [fault.text for fault in browser.faults], []
    browser.get("about:blank")
    assert not faults
    assert all(address.startswith("http://127.0.0.1:") for address in asked)


class Site:
    """Serves what `build` makes, at an address of its own and so with empty browser storage."""

    def __init__(self, build):
        self.build, self.port, self.faults = build, 0, {}
        self.start()
        self.address = f"http://127.0.0.1:{self.port}/"

    def start(self):
        self.app = self.build()
        self.server = make_server("127.0.0.1", self.port, self._answer, threaded=True)
        self.port = self.server.port
        Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def restart(self):
        self.stop()
        self.start()

    def _answer(self, environment, respond):
        line = "{REQUEST_METHOD} {PATH_INFO}?{QUERY_STRING}".format_map(environment)
        for pattern in list(self.faults):
            if re.search(pattern, line) and (fault := self.faults.pop(pattern, None)):
                return fault(environment, respond)
        return self.app(environment, respond)

    @contextmanager
    def holding(self, pattern):
        """The next such request waits for the end of the block. Yields a wait for its arrival."""
        arrived, released = Event(), Event()

        def slow(environment, respond):
            arrived.set()
            released.wait(PATIENCE)
            return self.app(environment, respond)

        self.faults[pattern] = slow
        try:
            yield lambda: arrived.wait(PATIENCE)
        finally:
            released.set()

    def lose_reply(self, pattern):
        """The next such request is carried out, but its reply breaks off."""

        def lost(environment, respond):
            list(self.app(environment, lambda *_: None))
            respond("200 OK", [("Content-Length", "99")])
            return [b"["]

        self.faults[pattern] = lost


@pytest.fixture(scope="session")
def used_ports():
    return set()


@pytest.fixture
def host(used_ports, caplog):
    """Starts a `Site`."""
    caplog.set_level(logging.WARNING, "werkzeug")
    sites = []

    def start(build):
        while (site := Site(build)).port in used_ports:
            site.stop()
        used_ports.add(site.port)
        sites.append(site)
        return site

    yield start
    for site in sites:
        site.stop()


@pytest.fixture
def serve(script):
    """Starts a `picec` subcommand that serves a page, and returns its address."""
    servers = []

    def start(*arguments):
        command = [script("picec"), *arguments, "--port=0", "--no-browser"]
        servers.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return re.search(r"http\S+", servers[-1].stdout.readline())[0]

    yield start
    for server in servers:
        server.kill()
        server.communicate()


@pytest.fixture
def evaluated(tmp_path):
    """Writes an evaluation: originals are white, "good" results light and "bad" ones black."""

    def write(photos=12, side=32, methods=(("good", 200), ("bad", 0))):
        for number in range(photos):
            files = {tmp_path / ORIGINALS / f"{number}.png": 255}
            for method, shade in methods:
                for holes in ("square-70", "square-128"):
                    files[result_path(tmp_path, method, f"{holes}/{number}")] = shade
            for path, shade in files.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                Image.new("L", (side, side), shade).save(path)
        return tmp_path

    return write
