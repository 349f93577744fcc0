import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.bugs import CLOSE, fix, reproduce, start
from tests.support.projects import Project

HOSTILE = '</title></style><script>document.title="run"</script><img src="nowhere.png" onerror="alert(1)">'


@pytest.fixture(scope="module")
def page_path(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page"))
    started = start(project, title=HOSTILE, symptom="x" * 400)
    project.ok("hypothesis", "add", HOSTILE)
    project.ok("hypothesis", "refute", "H1", "--evidence", HOSTILE)
    project.ok("run", "--", "echo", HOSTILE, "\nAuthorization: Bearer abc123def456ghi")
    reproduce(project, started)
    fix(project)
    project.ok("verify")
    project.ok(*CLOSE)
    project.ok("report", "--format", "html", "--output", "report.html", changes_files=True)
    return project.root / "report.html"


@pytest.fixture(scope="module")
def browser():
    found = (
        shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [1280, 360])
def test_the_page_in_a_browser(browser, page_path, scheme, width):
    tab = browser.new_page(color_scheme=scheme, viewport={"width": width, "height": 800}, offline=True)
    fetched = []
    tab.on("request", lambda request: fetched.append(request.url))
    tab.goto(page_path.as_uri())
    assert fetched == [page_path.as_uri()]
    assert tab.title() == HOSTILE
    assert tab.locator("script, img").count() == 0
    assert "abc123def456ghi" not in tab.content()
    assert tab.locator("h2").all_inner_texts() == ["Proof", "The fix", "Hypotheses", "Timeline"]
    assert "return sum(prices)" in tab.locator(".diff .add").inner_text()
    tops = {figure.bounding_box()["y"] for figure in tab.locator("figure").all()}
    assert len(tops) == (1 if width > 1000 else 3)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    red = int(tab.evaluate("getComputedStyle(document.body).backgroundColor")[4:].split(",")[0])
    assert (red < 60) == (scheme == "dark")
