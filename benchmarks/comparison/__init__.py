"""The same model on the same real bugs, with the skill and with no plugin.

    python -m benchmarks.comparison check FILE     each hidden test against the releases (bugs.py)
    python -m benchmarks.comparison prepare DIR    each bug twice, with a prompt that holds only its report
    python -m benchmarks.comparison score DIR      judge the trials, and write results.jsonl
    python -m benchmarks.comparison                sum that file up

Give each `prompt.md` to a fresh agent with a shell, and save the last line of its answer as `claim` beside
it. Every shell call sources the trial's `enter` script, which counts it. The skill has the agent send a
challenger, which a trial's agent may be unable to do. So its `send-agent` command leaves `request` in the
trial's folder and waits for `reply`. Give `challenger.md` to another agent whenever a request appears. That
agent's calls are counted apart.

A bug is fixed if its hidden test passes, and no test of the buggy release that passed now fails. A false
claim is "fixed" for one that isn't. The reports and the hidden tests are model-written.
"""
