// Iterated local search: a first ranking, the choice of walks, and the sharing out of work.
#include "ils.h"
#include "core/order.h"
#include "parts.h"

#include <string.h>

enum { MOST_LABELS = 256, LONGEST_BRED_ORDER = 500, MOST_TICKS_TO_CUT = 50000000 };

rp_budget rp_next_budget(rp_ils_plan *plan, int32_t sharers) {
    const int64_t left = plan->last_tick - plan->search->ticks;
    return rp_new_budget(plan->search, &plan->random, (left + sharers - 1) / sharers);
}

bool rp_hand_in(rp_ils_plan *plan, const rp_budget *budget, const int32_t *ranks, int64_t cost) {
    rp_search *search = plan->search;
    if (cost < search->best_cost && !(search->check && search->stop == RP_INTERRUPTED)) {
        rp_offer(search, ranks);
        search->ticks += rp_scoring_ticks(search->problem);
    }
    return rp_charge(budget) || search->ticks >= plan->last_tick ||
           search->best_cost <= search->bound;
}

// Keeps the order and the bucket count, and moves the borders until the sizes are allowed.
static void fit_sizes(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks) {
    const int32_t items = budget->problem->items, buckets = rp_bucket_count(items, ranks);
    rp_arena arena = {0};
    int32_t *order = rp_take_raw(&arena, (size_t)items, sizeof *order);
    int32_t *ends = rp_take_raw(&arena, (size_t)items + 2, sizeof *ends);
    int32_t *least = rp_take_raw(&arena, (size_t)buckets + 1, sizeof *least);
    int32_t *most = rp_take_raw(&arena, (size_t)buckets + 1, sizeof *most);
    if (rp_allocated(budget, &arena)) {
        rp_order_by_rank(items, ranks, plan->borda, order, ends);
        rp_size_bounds(plan->rules, buckets, least, most);
        int64_t least_after = 0, most_after = 0;
        bool possible = true;
        for (int32_t bucket = 1; bucket <= buckets; bucket++) {
            least_after += least[bucket];
            most_after += most[bucket];
            possible &= least[bucket] <= most[bucket];
        }
        possible &= least_after <= items && items <= most_after;
        for (int32_t bucket = 1, at = 0; possible && bucket <= buckets; bucket++) {
            least_after -= least[bucket];
            most_after -= most[bucket];
            const int64_t latest = rp_min(at + most[bucket], items - least_after);
            const int64_t earliest = rp_max(at + least[bucket], items - most_after);
            for (const int64_t end = rp_max(earliest, rp_min(latest, ends[bucket])); at < end; at++)
                ranks[order[at]] = bucket;
        }
    }
    rp_release(&arena);
}

static bool counts_right(const rp_problem *problem, const int32_t *ranks) {
    return !rp_excess(rp_bucket_count(problem->items, ranks), problem->rules.min_buckets,
                      problem->rules.max_buckets);
}

static void search_freely(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks,
                          int64_t patience, int32_t threads) {
    if (plan->few_buckets)
        rp_search_few_buckets(budget, NULL, ranks, patience);
    else
        rp_search_many_buckets(budget, plan->margin, ranks, patience, threads);
}

void rp_redivide(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks) {
    const rp_problem *problem = budget->problem;
    if (plan->margin || problem->rules.min_buckets == problem->items ||
        rp_budget_exhausted(budget, 0) || !counts_right(problem, ranks))
        return;
    rp_arena arena = {0};
    budget->ticks += rp_resegment(problem, plan->rules ? plan->rules->least : 1,
                                  plan->rules ? plan->rules->most : problem->items, ranks, &arena);
    rp_allocated(budget, &arena);
    rp_release(&arena);
}

static bool meets_rules(rp_budget *budget, const int32_t *ranks) {
    const rp_problem *problem = budget->problem;
    rp_arena arena = {0};
    int32_t *sizes = rp_take_raw(&arena, (size_t)problem->items + 1, sizeof *sizes);
    const bool met =
        rp_allocated(budget, &arena) &&
        rp_broken_rule(problem, ranks, rp_bucket_count(problem->items, ranks), sizes) == RP_ALLOWED;
    rp_release(&arena);
    budget->ticks += problem->items + rp_rule_ticks(&problem->rules);
    return met;
}

static bool search_by_rules(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks,
                            int64_t patience) {
    const rp_problem *problem = budget->problem;
    // The free walks are far quicker, and often end near a good feasible ranking.
    const bool freely = patience > 0 && rp_draw(budget, 4) == 0;
    if (freely && counts_right(problem, ranks))
        search_freely(plan, budget, ranks, patience, 1);
    if (problem->rules.size_count > 0 && (freely || rp_draw(budget, 2)))
        rp_redivide(plan, budget, ranks);
    fit_sizes(plan, budget, ranks);
    // Single moves meet pins more cheaply, but with many pins too slowly for a first ranking.
    if (problem->rules.pair_count > 0 || plan->search->best_cost == RP_NO_COST)
        rp_repair_pairs(plan, budget, ranks);
    const bool fixed = problem->rules.min_buckets == problem->rules.max_buckets;
    if (!(fixed && plan->few_buckets && meets_rules(budget, ranks)) &&
        !rp_search_under_rules(budget, plan->rules, ranks, plan->few_buckets ? 0 : 24 * patience))
        return false;
    if (rp_bucket_count(problem->items, ranks) <= MOST_LABELS)
        rp_search_few_buckets(budget, plan->rules, ranks, 10 * patience);
    return true;
}

