import os
import subprocess
import sys

import pytest

import rankplat as rp


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_files_are_written_though_nobody_reads_the_output(tmp_path, unbuffered):
    reading, writing = os.pipe()
    os.close(reading)
    command = "solve example:triage -b 3 --solver bb --trace a.trace -o best.csv"
    with open(writing, "wb") as closed:
        done = subprocess.run(
            [sys.executable, "-m", "rankplat", *command.split()],
            cwd=tmp_path,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            stdout=closed,
            stderr=closed,
            check=False,
        )
    assert done.returncode == 0
    assert rp.load_tree(tmp_path / "a.trace").status == "optimal"
    assert len(rp.read(tmp_path / "best.csv").items) == 25
