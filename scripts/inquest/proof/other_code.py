"""Ways in which a command can run other code than the tree's: a stale build, a server, another checkout."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from inquest.execution import servers, shell
from inquest.execution.packages import entry_folders, owner_of, package_manifest, packages_in
from inquest.execution.runners import TestRun
from inquest.execution.workspace import RunSpec
from inquest.system import git
from inquest.system.files import read_or_empty
from inquest.system.folders import relative
from inquest.system.snapshots import Snapshots

_BUILD_FOLDERS = ("dist", "build", "out", "lib", "target", "bin", ".next")
_BUILDS = re.compile(
    r"\b(?:build(?![/\w])(?<!cd build)|compile|tsc|make"
    r"|cargo|go|mvnw?|gradlew?|dotnet|gcc|cc|javac|esbuild|webpack|rollup|tsup)\b"
)
_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::|['\"], ?)(\d{2,5})\b")
# A database or a queue doesn't run the project's code.
_OTHER_SERVICE = re.compile(r"\b(?!https?:|wss?:)[a-z][\w+]{0,30}://[^\s'\"]*")
_BROWSER_RUNNERS = ("playwright", "cypress")
_IMPORTS_OWN_PACKAGE = r"""(?:require\(|from |import\()['"](?:\.\.?(?:/\.\.)*/?|{name}(?:/[\w/.-]*)?)['"]"""
_INSTALL_RECORDS = ("*.pth", "*.egg-link", "__editable__*.py")


@dataclass(frozen=True)
class OtherCode:
    """Something that the command may run in place of the tree's files, and what to do about it.

    It `is_likely` when the command or its output points to it, and not only that it is there.
    """

    what: str
    advice: str
    is_likely: bool = True


def other_code(
    snapshots: Snapshots, tree: str, spec: RunSpec, run: TestRun, fix: Sequence[str] = ()
) -> tuple[OtherCode, ...]:
    """What the command might be running instead, the likeliest first. `run` is one of its runs."""
    root = snapshots.root
    texts = _texts(root, spec, run)
    found = [
        *running_servers(root, spec, run),
        *_other_checkouts(root, spec),
        *_builds(snapshots, tree, spec, [*texts, run.outcome.output], fix),
    ]
    return tuple(sorted(found, key=lambda one: not one.is_likely))


def running_servers(root: Path, spec: RunSpec, run: TestRun) -> Iterator[OtherCode]:
    """The listening loopback ports that the command, its tests, their settings or a `.env` file name."""
    if spec.serve:
        return
    calls = shell.calls(spec.command)
    programs = {run.runner, *(shell.program_name(word) for call in calls for word in call.words)}
    folders = dict.fromkeys((spec.command.cwd, root))
    settings = [
        read_or_empty(path)
        for name in _BROWSER_RUNNERS
        if name in programs
        for folder in folders
        for path in folder.glob(f"{name}*.config.*")
    ]
    named = _ports([*_texts(root, spec, run), *settings])
    possible = _ports([read_or_empty(path) for folder in folders for path in folder.glob(".env*")])
    for port in list(dict.fromkeys([*named, *possible]))[:8]:
        if port < 2**16 and servers.is_listening(port):
            advice = (
                "If that server runs this project's code, have Inquest start it for each tree: "
                "--serve 'CMD {port}', with {port} in the command too."
            )
            yield OtherCode(f"a server on port {port} that Inquest didn't start", advice, port in named)


def _texts(root: Path, spec: RunSpec, run: TestRun) -> list[str]:
    """The lines that the command runs, the files that they name, and the files of its failing tests."""
    files = {*shell.named_files(spec.command, root), *(one.file for one in run.failures[:20] if one.file)}
    lines = (" ".join(call.words) for call in shell.calls(spec.command))
    return [" ".join(spec.command.words), *lines, *(read_or_empty(root / path) for path in files)]


def _ports(texts: Sequence[str]) -> list[int]:
    return [int(port) for text in texts for port in _LOOPBACK.findall(_OTHER_SERVICE.sub("", text))]


def _other_checkouts(root: Path, spec: RunSpec) -> Iterator[OtherCode]:
    """An editable install, in a Python that the command may use, that leads to another worktree."""
    if not (root / ".git").is_file() and not (root / ".git" / "worktrees").is_dir():
        return
    listing = git.ask(root, "worktree", "list", "--porcelain") or ""
    checkouts = [Path(path) for path in re.findall(r"(?m)^worktree (.+)", listing)]
    programs = (
        call.cwd / call.words[0] for call in shell.calls(spec.command) if call.words and "/" in call.words[0]
    )
    environments = {path.parent.parent for path in programs} or {
        Path(folder).parent for folder in os.get_exec_path() if (Path(folder).parent / "pyvenv.cfg").exists()
    }
    sites = (
        site for one in environments for site in (*one.glob("lib/*/site-packages"), one / "Lib/site-packages")
    )
    for record in (path for site in sites for name in _INSTALL_RECORDS for path in site.glob(name)):
        for path in map(Path, re.findall(r"(?m)(?:^|['\"])((?:/|[A-Z]:\\)[^'\"\n]+)", read_or_empty(record))):
            holder = max(
                (one for one in checkouts if path.is_relative_to(one)),
                key=lambda one: len(one.parts),
                default=root,
            )
            if holder.resolve() != root:
                advice = "Give this checkout its own environment, or put its source first on PYTHONPATH."
                yield OtherCode(f"{path}, the other checkout that is installed in its Python", advice)
                return


def _builds(
    snapshots: Snapshots, tree: str, spec: RunSpec, texts: Sequence[str], fix: Sequence[str]
) -> Iterator[OtherCode]:
    root, cwd = snapshots.root, spec.command.cwd
    if spec.build or any(_BUILDS.search(" ".join(call.words)) for call in shell.calls(spec.command)):
        return
    # In a workspace, the build may be that of the package with the fix, or of one that a test imports.
    found = packages_in(root, snapshots.paths(tree))
    holding = [root / owner for path in fix if (owner := owner_of(path, found))]
    imported = [root / one.folder for one in found if one.name and any(one.name in text for text in texts)]
    folders = [
        place / name
        for place in dict.fromkeys((*holding, cwd, root, *imported))
        for name in _BUILD_FOLDERS
        if (place / name).is_dir()
    ]
    for folder in (one for one in folders if one.is_relative_to(root)):
        name = relative(folder, root)
        if not snapshots.objects.git("ls-tree", tree, "--", name):
            manifest = package_manifest(folder.parent)
            build = _build_command(folder, manifest)
            if folder.parent != cwd and build != "CMD":
                build = f"cd {shell.escaped(os.path.relpath(folder.parent, cwd))} && {build}"
            starts = rf"^|[\s'\"(=]|\./|{re.escape(str(folder.parent))}/"
            if folder.parent not in (cwd, root):
                starts = f"{re.escape(folder.parent.name)}/"
            mention = rf"(?:{starts}){re.escape(folder.name)}/|\bcd {re.escape(folder.name)}\b"
            is_named = any(re.search(mention, text) for text in texts)
            advice = f"Have it built for each tree: give the reproduction again with --build '{build}'."
            yield OtherCode(
                f"a stale build in {name}/, which the command doesn't rebuild",
                advice,
                is_named or _is_imported(folder, manifest, texts),
            )


def _is_imported(folder: Path, manifest: dict[str, object], texts: Sequence[str]) -> bool:
    """Whether a test imports its own package, whose entry point is in the build folder."""
    imports = re.compile(_IMPORTS_OWN_PACKAGE.format(name=re.escape(str(manifest.get("name", ".")))))
    return folder.name in entry_folders(manifest) and any(map(imports.search, texts))


def _build_command(folder: Path, manifest: dict[str, object]) -> str:
    scripts = manifest.get("scripts")
    if isinstance(scripts, dict) and "build" in scripts:
        return "npm run build"
    if (folder / "CMakeCache.txt").exists():
        return f"cmake --build {folder.name}"
    known = {"Cargo.toml": "cargo build", "Makefile": "make", "pom.xml": "mvn package -DskipTests"}
    return next((command for name, command in known.items() if (folder.parent / name).exists()), "CMD")
