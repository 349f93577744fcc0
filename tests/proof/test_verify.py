import os
import shutil

import pytest

from tests.proof.samples import (
    BUG,
    FIX,
    PLAIN,
    PYTEST,
    TESTS,
    check,
    close,
    reproduce,
    start,
    statuses,
    verdict,
)
from tests.support.projects import Project


@pytest.fixture
def buggy(project):
    project.commit({"calc.py": BUG})
    return project


def verify(project, *flags, **options):
    return project.inquest("verify", *flags, **options)


def test_the_easy_path_is_short_and_ends_with_close(project):
    project.commit({"calc.py": BUG, "test_calc.py": TESTS})
    seen = reproduce(project, *PYTEST.split())
    assert (seen["reproduced"], seen["failures"], seen["runs"]) == (True, 1, 1)
    assert "test_add" in seen["signature"]
    assert "pytest" in seen["suite"]
    lines = project.write({"calc.py": FIX}).text("verify").out.splitlines()
    assert lines[0].startswith("PROVED:")
    assert "`inquest close" in lines[-1]
    assert len(lines) < 15
    assert close(project)["assurance"] == "proved"


@pytest.mark.parametrize("repository", [True, False])
def test_it_needs_no_commit_and_no_repository(tmp_path, repository):
    project = Project(tmp_path / "a pröject", repository).write({"app.py": BUG + "assert add(1, 1) == 2\n"})
    reproduce(project, "python", "app.py")
    project.replace("app.py", "a - b", "a + b")
    answer = verify(project)
    assert (verdict(answer), answer["fix_files"], answer["caveats"]) == ("proved", ["app.py"], ["no_suite"])


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (("--", "true"), 1),
        (("--", "sh", "-c", "exit 127"), 1),
        (("--", "./calc.py"), 1),
        (("--", "python", "nowhere.py"), 1),
        (("--timeout", "0.2", "--", "sleep", "30"), 1),
        (("--match", "elsewhere", "--", *PLAIN), 1),
        (("--", "no-such-program"), 2),
    ],
)
def test_what_is_never_red(buggy, words, code):
    start(buggy)
    assert buggy.inquest("repro", *words).code == code
    assert verify(buggy).error["code"] == "no_reproduction"


def test_red_is_found_on_the_baseline_when_the_fix_is_already_in(buggy):
    start(buggy)
    buggy.write({"calc.py": FIX, "test_calc.py": TESTS})
    assert buggy.inquest("repro", "--once", "--", *PLAIN).code == 1
    assert buggy.ok("repro", "--", *PYTEST.split())["on_baseline"]
    answer = verify(buggy)
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])


def test_the_third_failed_pass_waits_for_the_user(buggy):
    reproduce(buggy)
    for number in (1, 2, 3):
        answer = verify(buggy.write({"calc.py": BUG.replace("a - b", f"a - b - {number}")}))
        assert (verdict(answer), answer["pass_number"]) == ("not_fixed", number)
    assert answer["status"] == "awaiting_user"
    assert verify(buggy).error["code"] == "awaiting_user"


def test_a_fix_outside_the_tree_closes_as_observed(buggy):
    reproduce(buggy, "sh", "-c", 'test -n "$MENDED"')
    answer = verify(buggy, env={"MENDED": "1"})
    assert verdict(answer) == "inconclusive"
    assert "outside" in check(answer, "revert")["detail"]
    assert close(buggy)["assurance"] == "observed"


def test_an_edit_that_was_not_needed_is_not_credited(buggy):
    reproduce(buggy, "python", "-c", "import calc, os; os.environ['MENDED']")
    assert verdict(verify(buggy.write({"calc.py": FIX}), env={"MENDED": "1"})) == "inconclusive"


