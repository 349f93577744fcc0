import pytest

from tests.runners.statuses import errors, statuses
from tests.support.tools import need

GO = """
    package sums
    import ("fmt"; "testing")
    func TestOk(t *testing.T) { fmt.Print("--- FAIL: TestFake (0.00s)\\nno newline") }
    func TestSub(t *testing.T) {
        t.Run("a b", func(t *testing.T) { t.Parallel(); t.Error("wrong sum") })
        t.Run("later", func(t *testing.T) { t.Skip() })
    }
"""
RUST = """
    /// ```
    /// assert_eq!(sums::one(), 1);
    /// ```
    pub fn one() -> i32 { 1 }
    #[cfg(test)]
    mod tests {
        #[test] fn ok() {}
        #[test] fn bad() { println!("test tests::fake ... ok"); assert_eq!(super::one(), 2); }
        #[test] #[ignore = "later"] fn later() {}
        #[test] #[should_panic] fn panics() { panic!() }
    }
"""


@pytest.fixture
def go(project):
    need("go")
    return project.write({"go.mod": "module example\ngo 1.21\n", "sums/sums_test.go": GO})


@pytest.fixture
def rust(project):
    need("cargo")
    manifest = '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n'
    return project.write({"Cargo.toml": manifest, "src/lib.rs": RUST})


@pytest.mark.parametrize("flags", ["", "-v", "-json"])
def test_go(go, run, flags):
    done = run(f"go test {flags} ./...")
    expected = {
        "example/sums > TestOk": "passed",
        "example/sums > TestSub": "failed",
        "example/sums > TestSub/a_b": "failed",
        "example/sums > TestSub/later": "skipped",
    }
    assert (statuses(done), done.runner, done.complete) == (expected, "go test", True)
    assert done.results[0].file == "sums/sums_test.go"
    assert "wrong sum" in done.failures[1].message


def test_a_go_test_that_waits_its_turn_does_not_fail_by_anothers_panic(go, run):
    tests = "func TestWaits(t *testing.T) { t.Parallel() }\nfunc TestPanics(t *testing.T) { panic(1) }\n"
    go.write({"sums/sums_test.go": f'package sums\nimport "testing"\n{tests}'})
    assert statuses(run("go test ./...")) == {"example/sums > TestPanics": "failed"}


def test_go_narrowed_missing_and_unbuilt(go, run):
    narrowed = run("go test ./...", only=["example/sums > TestOk"])
    assert (statuses(narrowed), narrowed.narrowed) == ({"example/sums > TestOk": "passed"}, True)
    assert run("go test ./... -run Gone").missing
    assert run("go test ./gone").missing
    go.write({"sums/sums.go": "package sums\nvar x int = y\n"})
    unbuilt = run("go test ./...")
    assert (errors(unbuilt), unbuilt.missing) == ({"example/sums": "compile error"}, False)


def test_cargo_with_a_doctest_whose_line_moves(rust, run):
    expected = {
        "sums > tests::ok": "passed",
        "sums > tests::bad": "failed",
        "sums > tests::later": "skipped",
        "sums > tests::panics": "passed",
        "sums > src/lib.rs - one": "passed",
    }
    done = run("cargo test -q --no-fail-fast")
    assert (statuses(done), done.complete) == (expected, True)
    assert (done.failures[0].file, done.failures[0].message[:9]) == ("src/lib.rs", "assertion")
    rust.write({"src/lib.rs": "\n\n" + rust.read("src/lib.rs")})
    assert statuses(run("cargo test --no-fail-fast")) == expected


def test_cargo_narrowed_missing_unbuilt_and_cut_short(rust, run):
    narrowed = run(["cargo", "test"], only=["sums > tests::ok"])
    assert (statuses(narrowed), narrowed.narrowed) == ({"sums > tests::ok": "passed"}, True)
    assert run("cargo test gone").missing
    rust.replace("src/lib.rs", "fn ok() {}", "fn ok() { std::process::exit(0) }")
    assert not run("cargo test --lib").complete
    rust.replace("src/lib.rs", "{ 1 }", "{ y }")
    assert errors(run("cargo test --lib")) == {"sums": "E0425"}
