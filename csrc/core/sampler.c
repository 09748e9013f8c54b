#include "sampler.h"
#include "common.h"

#include <math.h>

typedef struct {
    int32_t buckets;
    const int32_t *center;
    int32_t *ranks;
    // Row l, column c: how many items of bucket l stand in the center's buckets 1..c.
    int32_t *up_to;
} sampler;

static int32_t *counts_of(const sampler *chain, int32_t bucket) {
    return chain->up_to + (size_t)bucket * ((size_t)chain->buckets + 1);
}

static void count_item(const sampler *chain, int32_t item, int32_t change) {
    int32_t *counts = counts_of(chain, chain->ranks[item]);
    for (int32_t home = chain->center[item]; home <= chain->buckets; home++)
        counts[home] += change;
}

// Moves the item and returns the change in distance.
static int64_t move_item(const sampler *chain, int32_t item, int32_t target) {
    const int32_t home = chain->center[item], source = chain->ranks[item];
    const int32_t first = (int32_t)rp_min(source, target), last = (int32_t)rp_max(source, target);
    count_item(chain, item, -1);
    // Going down, the item leaves the first bucket, passes those between and joins the last.
    int64_t downwards = 0;
    for (int32_t bucket = first; bucket <= last; bucket++) {
        const int32_t *counts = counts_of(chain, bucket);
        const int32_t better = counts[home - 1], level = counts[home] - better;
        const int32_t worse = counts[chain->buckets] - counts[home];
        downwards += (bucket > first ? worse - better - level : 0) +
                     (bucket < last ? worse - better + level : 0);
    }
    chain->ranks[item] = target;
    count_item(chain, item, 1);
    return target > source ? downwards : -downwards;
}

int32_t rp_sample_near(int32_t items, int32_t buckets, const int32_t *center, double decay,
                       int64_t radius, int64_t steps, uint64_t seed, int32_t *ranks) {
    rp_arena arena = {0};
    const size_t side = (size_t)buckets + 1;
    const sampler chain = {buckets, center, ranks, rp_take(&arena, side * side, sizeof(int32_t))};
    if (arena.failed)
        return 0;
    for (int32_t item = 0; item < items; item++) {
        ranks[item] = center[item];
        count_item(&chain, item, 1);
    }
    int64_t distance = 0;
    for (int64_t step = 0; step < steps; step++) {
        // Both proposals are symmetric. Only a swap can move an item that is alone in its bucket.
        const bool swap = rp_random_below(&seed, 3) == 0;
        const int32_t item = rp_random_below(&seed, items), other = rp_random_below(&seed, items);
        const int32_t source = ranks[item];
        const int32_t target = swap ? ranks[other] : 1 + rp_random_below(&seed, buckets);
        if (target == source || (!swap && counts_of(&chain, source)[buckets] == 1))
            continue;
        int64_t change = move_item(&chain, item, target);
        if (swap)
            change += move_item(&chain, other, source);
        if (distance + change <= radius &&
            (change <= 0 || rp_random_unit(&seed) < exp(-decay * (double)change))) {
            distance += change;
            continue;
        }
        move_item(&chain, item, source);
        if (swap)
            move_item(&chain, other, target);
    }
    rp_release(&arena);
    return 1;
}
