"""One small bug, and the steps that take it through a case."""

BUGGY = "def total(prices):\n    return sum(prices[1:])\n"
CHECK = "from cart import total\n\nassert total([1, 2]) == 3, total([1, 2])\n"
CLOSE = ("close", "--root-cause-file", "cart.py", "--root-cause-line", "2", "--fix", "Sum every price")
ASSERTED = (
    "--hypothesis-chain",
    "The slice",
    "--counter-evidence",
    "Not rounding",
    "--verification",
    "By eye",
)


def start(
    project,
    *flags,
    title="Cart total is short",
    symptom="The first item is missing from the total",
    **options,
):
    if not (project.root / "cart.py").exists():
        project.write({"cart.py": BUGGY})
    return project.ok("start", "--title", title, "--symptom", symptom, *flags, **options)


def reproduce(project, started, *flags):
    project.write({f"{started['scratch_dir']}/check.py": f"import sys\nsys.path.insert(0, '.')\n{CHECK}"})
    return project.ok("repro", *flags, "--", "python", f"{started['scratch_dir']}/check.py")


def fix(project):
    project.replace("cart.py", "prices[1:]", "prices")


def prove_and_close(project, **options):
    reproduce(project, start(project, **options))
    fix(project)
    project.ok("verify")
    return project.ok(*CLOSE, "--root-cause", "The slice drops the first price")


def diagnose(project, debug_id, cause="The slice drops the first price", line=2):
    own = ("--debug-id", debug_id)
    name = project.ok("hypothesis", "add", cause, *own)["hypothesis_id"]
    project.ok("hypothesis", "confirm", name, "--evidence", "total([1]) is 0", *own)
    return project.ok(*CLOSE[:4], line, *CLOSE[5:], *own)


def session(name):
    return {"CLAUDE_CODE_SESSION_ID": name}
