"""Drawing takes a plugin, which the model cannot reach, so trees get their display here."""

from rankplat.host.access import render
from rankplat.model.tree import Tree

_NOTEBOOK_HEIGHT = 780


class ShownTree(Tree):
    """A tree that a notebook shows as its page."""

    def _repr_html_(self) -> str:
        from rankplat.drawing import notebook_frame

        return notebook_frame(str(render(self, format="html")), _NOTEBOOK_HEIGHT)
