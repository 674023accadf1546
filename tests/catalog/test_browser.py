"""The pages in Chromium. Set SCREENSHOTS to a folder to keep a picture of each."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.catalog.conftest import MARKUP

pytestmark = pytest.mark.browser

OFFLINE = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]
PAGES = {
    "datasets": "/",
    "overview": "/datasets/people",
    "grid": "/datasets/marked/rows?masks=1&circles=1",
    "sample": "/datasets/people/sample?id=alice+%23R%26",
    "audit": "/datasets/marked/audit",
    "card": "/datasets/opaque@1.0.0/card",
    "lineage": "/lineage",
    "diff": "/diff?a=marked@1.0.0&b=marked@1.1.0",
    "results": "/results",
    "result": "/results/training/scores",
    "api": "/docs",
}


@pytest.fixture(scope="module")
def site(original):
    command = ["eyeset", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=original.root, stdout=subprocess.PIPE) as server:
        try:
            yield json.loads(server.stdout.readline())["url"].rstrip("/")
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser, site):
    """A page that must end with no script error, no refused load and no request elsewhere."""
    context, faults = browser.new_context(base_url=site), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "400" in message.text or faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith((site, "data:")) or faults.append(sent.url))
    yield page
    context.close()
    assert faults == []


def brightness(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return int(colour.removeprefix("rgb(").partition(",")[0])


@pytest.mark.parametrize("name", PAGES)
def test_each_page_fits_in_light_and_dark_and_on_a_phone(page, name):
    page.goto(PAGES[name])
    for scheme, width in (("light", 1280), ("dark", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        assert (brightness(page) > 128) == (scheme == "light")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{name}-{scheme}.png"), full_page=True)
    assert page.title().endswith("eyeset") and page.locator("img[src=x]").count() == 0


def test_the_grid_is_driven_by_keys_and_its_state_is_its_address(page, site):
    page.goto("/datasets/marked/rows")
    page.keyboard.press("/")
    page.keyboard.type("subject < '004'")
    page.keyboard.press("Enter")
    expect(page.locator("#count")).to_have_text("12 of 40 rows")
    page.get_by_role("checkbox", name="R 6").check()
    expect(page.locator("#count")).to_have_text("6 of 40 rows")
    expect(page.locator(".mask").first).to_be_hidden()
    page.keyboard.press("m")
    expect(page.locator(".mask").first).to_have_js_property("naturalWidth", 128)

    page.goto(address := page.url)
    expect(page.locator(".mask").first).to_be_visible()
    second, third = (page.locator(".tile").nth(n).get_attribute("title") for n in (1, 2))
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".sample-id")).to_have_text(second)
    expect(page.locator(".stage figcaption").first).to_contain_text("Its parent, in eyes")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".sample-id")).to_have_text(third)
    page.keyboard.press("Escape")
    expect(page.locator("#count")).to_have_text("6 of 40 rows")
    assert sorted(page.url.partition("?")[2].split("&")) == sorted(
        address.partition("?")[2].split("&")
    )


def test_a_bad_condition_is_explained_and_can_be_corrected(page):
    page.goto("/datasets/eyes/rows?where=dilatoin>1")
    expect(page.get_by_role("alert")).to_contain_text("dilation")
    page.get_by_label("SQL condition").fill("dilation > 1")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("heading", name="No rows match")).to_be_visible()


def test_markup_in_metadata_is_shown_as_text(page):
    page.goto("/datasets/people/rows")
    page.get_by_role("checkbox", name=MARKUP).check()
    expect(page.locator("#count")).to_have_text("4 of 8 rows")
    page.locator(".tile").first.click()
    expect(page.get_by_text(f"alice {MARKUP}")).to_be_visible()


def test_the_theme_is_kept_and_the_graph_follows_a_line(page):
    page.goto("/")
    page.keyboard.press("t")
    page.keyboard.press("2")
    page.locator("[data-place='datasets/marked']").hover()
    assert brightness(page) < 128
    lit = page.locator(".node:not(.unrelated)").evaluate_all("ns => ns.map(n => n.dataset.place)")
    assert lit == ["datasets/eyes", "datasets/marked", "training/model", "training/scores"]
