import shutil
from itertools import count

import pytest
from playwright.sync_api import sync_playwright

DESKTOP = {"width": 1280, "height": 800}


@pytest.fixture(scope="module")  # while playwright runs, no other test could start an event loop
def tab():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium: apt install chromium, as .ci/run does")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page(offline=True)


@pytest.fixture
def show(tab, tmp_path):
    """Open a page's text from a file. The test fails on any error, broken policy, pop-up or request for more."""
    faults, numbers = [], count()
    listeners = {
        "pageerror": lambda error: faults.append(error.message),
        "console": lambda message: faults.append(message.text),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }

    def show(html, size=DESKTOP, scheme="light"):
        file = tmp_path / f"{next(numbers)}.html"
        file.write_text(html, "utf-8")
        tab.set_viewport_size(size)
        tab.emulate_media(color_scheme=scheme)
        tab.goto(file.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield show
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []
