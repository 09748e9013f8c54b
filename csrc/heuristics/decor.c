// DECoR: differential evolution, rand/1/bin, with every trial vector made into a ranking.
#include "published.h"
#include "restarts.h"

#include <string.h>

// Trial values are in fixed point, so that those that are equal on paper are equal here.
static const int64_t UNIT = 1000000000;

typedef struct {
    rp_budget *budget;
    const rp_decor_settings *settings;
    int32_t items;
    int32_t *parents, *children, *scratch;
    int64_t *costs, *values;
} population;

static int32_t *member(const population *all, int32_t *generation, int32_t index) {
    return generation + (size_t)index * (size_t)all->items;
}

static void mutate_and_cross(population *all, int32_t target) {
    int32_t picks[4] = {target};
    for (int32_t count = 1; count < 4;) {
        picks[count] = rp_draw(all->budget, all->settings->population);
        bool fresh = true;
        for (int32_t earlier = 0; earlier < count; earlier++)
            fresh &= picks[earlier] != picks[count];
        count += fresh;
    }
    const int32_t *own = member(all, all->parents, target);
    const int32_t *base = member(all, all->parents, picks[1]);
    const int32_t *plus = member(all, all->parents, picks[2]);
    const int32_t *minus = member(all, all->parents, picks[3]);
    const int64_t scale = (int64_t)(all->settings->scale * (double)UNIT + 0.5);
    const uint64_t threshold = (uint64_t)(all->settings->crossover * 0x1p32);
    const int32_t forced = rp_draw(all->budget, all->items);
    uint64_t random = all->budget->random;
    for (int32_t item = 0; item < all->items; item++) {
        const int64_t mutant = base[item] * UNIT + scale * (plus[item] - minus[item]);
        const int64_t taken = -(int64_t)((rp_random(&random) >> 32 < threshold) | (item == forced));
        all->values[item] = (mutant & taken) | (own[item] * UNIT & ~taken);
    }
    all->budget->random = random;
}

static void take_closest_integers(population *all, int32_t *ranks) {
    const int32_t labels = all->budget->problem->rules.max_buckets;
    for (int32_t item = 0; item < all->items; item++)
        ranks[item] = (int32_t)rp_max(1, rp_min(labels, (all->values[item] + UNIT / 2) / UNIT));
    rp_fill_buckets(all->budget, ranks, all->scratch);
}

// In a strict order, equal values are ranked by item number.
static void take_ranks(population *all, bool strict, int32_t *ranks) {
    int32_t *order = all->scratch;
    rp_sort_by_key(all->values, all->items, order);
    for (int32_t at = 0, rank = 0; at < all->items; at++)
        ranks[order[at]] = rank +=
            strict || at == 0 || all->values[order[at]] > all->values[order[at - 1]];
    all->budget->ticks += 25 * (int64_t)all->items;
}

static int64_t score(population *all, const int32_t *ranks) {
    rp_budget_exhausted(all->budget,
                        30 + 3 * (int64_t)all->items + rp_scoring_ticks(all->budget->problem));
    return rp_cost(all->budget->problem, ranks);
}

static void select_survivor(population *all, int32_t target) {
    const rp_rules *rules = &all->budget->problem->rules;
    int32_t *child = member(all, all->children, target);
    mutate_and_cross(all, target);
    if (rules->min_buckets == all->items)
        take_ranks(all, true, child);
    else if (rules->min_buckets == 1 && rules->max_buckets == all->items)
        take_ranks(all, false, child);
    else
        take_closest_integers(all, child);
    const int64_t cost = score(all, child);
    if (cost <= all->costs[target])
        all->costs[target] = cost;
    else
        memcpy(child, member(all, all->parents, target), (size_t)all->items * sizeof *child);
}

// Returns whether the member is the best so far, and then copies it out.
static bool keep_best(const population *all, int32_t *generation, int32_t index, int32_t *ranks,
                      int64_t *cost) {
    if (all->costs[index] >= *cost)
        return false;
    *cost = all->costs[index];
    memcpy(ranks, member(all, generation, index), (size_t)all->items * sizeof *ranks);
    return true;
}

static int64_t evolve(population *all, int32_t *ranks) {
    const int32_t size = all->settings->population;
    int64_t cost = RP_NO_COST;
    for (int32_t index = 0; index < size && (index == 0 || !rp_budget_exhausted(all->budget, 0));
         index++) {
        rp_draw_ranking(all->budget, member(all, all->parents, index), all->scratch);
        all->costs[index] = score(all, member(all, all->parents, index));
        keep_best(all, all->parents, index, ranks, &cost);
    }
    for (int32_t idle = 0; idle++ < all->settings->patience;) {
        for (int32_t index = 0; index < size; index++) {
            if (rp_budget_exhausted(all->budget, 0))
                return cost;
            select_survivor(all, index);
            if (keep_best(all, all->children, index, ranks, &cost))
                idle = 0;
        }
        int32_t *spent = all->parents;
        all->parents = all->children;
        all->children = spent;
    }
    return cost;
}

static int64_t run_decor(rp_budget *budget, const void *settings, int32_t *ranks, rp_arena *arena) {
    population all = {.budget = budget, .settings = settings, .items = budget->problem->items};
    const size_t items = (size_t)all.items, size = (size_t)all.settings->population;
    all.parents = rp_take_raw(arena, size * items, sizeof *all.parents);
    all.children = rp_take_raw(arena, size * items, sizeof *all.children);
    all.scratch = rp_take_raw(arena, 2 * items + 1, sizeof *all.scratch);
    all.costs = rp_take_raw(arena, size, sizeof *all.costs);
    all.values = rp_take_raw(arena, items, sizeof *all.values);
    return rp_allocated(budget, arena) ? evolve(&all, ranks) : RP_NO_COST;
}

void rp_decor(rp_search *search, uint64_t seed, int64_t restarts, rp_decor_settings settings) {
    rp_run_restarts(search, seed, restarts, run_decor, &settings);
}
