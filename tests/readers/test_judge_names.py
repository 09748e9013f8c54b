import pytest

import rankplat as rp


@pytest.mark.parametrize(
    "text",
    [
        "judge,a,b,c\nAnn,1,2,3\n,,,\nBob,2,1,3\n",
        "item,Ann,Bob\na,1,2\nb,2,1\nc,3,3\n",
        "judge,item,rank\nAnn,a,1\nBob,b,1\nAnn,b,2\nBob,a,2\n",
        "judge,Choice 1,Choice 2\nAnn,a,b\nBob,b,a\n",
    ],
    ids=["rows", "columns", "long", "names by place"],
)
def test_judges_keep_their_labels(tmp_path, text):
    (path := tmp_path / "votes.csv").write_text(text)
    profile = rp.read(path)
    assert profile.judge_names == ["Ann", "Bob"]
    assert profile.ranks[:, profile.items.index("a")].tolist() == [1, 2]
