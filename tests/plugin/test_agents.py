"""Long investigations in the real Claude Code. The scripted manager only does what `Next:` tells it."""

import re
import threading

import pytest

from tests.support.bugs import BUGGY, CHECK, start
from tests.support.host import RATE_LIMIT, STALL, Host, agent, bash

DEBUGGER, MANAGER, SPECIALIST = (
    "You investigate one bug",
    "You run a long investigation",
    "You challenge one fix",
)
CLOSE = "inquest close {id} --root-cause-file cart.py --root-cause-line 2 --fix 'Sum every price'"
REPORT = "inquest report {id}"


@pytest.fixture
def host(tmp_path, project):
    project.commit({"cart.py": BUGGY, "check.py": CHECK})
    return Host(tmp_path / "home", project.root)


def run(host, script, agents, **options):
    return host.run("Carry on", script, agents=agents, allow=["Bash", "Agent"], timeout=400, **options)


def flag(request):
    return "--debug-id " + re.search(r"dbg_\w+", request.first)[0]


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request.messages)


def follower(request):
    """A manager with no memory: each move comes from the latest `Next:` line."""
    if not turn_of(request):
        return bash(f"inquest cycle next {flag(request)}")
    call = [message for message in request.messages if message["role"] == "assistant"][-1]["content"][-1]
    if call["name"] == "Agent" and call["input"]["subagent_type"] == "inquest:debugger":
        heading = re.search(r"## ([A-Z ]+)", request.result)
        return bash(f"inquest cycle end {flag(request)} --return '{heading[1] if heading else 'NO_REPORT'}'")
    if call["name"] == "Agent":
        return bash(f"inquest cycle next {flag(request)}")
    said, _, following = request.result.rpartition("Next: ")
    if sent := re.match(r'Send the agent `(\S+)` just this: "(.*?)"', following):
        return agent(sent[1], sent[2], run_in_background=False)
    command = re.search(r"`(inquest (?:cycle|report) [^`]*)`", following)
    return bash(command[1]) if command else said


def debuggers(*plans):
    """Each new agent takes the next plan: shell lines, or other replies. Then it returns its last result."""
    taken, lock = {}, threading.Lock()

    def play(request):
        with lock:
            plan = taken.setdefault(request.agent_id, plans[min(len(taken), len(plans) - 1)])
        if turn_of(request) >= len(plan):
            return request.result
        move = plan[turn_of(request)]
        move = move(request) if callable(move) else move
        return bash(move.format(id=flag(request))) if isinstance(move, str) else move

    return play


def knows(*facts):
    """Runs after the brief, which must hold the facts."""

    def check(request):
        assert all(fact in request.result for fact in facts), request.result
        return "true"

    return check


REFUTE = "inquest hypothesis add {id} 'Rounding' && inquest hypothesis refute H1 {id} --evidence 'All ints'"
FIX = [
    "inquest repro {id} -- python check.py",
    "sed -i.bak 's/.1:.//' cart.py; rm *.bak",
    "inquest verify {id}",
    CLOSE,
    REPORT,
]


def test_a_checkpoint_reaches_the_user_and_a_fresh_debugger_carries_on(host, project):
    debug_id = start(project)["debug_id"]
    ask = "inquest checkpoint {id} --type decision --ask 'Is the first item free?' --option Yes --option No"
    agents = {
        MANAGER: follower,
        DEBUGGER: debuggers(
            [REFUTE, ask, REPORT], ["inquest brief {id}", knows("Rounding", "No, charge it"), *FIX]
        ),
        SPECIALIST: debuggers(["inquest review {id} LOOKS_GOOD"]),
    }
    send = agent("inquest:session-manager", debug_id, run_in_background=False)
    first = run(host, [send], agents)
    assert "## CHECKPOINT REACHED" in first.results[0]
    assert "Is the first item free?" in first.results[0]
    second = run(host, [bash("inquest answer 'No, charge it'"), send], agents, resume=first.session_id)
    assert "## DEBUG COMPLETE" in second.results[-1]
    state = project.ok("status")
    assert (state["cycle"], state["assurance"], state["specialist_review"]) == (2, "proved", "LOOKS_GOOD")
    assert state["user_decisions"] == [
        {"cycle": 1, "prompt": "Is the first item free?", "answer": "No, charge it"}
    ]


def test_from_the_main_conversation_lost_debuggers_cost_a_cycle_each_up_to_the_cap(host, project):
    debug_id = start(project, "--max-cycles", "3")["debug_id"]
    agents = {
        DEBUGGER: debuggers([REFUTE, RATE_LIMIT], ["inquest brief {id}", knows("Rounding"), ["Bananas."]])
    }
    turn = host.run(
        f"Carry on with {debug_id}", follower, agents=agents, allow=["Bash", "Agent"], timeout=400
    )
    assert "## INVESTIGATION INCONCLUSIVE" in turn.text
    assert "Rounding: All ints" in turn.text
    assert len({request.agent_id for request in turn.agent_requests}) == project.ok("status")["cycle"] == 3


