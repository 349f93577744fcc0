"""What `bin/inquest` and the hooks start. A script, unlike `-m`, keeps the user's folder off the import path.

Any Python can parse this file, so that an old one gets to say that it is too old.
"""

import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))
OLDEST = (3, 9)


def prepare(as_json):  # type: (bool) -> None
    """Make `inquest` importable, or exit with the reason why not."""
    if sys.version_info < OLDEST:
        message = "Inquest needs Python 3.9 or later, and this is " + sys.version.split()[0] + "."
        remedy = "Run it with a newer one, or set INQUEST_PYTHON to its path."
        if as_json:
            fields = '"code": "no_python", "message": "' + message + '", "next": "' + remedy + '"'
            sys.stdout.write('{"error": {' + fields + "}}\n")
        else:
            sys.stderr.write(message + "\nNext: " + remedy + "\n")
        sys.exit(2)
    # PYTHONPATH is for the user's commands. Last in line, it can't shadow the standard library.
    theirs = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    sys.path[:] = [HERE] + sorted(sys.path, key=theirs.__contains__)  # noqa: RUF005
    if os.environ.get("INQUEST_CAPTURE"):
        sys.dont_write_bytecode = True
    elif not os.access(HERE, os.W_OK):
        keep_bytecode_elsewhere()


def keep_bytecode_elsewhere():  # type: () -> None
    """In a read-only install, every start would otherwise compile every module again."""
    from inquest.system.places import data_path

    folder = os.path.join(data_path(), "bytecode")
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError:
        return
    if os.access(folder, os.W_OK):
        sys.pycache_prefix = folder


def decode_words():  # type: () -> None
    """`bin/inquest.ps1` passes all of its arguments as one, each ended by a NUL, in Base64."""
    flag, _, encoded = sys.argv[-1].partition("=")
    if len(sys.argv) == 2 and flag == "--encoded-words":
        import binascii

        try:
            sys.argv[1:] = binascii.a2b_base64(encoded).decode("utf-8").split("\0")[:-1]
        except ValueError:
            return  # It is then reported as an unknown command.


if __name__ == "__main__":
    decode_words()
    prepare("--json" in sys.argv)
    if sys.argv[1:2] == ["--hook"]:
        from inquest.hooks.main import serve

        serve(sys.argv[-1])
    else:
        from inquest.cli.main import main

        sys.exit(main())
