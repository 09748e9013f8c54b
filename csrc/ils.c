// Iterated local search on single moves.
#include "order.h"
#include "rules.h"
#include "search_ils.h"

#include <string.h>

typedef struct {
    const rp_problem *problem;
    int32_t *ranks, buckets;
    int64_t *by_place, cost;
    uint64_t random;
} walk;

// Moves the item to its cheapest place, or to a random one, and returns whether it moved.
static bool relocate(walk *at, int32_t item, bool at_random) {
    const rp_problem *problem = at->problem;
    int32_t company = 0;
    for (int32_t j = 0; j < problem->items; j++)
        company += at->ranks[j] == at->ranks[item];
    rp_move_costs(problem, at->ranks, at->buckets, item, at->by_place);
    const int32_t own = 2 * at->ranks[item] - 1, left = at->buckets - (company == 1);
    const int32_t drawn = at_random ? rp_random_below(&at->random, 2 * at->buckets + 1) : 0;
    int32_t best = own;
    for (int32_t place = 0; place <= 2 * at->buckets; place++) {
        const int32_t count = left + (place % 2 == 0);
        if (count >= problem->rules.min_buckets && count <= problem->rules.max_buckets &&
            (at_random ? place <= drawn || best == own : at->by_place[place] < at->by_place[best]))
            best = place;
    }
    at->cost += at->by_place[best] - at->by_place[own];
    at->buckets = rp_move(problem->items, at->ranks, at->buckets, item, best);
    return best != own;
}

void rp_ils(rp_search *search, uint64_t seed, int64_t work) {
    const rp_problem *problem = search->problem;
    const int32_t items = problem->items;
    const size_t bytes = (size_t)items * sizeof(int32_t);
    const int64_t start = search->ticks;
    rp_arena arena = {0};
    walk at = {.problem = problem, .random = seed + (uint64_t)start};
    at.ranks = rp_take(&arena, bytes, 1);
    at.by_place = rp_take(&arena, 2 * (size_t)items + 3, sizeof *at.by_place);
    int32_t *kept = rp_take(&arena, bytes, 1);
    arena.failed = arena.failed || !rp_borda_order(problem, kept) ||
                   !rp_cut_order(problem, kept, problem->rules.min_buckets,
                                 problem->rules.max_buckets, at.ranks);
    if (!rp_starved(search, &arena) && search->best_cost != RP_NO_COST)
        memcpy(at.ranks, search->best, bytes);
    for (int64_t kept_cost = RP_NO_COST; !arena.failed;) {
        at.buckets = 0;
        for (int32_t item = 0; item < items; item++)
            at.buckets = (int32_t)rp_max(at.buckets, at.ranks[item]);
        at.cost = kept_cost == RP_NO_COST ? rp_cost(problem, at.ranks) : kept_cost;
        for (int32_t kicks = rp_random_below(&at.random, items / 2 + 2);
             kept_cost != RP_NO_COST && kicks >= 0; kicks--)
            relocate(&at, rp_random_below(&at.random, items), true);
        bool stop = false;
        for (int32_t item = 0, calm = 0; calm < items && !stop; item = (item + 1) % items) {
            calm = relocate(&at, item, false) ? 0 : calm + 1;
            stop = rp_spend(search, 3 * (int64_t)items);
        }
        if (at.cost < search->best_cost)
            rp_offer(search, at.ranks);
        if (stop || search->ticks - start >= work || search->best_cost <= search->bound)
            break;
        if (at.cost <= kept_cost) {
            kept_cost = at.cost;
            memcpy(kept, at.ranks, bytes);
        }
        memcpy(at.ranks, kept, bytes);
    }
    rp_release(&arena);
}
