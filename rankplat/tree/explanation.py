"""Follows a ranking down a tree, to the node that reached it or cut it off."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import Int32s
from rankplat.kernels.trees import Outcome, refusing_rule
from rankplat.model.ranking import Ranking
from rankplat.model.result import Result
from rankplat.model.tree import Node, Tree
from rankplat.text import counted, number, printable, some
from rankplat.tree.loading import Traced, as_tree
from rankplat.tree.words import bound, ends, table

Verdict = Literal[
    "leaf", "cut by bound", "cut by constraint", "not stored", "not reached", "not searched"
]
Fault = Literal["bound too high", "cut too early", "wrongly refused", "skipped"]

_PATH_ROWS = 30


@dataclass(frozen=True, repr=False, kw_only=True)
class Explanation:
    """What became of one ranking. Costs are in the units of the input."""

    ranking: Ranking
    cost: float | None
    #: The constraint that it breaks.
    breaks: str | None
    #: Constraints written in Python, which a trace file cannot test.
    untested: tuple[str, ...]
    #: The cost of the run's answer.
    best_cost: float | None
    verdict: Verdict
    #: From the root to the last stored node that the ranking lies under.
    path: tuple[Node, ...]
    #: What the solver did wrong to this ranking, and the first node where it did.
    fault: Fault | None
    faulty: Node | None

    @property
    def node(self) -> Node | None:
        """The leaf, the cut node, or the last node on the way."""
        return self.path[-1] if self.path else None

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `rankplat tree --explain --json` prints it. Nodes are named by id."""
        return vars(self) | {
            "ranking": self.ranking.buckets,
            "untested": list(self.untested),
            "path": [node._asdict() for node in self.path],
            "node": None if self.node is None else self.node.id,
            "faulty": None if self.faulty is None else self.faulty.id,
        }

    def __repr__(self) -> str:
        lines = [str(self.ranking), printable(self._standing())]
        if self.path:
            heads = "node", "<decision", "bound", "incumbent", "<outcome", "<"
            lines += ["", *table(heads, ends(list(map(self._row, self.path)), _PATH_ROWS))]
        return "\n".join([*lines, "", *map(printable, filter(None, self.findings))])

    @property
    def findings(self) -> list[str]:
        """The fate of the ranking in words, and then the fault if there is one."""
        if self.node is None:
            buckets = counted(len(self.ranking), "bucket")
            return [f"No recorded search of all the items covers rankings of {buckets}."]
        sentences = [self._fate(self.node)]
        labels, filled = len(self.path[0].buckets), len(self.ranking)
        if labels > filled:
            sentences[0] += f" That search fills {labels} buckets, and this ranking only {filled}."
        if self.faulty is not None:
            sentences.append(self._blame(self.faulty))
            if self.untested:
                sentences.append(f"That is a fault only if it meets {', '.join(self.untested)}.")
        return sentences

    def _row(self, node: Node) -> tuple[str, ...]:
        flag = f"<- {self.fault}" if node == self.faulty else ""
        numbers = bound(node.bound), number(node.incumbent)
        return str(node.id), node.decision, *numbers, node.outcome, flag

    def _standing(self) -> str:
        answer = "found no ranking" if self.best_cost is None else f"found {number(self.best_cost)}"
        broken = f" and breaks {self.breaks}" if self.breaks else ""
        return f"It costs {number(self.cost)}{broken}; the run {answer}."

    def _fate(self, node: Node) -> str:
        where = f"node {node.id} ({node.decision})"
        if self.verdict == "cut by bound":
            numbers = f"{bound(node.bound)} against the incumbent {number(node.incumbent)}"
            return f"It was cut off at {where} by the bound: {numbers}."
        return {
            "leaf": f"It was reached at {where}.",
            "cut by constraint": f"It was cut off at {where} by {node.reason}.",
            "not stored": f"The trace ends at {where}; raise the node cap to follow it further.",
            "not reached": f"The search did not go on from {where} towards it.",
        }[self.verdict]

    def _blame(self, node: Node) -> str:
        cost = number(self.cost)
        return (
            f"FAULT at node {node.id}: "
            + {
                "bound too high": f"its bound {bound(node.bound)} exceeds {cost}, the true cost of "
                "this ranking below it.",
                "cut too early": f"its bound {bound(node.bound)} had not reached the incumbent, "
                f"and this ranking below it costs only {cost}.",
                "wrongly refused": f"{node.reason} cut it, but this ranking below it is feasible.",
                "skipped": f"a child is missing, though the run claimed that nothing costs {cost}.",
            }[str(self.fault)]
        )


