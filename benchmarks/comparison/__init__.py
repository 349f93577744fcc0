"""The same model on the same real bugs, with the skill and with no plugin.

`python -m benchmarks.comparison prepare DIR` lays out each bug twice: the buggy release in a new repository,
with its own tests where the release has them, and a prompt that holds only the bug's report. Give each
`prompt.md` to a fresh agent with a shell, and save the last line of its answer as `claim` beside it.
`score DIR` then judges them and writes results.jsonl. With no arguments, that file is summed up.

A bug is fixed if its hidden test passes (a test from the true fix, or the outside data set's reproduction)
and no test of the buggy release that passed now fails. A false claim is "fixed" for one that isn't. Every
shell call sources the trial's `enter` script, which counts it. The reports are model-written.
"""
