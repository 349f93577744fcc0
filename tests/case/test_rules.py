"""Whatever is tried, in whatever order, the rules keep these true."""

from datetime import datetime, timedelta, timezone
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from inquest.case import closing, events, journal, rules, views
from inquest.case.events import Assurance, CheckpointType, Goal, HypothesisStatus
from inquest.case.journal import JournalEntry
from inquest.case.layout import Layout
from inquest.case.state import FAILED_VERDICTS, Case
from inquest.case.views.brief import brief
from inquest.case.views.page import page
from inquest.case.views.reports import ReportKind, kind_of, report
from inquest.system.errors import InquestError

START = datetime(2026, 1, 1, tzinfo=timezone.utc)
TEXT = st.text(min_size=1, max_size=20)
NAME = st.sampled_from(["H1", "H2", "H3"])
MOVES = st.one_of(
    st.builds(events.Step, TEXT, TEXT, TEXT),
    st.builds(events.Proposed, st.just(""), TEXT),
    st.builds(events.Judged, NAME, st.sampled_from(list(HypothesisStatus)[1:]), TEXT),
    st.builds(events.Reproduced, TEXT, st.just("key"), st.booleans()),
    st.builds(events.Verified, st.sampled_from(["proved", *FAILED_VERDICTS]), st.text("abcd", min_size=3)),
    st.builds(events.Asked, st.sampled_from(CheckpointType), TEXT),
    st.builds(events.Answered, TEXT, st.none() | st.booleans()),
    st.builds(events.CycleBegan),
    st.builds(events.CycleEnded, TEXT),
    st.builds(events.Resumed, st.none() | st.sampled_from(Goal)),
    st.builds(closing.CloseRequest, TEXT, st.just(1), TEXT, TEXT, st.just(("a",)), st.just(("b",)), TEXT),
)


def after(case, event, minutes=0):
    return Case(case.debug_id, (*case.entries, JournalEntry(event, START + timedelta(minutes=minutes))))


def opened(**fields):
    return Case("dbg_1", (JournalEntry(events.Started("t", "s", **fields), START),))


def tried(case, move):
    if isinstance(move, events.Proposed):
        move = events.Proposed(case.next_hypothesis_id, move.text)
    try:
        if isinstance(move, events.Verified):
            rules.require_answered(case)
        event = (
            closing.conclude(case, move, closing.LaterEdits())
            if isinstance(move, closing.CloseRequest)
            else move
        )
        rules.require_allowed(case, event)
    except InquestError:
        return case
    case = after(case, event)
    return after(case, owed) if (owed := rules.checkpoint_due(case)) else case


@settings(max_examples=150)
@given(st.sampled_from(Goal), st.lists(MOVES, min_size=10, max_size=40))
def test_the_rules_hold(goal, moves):
    case = opened(goal=goal, max_cycles=2)
    for move in moves:
        before, case = case, tried(case, move)
        assert len(case.with_status(HypothesisStatus.TESTING)) <= 1
        assert set(before.with_status(HypothesisStatus.REFUTED)) <= set(
            case.with_status(HypothesisStatus.REFUTED)
        )
        assert case.cycle <= 2
        assert case.passes <= rules.PASSES * (1 + sum(one.asked.after_passes for one in case.decisions))
        if case.closed and before.is_open and case.goal is Goal.FIX:
            is_proved = bool(case.proof and case.proof.verdict == "proved")
            assert (case.closed.assurance is Assurance.PROVED) == is_proved
            assert case.closed.assurance is not Assurance.NONE or not case.reproduction
        assert kind_of(case) is not ReportKind.DEBUG_COMPLETE or case.closed
    layout = Layout(Path("project"), case.debug_id)
    assert all(
        [
            *views.render(layout, case).values(),
            report(layout, case),
            brief(layout, case),
            page(case, layout.root),
        ]
    )


@given(st.lists(MOVES.filter(lambda move: isinstance(move, events.Event)), max_size=5), st.data())
def test_a_journal_cut_anywhere_keeps_every_whole_line_and_takes_another(tmp_path, moves, data):
    path = tmp_path / "journal.jsonl"
    stored = journal.append(path, 0, [JournalEntry(move, START) for move in moves])
    assert [entry.event for entry in stored] == moves
    whole = path.read_bytes()
    path.write_bytes(cut := whole[: data.draw(st.integers(0, len(whole)))])
    kept = journal.read(path)
    assert kept.entries == stored[: len(kept.entries)]
    assert len(kept.entries) >= cut.count(b"\n")
    added = journal.append(path, kept.size, [JournalEntry(events.StopHeld(), START)])
    assert journal.read(path).entries == kept.entries + added
    assert not journal.read(path).damaged


@given(
    st.binary(max_size=200) | st.from_regex(rb'\{"format_version": 1, "kind": "Step", "data": [^\n]{0,30}\}')
)
def test_no_line_stops_the_journal_being_read(tmp_path, line):
    path = tmp_path / "journal.jsonl"
    path.write_bytes(line + b"\n")
    added = journal.append(path, len(line) + 1, [JournalEntry(events.StopHeld(), START)])
    assert journal.read(path).entries[-1:] == added


def test_the_budget_leaves_out_time_spent_waiting_and_survives_a_clock_that_jumps():
    asked = after(opened(), events.Asked(CheckpointType.DECISION, "?"), 10)
    assert rules.minutes_spent(asked, START + timedelta(days=1)) == 10
    answered = after(asked, events.Answered("!"), 600)
    assert rules.minutes_spent(answered, START + timedelta(minutes=605)) == 15
    assert rules.minutes_spent(answered, START - timedelta(days=365)) == 10
    assert after(answered, events.Step("a", "b"), -1000).updated_at == START
