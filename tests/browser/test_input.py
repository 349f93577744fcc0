"""Steps, addresses and missing tools: all that needs no browser."""

import json
import subprocess

import pytest

from inquest.instruments.browse.model import Login, PageStep, StepsFile
from inquest.instruments.browse.steps import read_steps, step_of_flag, steps_text
from inquest.system.errors import BadInput
from tests.support import tools
from tests.support.shared import REPOSITORY

PACKAGE = REPOSITORY / "scripts" / "inquest"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_steps_file_is_read_as_it_was_written(tmp_path, encoding):
    login = Login((PageStep("fill", "Mot de passe", "{env:WORD}", "textbox"),), "name", "/home?a=1")
    steps = (
        PageStep("click", "削除", role="button", near='The "big" one', nth=2),
        PageStep("press", "Name", "Enter"),
        PageStep("fill", "Name", ""),
        PageStep("expect_request", "POST /order", status=201),
    )
    (tmp_path / "steps.json").write_text(steps_text(StepsFile(steps, login)), encoding, newline="\r\n")
    assert read_steps(tmp_path / "steps.json") == StepsFile(steps, login)


def test_only_the_first_equals_sign_ends_a_label():
    assert step_of_flag("fill", "Sum=1+1=2") == PageStep("fill", "Sum", "1+1=2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not valid JSON"),
        ('{"click": "A"}', "no list of steps"),
        ('{"steps": [], "expect": "A"}', "only 'steps' and 'login'"),
        ('["click"]', "exactly one of"),
        ('[{"click": "A", "expect": "B"}]', "exactly one of"),
        ('[{"click": "A", "click": "B"}]', "one key twice"),
        ('[{"click": "A"}, {"click": "A", "text": "B"}]', "Step 2 of steps.json has 'text'"),
        ('[{"fill": "A"}]', "has no 'text'"),
        ('[{"fill": "A", "text": 3}]', "needs text in quotes"),
        ('[{"click": "A", "nth": 0}]', "whole number from 1"),
        ('[{"expect": " "}]', "blank"),
        ('[{"click": "A", "by": "css"}]', "for 'by'"),
        ('[{"goto": "//other.test/"}]', "begins with one /"),
        ('{"steps": [], "login": 3}', "the login in steps.json"),
    ],
)
def test_bad_steps_are_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "steps.json").write_text(text)
    with pytest.raises(BadInput, match=cause):
        read_steps(tmp_path / "steps.json")


def in_node(module, expression, rows):
    tools.need("node")
    results = f"{json.dumps(rows)}.map({expression})"
    code = f"const it = require(process.argv[1]); console.log(JSON.stringify({results}))"
    return json.loads(subprocess.check_output(["node", "-e", code, PACKAGE / module]))


def test_only_loopback_addresses_are_local():
    local = ["http://localhost:3000/a", "http://app.localhost/", "http://127.9.0.1/", "ws://[::1]:5/"]
    local += ["http://2130706433/", "http://me@localhost/", "file:///a.html", "data:,a"]
    remote = ["https://shop.test/", "http://localhost.shop.test/", "http://127.0.0.1.shop.test/"]
    remote += ["http://localhost@shop.test/", "http://192.0.2.1/", "wss://shop.test/?a=//localhost"]
    found = in_node(
        "execution/inject/page-scripts.cjs", "(url) => it.isRemote(new URL(url).href)", local + remote
    )
    assert found == [False] * len(local) + [True] * len(remote)


def test_an_expected_text_is_not_found_inside_a_longer_word_or_number():
    rows = [
        ("Total: 1", "total:1 item", True),
        ("Total: 1", "Total: 10", False),
        ("Total: 1", "Total: 1.50", False),
        ("5 items", "15 items", False),
        ("Saved", "Unsaved", False),
        ("(1+1)", "sum(1+1)", True),
        ("保存", "已保存了", True),
    ]
    found = in_node("instruments/browse/driver/targets.cjs", "([a, b]) => it.textPattern(a).test(b)", rows)
    assert found == [row[2] for row in rows]


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["index.html"], "no_driver"),
        (["index.html", "--record", "steps.json"], "no_screen"),
        (["index.html", "--fill", "Word={env:NOT_SET}"], "no_variable"),
        (["index.html", "--export", "index.html"], "file_exists"),
        (["http://localhost:{port}/"], "usage"),
        (["javascript:alert(1)"], "bad_url"),
    ],
)
def test_what_is_missing_is_said(project, words, code):
    tools.need("node")
    project.commit({"index.html": "<p>Hello"})
    answer = project.inquest(
        "browse", *words, env={"DISPLAY": "", "WAYLAND_DISPLAY": "", "SSH_CONNECTION": "1"}
    )
    assert (answer.code, answer.error["code"]) == (2, code)


def test_setup_knows_its_driver_and_a_missing_browser_is_said(project, driver):
    env = {"INQUEST_BROWSER": "/no/browser"}
    answer = project.ok("setup", "--browser", env=env)
    assert [change["action"] for change in answer["changes"]] == ["keep"] and "Chrome" in answer["warnings"][
        0
    ]
    assert project.inquest("browse", "http://localhost:1/", env=env).error["code"] == "no_browser"
