"""Writes an installable project with a working solver."""

import os
import re
import tempfile
from pathlib import Path
from string import Template

from rankplat.errors import InputError
from rankplat.files import PathLike
from rankplat.host.registry import registry

_TEMPLATES = Path(__file__).with_name("templates")


def new_plugin(name: str, folder: PathLike | None = None) -> Path:
    """Writes the project of a solver called `name` into a new folder, by default `./name`."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name) or len(name) > 60:
        raise InputError(
            f"{name!r} cannot name a solver; use up to 60 letters and digits, a letter first, "
            "with - or _ between words"
        )
    stem = name.lower().replace("-", "_")
    if stem == "plugins" or name in (spec.name for spec in registry.solvers()):
        raise InputError(f"the name {name!r} is taken; see rankplat plugins")
    target = Path(name if folder is None else folder)
    module = f"rankplat_{stem}"
    values = {"name": name, "module": module, "project": module.replace("_", "-")}
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}.py": "solver.py",
        f"tests/test_{stem}.py": "test.py",
    }
    if os.path.lexists(target):
        raise InputError(f"{target}: exists already; name a new folder")
    try:
        with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
            draft = Path(scratch, "project")
            (draft / "tests").mkdir(parents=True)
            for path, template in files.items():
                text = (_TEMPLATES / f"{template}.template").read_text(encoding="utf-8")
                (draft / path).write_text(Template(text).substitute(values), encoding="utf-8")
            draft.rename(target)
    except OSError as error:
        raise InputError(f"{target}: cannot be written: {error.strerror}") from error
    return target
