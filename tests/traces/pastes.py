"""What happens to an error's text between the terminal and the paste."""

import json


def _prefixed(prefix):
    return lambda text: "\n".join(prefix.format(n % 60) + line for n, line in enumerate(text.splitlines()))


PASTES = {
    "as printed": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "Actions": _prefixed("2025-03-01T10:00:{:02}.1234567Z "),
    "gh run view": _prefixed("test (3.12)\tRun tests\t2025-03-01T10:00:{:02}.1234567Z "),
    "Compose": _prefixed("\x1b[36mweb-1  | \x1b[0m"),
    "BuildKit": _prefixed("#12 3.{:03} "),
    "journald": _prefixed("Mar 01 10:00:{:02} box shop[812]: "),
    "kubectl": _prefixed("[pod/shop-7d9f/app] 2025-03-01T10:00:{:02}.123456789Z "),
    "quoted": _prefixed("> "),
    "Docker's JSON": lambda text: "\n".join(
        json.dumps({"log": f"{line}\n", "stream": "stderr"}) for line in text.splitlines()
    ),
    "JSON field": lambda text: json.dumps({"level": "error", "msg": "job failed", "detail": text}),
    "indented JSON": lambda text: json.dumps({"level": "error", "detail": text}, indent=2),
    "in prose": lambda text: f"It fails at start-up, any idea?\n\n```\n{text}\n```\nIt worked at 10:30.",
    "no indentation": lambda text: "\n".join(line.strip() for line in text.splitlines()),
}


def same_place(diagnosis, file, line):
    """Whether the origin is there. One file may be spelled in several ways, so trailing parts decide."""
    origin = diagnosis and diagnosis.origin
    if not origin:
        return False
    ours, theirs = ("/" + path.replace("\\", "/").lstrip("./") for path in (origin.file, file))
    return origin.line == line and (ours.endswith(theirs) or theirs.endswith(ours))
