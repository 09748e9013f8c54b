"""Item names: text, distinct, and looked up with a helpful error."""

from collections import Counter
from collections.abc import Iterable

from rankplat.errors import InputError
from rankplat.text import suggest


def item_names(names: Iterable[object] | None, count: int) -> tuple[str, ...]:
    """The names as text, or "1".."n" where there are none."""
    items = tuple(map(str, range(1, count + 1) if names is None else names))
    if len(items) != count:
        raise InputError(f"there are {len(items)} item names for {count} items")
    if len(set(items)) != count:
        raise InputError(f"two items are named {Counter(items).most_common(1)[0][0]!r}")
    return items


def item_index(items: tuple[str, ...], name: object) -> int:
    try:
        return items.index(str(name))
    except ValueError:
        raise InputError(f"no item is named {str(name)!r}; {suggest(str(name), items)}") from None
