"""Named lists of objects, best first, gathered from files and sheets for top-k inference."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from rankplat.errors import Ambiguous, InputError
from rankplat.limits import MAX_LIST_OBJECTS
from rankplat.readers import source
from rankplat.readers.choice import read_file
from rankplat.readers.file import InputFile, open_input
from rankplat.readers.options import ReadOptions, flags
from rankplat.readers.table import brief, listed
from rankplat.readers.votes import Votes
from rankplat.text import counted, printable

Named = tuple[str, list[str]]


class Lists(dict[str, list[str]]):
    """Object names, best first, by the name of their list. Repeats are left in."""

    def __init__(self, lists: Any = ()) -> None:
        super().__init__(lists)
        #: One line on how the files were read.
        self.reading = ""
        #: The lists of each topic, where the files hold several. There are then no others.
        self.topics: dict[str, Lists] = {}
        #: From the reader of a single list: the same list under other names for its objects.
        self.aliases: list[list[str]] = []


def named_lists(found: Iterable[Named]) -> Lists:
    lists = Lists()
    for name, objects in found:
        if len(objects) > MAX_LIST_OBJECTS:
            raise InputError(f"a list may have at most {MAX_LIST_OBJECTS:,} objects")
        unique, copy = name, 1
        while unique in lists:
            unique = f"{name} ({(copy := copy + 1)})"
        lists[unique] = objects
    return lists


def lists_of(votes: Votes) -> list[Named]:
    judges, names = votes.starts.size - 1, votes.names
    if names is None:
        names = [f"list {number}" for number in range(1, judges + 1)]
    elif not isinstance(names, list):
        assert votes.words is not None
        names = votes.words.texts(names)
    owners = np.repeat(np.arange(judges), np.diff(votes.starts))
    order = np.lexsort((votes.values, owners))
    if ((np.diff(votes.values[order]) == 0) & (np.diff(owners) == 0)).any():
        votes.notes.append("tied objects are in the order of the file")
    if votes.weights is not None and (votes.weights != 1).any():
        votes.notes.append("each list counts once, whatever its weight")
    parts = np.split(np.array(votes.items, object)[votes.entries[order]], votes.starts[1:-1])
    return [(name, part.tolist()) for name, part in zip(names, parts, strict=False)]


def lists_in(names: list[str], options: ReadOptions) -> Lists:
    stems = [os.path.splitext(os.path.basename(name).removesuffix(".gz"))[0] for name in names]
    parts: list[tuple[str, InputFile]] = []
    for name, stem in zip(names, stems if len({*stems}) == len(stems) else names, strict=True):
        with source.blaming(source.shown(name)):
            sheets = open_input(name, options).each_sheet()
        for sheet, file in sheets.items():
            title = stem if len(sheets) == 1 else sheet if len(names) == 1 else f"{stem} {sheet}"
            parts.append((title, file))
    try:
        lists = _gathered(parts)
    except Ambiguous as doubt:
        raise _fitting_all(doubt, parts) from None
    groups = [*lists.topics.values()] or [lists]
    lengths = [len(objects) for group in groups for objects in group.values()]
    place = listed([source.shown(name) for name in names])
    if not any(lengths):
        raise InputError(f"{place}: holds no list")
    size = f"{min(lengths):,} to " * (min(lengths) < max(lengths)) + counted(max(lengths), "object")
    summary = f"{counted(len(lengths), 'list')} ({listed([*groups[0]])}) of {size}"
    summary += f" for {len(groups):,} topics" * (len(groups) > 1)
    notes = dict.fromkeys(note for _, file in parts for note in file.notes)
    lists.reading = printable(f"{place}: {'; '.join([summary, *notes])}")
    return lists


def _fitting_all(doubt: Ambiguous, parts: list[tuple[str, InputFile]]) -> Ambiguous:
    """Options apply to every file, so advice that suits one file must not break another."""
    fitting = []
    for reading in doubt.readings:
        changes = {name: value for name, value in reading.items() if name != "means"}
        try:
            _gathered([(title, file.with_options(**changes)) for title, file in parts])
        except InputError:
            continue
        fitting.append(reading)
    advice = [flags(each) + f" ({each.get('means')})" * bool(each.get("means")) for each in fitting]
    cause = str(doubt).partition("; use --")[0]
    if doubt.readings and not fitting:
        return Ambiguous(f"{cause}, and no options suit all the files; save them in one layout")
    return Ambiguous(f"{cause}; use {' or '.join(advice)}", *fitting) if fitting else doubt


def _place(file: InputFile) -> str:
    return source.shown(file.name) + "".join(f", sheet {sheet!r}" for sheet in file.sheets)


def _lists_in_file(file: InputFile, alone: bool) -> Lists:
    content, options = read_file(file, ("lists", "rankings")), file.options
    if isinstance(content, dict):
        return content if isinstance(content, Lists) else Lists(content)
    if not isinstance(content, Votes):
        raise InputError("holds pair costs, not lists")
    lists = named_lists(lists_of(content))
    file.notes += content.notes
    stated = options.layout, options.columns, options.judges, options.long
    if not alone and options.cells in ("ranks", "scores") and len(lists) > 1 and not any(stated):
        readings = [{"columns": name, "means": "sort by it"} for name in lists][:6]
        every = {"judges": "columns", "means": "each is a list"}
        raise Ambiguous("has several columns of numbers", *readings, every)
    return lists


def _gathered(parts: list[tuple[str, InputFile]]) -> Lists:
    contents = []
    for _, file in parts:
        with source.blaming(_place(file)):
            contents.append(_lists_in_file(file, len(parts) == 1))
    topics: dict[str | None, list[Named]] = {}
    for (title, file), content in zip(parts, contents, strict=True):
        if "" in content and len(parts) > 1:
            with source.blaming(_place(file)):
                _align(file, content, [other for other in contents if other is not content])
        for topic, lists in content.topics.items():
            topics.setdefault(topic, []).extend(lists.items())
        for name, objects in content.items():
            full = name if name and len(parts) == 1 else f"{title} {name}".strip()
            topics.setdefault(None, []).append((full, objects))
    if len(topics) - (None in topics) <= 1:
        return named_lists(named for found in topics.values() for named in found)
    if None in topics:
        raise InputError(f"the list {topics[None][0][0]!r} has no topic, but the others do")
    whole = Lists()
    whole.topics = {str(topic): named_lists(found) for topic, found in topics.items()}
    return whole


def _align(file: InputFile, single: Lists, others: list[Lists]) -> None:
    """Holds a file's only list against the others, for its naming and for a title line."""
    lists = [objects for other in others for objects in [*other.values(), *other.aliases]]
    if single.aliases:
        known = set().union(*lists)
        shared = [len(known.intersection(names)) for names in [single[""], *single.aliases]]
        if max(shared) > 2 * shared[0]:
            single[""] = single.aliases[shared.index(max(shared)) - 1]
            file.notes.append(f"the objects of {file.name} are in the column that the others share")
    first, *below = single[""][:50] or [""]
    if file.options.header is not None or not below or any(first in names for names in lists):
        return
    untitled = file.grid.height == len(single[""]) and file.grid.width == 1
    if untitled and len(set(below).intersection(set().union(*lists))) > 0.9 * len(below):
        raise Ambiguous(
            f"its first name, {brief(first)}, is in no other list",
            {"header": int(file.grid.lines[0]), "means": "the lists have a title"},
            {"header": 0, "means": "they have none"},
        )
