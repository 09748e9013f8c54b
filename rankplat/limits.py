"""How much a problem may hold."""

from rankplat.errors import InputError

# A problem keeps two items x items matrices of 8-byte costs: 2.3 GB at this size.
MAX_ITEMS = 12_000
# Leaves 64-bit room for the searches to scale costs and add their own terms.
MAX_TOTAL_COST = 2**56
MAX_OPTIMA = 10_000
MAX_THREADS = 256
MAX_CONSTRAINTS = 30_000
# Each replication of a test solves every group: a million solves at this size, by default.
MAX_GROUPS = 1000

# What a file may hold. A judge takes at least one line of it.
MAX_FILE_BYTES = 512 * 2**20
MAX_LINES = 20_000_000
MAX_CELLS = 200_000_000
MAX_LIST_OBJECTS = 2_000_000
MAX_SHEET_CELLS = 20_000_000


def check_group_count(groups: int) -> None:
    if groups > MAX_GROUPS:
        raise InputError(
            f"{groups:,} groups are more than the {MAX_GROUPS:,} that can be compared; "
            "group by something that many judges share"
        )
