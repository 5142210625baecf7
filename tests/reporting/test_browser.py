import shutil

import pytest

from sparsecheck.reporting.text import one_line
from tests.reporting.samples import HOSTILE, audit_report, check_report

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
def test_the_page_works_offline_wide_and_narrow_with_hostile_text(tmp_path):
    sync_api = pytest.importorskip("playwright.sync_api")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(offline=True)
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        for report, pictures in [(check_report(HOSTILE), 0), (audit_report(HOSTILE), 7)]:
            report.save(tmp_path)
            page.goto(url := (tmp_path / "report.html").as_uri())
            assert one_line(HOSTILE.partition("\n")[0]) in page.inner_text("main")
            assert page.evaluate("window.hit") is None
            assert page.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * pictures
            for width in (1280, 360):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
        browser.close()
    assert {each for each in requested if not each.startswith("data:")} == {url}
