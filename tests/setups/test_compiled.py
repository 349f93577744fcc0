from tests.copies.checks import shell
from tests.setups.proving import assert_proved
from tests.support.tools import need

RUST = """
pub fn total(prices: &[u32]) -> u32 {
    prices.iter().skip(1).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn none() {
        assert_eq!(total(&[]), 0);
    }
}
"""
RUST_TEST = "    #[test]\n    fn two() {\n        assert_eq!(total(&[1, 2]), 3);\n    }\n\n    #[test]\n"
GO = """
package shop

func Total(prices []int) (sum int) {
    for i := 1; i < len(prices); i++ {
        sum += prices[i]
    }
    return
}
"""
GO_TEST = """
package shop

import "testing"

func TestTwo(t *testing.T) {
    if got := Total([]int{1, 2}); got != 3 {
        t.Fatalf("got %d", got)
    }
}
"""
C = "int total(int *prices, int n) { int sum = 0; while (n-- > 1) sum += prices[n]; return sum; }\n"
C_TEST = (
    "#include <assert.h>\nint total(int *, int);\nint main(void) { assert(total((int[]){1, 2}, 2) == 3); }\n"
)
MAKEFILE = "test: check\n\t./check\n\ncheck: check.o shop.o\n"


def test_cargo_with_the_test_in_the_file_of_the_fix(project):
    need("cargo")
    package = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n'
    project.write({".gitignore": "target", "Cargo.toml": package, "src/lib.rs": RUST})
    shell(project, "cargo generate-lockfile --offline")
    project.commit()
    project.replace("src/lib.rs", "    #[test]\n", RUST_TEST)
    assert_proved(
        project,
        "cargo test two",
        lambda: project.replace("src/lib.rs", ".skip(1)", ""),
        files=["src/lib.rs"],
        suite="2 tests pass",
    )


def test_go(project):
    need("go")
    project.commit({"go.mod": "module shop\n\ngo 1.20\n", "shop.go": GO})
    project.write({"shop_test.go": GO_TEST})
    assert_proved(
        project,
        "go test -run TestTwo .",
        lambda: project.replace("shop.go", "i := 1", "i := 0"),
        files=["shop.go"],
        suite="1 test passes",
    )


def test_make(project):
    need("make", "cc")
    project.commit({".gitignore": "check\n*.o\n", "Makefile": MAKEFILE, "shop.c": C, "check.c": C_TEST})
    assert_proved(
        project,
        "make test",
        lambda: project.replace("shop.c", "> 1", "> 0"),
        files=["shop.c"],
        suite="exits 0",
    )
