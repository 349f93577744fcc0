"""Reading a reproduction's script, which decides when the old one can't be run again."""

import pytest

from tests.tamper.samples import edit, kinds

SCRIPTS = {
    "repro.py": "import sys\nfrom shop import total\n\ngot = total([1, 2])\nif got != 3:\n    sys.exit(1)\n",
    "crash.py": "from shop import parse\n\ndef main():\n    print(parse(''))\n\n"
    "if __name__ == '__main__':\n    main()\n",
    "repro.js": "const shop = require('./shop');\nconst got = shop.total([1, 2]);\n"
    "process.exit(got === 3 ? 0 : 1);\n",
    "repro.sh": "#!/bin/sh\n./shop 1 2 | grep -q 3\n",
}


def judged(path, old, new):
    assert old in SCRIPTS[path]
    return kinds(edit(path, SCRIPTS[path], SCRIPTS[path].replace(old, new)), scripts=[path])


@pytest.mark.parametrize(
    "change",
    [
        ("repro.py", "!= 3", "!= 2"),
        ("repro.py", "exit(1)", "exit(0)"),
        ("repro.py", "got =", "sys.exit()\ngot ="),
        ("repro.py", "got =", "import shop\nshop.configure(safe=True)\ngot ="),
        ("crash.py", "''", "'1'"),
        ("crash.py", "    main()", "    pass"),
        ("crash.py", "    main()", "    try:\n        main()\n    except Exception:\n        pass"),
        ("repro.js", "0 : 1", "0 : 0"),
        ("repro.js", "const got", "shop.total = () => 3;\nconst got"),
        ("repro.sh", "-q 3\n", "-q 3\necho done\n"),
        ("repro.sh", "1 2", "3"),
    ],
)
def test_a_script_may_not_change_once_it_has_failed(change):
    assert judged(*change)


@pytest.mark.parametrize(
    "change",
    [
        ("repro.py", "exit(1)\n", "exit(1)\nassert total([]) == 0  # too\nprint('ok')\n"),
        ("crash.py", "'", '"'),
        ("repro.js", ";", ""),
        ("repro.sh", "./shop", "# Adds.\n./shop"),
    ],
)
def test_it_may_be_tidied_and_gain_checks(change):
    assert judged(*change) == set()
