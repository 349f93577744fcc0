import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from inquest.case import store
from inquest.lessons import index
from inquest.lessons import store as lesson_store
from inquest.lessons.lesson import CodeLocation, Lesson, parse, render
from inquest.lessons.recall import recall
from inquest.lessons.similarity import Query
from inquest.system.words import terms
from tests.support.bugs import CLOSE, fix, prove_and_close, start
from tests.support.projects import Project

LESSONS = {
    "avatar": Lesson("Avatar upload fails", "Uploading a large PNG avatar gives 413 from nginx"),
    "camel": Lesson("fetchUser crashes", "fetchUser returns undefined for an empty array"),
    "xhr": Lesson("XMLHttpRequest aborts", "Every XMLHttpRequest is aborted on Safari"),
    "ja": Lesson("ログイン画面が真っ白になる", "パスワードを再設定した後、ログイン画面が表示されない"),
    "zh": Lesson("订单导出乱码", "导出订单为表格时中文商品名称变成乱码"),
    "check": Lesson("Wrong discount", "It is too high", "AssertionError: assert 3 == 4"),
    "key": Lesson("Checkout dies", "It stops", "KeyError: 'qty'", CodeLocation("shop/cart.py", 2)),
}


@pytest.fixture(params=["indexed", "scanned"])
def with_lessons(request, project, monkeypatch):
    store.prepare(project.root)
    for name, lesson in LESSONS.items():
        lesson_store.write(project.root, name, lesson)
    if request.param == "scanned":
        monkeypatch.setitem(sys.modules, "sqlite3", None)
    yield project
    assert index.path_of(project.root).exists() == (request.param == "indexed")


def found(project, *query):
    return [lead.id for lead in recall(project.root, Query(*query))[0]]


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        (("nginx rejects big avatars when they are uploaded",), ["avatar"]),
        (("fetch_user gives undefined on empty arrays",), ["camel"]),
        (("パスワード再設定のあとログインできない",), ["ja"]),
        (("订单导出以后商品名称是乱码",), ["zh"]),
        (("The basket page is down", "KeyError: 'qty'"), ["key"]),
        (("Wrong date", "AssertionError: assert 7 == 12"), []),
        (("The discount is too high", "AssertionError: assert 7 == 12"), ["check"]),
        (("fetchuser is undefined",), ["camel"]),
        (("FETCH_USER is undefined",), ["camel"]),
        (("xmlhttprequest is aborted",), ["xhr"]),
        (("xml_http_request is cancelled",), ["xhr"]),
        (("Totals look odd", "", ("shop/cart.py",)), ["key"]),
        (("Something is off in cart.py.",), ["key"]),
        (("Totals look odd", "", ("admin/cart.py",)), []),
        (("Avatars of banned members still appear beside their forum replies",), []),
        (("The nightly export fails with an error and returns the wrong result",), []),
        (("設定を保存した後に通知が届かない",), []),
        (('" OR * NEAR(head: -x) AND ^',), []),
        (("",), []),
    ],
)
def test_a_like_symptom_brings_a_lesson_back_and_others_bring_none(with_lessons, query, wanted):
    assert found(with_lessons, *query) == wanted


@pytest.mark.parametrize(
    "forms",
    [
        "delete deletes deleted deletion",
        "warn warning warnings",
        "add added adding",
        "serialize serialised serialization",
        "apply applies applied",
        "status statuses",
        "v2.4.5 2.4.5",
    ],
)
def test_forms_of_a_word_are_one_term(forms):
    assert len(set(terms(forms))) == 1


def test_the_index_and_the_files_agree_when_many_lessons_are_alike(project, monkeypatch):
    store.prepare(project.root)
    things = ["invoice", "avatar", "webhook", "v1.2.3", "Größe", "订单", "fetchUser"]
    for number in range(90):
        title = f"{things[number % 7]} {things[number % 5]} times out on shard{number % 11}"
        project.write({f".inquest/lessons/{number}.md": render(Lesson(title))})
    queries = [f"{thing} times out on shard3" for thing in [*things, "fetchuser"]]
    indexed = [found(project, query) for query in queries]
    assert index.path_of(project.root).exists()
    monkeypatch.setitem(sys.modules, "sqlite3", None)
    assert all(indexed)
    assert [found(project, query) for query in queries] == indexed


def test_files_edited_added_and_deleted_by_hand_are_picked_up(with_lessons):
    assert found(with_lessons, "large PNG avatar upload") == ["avatar"]
    with_lessons.replace(".inquest/lessons/avatar.md", "PNG avatar gives 413", "PDF invoice gives 41")
    (lesson_store.folder(with_lessons.root) / "camel.md").unlink()
    with_lessons.write(
        {".inquest/lessons/new.md": "---\nTitle: Kafka consumer lag grows\nroot_cause:\n  file: a.py\n---\n"}
    )
    assert found(with_lessons, "large PDF invoice upload") == ["avatar"]
    assert found(with_lessons, "fetchUser empty array") == []
    assert found(with_lessons, "the kafka consumer lags") == ["new"]


def test_a_malformed_lesson_is_named_and_skipped(with_lessons):
    with_lessons.write(
        {".inquest/lessons/bad.md": "---\n<<<<<<< ours\ntitle: a\n=======\ntitle: b\n>>>>>>> theirs\n---\n"}
    )
    for _ in range(2):
        leads, problems = recall(with_lessons.root, Query("fetchUser empty array"))
        assert [lead.id for lead in leads] == ["camel"]
        assert "bad.md" in problems[0]
        assert "merge conflicts" in problems[0]


