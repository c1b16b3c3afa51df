import re
import shutil
import subprocess

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="package")
def browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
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
def visit(browser):
    """Opens a tab. Script errors and requests to other hosts fail the test."""
    contexts, faults = [], []

    def open_tab(address, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        local = (address, "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        page.goto(address)
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert not faults
