import warnings

import pytest

from rankplat.drawing import figure_bytes


@pytest.mark.parametrize(("file_format", "said"), [("png", 1), ("pdf", 1), ("svg", 0)])
def test_characters_that_the_font_lacks_are_mentioned_once(file_format, said):
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure_bytes(lambda figure: figure.text(0, 0, "抹茶と煎茶"), file_format, dpi=20)
    assert [".svg keeps them" in str(each.message) for each in caught] == [True] * said
