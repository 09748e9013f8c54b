"""Chooses the one reader that accounts for a file, or says which options would settle it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from rankplat.errors import Ambiguous, InputError, PluginError
from rankplat.host.registry import registry
from rankplat.host.specs import ReaderSpec
from rankplat.model.problem import Problem
from rankplat.model.profile import Profile
from rankplat.readers.file import InputFile
from rankplat.readers.options import flags
from rankplat.readers.votes import Votes
from rankplat.text import printable

#: Searching the environment for readers takes longer than reading most files with these endings.
_PLAIN_SUFFIXES = "", "csv", "tsv", "txt", "xlsx"
_MOST_READINGS = 8
_MOST_TRIALS = 40


def read_file(file: InputFile, gives: Sequence[str] = ("rankings",)) -> Any:
    """What the file's reader gives: Votes, a Problem or lists. Earlier kinds are asked first."""
    try:
        return _read(file, gives)
    except Ambiguous as doubt:
        budget = iter(range(_MOST_TRIALS))
        failures: list[str] = []
        found = islice(_working(file, doubt, gives, budget, failures), _MOST_READINGS)
        readings = list({flags(each): each for each in found}.values())
        advice = " or ".join(_advice(each, file.frame is not None) for each in readings)
        ending = f"; use {advice}" if advice else "".join(f"; {each}" for each in failures[:1])
        raise Ambiguous(printable(f"{doubt}{ending}"), *readings) from None


def _advice(reading: Mapping[str, Any], python: bool) -> str:
    keywords = ", ".join(f"{key}={value!r}" for key, value in reading.items() if key != "means")
    options = f"rankplat.read(frame, {keywords})" if python else flags(reading)
    return options + (f" ({reading['means']})" if reading.get("means") else "")


def _working(
    file: InputFile,
    doubt: Ambiguous,
    gives: Sequence[str],
    budget: Iterator[int],
    failures: list[str],
) -> Iterator[dict[str, Any]]:
    """Tries each reading, and any that it leads to, so that no advice ends in another refusal."""
    for reading, _ in zip(doubt.readings, budget, strict=False):
        changes = {name: value for name, value in reading.items() if name != "means"}
        trial = file.with_options(**changes)
        if trial.options.given == file.options.given:
            continue
        try:
            _read(trial, gives)
            found: Any = [trial.options.given]
        except Ambiguous as further:
            failures.append(f"with {flags(changes)}: {further}")
            found = _working(trial, further, gives, budget, failures)
        except InputError as error:
            failures.append(f"with {flags(changes)}: {error}")
            continue
        for each in found:
            means = ", ".join(
                dict.fromkeys(filter(None, [reading.get("means"), each.get("means")]))
            )
            yield each | {"means": means}


def _read(file: InputFile, gives: Sequence[str]) -> Any:
    spec = _choose(file, gives)
    if unfit := _not_taken(spec, file):
        raise InputError(f"has the layout {spec.name}, to which --{unfit[0]} does not apply")
    content = spec.read(file)
    if isinstance(content, Profile):
        content = Votes.of_profile(content)
    if spec.gives == "rankings" and not isinstance(content, Votes | Problem):
        raise PluginError(f"the reader {spec.name} must return Votes, a Profile or a Problem")
    if isinstance(content, Votes) and "lists" not in gives:
        content.settle(file.options.unranked, file.options.each is not None)
    return content


def _not_taken(spec: ReaderSpec, file: InputFile) -> list[str]:
    general = "layout", "unranked", "header", "separator", "sheet", "encoding"
    return [name for name in file.options.given if name not in (*general, *spec.takes)]


def _choose(file: InputFile, gives: Sequence[str]) -> ReaderSpec:
    if file.options.layout is not None:
        spec = registry.reader(file.options.layout)
        if spec.gives not in gives:
            raise InputError(f"the layout {spec.name} holds {spec.gives}, which are for topk")
        return spec
    at_hand = registry.readers(installed=False)
    if not any(file.suffix in each for each in (_PLAIN_SUFFIXES, *(s.suffixes for s in at_hand))):
        return _claimant(file, registry.readers(), gives)
    try:
        return _claimant(file, at_hand, gives)
    except InputError:
        if len(everyone := registry.readers()) == len(at_hand):
            raise
    return _claimant(file, everyone, gives)


def _claimant(file: InputFile, specs: list[ReaderSpec], gives: Sequence[str]) -> ReaderSpec:
    """A format with a mark of its own is not also offered to the readers of plain tables."""
    refusals: list[InputError] = []
    for generic, kind in ((generic, kind) for generic in (False, True) for kind in gives):
        claims, doubts, answered = [], [], set[str]()
        for spec in sorted(specs, key=lambda spec: len(spec.yields_to)):
            if (spec.generic, spec.gives) != (generic, kind) or (
                generic and _not_taken(spec, file)
            ):
                continue
            try:
                if answered.intersection(spec.yields_to) or not (found := spec.recognise(file)):
                    continue
                claims.append(spec)
                file.finding = found
            except Ambiguous as doubt:
                doubts.append(doubt)
            except InputError as error:
                refusals.append(error)
            answered.add(spec.name)
        if len(claims) == 1:
            return claims[0]
        if claims:
            raise Ambiguous(
                f"fits the layouts {' and '.join(spec.name for spec in claims)}",
                *({"layout": spec.name, "means": spec.summary} for spec in claims),
            )
        if doubts:
            causes = "; ".join(dict.fromkeys(map(str, doubts)))
            raise Ambiguous(causes, *(each for doubt in doubts for each in doubt.readings))
    given = f" with {flags(file.options.given)}" if file.options.given else ""
    refusals.append(InputError(f"fits no layout{given}; rankplat plugins lists the readers"))
    raise refusals[0]
