"""`browse` as a reproduction."""

import json
import shlex
import shutil
import sys

import pytest

from tests.browser.shop import CART, INQUEST, SERVE, SERVED
from tests.support.shared import REPOSITORY

STEPS = [{"click": "Add"}, {"expect": "1 item"}]


def check(proof, name):
    return next(one["detail"] for one in proof["checks"] if one["name"] == name)


def test_only_a_real_fix_is_proved_and_the_report_shows_both_pages(project, driver):
    project.commit({**CART, "flow.json": json.dumps(STEPS)})
    project.ok("start", "--title", "Add does nothing", "--symptom", "The cart stays empty")
    browse = [*INQUEST, "browse", SERVED, "--steps", "flow.json", "--step-timeout", "3"]
    red = project.ok("repro", "--serve", SERVE, "--", *browse)
    assert (
        red["signature"].startswith('browse > expect "1 item"') and "Uncaught at cart.js:3" in red["output"]
    )
    assert "Next:" not in red["output"]

    project.replace("cart.js", 'cart.items.push("tea");', 'try { cart.items.push("tea"); } catch { return; }')
    assert project.inquest("verify")["verdict"] == "not_fixed"

    project.write({"flow.json": json.dumps([{"click": "Add"}, {"expect": "Empty"}])})
    assert project.inquest("verify")["verdict"] == "tampered"

    project.write({**CART, "flow.json": json.dumps(STEPS)}).replace("index.html", ">Add<", ">Buy<")
    renamed = project.inquest("verify")
    assert renamed["verdict"] == "inconclusive" and "can't be done" in check(renamed, "green")

    project.write(CART).replace("cart.js", "cart.items", "cart.lines")
    assert project.ok("verify")["fix_files"] == ["cart.js"]
    pictures = project.text("report", "--format", "html").out.split('src="data:image/jpeg;base64,/9j/')[1:]
    assert len({picture.partition('"')[0] for picture in pictures}) == 2


def test_a_replay_does_not_send_what_would_act_on_another_machine(project, driver, site, tmp_path):
    # Every name leads to the test's own server, which would see the request if it were sent.
    browser = tmp_path / "browser"
    flags = "--no-proxy-server '--host-resolver-rules=MAP * 127.0.0.1'"
    browser.write_text(f'#!/bin/sh\nexec {shutil.which("chromium")} {flags} "$@"\n')
    browser.chmod(0o755)
    pay = f"fetch('http://pay.test:{site.server_port}/charge', {{method: 'POST', body: '1'}})"
    project.commit({"index.html": f'<button onclick="{pay}">Pay</button>'})
    browse = shlex.join([*INQUEST, "browse", site.url, "--click", "Pay", "--expect", "Pay"])
    proof = project.inquest("prove", "--repro", browse, env={"INQUEST_BROWSER": str(browser)})
    assert proof["verdict"] == "inconclusive" and "side effects" in check(proof, "red")
    assert site.posted == []


# Reports as `browse` does, with no browser: the page is what `page.js` says.
STAND_IN = f"""\
    import pathlib, sys
    sys.path.insert(0, {str(REPOSITORY / "scripts")!r})
    from inquest.execution.runners.browse import NO_UNCAUGHT_ERROR, may_act, send_results
    from inquest.execution.runners.model import PageRun, Status, TestResult
    page = pathlib.Path("page" + ".js").read_text()
    fails = "broken" in page and "catch" not in page
    effects = ("POST https://pay.test/charge",) if "pay" in page and may_act() else ()
    result = TestResult(NO_UNCAUGHT_ERROR, Status.FAILED if fails else Status.PASSED)
    send_results([result], PageRun(side_effects=effects, digest=str("show" in page)))
    sys.exit(fails)
    """


@pytest.mark.parametrize(
    ("fix", "verdict", "caveat"),
    [
        ("nothing();\n", "inconclusive", False),
        ("try { broken(); } catch (error) {}\nshow();\n", "inconclusive", False),
        ("show();\n", "proved", True),
    ],
)
def test_an_error_that_is_gone_proves_little_without_a_check(project, fix, verdict, caveat):
    project.commit({"page.js": "broken();\n", "repro.py": STAND_IN})
    project.write({"page.js": fix})
    proof = project.inquest("prove", "--repro", f"{sys.executable} repro.py")
    assert (proof["verdict"], "page_unchecked" in proof["caveats"]) == (verdict, caveat)


def test_a_reproduction_that_acted_on_another_machine_is_not_run_again(project):
    project.commit({"page.js": "pay(); broken();\n", "repro.py": STAND_IN})
    project.ok("start", "--title", "Pay", "--symptom", "It fails")
    red = project.ok("repro", "--runs", "5", "--", sys.executable, "repro.py")
    assert red["runs"] == 1 and any("counts as --once" in warning for warning in red["warnings"])
    project.write({"page.js": "pay(); show();\n"})
    assert "wasn't run again" in check(project.inquest("verify"), "green")


@pytest.mark.parametrize("words", [["--steps", "missing.json"], ["--klick", "Add"], []])
def test_a_browse_that_cannot_run_is_not_red(project, words):
    project.commit(CART)
    project.ok("start", "--title", "Add", "--symptom", "It fails")
    browse = [*INQUEST, "browse", "index.html", *words]
    assert not project.inquest("repro", "--", *browse, env={"INQUEST_BROWSER": "/no/browser"})["reproduced"]
