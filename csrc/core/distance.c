// Kemeny distance in O(n log n): a Fenwick tree counts the earlier items by their other rank.
#include "ballots.h"
#include "common.h"

typedef struct {
    int32_t buckets;
    int32_t *tree;
    int32_t *in_level; // by rank: the items of the judge's current bucket
    int32_t *ranks, *levels;
    int32_t *sizes, *ahead; // by rank: the ranking's items in that bucket, and ahead of it
    int64_t placed, tied;   // the ranking's items, and the pairs that it ties
} workspace;

static void add(const workspace *space, int32_t rank, int32_t amount) {
    for (; rank <= space->buckets; rank += rank & -rank)
        space->tree[rank] += amount;
}

static int64_t count_up_to(const workspace *space, int32_t rank) {
    int64_t count = 0;
    for (; rank > 0; rank -= rank & -rank)
        count += space->tree[rank];
    return count;
}

// Lists the items that both rankings place, in the judge's order.
static int32_t gather(const workspace *space, const rp_ballots *ballots, int64_t judge,
                      const int32_t *ranks) {
    int32_t length = 0;
    for (int64_t at = ballots->starts[judge]; at < ballots->starts[judge + 1]; at++) {
        const int32_t item = ballots->entries[at];
        space->ranks[length] = ranks[item];
        space->levels[length] = ballots->levels[at];
        length += ranks[item] != 0;
    }
    return length;
}

static int64_t distance(const workspace *space, int32_t length) {
    const int32_t *ranks = space->ranks;
    int64_t total = 0;
    for (int32_t first = 0, last = 0; first < length; first = last) {
        for (; last < length && space->levels[last] == space->levels[first]; last++) {
            // An earlier item counts 1 if the ranking ties it and 2 if it puts it behind.
            total += 2 * (int64_t)first - count_up_to(space, ranks[last]) -
                     count_up_to(space, ranks[last] - 1);
            total += last - first - space->in_level[ranks[last]]++;
        }
        for (int32_t at = first; at < last; at++) {
            space->in_level[ranks[at]] = 0;
            add(space, ranks[at], 1);
        }
    }
    for (int32_t at = 0; at < length; at++)
        add(space, ranks[at], -1);
    return total;
}

// What the judge charges for putting an item that it left out level with or ahead of one it ranked.
static int64_t distance_across(const workspace *space, int32_t length) {
    // The sum below also meets each two ranked items, which add 2 whatever their relation.
    int64_t total = -(int64_t)length * (length - 1);
    for (int32_t at = 0; at < length; at++)
        total += 2 * (int64_t)space->ahead[space->ranks[at]] + space->sizes[space->ranks[at]] - 1;
    return total;
}

// The pairs that the judge left out and the ranking does not tie.
static int64_t distance_among_unranked(const workspace *space, int32_t length) {
    const int64_t left_out = space->placed - length;
    int64_t tied = space->tied;
    for (int32_t at = 0; at < length; at++)
        tied -= --space->sizes[space->ranks[at]];
    for (int32_t at = 0; at < length; at++)
        space->sizes[space->ranks[at]]++;
    return left_out * (left_out - 1) / 2 - tied;
}

static void count_buckets(workspace *space, int32_t items, const int32_t *ranks) {
    for (int32_t item = 0; item < items; item++) {
        space->buckets = (int32_t)rp_max(space->buckets, ranks[item]);
        if (ranks[item])
            space->tied += space->sizes[ranks[item]]++;
    }
    for (int32_t rank = 1; rank <= space->buckets; rank++) {
        space->ahead[rank] = (int32_t)space->placed;
        space->placed += space->sizes[rank];
    }
}

int32_t rp_distances(const rp_ballots *ballots, const int32_t *ranks, int64_t *distances) {
    const size_t room = (size_t)ballots->items + 1;
    rp_arena arena = {0};
    workspace space = {0};
    space.tree = rp_take(&arena, room, sizeof(int32_t));
    space.in_level = rp_take(&arena, room, sizeof(int32_t));
    space.ranks = rp_take(&arena, room, sizeof(int32_t));
    space.levels = rp_take(&arena, room, sizeof(int32_t));
    space.sizes = rp_take(&arena, room, sizeof(int32_t));
    space.ahead = rp_take(&arena, room, sizeof(int32_t));
    if (!arena.failed)
        count_buckets(&space, ballots->items, ranks);
    for (int64_t judge = 0; judge < ballots->judges && !arena.failed; judge++) {
        const int32_t length = gather(&space, ballots, judge, ranks);
        distances[judge] = distance(&space, length);
        if (ballots->unranked != RP_UNRANKED_IGNORE)
            distances[judge] += distance_across(&space, length);
        if (ballots->unranked == RP_UNRANKED_LAST)
            distances[judge] += distance_among_unranked(&space, length);
    }
    rp_release(&arena);
    return !arena.failed;
}
