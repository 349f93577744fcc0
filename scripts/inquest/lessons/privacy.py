"""What stays out of a lesson. Lessons get committed, so they are held to stricter rules than the journal."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from inquest.system import git
from inquest.system.files import decode
from inquest.system.places import head_of
from inquest.system.redaction import StrictMasker
from inquest.system.redaction.known_values import is_env_file

_CREDENTIAL_FILE = (
    r"(?i).*\.(?:pem|key|p12|pfx|jks|keystore|tfvars|tfstate)|id_(?:rsa|dsa|ecdsa|ed25519)"
    r"|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd)|\.?(?:secrets?|credentials)(?:\.\w+)?\.(?:ya?ml|json|toml|ini)"
)
_MOST_FILES_READ = 200


def is_private(root: Path, path: str) -> bool:
    """Whether the file's text must not be committed: by its name, or because git stores it through a filter.

    Any filter but LFS may be one that encrypts, as those of git-crypt and transcrypt do.
    """
    file = root / path
    if is_env_file(file.name) or re.fullmatch(_CREDENTIAL_FILE, file.name):
        return True
    # Asked from its own folder, so that a submodule's attributes count.
    folder = next(parent for parent in file.parents if os.path.isdir(parent))
    answer = git.ask(folder, "check-attr", "-z", "filter", "--", file.relative_to(folder).as_posix())
    return bool(answer) and str(answer).split("\0")[2] not in ("unspecified", "unset", "lfs")


def split_diff(root: Path, diff: str, paths: Sequence[str]) -> tuple[str, str]:
    """The part of the diff that may be committed, and the rest. A file that isn't in `paths` is the rest."""
    by_header = {f"diff --git a/{path} b/{path}": path for path in paths}
    public, private = "", ""
    for section in filter(None, re.split(r"(?m)^(?=diff --git )", diff)):
        path = by_header.get(section.partition("\n")[0])
        if path and not is_private(root, path):
            public += section
        else:
            private += section
    return public, private


def masker_for(root: Path, private_diff: str = "") -> StrictMasker:
    """A masker that also knows the text of the project's filtered files, which a program may have printed."""
    listing = git.ask(root, "ls-files", "-z", "--", ":(exclude,attr:!filter)", ":(exclude,attr:filter=lfs)")
    paths = (listing or "").split("\0")[:-1][:_MOST_FILES_READ]
    edited = "\n".join(re.findall(r"(?m)^[-+](?![-+]{2} )(.*)", private_diff))
    return StrictMasker([edited, *(decode(head_of(str(root / path))) for path in paths)])
