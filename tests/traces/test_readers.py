"""Each format is read from a real run where its tools are here, and from a model-written paste where not."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inquest.instruments.diagnose import diagnose
from inquest.readers.traces import read_trace
from tests.support.shared import shared_data
from tests.support.tools import need, python
from tests.traces.pastes import PASTES, same_place
from tests.traces.programs import OTHERS, PYTHON
from tests.traces.samples import SAMPLES


def check(text, expected, elsewhere):
    diagnosis = diagnose(text, elsewhere)
    assert (diagnosis.language, diagnosis.error.type) == (expected.language, expected.error_type), text
    for name, paste in PASTES.items():
        assert same_place(diagnose(paste(text), elsewhere), *expected.origin), name


def check_run(program, project, tmp_path, **options):
    text = program.run(project.root, **options)
    origin = diagnose(text, project.root).origin
    assert (origin.file, origin.line, origin.found) == (*program.origin, True), text
    (tmp_path / "elsewhere").mkdir()
    check(text, program, tmp_path / "elsewhere")


@pytest.mark.parametrize("version", ["3.9", "newest"])
@pytest.mark.parametrize("name", PYTHON)
def test_real_python_runs(name, version, project, tmp_path):
    check_run(PYTHON[name], project, tmp_path, python=python(version))


@pytest.mark.parametrize("name", OTHERS)
def test_real_runs_of_other_tools(name, project, tmp_path):
    need(*OTHERS[name].tools.split())
    check_run(OTHERS[name], project, tmp_path, python=python("newest"))


@pytest.mark.parametrize("name", SAMPLES)
def test_model_written_pastes(name, tmp_path):
    check(SAMPLES[name].text, SAMPLES[name], tmp_path)


def test_the_outside_set(tmp_path):
    for row in map(json.loads, shared_data("traces/traces.jsonl").read_text().splitlines()):
        assert same_place(diagnose(row["text"], tmp_path), **row["origin"]), row["id"]


@pytest.mark.parametrize(
    ("name", "causes"),
    [
        ("a pool's remote traceback", ["ValueError"]),
        ("Spring", ["java.lang.NullPointerException"]),
        ("an aggregate", ["System.IO.IOException"]),
        ("a race", ["previous access"]),
        ("two tracebacks in a log", []),
    ],
)
def test_causes(name, causes):
    assert [cause.type for cause in read_trace(SAMPLES[name].text).causes] == causes


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The total is wrong at checkout, see cart.py:12 and app.js:3.",
        "12 passed, 0 errors in 0.31s",
        "def f():\n    raise ValueError('no')\n",
        "try { run(); } catch (IOException error) { log(error); }",
        '{"level":"info","msg":"started at 10:30:00","error":null}',
        "ok  \texample.com/shop\t0.01s\n",
        "lib/cart.rb:12\nspec/cart_spec.rb:4\n",
        "mail me at a@example.js:80",
    ],
)
def test_text_with_no_error(text):
    assert read_trace(text) is None


_LINES = sorted({line for sample in SAMPLES.values() for line in sample.text.splitlines()})
_PIECES = st.one_of(
    st.sampled_from(_LINES),
    st.builds(lambda line, cut: line[:cut], st.sampled_from(_LINES), st.integers(0, 80)),
    st.text(max_size=20),
)


@given(st.lists(_PIECES, max_size=60), st.sampled_from(["\n", " ", "\\n"]))
def test_any_mixture_is_read_without_failing(pieces, joint):
    trace = read_trace(joint.join(pieces))
    assert trace is None or all(frame.line is None or frame.line >= 0 for frame in trace.all_frames)