def test_a_damaged_index_costs_nothing(project):
    store.prepare(project.root)
    lesson_store.write(project.root, "camel", LESSONS["camel"])
    project.write({index.path_of(project.root): "not a database" * 100})
    assert [found(project, "fetchUser empty array") for _ in range(2)] == [["camel"], ["camel"]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_lesson_reads_the_same_however_it_was_saved(tmp_path, encoding):
    text = "\n\n" + render(LESSONS["ja"]).replace("\n", "\r\n\r\n").replace("title:", "TITLE:")
    (tmp_path / "ja.md").write_bytes(text.encode(encoding))
    assert lesson_store.read(tmp_path / "ja.md").lesson == LESSONS["ja"]


@given(st.text(min_size=1), st.lists(st.text(min_size=1), max_size=3))
def test_front_matter_is_yaml_and_reads_back(title, chain):
    text = render(Lesson(title, hypothesis_chain=tuple(chain)))
    assert parse(text) == Lesson(title, hypothesis_chain=tuple(chain))
    values = yaml.safe_load(text.split("\n---\n")[0])
    assert (values["title"], values["hypothesis_chain"]) == (title, chain)


PIECES = [
    "title:",
    "root_cause:",
    "reproduction:",
    "proved:",
    "caveats:",
    " ",
    "\n",
    "- ",
    "[",
    "{",
    "}",
    "]",
]


@given(st.lists(st.sampled_from([*PIECES, "&a", "*a", "|", '"', "x", "1", "  line: ", "²"]), max_size=30))
def test_any_front_matter_is_a_lesson_or_has_a_cause(pieces):
    try:
        assert parse(f"---\nfix: x\n{''.join(pieces)}\n---\n").fix
    except ValueError as error:
        assert str(error)


def test_a_lesson_says_when_its_code_has_moved_or_gone(project):
    prove_and_close(project)

    def drift():
        return project.ok("lessons", "search", "first item")["lessons"][0]["drift"]

    assert drift() == ""
    project.write({"cart.py": "\n" + project.read("cart.py")})
    assert drift() == "moved to cart.py:3"
    (project.root / "cart.py").rename(project.root / "basket.py")
    assert drift() == "moved to basket.py"
    (project.root / "basket.py").unlink()
    assert drift() == "cart.py is gone"


def clone(project, path):
    subprocess.run(["git", "clone", "-q", project.root, path], check=True)
    return Project(path, repository=False)


def test_two_branches_lessons_merge_and_come_back_in_another_clone(project, tmp_path):
    project.commit({".gitignore": "__pycache__\n"})
    for branch in ("one", "two"):
        project.git("checkout", "-q", "-b", branch, "main")
        prove_and_close(project)
        project.commit()
    project.git("merge", "-q", "--no-edit", "one")
    other = clone(project, tmp_path / "other")
    related = start(other, title="Wrong sum", symptom="The cart's total leaves out its first item")[
        "related_lessons"
    ]
    assert [(one["proved"], one["root_cause"]) for one in related] == [
        (True, {"file": "cart.py", "line": 2})
    ] * 2
    assert "Sum every price" in other.text("lessons", "show", related[0]["id"]).out
    lesson_store.write(other.root, "cart-total-is-short-000000", LESSONS["key"])
    assert other.inquest("lessons", "show", "cart-total-is-short").code == 2


def test_check_finds_a_bug_that_is_back_and_asks_before_running_anothers_command(project, tmp_path):
    lesson = Path(prove_and_close(project)["lesson_path"])
    project.commit()
    assert project.ok("clean", "--older-than", "0")["removed"]
    assert project.ok("lessons", "check")["results"][0]["status"] == "fixed"
    other = clone(project, tmp_path / "a clone")
    other.replace("cart.py", "prices)\n", "prices[1:])\n")
    assert other.ok("lessons", "check")["results"][0]["status"] == "needs_approval"
    back = other.inquest("lessons", "check", "--allow", lesson.stem)
    assert (back.code, back["results"][0]["status"]) == (1, "back")
    project.replace(lesson, "import sys", "import os, sys")
    assert project.ok("lessons", "check")["results"][0]["status"] == "needs_approval"
    project.replace(lesson, '"once": false', '"once": true')
    assert project.ok("lessons", "check", "--allow", lesson.stem)["results"][0]["status"] == "skipped"


def test_a_lesson_keeps_only_the_scripts_that_it_needs_and_does_not_replay_a_masked_one(project):
    scratch = start(project)["scratch_dir"]
    files = {"run.py": "import helper\n", "e.txt": "unrelated"}
    files["helper.py"] = "password = 'abcde'\nassert '[1:]' not in open('cart.py').read()\n"
    project.write({f"{scratch}/{name}": text for name, text in files.items()})
    project.ok("repro", "--", "python", f"{scratch}/run.py")
    fix(project)
    project.ok("verify")
    lesson = lesson_store.read(Path(project.ok(*CLOSE)["lesson_path"])).lesson
    assert sorted(Path(name).name for name in lesson.reproduction.scripts) == ["helper.py", "run.py"]
    assert project.ok("lessons", "check")["results"][0]["status"] == "inconclusive"
