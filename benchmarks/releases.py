"""Published releases, fetched with pip or npm and unpacked once into a cache under the temporary folder."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CACHE = Path(tempfile.gettempdir()) / "inquest-releases"


def release(registry, name, version):
    """The unpacked source of a "pypi" or "npm" release. It is shared: copy it before changing it."""
    folder = CACHE / registry / f"{name.replace('/', '+')}-{version}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            subprocess.run(_fetch(registry, name, version), cwd=scratch, check=True, capture_output=True)
            [archive] = Path(scratch).iterdir()
            shutil.unpack_archive(archive, Path(scratch, "unpacked"))
            [top] = (path for path in Path(scratch, "unpacked").iterdir() if path.is_dir())
            top.rename(folder)
    return folder


def _fetch(registry, name, version):
    if registry == "npm":
        return ["npm", "pack", "--ignore-scripts", f"{name}@{version}"]
    return [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, f"{name}=={version}"]
