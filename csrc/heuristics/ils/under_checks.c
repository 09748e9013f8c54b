// The local search for a check that only says yes or no: take some items out, then put each back in
// the cheapest place that the check allows. Partial checks steer it where the host has them.
#include "core/order.h"
#include "parts.h"

#include <string.h>

enum { TICKS_PER_CHECK = 5000 };

typedef struct {
    rp_budget *budget;
    int32_t items, buckets;
    int32_t *ranks, *trial, *chosen, *places;
    int64_t *costs;
} local_search;

static bool allowed(local_search *at, const int32_t *ranks, int32_t buckets, bool complete) {
    rp_search *search = at->budget->search;
    const bool passed = rp_broken_constraint(search, ranks, buckets, complete) == RP_ALLOWED;
    // A check may take any time, so the clock is read after each.
    at->budget->next_clock_read = 0;
    rp_budget_exhausted(at->budget, TICKS_PER_CHECK);
    return passed;
}

static bool put_back(local_search *at, int32_t item, bool at_random, bool complete) {
    const size_t bytes = (size_t)at->items * sizeof *at->ranks;
    const int32_t places = 2 * at->buckets + 1;
    rp_move_costs(at->budget->problem, at->ranks, at->buckets, item, at->costs);
    rp_sort_by_key(at->costs, places, at->places);
    if (at_random)
        rp_shuffle(at->budget, at->places, places);
    for (int32_t k = 0; k < places && !rp_budget_exhausted(at->budget, at->items); k++) {
        memcpy(at->trial, at->ranks, bytes);
        const int32_t buckets = rp_move(at->items, at->trial, at->buckets, item, at->places[k]);
        if (buckets <= at->budget->problem->rules.max_buckets &&
            allowed(at, at->trial, buckets, complete)) {
            memcpy(at->ranks, at->trial, bytes);
            at->buckets = buckets;
            return true;
        }
    }
    return false;
}

// The first `blind` of the `count` items go to any allowed place.
static bool rebuild(local_search *at, int32_t count, int32_t blind) {
    rp_shuffle(at->budget, at->chosen, at->items);
    for (int32_t k = 0; k < count; k++)
        at->ranks[at->chosen[k]] = 0;
    at->buckets = rp_close_gaps(at->items, at->ranks, at->items, at->places);
    for (int32_t k = 0; k < count; k++)
        if (!put_back(at, at->chosen[k], k < blind, k == count - 1))
            return false;
    return true;
}

static bool iterate(local_search *at, const rp_ils_settings *settings, int32_t *kept,
                    int64_t patience) {
    rp_budget *budget = at->budget;
    const size_t bytes = (size_t)at->items * sizeof *kept;
    const bool feasible = allowed(at, kept, rp_bucket_count(at->items, kept), true);
    int64_t kept_cost = feasible ? rp_cost(budget->problem, kept) : RP_NO_COST;
    patience += (int64_t)settings->idle_checks * TICKS_PER_CHECK * at->items;
    for (int64_t end = budget->ticks + patience;
         budget->ticks < end && !rp_budget_exhausted(budget, 0);) {
        const bool lost = kept_cost == RP_NO_COST;
        const int64_t most = rp_min(at->items, lost ? settings->wide_removals : settings->removals);
        const int32_t count =
            lost && rp_draw(budget, 4) == 0 ? at->items : rp_draw_scale(budget, (int32_t)most);
        memcpy(at->ranks, kept, bytes);
        if (!rebuild(at, count, rp_draw(budget, 2) ? 0 : rp_draw(budget, count)))
            continue;
        const int64_t cost = rp_cost(budget->problem, at->ranks);
        budget->ticks += (int64_t)at->items * at->items / 4;
        if (cost < kept_cost)
            end = budget->ticks + patience;
        if (cost <= kept_cost) {
            kept_cost = cost;
            memcpy(kept, at->ranks, bytes);
        }
    }
    return kept_cost != RP_NO_COST;
}

bool rp_search_under_checks(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks,
                            int64_t patience) {
    const size_t items = (size_t)budget->problem->items;
    rp_arena arena = {0};
    local_search at = {.budget = budget, .items = (int32_t)items};
    at.ranks = rp_take_raw(&arena, items, sizeof *at.ranks);
    at.trial = rp_take_raw(&arena, items, sizeof *at.trial);
    at.chosen = rp_take_raw(&arena, items, sizeof *at.chosen);
    at.places = rp_take_raw(&arena, 2 * items + 1, sizeof *at.places);
    at.costs = rp_take_raw(&arena, 2 * items + 1, sizeof *at.costs);
    bool feasible = false;
    if (rp_allocated(budget, &arena) && !budget->search->stop) {
        for (int32_t item = 0; item < at.items; item++)
            at.chosen[item] = item;
        feasible = iterate(&at, plan->settings, ranks, patience);
    }
    rp_release(&arena);
    return feasible;
}
