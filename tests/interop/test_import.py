import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from inquest.interop import formats
from inquest.interop.bug_lists import bugs_in
from inquest.system.errors import BadInput
from inquest.system.redaction import mask
from tests.support.bugs import ASSERTED, CLOSE, start
from tests.support.projects import Project
from tests.support.shared import REPOSITORY, shared_data

GSD = """\
---
status: investigating
trigger: "Search: no results"
created: 2026-02-01T09:00:00Z
---

## Symptoms (prefilled)
- **Expected:** Three rows
- **Actual:** None, in café mode
**Reproduction**: touch ran

## Eliminated
<!-- APPEND only -->
- hypothesis: The index is stale evidence: Rebuilt it; the same
  timestamp: 2026-02-01T09:30:00Z

## Evidence
1. timestamp: 2026-02-01T09:40:00Z
   checked: query.py
   found: |
     The filter: lowercases one side
     implication: is part of this value
   implication: Case matters

## Side Notes
Ask about the staging data.

## Current Focus
hypothesis: The filter is case-sensitive next\\_action: Lowercase both
"""
IJFW = {
    "session_id": "slow-login",
    "created_at": "2026-02-01T09:00:00.000Z",
    "status": "resolved",
    "cycle": 2,
    "symptoms": "Login takes 30 s",
    "root_cause": "A DNS lookup times out",
    "fix": None,
    "user_decisions": [{"cycle": 1, "prompt": "Staging too?", "answer": "Yes"}],
    "mood": "puzzled",
}
TABLE = (
    "|#|Hypothesis|Status|Evidence|Refuted_by|\n|-|-|-|-|-|\n| 1 | bcrypt a\\|b | **refuted** | | 80 ms |\n"
)


def imported(project, path):
    return project.ok("status", "--debug-id", project.ok("import", path)["cases"][0]["debug_id"])


def test_a_loosely_written_debug_file_becomes_a_case_that_can_be_resumed(project):
    state = imported(project.write({"DEBUG-no-results.md": GSD}), "DEBUG-no-results.md")
    assert (state["slug"], state["symptoms"]) == ("no-results", "Search: no results")
    assert state["created_at"] == "2026-02-01T09:00:00Z"
    assert [(one["text"], one["status"], one["evidence"]) for one in state["hypotheses"]] == [
        ("The index is stale", "refuted", "Rebuilt it; the same")
    ]
    assert (
        state["steps"][0]["evidence"] == "The filter: lowercases one side\nimplication: is part of this value"
    )
    assert state["focus"]["next_action"] == "Lowercase both"
    assert "Ask about the staging data." in Path(state["debug_file"]).read_text()
    assert "The index is stale" in project.ok("resume")["brief"]
    assert project.inquest("verify").code == 1
    assert project.ok("repro", "--", "sh", "-c", "echo Error; exit 1")["reproduced"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "a.md").write_text(GSD)
    clean = formats.read(tmp_path / "a.md").cases[0]
    (tmp_path / "a.md").write_bytes(
        GSD.replace("## Evidence", "## EVIDENCE").replace("\n", "\r\n\r\n").encode(encoding)
    )
    saved = formats.read(tmp_path / "a.md").cases[0]
    assert (saved.started, saved.events) == (clean.started, clean.events)


def test_an_ijfw_state_brings_its_table_and_its_decisions(project):
    project.write({"in/slow-login.state.json": json.dumps(IJFW), "in/slow-login.HYPOTHESES.md": TABLE})
    state = imported(project, "in")
    assert {
        key: state[key] for key in ("session_id", "status", "cycle", "root_cause", "fix", "user_decisions")
    } == {key: IJFW[key] for key in ("session_id", "status", "cycle", "root_cause", "fix", "user_decisions")}
    assert [(one["text"], one["status"], one["evidence"]) for one in state["hypotheses"]] == [
        ("bcrypt a|b", "refuted", "80 ms")
    ]
    assert "puzzled" in Path(state["debug_file"]).read_text()
    reopened = project.ok("resume", "--from", "in/slow-login.state.json", "--goal", "find_and_fix")
    assert (reopened["debug_id"], reopened["status"]) == (state["debug_id"], "fixing")


def test_other_files_are_refused_by_name_and_the_rest_go_in(project):
    bad = {
        "in/readme.md": "# Shop\n\n## Install\n\nRun it.\n",
        "in/deep.json": "[" * 100_000,
        "in/cut.json": '{"session_id": "x", ',
        "in/big.md": "x" * (2 * 2**20 + 1),
        "in/picture.png": b"\x89PNG\0\0\0\x01" * 9,
    }
    answer = project.write({**bad, "in/good.md": GSD}).ok("import", "in")
    assert (len(answer["cases"]), len(answer["warnings"])) == (1, len(bad))
    for name, cause in zip(
        bad, ("none of their", "nested deeper", "not valid JSON", "larger than", "not text")
    ):
        refused = project.inquest("import", name)
        assert refused.code == 2
        assert cause in refused.error["message"]