def test_a_debugger_killed_with_the_host_loses_nothing(host, project):
    send = agent(
        "inquest:session-manager", start(project, "--no-specialist")["debug_id"], run_in_background=False
    )
    agents = {
        MANAGER: follower,
        DEBUGGER: debuggers([REFUTE, STALL], ["inquest brief {id}", knows("Rounding"), *FIX]),
    }
    assert run(host, [send], agents).code == -9
    assert "## DEBUG COMPLETE" in run(host, [send], agents).results[-1]
    assert project.ok("status")["cycle"] == 2


def test_five_debuggers_work_at_once_each_in_its_own_case(host, project):
    project.write({"bugs.md": "".join(f"- The total is wrong for cart {name}\n" for name in "abcde")})
    together = threading.Barrier(5, timeout=200)

    def meet(request):
        together.wait()
        return "inquest step --hypothesis stray --action 'with no id'"

    def refused(request):
        assert "--debug-id" in request.result
        return "inquest hypothesis add {id} 'Of {id}' && inquest hypothesis confirm H1 {id} --evidence x"

    def send(request):
        prompts = [line for line in request.result.splitlines() if line.startswith("Run ")]
        return [agent("inquest:debugger", prompt, run_in_background=False) for prompt in prompts]

    dispatch = bash("inquest uat bugs.md --dispatch --parallel 5")
    turn = run(host, [dispatch, send, dispatch], {DEBUGGER: debuggers([meet, refused, CLOSE, REPORT])})
    assert turn.results[-1].count("ROOT CAUSE FOUND") == 5
    assert "Shared cause, cart.py:2" in turn.results[-1]
    for case in project.ok("list", "--all")["cases"]:
        state = project.ok("status", "--debug-id", case["debug_id"])
        assert ([one["text"] for one in state["hypotheses"]], state["steps"]) == (
            [f"Of --debug-id {case['debug_id']}"],
            [],
        )


def test_the_reviewer_can_only_read(host):
    turn = run(host, [agent("inquest:reviewer", run_in_background=False)], {})
    assert set(turn.agent_requests[0].tools) == {"Read", "Grep", "Glob"}


COUNTEREXAMPLE = (
    "inquest challenge {id} --claim 'An empty cart costs nothing' "
    "-- python -c 'import cart; assert cart.total([]) == 0'"
)
# It passes the reproduction, and raises on an empty cart.
HALF_FIX = "sed -i.bak 's/sum(prices.1:.)/prices[0] + sum(prices[1:])/' cart.py; rm *.bak"
MEND = "sed -i.bak 's/prices.0. + //; s/.1:.//' cart.py; rm *.bak"
CHALLENGER = [
    "inquest challenge {id} --brief",
    knows("prices[0] +"),
    COUNTEREXAMPLE,
    "inquest review {id} SUGGEST_CHANGE",
]


def test_a_case_goes_through_proof_counterexample_second_fix_proof_and_close(host, project):
    def send_as_told(request):
        assert request.result.startswith("PROVED")
        sent = re.search(r'send the agent `(\S+)` just this: "(.*?)"', request.result)
        return agent(sent[1], sent[2], run_in_background=False)

    script = [
        bash("inquest start --title 'Total is short' --symptom 'The first item is free'"),
        bash(f"inquest repro -- python check.py; {HALF_FIX}"),
        bash("inquest verify"),
        send_as_told,
        bash(CLOSE.format(id="")),
        bash(f"{MEND}; inquest verify"),
        bash(CLOSE.format(id="")),
    ]
    turn = run(host, script, {SPECIALIST: debuggers(CHALLENGER)})
    returned, refused, second_proof, closed = turn.results[3:7]
    assert "Counterexample: C1 An empty cart costs nothing (regression" in returned
    assert "A counterexample stands" in refused
    assert ("PROVED" in second_proof, "Challenges that pass: C1" in second_proof) == (True, True)
    assert closed.startswith("Closed: proved")
    assert {"Edit", "Write"}.isdisjoint(turn.agent_requests[0].tools)


def test_the_manager_sends_a_second_debugger_to_mend_a_counterexample(host, project):
    first = ["inquest repro {id} -- python check.py", HALF_FIX, "inquest verify {id}", CLOSE, REPORT]
    second = ["inquest brief {id}", knows("An empty cart"), MEND, "inquest verify {id}", CLOSE, REPORT]
    agents = {MANAGER: follower, DEBUGGER: debuggers(first, second), SPECIALIST: debuggers(CHALLENGER)}
    send = agent("inquest:session-manager", start(project)["debug_id"], run_in_background=False)
    report = run(host, [send], agents).results[-1]
    assert "## DEBUG COMPLETE" in report
    assert "C1 An empty cart costs nothing (failed at first, and was mended)" in report
    assert project.ok("status")["cycle"] == 2
