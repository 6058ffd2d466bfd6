"""Drives pages in a real Chromium."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pytest

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Tab:
    page: Any
    errors: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def visit(self, address):
        self.page.goto(address)
        self.wait_for_charts()

    def wait_for_charts(self):
        self.page.wait_for_selector("#series .barlayer path", state="attached")

    def traces(self, kind):
        """The time line's traces of one kind: line, band, poll or volume."""
        return self.page.evaluate("kind => document.getElementById('series').data.filter(it => it.meta === kind)", kind)

    def text(self, selector):
        return " ".join(self.page.inner_text(selector).split())


@contextmanager
def launch_chromium():
    if not CHROMIUM:
        pytest.skip("no Chromium is on PATH, and `make browser` could not install one")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS) as browser:
        yield browser


@contextmanager
def open_tab(browser, **options):
    """A tab that notes its console's errors and its requests."""
    with browser.new_context(**options) as context:
        context.set_default_timeout(120_000)
        yield watch(context.new_page())


def watch(page):
    tab = Tab(page)
    page.on("console", lambda message: message.type in ("error", "warning") and tab.errors.append(message.text))
    page.on("pageerror", lambda error: tab.errors.append(str(error)))
    page.on("request", lambda request: tab.requests.append(request.url))
    return tab
