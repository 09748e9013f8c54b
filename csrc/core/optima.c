// Other rankings as good as the best: the set of those offered, and a look one move away.
#include "order.h"
#include "places.h"
#include "rules.h"
#include "search.h"

#include <stdlib.h>
#include <string.h>

static int32_t *optimum(const rp_search *search, int32_t index) {
    return search->optima + (size_t)index * (size_t)search->problem->items;
}

// The hash slot that holds this ranking's index plus one, or the empty slot where it belongs.
static int32_t *find_slot(const rp_search *search, const int32_t *ranks) {
    const size_t items = (size_t)search->problem->items, mask = 2 * (size_t)search->optima_room - 1;
    uint64_t hash = 0;
    for (size_t item = 0; item < items; item++)
        hash = hash * UINT64_C(1000003) + (uint64_t)ranks[item];
    for (size_t at = rp_random(&hash) & mask;; at = (at + 1) & mask) {
        int32_t *slot = &search->optima_slots[at];
        if (!*slot || memcmp(optimum(search, *slot - 1), ranks, items * sizeof *ranks) == 0)
            return slot;
    }
}

static bool resize(rp_search *search, int32_t room) {
    const size_t row_bytes = (size_t)search->problem->items * sizeof(int32_t);
    int32_t *optima = realloc(search->optima, (size_t)room * row_bytes);
    if (!optima)
        return false;
    search->optima = optima;
    free(search->optima_slots);
    search->optima_slots = calloc(2 * (size_t)room, sizeof(int32_t));
    search->optima_room = room;
    for (int32_t index = 0; search->optima_slots && index < search->optima_count; index++)
        *find_slot(search, optimum(search, index)) = index + 1;
    return search->optima_slots != NULL;
}

void rp_keep_optimum(rp_search *search, const int32_t *ranks) {
    const int32_t count = search->optima_count;
    if (search->stop == RP_OUT_OF_MEMORY)
        return;
    if ((count == 0 || count == search->optima_room) && !resize(search, count ? 2 * count : 4)) {
        search->stop = RP_OUT_OF_MEMORY;
        return;
    }
    int32_t *slot = find_slot(search, ranks);
    if (*slot)
        return;
    if (count == search->optima_cap) {
        search->optima_overflowed = 1;
        return;
    }
    memcpy(optimum(search, count), ranks, (size_t)search->problem->items * sizeof *ranks);
    *slot = ++search->optima_count;
}

static bool must_give_up(rp_search *search, double until) {
    rp_spend(search, 0);
    return search->stop == RP_INTERRUPTED || rp_now() >= until;
}

int64_t rp_best_neighbour(rp_search *search, double until) {
    const rp_problem *problem = search->problem;
    const int32_t items = problem->items, *best = search->best;
    rp_arena arena = {0};
    int64_t (*by_place)[RP_PLACES_BLOCK] =
        rp_take_raw(&arena, 2 * (size_t)rp_bucket_count(items, best) + 1, sizeof *by_place);
    int32_t *moved = rp_take(&arena, (size_t)items, sizeof *moved);
    int32_t *sizes = rp_take(&arena, (size_t)items + 1, sizeof *sizes);
    int64_t neighbour = RP_NO_COST;
    int32_t buckets = 0;
    bool going = !arena.failed;
    // This look is the host's, so it counts against no limit of the solver.
    const int64_t ticks = search->ticks;
    const int32_t stop = search->stop;
    for (int32_t item = 0; going && item < items; item++)
        buckets += !sizes[best[item]]++;
    for (int32_t item = 0; going && item < items && rp_now() < until; item++) {
        const int32_t home = 2 * best[item] - 1, alone = sizes[best[item]] == 1;
        const int32_t k = item % RP_PLACES_BLOCK;
        if (k == 0)
            rp_block_move_costs(problem, best, buckets, item, by_place);
        for (int32_t place = 0; going && place <= 2 * buckets; place++) {
            const int32_t after = buckets + (place % 2 == 0) - alone;
            const int64_t cost = search->best_cost + by_place[place][k] - by_place[home][k];
            if (cost > search->best_cost || cost >= neighbour || abs(place - home) <= alone ||
                after < problem->rules.min_buckets || after > problem->rules.max_buckets)
                continue;
            memcpy(moved, best, (size_t)items * sizeof *moved);
            rp_move(items, moved, buckets, item, place);
            if (rp_broken_constraint(search, moved, after, true) == RP_ALLOWED)
                neighbour = cost;
            else
                going = !must_give_up(search, until);
        }
    }
    search->ticks = ticks;
    search->stop = search->stop == RP_INTERRUPTED ? RP_INTERRUPTED : stop;
    rp_release(&arena);
    return neighbour;
}