def test_files_that_the_runs_write_are_not_the_fix(buggy):
    script = (
        "date +%N > run.log; python -c 'import calc; assert calc.add(2, 3) == 5' && date +%N > passed.txt"
    )
    reproduce(buggy, "sh", "-c", script, changes_files=True)
    answer = verify(
        buggy.write({"calc.py": FIX, "suite.log": "old"}), "--suite", "date > suite.log", changes_files=True
    )
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])
    closed = close(buggy.write({"run.log": "later", "passed.txt": "later"}))
    assert (closed["proved"], closed.json.get("warnings")) == (True, None)


def test_a_command_that_mends_itself_is_not_proved(buggy):
    reproduce(buggy, "sh", "-c", "test -e seen || { touch seen; exit 1; }", changes_files=True)
    assert verdict(verify(buggy)) == "inconclusive"


@pytest.mark.parametrize(
    ("edit", "stale"),
    [
        ({"calc.py": FIX + "# later\n"}, True),
        ({"test_more.py": "def test_more():\n    assert 1\n"}, True),
        ({"pyproject.toml": "[tool.pytest.ini_options]\n"}, True),
        ({"show.py": "pass\n"}, True),
        ({"other.py": "X = 1\n"}, False),
    ],
)
def test_which_later_edits_make_a_proof_stale(buggy, edit, stale):
    start(buggy)
    buggy.write({"show.py": PLAIN[2]}).ok("repro", "--", "python", "show.py")
    buggy.write({"calc.py": FIX}).ok("verify")
    closed = close(buggy.write(edit))
    assert closed.code == stale
    assert next(iter(edit)) in closed.out


def test_an_edit_during_the_proof_is_not_proved(buggy, tmp_path):
    reproduce(buggy)
    (tmp_path / "where").write_text(str(buggy.root / "calc.py"))
    meddler = f'echo "# later" >> "$(cat {tmp_path}/where)"'
    answer = verify(buggy.write({"calc.py": FIX}), "--suite", meddler, changes_files=True)
    assert verdict(answer) == "inconclusive"
    assert close(buggy).code == 1


def test_once_runs_again_only_when_asked_and_never_in_a_copy(buggy, tmp_path):
    tally = tmp_path / "tally"
    reproduce(buggy, "python", "-c", f"open({str(tally)!r}, 'a').write('x'); {PLAIN[2]}", flags=["--once"])
    answer = verify(buggy.write({"calc.py": FIX}))
    assert (verdict(answer), statuses(answer)["green"], tally.read_text()) == ("inconclusive", "skipped", "x")
    answer = verify(buggy, "--rerun")
    assert (verdict(answer), statuses(answer)["green"], tally.read_text()) == ("inconclusive", "pass", "xx")
    assert close(buggy)["assurance"] == "observed"


def test_a_flaky_bug_needs_enough_clean_runs(project, tmp_path):
    project.commit({"run.sh": f"echo >> {tmp_path}/tally\n[ $(($(wc -l < {tmp_path}/tally) % 2)) = 0 ]\n"})
    seen = reproduce(project, "sh", "run.sh", flags=["--runs", "10"])
    assert (seen["failures"], seen["runs"]) == (5, 10)
    project.replace("run.sh", "= 0", "!= 2")
    answer = verify(project)
    assert (verdict(answer), answer["clean_runs"]) == ("proved", 13)
    assert "13 clean runs make luck less than 1%" in check(answer, "green")["detail"]
    project.replace("run.sh", "% 2)) != 2", "% 5)) != 0")
    assert verdict(verify(project)) == "not_fixed"


def test_each_tree_gets_a_server_of_its_own(buggy):
    server = """
        import http.server, sys, calc
        class Sums(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200 if calc.add(2, 3) == 5 else 500)
                self.end_headers()
        http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Sums).serve_forever()
    """
    buggy.commit({"server.py": server})
    client = "import http.client as h; c = h.HTTPConnection('127.0.0.1', {port}); c.request('GET', '/'); "
    client += "assert c.getresponse().status == 200, {port}"
    serve = ["--serve", "python server.py {port}", "--ready", "http://127.0.0.1:{port}/"]
    reproduce(buggy, "python", "-c", client, flags=serve)
    assert verdict(verify(buggy.write({"calc.py": FIX}))) == "proved"
    broken = buggy.text("repro", "--serve", "echo no database; exit 3", "--", "false")
    assert (broken.code, "no database" in broken.out) == (1, True)


