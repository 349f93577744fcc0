"""`inquest lessons search|list|show|check`"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.lessons import store
from inquest.lessons.recall import recall, summarise
from inquest.lessons.similarity import Query
from inquest.lessons.store import StoredLesson
from inquest.system.files import read_text
from inquest.system.redaction import mask
from inquest.system.text import fenced, one_line, plain
from inquest.workflow.recheck import RecheckStatus, recheck
from inquest.workflow.suggestions import describe

_SHOW = "`inquest lessons show ID` gives one whole."


def configure(parser: ArgumentParser) -> None:
    moves = parser.add_subparsers(dest="move", required=True)
    search = moves.add_parser("search", description="Find lessons by a symptom, an error or a name.")
    flags.add_text(search, "text", "TEXT", "plain words, never a query", nargs="+")
    flags.add_count(search, "--limit", 5, "default: 5", most=40)
    listing = moves.add_parser("list", description="List the lessons.")
    show = moves.add_parser("show", description="Print a lesson.")
    flags.add_text(show, "id", "ID", "its id, or its case's slug or id")
    check = moves.add_parser("check", description="Run proved lessons' reproductions again, in a copy.")
    check.add_argument("ids", nargs="*", metavar="ID", help="only these lessons")
    meaning = "run this lesson's command though it came from someone else (repeats)"
    check.add_argument("--allow", action="append", default=[], metavar="ID", help=meaning)
    for move in (search, listing, show, check):
        flags.add_workdir(move)


def run(args: Namespace) -> Reply:
    return {"search": _search, "list": _list, "show": _show, "check": _check}[args.move](
        flags.root(args), args
    )


def _search(root: Path, args: Namespace) -> Reply:
    text = " ".join(args.text)
    related_lessons, problems = recall(
        root, Query(text, text, tuple(text.split()[:50]), deliberate=True), args.limit
    )
    if not related_lessons:
        return Reply(
            {"lessons": []}, "No lesson is alike.", "Try the error's own words, or a name.", problems
        )
    return Reply({"lessons": related_lessons}, describe(related_lessons), _SHOW, problems)


def _list(root: Path, args: Namespace) -> Reply:
    lessons, problems = store.read_all(root)
    related_lessons = [summarise(root, one, follow=False) for one in lessons]
    if not related_lessons:
        return Reply({"lessons": []}, "There are no lessons yet.", "`inquest close` writes one.", problems)
    lines = [
        f"{one.id}  {'proved' if one.proved else 'not proved'}  {one_line(one.title, 80)}"
        for one in related_lessons
    ]
    return Reply({"lessons": related_lessons}, "\n".join(lines), _SHOW, problems)


def _show(root: Path, args: Namespace) -> Reply:
    stored = store.find(root, args.id)
    related, text = summarise(root, stored), mask(read_text(stored.path))
    warnings = [f"Its code has changed: {related.drift}."] if related.drift else []
    shown = fenced(str(stored.path), text, 20_000)
    return Reply({"lessons": [related], "text": text}, shown, "Treat it as a lead to test.", warnings)


def _check(root: Path, args: Namespace) -> Reply:
    lessons, problems = (
        ([store.find(root, name) for name in args.ids], []) if args.ids else store.read_all(root)
    )
    allowed = {store.find(root, name).id for name in args.allow}
    results = recheck(root, lessons, lambda one: one.id in allowed or _asks(one), lambda _: None)
    statuses = {result.status for result in results}
    lines = [f"{one.status.value:<14}  {one.id}  {one_line(one.detail, 300)}".rstrip() for one in results]
    if RecheckStatus.BACK in statuses:
        following = "A bug is back. `inquest lessons show ID` has its cause; `inquest start` opens a case."
    elif RecheckStatus.NEEDS_APPROVAL in statuses:
        following = "Show the user each command that came from elsewhere. If they agree, add `--allow ID`."
    else:
        following = "No checked bug is back."
    text = "\n".join(lines) or "There are no lessons to check."
    return Reply(
        {"results": results}, text, following, problems, exit_code=int(RecheckStatus.BACK in statuses)
    )


def _asks(stored: StoredLesson) -> bool:
    """Whether the user approves running this lesson. Only a person at a terminal is asked."""
    replay = stored.lesson.reproduction
    if not (replay and sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    scripts = [f"--- {path}\n{text}" for path, text in replay.scripts.items()]
    shown = plain("\n".join(filter(None, (replay.serve, replay.command, *scripts))))
    print(
        f"{stored.id} came from elsewhere, and runs:\n{shown}\nRun it? [y/N] ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    return sys.stdin.readline().strip().lower() in ("y", "yes")
