import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.hooks.classifier import is_debugging, is_heavy
from inquest.hooks.classifier.model import MOST_SENTENCES, passages
from tests.support.shared import REPOSITORY

BOTH = "The build is broken. Refactor the entire codebase across all modules."
PIECES = [
    "```",
    "\n",
    '"',
    "<system-reminder>",
    "</system-reminder>",
    "at ",
    ":1",
    "=",
    "*",
    "/",
    "\ud800",
    "の",
    " ",
]


@pytest.mark.parametrize(
    "wrapper",
    [
        "/inquest:debug {}",
        "  /review {}",
        "<task-notification>{}</task-notification>",
        "<command-name>/x</command-name>{}",
        "<local-command-stdout>{}</local-command-stdout>",
        "<bash-stderr>{}</bash-stderr>",
        "<system-reminder>{}</system-reminder>",
        "<system-reminder>{}",
        "<ide_selection>{}</ide_selection>thanks",
        "thanks<system-reminder>{}</system-reminder>",
    ],
)
def test_commands_and_the_hosts_own_text_pass(wrapper):
    assert not is_debugging(wrapper.format(BOTH))
    assert not is_heavy(wrapper.format(BOTH))


def test_the_users_words_after_a_reminder_are_read():
    prompt = f"<system-reminder>The date changed.</system-reminder>\n{BOTH}"
    assert is_debugging(prompt)
    assert is_heavy(prompt)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=40).map("".join))
def test_any_text_gets_an_answer(text):
    assert {is_debugging(text), is_heavy(text)} <= {True, False}


@pytest.mark.parametrize("piece", [*PIECES, "a", "a. ", "not "])
def test_the_work_is_bounded_whatever_the_size(piece):
    found = passages(piece * 300_000)
    assert len(found) <= MOST_SENTENCES + 1
    assert sum(map(len, found)) < 1000


def test_nothing_beyond_the_package_is_imported():
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]); import inquest.hooks; before = set(sys.modules);"
        "from inquest.hooks.classifier import *;"
        "is_debugging('it crashes'); is_heavy('rewrite every module');"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-ISB", "-c", script, REPOSITORY / "scripts"], text=True
    )
    assert {name.partition(".")[0] for name in loaded.split()} == {"inquest"}
