// Kemeny distance in O(n log n): a Fenwick tree counts the earlier items by their other rank.
#include "ballots.h"
#include "common.h"

typedef struct {
    int32_t buckets;
    int32_t *tree;
    int32_t *in_level; // by rank: the items of the judge's current bucket
    int32_t *ranks, *levels;
    uint8_t *listed;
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
        space->listed[item] = 1;
        space->ranks[length] = ranks[item];
        space->levels[length] = ballots->levels[at];
        length += ranks[item] != 0;
    }
    for (int32_t item = 0; ballots->unranked_last && item < ballots->items; item++) {
        if (!space->listed[item] && ranks[item]) {
            space->ranks[length] = ranks[item];
            space->levels[length++] = INT32_MAX;
        }
        space->listed[item] = 0;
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

int32_t rp_distances(const rp_ballots *ballots, const int32_t *ranks, int64_t *distances) {
    const size_t room = (size_t)ballots->items + 1;
    rp_arena arena = {0};
    workspace space = {0};
    for (int32_t item = 0; item < ballots->items; item++)
        space.buckets = (int32_t)rp_max(space.buckets, ranks[item]);
    space.tree = rp_take(&arena, room, sizeof(int32_t));
    space.in_level = rp_take(&arena, room, sizeof(int32_t));
    space.ranks = rp_take(&arena, room, sizeof(int32_t));
    space.levels = rp_take(&arena, room, sizeof(int32_t));
    space.listed = rp_take(&arena, room, 1);
    for (int64_t judge = 0; judge < ballots->judges && !arena.failed; judge++)
        distances[judge] = distance(&space, gather(&space, ballots, judge, ranks));
    rp_release(&arena);
    return !arena.failed;
}
