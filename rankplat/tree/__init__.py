"""Recorded search trees: loading, summaries, explanations and comparisons."""

from rankplat.kernels.trees import Outcome
from rankplat.model.tree import Node, Root, Tree
from rankplat.tree.comparison import Comparison, compare_trees
from rankplat.tree.explanation import Explanation, explain
from rankplat.tree.loading import load_tree
from rankplat.tree.summary import Summary, summarize
from rankplat.tree.timeline import Incumbent, bound_curve, incumbents

__all__ = [
    "Comparison",
    "Explanation",
    "Incumbent",
    "Node",
    "Outcome",
    "Root",
    "Summary",
    "Tree",
    "bound_curve",
    "compare_trees",
    "explain",
    "incumbents",
    "load_tree",
    "summarize",
]