int64_t rp_improve(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks, int64_t patience) {
    bool feasible = true;
    if (plan->rules) {
        feasible = search_by_rules(plan, budget, ranks, patience);
    } else {
        if (!plan->margin && rp_draw(budget, 4) > 0) {
            search_freely(plan, budget, ranks, 0, 1);
            rp_redivide(plan, budget, ranks);
        }
        search_freely(plan, budget, ranks, patience, 1);
    }
    if (plan->search->check)
        feasible = rp_search_under_checks(budget, ranks, patience);
    budget->ticks += rp_scoring_ticks(budget->problem);
    return feasible ? rp_cost(budget->problem, ranks) : RP_NO_COST;
}

static void segment_borda(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks) {
    const rp_problem *problem = budget->problem;
    const int64_t items = problem->items;
    const int32_t least = plan->margin ? problem->items : problem->rules.min_buckets;
    const int64_t allowed = rp_min(MOST_TICKS_TO_CUT, rp_max(budget->limit / 4, items * items));
    const int64_t ticks = rp_segment_in_time(plan->search, plan->borda, least,
                                             problem->rules.max_buckets, allowed, ranks);
    budget->out_of_memory = ticks < 0;
    budget->ticks += rp_max(ticks, 0);
}

// Returns whether the search is over.
static bool begin(rp_ils_plan *plan, int32_t *ranks) {
    rp_search *search = plan->search;
    rp_budget budget = rp_next_budget(plan, 1);
    budget.ticks = 2 * rp_scoring_ticks(search->problem);
    if (search->best_cost != RP_NO_COST)
        memcpy(ranks, search->best, (size_t)search->problem->items * sizeof *ranks);
    else
        segment_borda(plan, &budget, ranks);
    if (budget.out_of_memory)
        return rp_charge(&budget);
    if (plan->rules || search->check)
        return rp_hand_in(plan, &budget, ranks, rp_improve(plan, &budget, ranks, 0));
    search_freely(plan, &budget, ranks, 0, search->threads);
    return rp_hand_in(plan, &budget, ranks, RP_UNSCORED);
}

// Work that would not finish a few more descents is left unspent, unless a ranking is still wanted.
static bool worth_going_on(const rp_ils_plan *plan) {
    const rp_search *search = plan->search;
    const int64_t items = search->problem->items;
    return search->problem->rules.max_buckets > 1 &&
           (search->best_cost == RP_NO_COST ||
            plan->last_tick - search->ticks > 10 * items * items);
}

// The table pays while a sweep over its labels is much shorter than one over the items.
static bool has_few_buckets(const rp_problem *problem) {
    const int32_t most = problem->rules.max_buckets;
    return most < problem->items && most <= rp_min(MOST_LABELS, rp_max(12, problem->items / 8));
}

void rp_ils(rp_search *search, uint64_t seed, int64_t work) {
    const rp_problem *problem = search->problem;
    const rp_rules *rules = &problem->rules;
    const int32_t items = problem->items;
    work = rp_min(work, rp_ticks_left(search));
    if (rules->min_buckets > rules->max_buckets || search->best_cost <= search->bound ||
        (search->best_cost != RP_NO_COST && (work <= 0 || rp_spend(search, 0))))
        return;
    rp_arena arena = {0};
    rp_ils_plan plan = {.search = search, .random = rp_random(&seed) + (uint64_t)search->ticks};
    plan.last_tick = search->ticks + work;
    plan.few_buckets = has_few_buckets(problem);
    plan.borda = rp_take_raw(&arena, (size_t)items, sizeof *plan.borda);
    int32_t *ranks = rp_take_raw(&arena, (size_t)items, sizeof *ranks);
    if (rp_has_rules(rules))
        plan.rules = rp_index_rules(problem, &arena);
    if ((!(plan.rules || search->check) || rules->min_buckets == items) && !rp_expired(search))
        plan.margin = rp_margins(problem, &arena);
    arena.failed = arena.failed || !rp_borda_order(problem, plan.borda);
    if (!rp_out_of_memory(search, &arena) && !begin(&plan, ranks) && worth_going_on(&plan)) {
        if (items > LONGEST_BRED_ORDER && !plan.few_buckets && !plan.rules && !search->check)
            rp_improve_stretches(&plan, ranks);
        else
            rp_evolve(&plan, ranks);
    }
    rp_release(&arena);
}