def explain(tree: Traced, ranking: Any = None, root: int | None = None) -> Explanation:
    """Follows a ranking, by default the run's best, and tests every bound on the way.

    `ranking` is text such as "a > b = c", lists of names, ranks in item order, a Ranking or a
    Result. `root` picks a search; by default it is the last that covers the ranking.
    """
    tree = as_tree(tree)
    ranks = _ranks(tree, ranking)
    named = Ranking.of_numbers(ranks, tree.items)
    cost, breaks = tree.costs.cost(ranks), _broken(tree, named)
    root = _covering_root(tree, len(named), root)
    ids = [] if root is None else _follow(tree, root, ranks.tolist())
    verdict = _verdict(tree, ids)
    fault, faulty = (None, 0) if breaks or not ids else _fault(tree, ids, verdict, named, cost)
    path = tuple(tree.describe(ids))
    # The run's own answer passed every check.
    answer = tree.best is not None and np.array_equal(ranks, tree.best)
    unknown = [] if answer else [index for index, check in tree.checks.items() if check is None]
    return Explanation(
        ranking=named,
        cost=tree.unscaled(cost),
        breaks=breaks,
        untested=tuple(map(tree.rule_name, unknown)),
        best_cost=tree.unscaled(tree.best_cost),
        verdict=verdict,
        path=path,
        fault=fault,
        faulty=None if fault is None else path[faulty],
    )


def _ranks(tree: Tree, given: Any) -> Int32s:
    if given is None or isinstance(given, Result):
        best = tree.best if given is None else given.ranking
        if best is None:
            raise InputError("the run found no ranking; give one to explain")
        given = best
    if isinstance(given, str):
        from rankplat.readers import parse_ranking

        ranking = parse_ranking(given, tree.items)
    elif isinstance(given, Ranking) or _lists_names(given):
        ranking = Ranking.from_buckets(given, tree.items)
    else:
        ranking = Ranking(given, tree.items)
    if missing := [tree.items[item] for item in np.flatnonzero(ranking.ranks == 0)]:
        raise InputError(f"the ranking leaves out {some(missing, 5)}")
    return ranking.ranks


def _lists_names(given: object) -> bool:
    return isinstance(given, list | tuple) and any(isinstance(each, Iterable) for each in given)


def _broken(tree: Tree, ranking: Ranking) -> str | None:
    if (source := refusing_rule(tree.costs, tree.rules, ranking.ranks)) is not None:
        return tree.rule_name(source)
    refusing = (each for each in tree.checks.values() if each and not each.check(ranking))
    return next(map(str, refusing), None)


def _covering_root(tree: Tree, buckets: int, chosen: int | None) -> int | None:
    covering = [
        root
        for root in tree.roots
        if root.items == len(tree.items) and not 0 < root.labels < buckets
    ]
    if chosen is not None:
        if chosen not in [root.node for root in covering]:
            raise InputError(f"node {chosen} starts no search that covers this ranking")
        return chosen
    # The latest of those with the fewest labels to spare.
    best = max(covering, key=lambda root: (-max(0, root.labels - buckets), root.node), default=None)
    return None if best is None else best.node


def _follow(tree: Tree, root: int, ranks: list[int]) -> list[int]:
    labelled = bool(tree.nodes["place"][root])
    ids, opened = [root], list[int]()

    def place_of(item: int) -> int:
        if labelled:
            return ranks[item]
        ahead = bisect_left(opened, ranks[item])
        return 2 * ahead + (opened[ahead : ahead + 1] == [ranks[item]])

    while True:
        children = tree.children(ids[-1])
        decisions = tree.nodes[["item", "place"]][children].tolist()
        for child, (item, place) in zip(children, decisions, strict=True):
            if place == place_of(item):
                ids.append(child)
                opened = sorted({*opened, ranks[item]})
                break
        else:
            return ids


def _verdict(tree: Tree, ids: list[int]) -> Verdict:
    if not ids:
        return "not searched"
    outcome = tree.nodes["outcome"][ids[-1]]
    if outcome == Outcome.BRANCHED:
        return "not stored" if ids[-1] in tree.tallies["node"] else "not reached"
    if outcome == Outcome.CUT_BY_BOUND:
        return "cut by bound"
    return "cut by constraint" if outcome == Outcome.CUT_BY_CONSTRAINT else "leaf"


def _fault(
    tree: Tree, ids: list[int], verdict: Verdict, ranking: Ranking, cost: int
) -> tuple[Fault | None, int]:
    """What went wrong for a feasible ranking, and where on its path."""
    path = tree.nodes[ids]
    lost = cost < tree.lower_bound
    # A search may insist that all its labels be used, and then it owes this ranking nothing.
    if path["place"][0] > len(ranking) and not lost:
        return None, 0
    if (too_high := np.flatnonzero(path["bound"] > cost)).size:
        return "bound too high", int(too_high[0])
    wanted = cost < path["incumbent"][-1]
    if verdict == "cut by bound" and wanted:
        return "cut too early", -1
    # A solver's own rule, such as dominance, may drop feasible rankings that it does not need.
    rule = int(path["constraint"][-1])
    by_constraint = 0 <= rule < len(tree.constraints) and tree.checks.get(rule, True) is not None
    if verdict == "cut by constraint" and (lost or by_constraint):
        return "wrongly refused", -1
    return ("skipped", -1) if verdict == "not reached" and lost else (None, 0)
