// QUICK: Algorithm 1 of D'Ambrosio et al.
#include "core/order.h"
#include "published.h"
#include "restarts.h"

// The item's cheapest place that keeps the bucket count allowed. It stays if none is cheaper.
static int32_t cheapest_place(const rp_problem *problem, const int32_t *ranks, int32_t buckets,
                              int32_t item, int64_t *by_place) {
    int32_t company = 0;
    for (int32_t other = 0; other < problem->items; other++)
        company += ranks[other] == ranks[item];
    const int32_t others = buckets - (company == 1);
    const bool allowed[2] = {others < problem->rules.max_buckets,
                             others >= problem->rules.min_buckets};
    rp_move_costs(problem, ranks, buckets, item, by_place);
    int32_t best = 2 * ranks[item] - 1;
    for (int32_t place = 0; place <= 2 * buckets; place++)
        if (allowed[place % 2] && by_place[place] < by_place[best])
            best = place;
    return best;
}

static int64_t run_quick(rp_budget *budget, const void *settings, int32_t *ranks, rp_arena *arena) {
    const rp_problem *problem = budget->problem;
    const int32_t items = problem->items, passes = *(const int32_t *)settings;
    int32_t *order = rp_take_raw(arena, (size_t)items, sizeof *order);
    int32_t *scratch = rp_take_raw(arena, 2 * (size_t)items + 1, sizeof *scratch);
    int64_t *by_place = rp_take_raw(arena, 2 * (size_t)items + 1, sizeof *by_place);
    if (!rp_allocated(budget, arena))
        return RP_NO_COST;
    rp_draw_ranking(budget, ranks, scratch);
    int32_t buckets = rp_bucket_count(items, ranks);
    for (int32_t pass = 0; pass < passes && !rp_budget_exhausted(budget, 0); pass++) {
        rp_order_by_rank(items, ranks, NULL, order, scratch);
        for (int32_t at = 0;
             at < items && !rp_budget_exhausted(budget, 20 + 2 * items + 3 * buckets); at++) {
            const int32_t place = cheapest_place(problem, ranks, buckets, order[at], by_place);
            buckets = rp_move(items, ranks, buckets, order[at], place);
        }
    }
    budget->ticks += rp_scoring_ticks(problem);
    return rp_cost(problem, ranks);
}

void rp_quick(rp_search *search, uint64_t seed, int64_t restarts, int32_t passes) {
    rp_run_restarts(search, seed, restarts, run_quick, &passes);
}
