from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.system.hunks import apply, hunks

CONTENT = st.lists(st.sampled_from([b"a\n", b"b\n", b"c\r\n", b"@@ -1 +1 @@\n", b"\r", b"z"])).map(b"".join)


def test_each_hunk_applies_alone(project, snapshots):
    project.commit({"a": "1\n2\n3\n4\n", "bin": b"\0", "gone": "x"})
    old = snapshots.take()
    project.write({"a": "0\n1\n2\nthree\n4\n", "bin": b"\0\0", "new": "x\ny\n"})
    (project.root / "gone").unlink()
    (project.root / "a").chmod(0o755)
    new = snapshots.take()
    found = hunks(snapshots, old, new)
    assert [(hunk.file, hunk.line, hunk.summary) for hunk in found] == [
        ("a", 1, "mode 755"),
        ("a", 1, "-0 +1"),
        ("a", 4, "-1 +1"),
        ("bin", 1, "replaced"),
        ("gone", 1, "deleted"),
        ("new", 1, "new file"),
    ]
    assert snapshots.read(apply(snapshots, old, [found[2]]), "a") == b"1\n2\nthree\n4\n"
    assert (apply(snapshots, old, []), apply(snapshots, old, found)) == (old, new)
    assert hunks(snapshots, old, new, ["new"]) == found[-1:]


@settings(max_examples=25)
@given(CONTENT, CONTENT)
def test_all_hunks_together_give_the_new_tree(snapshots, before, after):
    old, new = (snapshots.overlay(snapshots.of_revision(""), {"f": text}) for text in (before, after))
    assert apply(snapshots, old, hunks(snapshots, old, new)) == new
