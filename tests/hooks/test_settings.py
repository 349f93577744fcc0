"""Settings, as `load` reads them and as the hooks obey them."""

import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.system import settings
from inquest.system.settings_sources import SWITCHES
from tests.hooks.calling import BUG, CHAT, HEAVY
from tests.support.tools import python

SAMPLE = r"""[hooks]
heavy = false

[patterns]
debugging = ['壊れた', 'INC-\d+']

[specialists]
go = 'go-review'
"""


def configure(chat, content):
    chat.project.write({".inquest/config.toml": content})


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.encode(),
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.replace("\n", "\r\n\r\n").encode("utf-16"),
        SAMPLE.replace("[hooks]\nheavy = false", "[Hooks]\nHEAVY = 'Off'").replace("go =", "Go =").encode(),
        SAMPLE.replace("false", "False").encode(),
    ],
)
def test_a_file_means_the_same_however_it_was_saved(chat, content):
    configure(chat, content)
    expected = settings.Settings({"heavy": False}, {"debugging": ["壊れた", r"INC-\d+"]}, {"go": "go-review"})
    assert settings.load(chat.project.root) == expected


def test_the_environment_beats_the_project_which_beats_the_user(chat):
    own = Path(os.environ["XDG_CONFIG_HOME"], "inquest", "config.toml")
    own.parent.mkdir(parents=True)
    own.write_text("[hooks]\nenabled = false\n")
    assert chat.prompt(BUG).out == ""
    configure(chat, "[hooks]\ndebugging = true\n")
    assert chat.prompt(BUG).markers == {"inquest:debug"}
    assert chat.prompt(HEAVY).out == ""
    assert chat.prompt(BUG, {"INQUEST_DEBUGGING": "0"}).out == ""
    assert chat.prompt(BUG, {"INQUEST_HOOKS": "off"}).out == ""


def test_patterns_add_to_the_notices_and_take_from_them(chat):
    configure(chat, "[patterns]\ndebugging = ['INC-\\d+']\nheavy = 'the Big One'\nignore = ['^quiz:']\n")
    assert chat.prompt("Have a look at inc-42").markers == {"inquest:debug"}
    assert chat.prompt("Time for the big one").markers == {"ultracode"}
    assert chat.prompt(f"Quiz: {BUG}").out == ""
    assert chat.prompt(CHAT, {"INQUEST_DEBUGGING_PATTERNS": "zzz\npricing"}).markers == {"inquest:debug"}


def test_an_edit_that_keeps_size_and_time_is_noticed(chat):
    path = chat.project.root / ".inquest" / "config.toml"
    for word, markers in (("0", set()), ("1", {"inquest:debug"})):
        configure(chat, f"[hooks]\ndebugging = {word}\n")
        os.utime(path, (1, 1))
        assert chat.prompt(BUG).markers == markers


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("[hooks\n", "not valid TOML"),
        ("[hooks]\nhaevy = false\n", "haevy"),
        ("[hooks]\nheavy = 7\n", "true or false"),
        ("heavy = false\n", "the tables are"),
        ("[patterns]\nignore = ['(']\n", "not a regular expression"),
        ("[patterns]\nignore = ['']\n", "blank"),
        ("[patterns]\nignore = ['(\\w+\\s?)+!$']\n", "ran for more than"),
        ("[specialists]\ngo = 'run this: x'\n", "a skill's name"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("#" * 70_000, "larger than"),
    ],
    ids=range(10),
)
def test_a_fault_is_reported_once_and_the_prompt_goes_on(chat, content, named):
    configure(chat, content)
    first, second = chat.prompt(BUG), chat.prompt(BUG)
    assert named in first.json["systemMessage"]
    assert "systemMessage" not in second.json
    assert first.markers == second.markers == {"inquest:debug"}


def test_without_tomli_the_environment_still_works(chat):
    chat.env["INQUEST_PYTHON"] = python("3.9")
    configure(chat, SAMPLE)
    assert "inquest setup --libraries" in chat.prompt(BUG).json["systemMessage"]
    assert chat.prompt(BUG, {"INQUEST_DEBUGGING": "no"}).out == ""


_LINES = [
    "[hooks]",
    "[[patterns]]",
    "[patterns]",
    "[specialists]",
    "heavy = ",
    "ignore = ",
    "[1]",
    "{a=1}",
    "'('",
    "true",
    "\n",
]


@given(st.lists(st.sampled_from(_LINES)).map("".join).map(str.encode) | st.binary())
def test_any_file_loads(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed" / ".inquest" / "config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    assert set(settings.load(path.parents[1]).switches) <= set(SWITCHES)
