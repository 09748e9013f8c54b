import json

import numpy as np
import pytest

import rankplat as rp
from rankplat.cli import main


def assert_same_judges(path, profile):
    np.testing.assert_array_equal(rp.read(path).pair_matrix(1, 2, 0), profile.pair_matrix(1, 2, 0))


@pytest.mark.parametrize("name", ["drawn.csv", "drawn.toi"])
def test_the_file_holds_what_python_draws(tmp_path, capsys, name):
    flags = ["ratings", "--items", "12", "--judges", "40", "--rated", "4", "--seed", "5"]
    assert main(["simulate", *flags, "--json", "-o", str(tmp_path / name)]) == 0
    profile = rp.simulate.ratings(12, 40, 4, seed=5)
    assert json.loads(capsys.readouterr().out)["center"] == profile.center.buckets
    assert_same_judges(tmp_path / name, profile)


def test_without_a_file_it_prints_csv(tmp_path, capsys):
    assert main(["simulate", "ball", "--items", "8", "-b", "3", "--judges", "6"]) == 0
    (tmp_path / "drawn.csv").write_text(capsys.readouterr().out)
    assert_same_judges(tmp_path / "drawn.csv", rp.simulate.ball(8, 3, 6))


def test_a_setting_of_another_model_is_refused(capsys):
    assert main(["simulate", "mallows", "--items", "8", "--radius", "0.2"]) == 2
    assert "no setting 'radius'" in capsys.readouterr().err