def test_only_names_the_fix_among_other_edits(buggy):
    buggy.commit({"draft.py": "X = 1\n"})
    reproduce(buggy, flags=["--suite", "python draft.py"])
    buggy.write({"calc.py": FIX, "draft.py": "X = (\n"})
    assert verdict(verify(buggy)) == "regressed"
    answer = verify(buggy, "--only", "calc.py")
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])
    assert "draft.py" in answer["warnings"][0]
    assert verdict(verify(buggy, "--only", "draft.py", "--no-suite", "broken")) == "inconclusive"


def test_stale_bytecode_does_not_hide_the_fix(buggy):
    reproduce(buggy)
    old = (buggy.root / "calc.py").stat()
    os.utime(buggy.write({"calc.py": FIX}).root / "calc.py", ns=(old.st_atime_ns, old.st_mtime_ns))
    assert verdict(verify(buggy)) == "proved"


def test_a_command_is_replayed_from_its_folder_with_its_packages_suite(project):
    project.commit(
        {"pkg/calc.py": BUG, "pkg/Makefile": "test:\n\tpython calc.py\n", "Makefile": "test:\n\tfalse\n"}
    )
    start(project, "--workdir", "pkg")
    project.ok("repro", "--", *PLAIN, cwd="pkg")
    answer = verify(project.write({"pkg/calc.py": FIX}))
    assert (verdict(answer), statuses(answer)["suite"], answer["fix_files"]) == (
        "proved",
        "pass",
        ["pkg/calc.py"],
    )


def test_a_bare_verify_runs_no_suite_that_repro_did_not_name(buggy, tmp_path):
    reproduce(buggy)
    answer = verify(buggy.write({"calc.py": FIX, "Makefile": f"test:\n\ttouch {tmp_path}/ran\n"}))
    assert answer["caveats"] == ["no_suite"]
    assert "make test" in check(answer, "suite")["detail"]
    assert not (tmp_path / "ran").exists()


def test_a_case_that_arrived_in_a_copy_runs_nothing(buggy, tmp_path):
    reproduce(buggy)
    shutil.copytree(buggy.root, tmp_path / "theirs")
    assert verify(Project(tmp_path / "theirs", repository=False)).error["code"] == "untrusted_command"


@pytest.mark.parametrize("ignored", ["out/\n", ""])
def test_a_built_file_that_the_command_names_is_not_its_script(buggy, ignored):
    buggy.commit({".gitignore": ignored, "build.sh": "mkdir -p out; cat calc.py tail.txt > out/app.py\n"})
    start(buggy.write({"tail.txt": "assert add(2, 3) == 5\n"}))
    buggy.write({"out/app.py": BUG + buggy.read("tail.txt")})
    buggy.ok("repro", "--", "sh", "-c", "sh build.sh && python out/app.py", changes_files=True)
    buggy.write({"calc.py": FIX, "out/app.py": FIX + buggy.read("tail.txt")})
    answer = verify(buggy, changes_files=True)
    assert (verdict(answer), answer["fix_files"]) == ("proved", ["calc.py"])


@pytest.mark.parametrize(("errors", "warned"), [("AssertionError", True), ("No module named mocks", False)])
def test_a_load_error_that_the_case_does_not_mention_is_red_with_a_warning(project, errors, warned):
    start(project.write({"test_calc.py": "import mocks\n"}), "--errors", errors)
    answer = project.ok("repro", "--", "python", "-m", "pytest", "-q")
    assert answer["reproduced"]
    assert any("while loading" in warning for warning in answer.json.get("warnings", ())) == warned
