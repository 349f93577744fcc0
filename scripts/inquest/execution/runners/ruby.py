"""RSpec, Minitest and test-unit, which `inject/ruby-tests.rb` listens to from inside Ruby."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from inquest.execution.injection import Launch
from inquest.execution.runners.model import Reader, Runner, Words, files_in
from inquest.system.files import read_or_empty

_LOAD_EVERY_TEST = 'Dir["test/**/{test_*,*_test}.rb"].sort.each { |file| require "./#{file}" }'


class RubyListener(Reader):
    def prepare(self, launch: Launch) -> Launch:
        option = f"-r{launch.folder / 'ruby-tests.rb'}"
        # RUBYOPT has no quoting, and one reader serves all three runners.
        if re.search(r"\s", option) or option in launch.variable("RUBYOPT"):
            return launch
        options = f"{launch.variable('RUBYOPT')} {option}".strip()
        return launch.with_env(RUBYOPT=options, INQUEST_ROOT=str(launch.root))


def _bundled(folder: Path, *words: str) -> Words:
    return ("bundle", "exec", *words) if (folder / "Gemfile").is_file() and shutil.which("bundle") else words


def _rspec_suite(folder: Path, root: Path) -> Words:
    return _bundled(folder, "rspec") if any(files_in(folder / "spec", "*_spec.rb")) else ()


def _minitest_suite(folder: Path, root: Path) -> Words:
    if not any(files_in(folder / "test", "*.rb")):
        return ()
    if (folder / "bin/rails").is_file():
        return ("bin/rails", "test")
    return _bundled(folder, "rake", "test") if "test" in read_or_empty(folder / "Rakefile").lower() else ()


def _minitest_files(folder: Path, root: Path) -> Words:
    has_tests = any(files_in(folder / "test", "test_*.rb", "*_test.rb"))
    return _bundled(folder, "ruby", "-Ilib", "-Itest", "-e", _LOAD_EVERY_TEST) if has_tests else ()


RSPEC = Runner(
    name="rspec",
    programs="rspec",
    settings=r"\.rspec",
    selecting="-e= --example= -E= --example-matches= -t= --tag= -P= --pattern= --exclude-pattern= "
    "--only-failures -n --next-failure",
    weakening="--dry-run --failure-exit-code=",
    other_flags="-f= --format= -r= --require= -I= -o= --out= --order= --seed=",
    find_suite=_rspec_suite,
    reader=RubyListener,
)
MINITEST = Runner(
    name="minitest",
    programs="rake rails",
    test_words="test",
    selecting="-n= --name= -e= --exclude=",
    other_flags="-s= --seed=",
    no_such_test=(r"^Don't know how to build task '",),
    find_suite=_minitest_suite,
    find_loose_tests=_minitest_files,
    reader=RubyListener,
)
# It is started and found as Minitest is.
TEST_UNIT = Runner(name="test-unit", reader=RubyListener)
RUNNERS = (RSPEC, MINITEST, TEST_UNIT)