def test_every_public_file_imports_with_all_its_words_and_only_once(project):
    folder = shutil.copytree(shared_data("gsd/projects"), project.root / "projects")
    first = project.ok("import", folder)
    assert (len(first["cases"]), len(first["lessons"]), first.json.get("warnings")) == (16, 7, None)
    again = project.ok("import", folder)
    assert (again["cases"], again["lessons"]) == ([], [])
    for case in (project.root / ".inquest" / "cases").iterdir():
        source = json.loads((case / "journal.jsonl").read_text().split("\n")[0])["data"]["source"]
        text = re.sub(
            r"(?m)<!--.*-->|^#+ .*|^\W*\d*\W*[\w\\ ]{1,20}\**:|\(none.*\)|\d{4}-\d\d-\d\d\S*",
            "",
            project.read(source),
        )
        kept = set(re.findall(r"[^\W_]+", (case / "debug.md").read_text().lower()))
        assert set(re.findall(r"[^\W_]{3,}", mask(text).lower())) - kept == set(), source


@pytest.mark.parametrize("form", ["gsd", "ijfw"])
def test_an_export_imports_elsewhere_and_not_here(project, tmp_path, form):
    start(project)
    project.ok("hypothesis", "add", "Rounding")
    project.ok("hypothesis", "refute", "H1", "--evidence", "All ints")
    project.ok("export", "--format", form, changes_files=True)
    project.ok(*CLOSE, *ASSERTED)
    path = Path(project.ok("export", "--format", form, changes_files=True)["paths"][0])
    assert project.ok("import", path)["cases"] == []
    other = Project(tmp_path / "other")
    state = imported(other, project.root / path.relative_to(project.root).parts[0])
    assert (state["status"], state["fix"]) == ("resolved", "Sum every price")
    assert [(one["text"], one["status"]) for one in state["hypotheses"]] == [("Rounding", "refuted")]


def test_an_export_writes_over_nothing_of_the_users(project):
    started = start(project)
    project.write({".planning/debug/cart-total-is-short.md": "Mine\n"})
    answer = project.ok("export", "--format", "gsd", changes_files=True)
    assert project.read(".planning/debug/cart-total-is-short.md") == "Mine\n"
    assert answer["paths"][0].endswith("cart-total-is-short-2.md")
    project.ok("export", "--format", "yaml", changes_files=True)
    assert yaml.safe_load(project.read(f".tkt/debug/{started['debug_id']}.yaml"))["slug"] == started["slug"]


def test_each_entry_point_of_the_manifest_runs_and_answers_as_it_says(project):
    manifest = project.ok("manifest")
    assert manifest["capabilities"] == ["debug-start", "debug-step", "debug-close"]
    kinds = {"string": str, "integer": int, "number": (int, float), "boolean": bool, "array": list}
    for system in ("unix", "windows"):
        values = {"workdir": project.root}
        for operation in manifest["operations"].values():
            needed = {
                name: {"integer": 1}.get(one["type"], "a; b")
                for name, one in operation["input"].items()
                if one["required"]
            }
            words = [word.format(**{**needed, **values}) for word in operation["entrypoints"][system]]
            answer = json.loads(subprocess.check_output([sys.executable, *words[1:]], cwd=REPOSITORY))
            assert all(
                isinstance(answer[name], kinds[kind]) for name, kind in operation["output"]["fields"].items()
            )
            values["debug_id"] = answer["debug_id"]
        assert answer["closed"]


LINES = [
    *GSD.split("\n"),
    *TABLE.split("\n"),
    "## Gaps",
    "### 1. a",
    "result: issue",
    "- truth: x",
    "```",
    "- ",
    "###",
]
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda more: st.lists(more) | st.dictionaries(st.sampled_from(["cycle", "prompt"]), more),
    max_leaves=5,
)


@given(
    st.lists(st.sampled_from(LINES) | st.text(max_size=10), max_size=30).map("\n".join)
    | st.fixed_dictionaries(dict.fromkeys([*IJFW, "max_cycles", "goal"], JSON)).map(json.dumps)
)
def test_any_text_is_read_or_refused_with_a_cause(tmp_path, text):
    (tmp_path / "a.json").write_text(text if text.startswith("{") else "", encoding="utf-8")
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    for name in ("a.json", "a.md"):
        try:
            assert all(case.started.title for case in formats.read(tmp_path / name).cases)
        except BadInput as error:
            assert name in error.message
    try:
        assert all(bug.symptom for bug in bugs_in(text).bugs)
    except ValueError as error:
        assert str(error).startswith("it ")


def test_an_ijfw_state_reads_the_same_as_a_model_may_write_it(tmp_path):
    def read(text):
        (tmp_path / "a.json").write_text(text)
        [case] = formats.read(tmp_path / "a.json").cases
        return case.started, case.events

    loosely = json.dumps({**IJFW, "status": " Resolved.", "cycle": 2.0})
    assert read(f"```json\n{loosely}\n```\n") == read(json.dumps(IJFW))


def test_a_case_about_a_knowledge_base_is_a_case(tmp_path):
    (tmp_path / "a.md").write_text("# Debug: knowledge base search fails\n\n## Symptoms\nNo rows\n")
    assert len(formats.read(tmp_path / "a.md").cases) == 1
