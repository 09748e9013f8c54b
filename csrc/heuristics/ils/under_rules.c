// The walk for any rules: single moves on cost + price * violation. The price rises until the
// ranking is feasible, and rules that no single move can mend gain weight until others give way.
#include "core/order.h"
#include "parts.h"

#include <math.h>
#include <string.h>

enum { MOST_DEADLOCKS = 30 };
static const double UNPAYABLE = 0x1p58; // above every cost

typedef struct {
    rp_budget *budget;
    const rp_rule_index *index;
    int32_t items, buckets;
    int32_t *ranks, *ends, *visits;
    int32_t named; // so many items at the front of `visits` are singled out by some rule
    int32_t held;  // the kicked item, which must not go straight back, or -1
    int64_t *costs, *violations, *weights;
    int64_t cost; // less that of the first ranking
    double price, next_price;
    int32_t deadlocks;
} walk;

static void count_ends(walk *at) {
    at->buckets = rp_bucket_count(at->items, at->ranks);
    memset(at->ends, 0, ((size_t)at->buckets + 1) * sizeof *at->ends);
    for (int32_t item = 0; item < at->items; item++)
        at->ends[at->ranks[item]]++;
    for (int32_t bucket = 1; bucket <= at->buckets; bucket++)
        at->ends[bucket] += at->ends[bucket - 1];
}

// Takes the item out, prices its places, and returns the one that it had.
static int32_t lift(walk *at, int32_t item) {
    const int32_t rank = at->ranks[item], items = at->items;
    const int32_t alone = at->ends[rank] - at->ends[rank - 1] == 1;
    const int32_t buckets = at->buckets -= alone;
    int32_t *ranks = at->ranks, *ends = at->ends;
    ranks[item] = 0;
    for (int32_t other = 0; alone && other < items; other++)
        ranks[other] -= ranks[other] > rank;
    for (int32_t bucket = rank; bucket <= buckets; bucket++)
        ends[bucket] = ends[bucket + alone] - 1;
    rp_move_costs(at->budget->problem, ranks, buckets, item, at->costs);
    rp_budget_exhausted(at->budget, 2 * (int64_t)items + 3 * (int64_t)buckets +
                                        rp_violation_by_place(at->index, ranks, buckets, ends, item,
                                                              at->weights, at->violations));
    return 2 * rank - 1 - alone;
}

static void drop(walk *at, int32_t item, int32_t from, int32_t place) {
    const int32_t opens = place % 2 == 0;
    at->cost += at->costs[place] - at->costs[from];
    at->buckets = rp_move(at->items, at->ranks, at->buckets, item, place);
    for (int32_t bucket = at->buckets; bucket > place / 2; bucket--)
        at->ends[bucket] = at->ends[bucket - opens] + 1;
}

// The bucket count may leave its range only when nothing else has helped.
static bool keeps_count(const walk *at, int32_t own, int32_t place) {
    const rp_rules *rules = &at->budget->problem->rules;
    return at->deadlocks > 2 ||
           rp_excess(at->buckets + 1 - place % 2, rules->min_buckets, rules->max_buckets) <=
               rp_excess(at->buckets + 1 - own % 2, rules->min_buckets, rules->max_buckets);
}

// Also notes the least price at which some move would ease the violation.
static bool relocate(walk *at, int32_t item) {
    const int32_t own = lift(at, item);
    int32_t best = own;
    double least = 0;
    const int32_t step = keeps_count(at, own, own + 1) ? 1 : 2;
    for (int32_t place = own % step; place <= 2 * at->buckets; place += step) {
        const double cost = (double)(at->costs[place] - at->costs[own]);
        const double violation = (double)(at->violations[place] - at->violations[own]);
        if (cost + at->price * violation < least) {
            least = cost + at->price * violation;
            best = place;
        }
        if (violation < 0 && cost < -violation * at->next_price)
            at->next_price = cost / -violation;
    }
    drop(at, item, own, best);
    return best != own;
}

static void force(walk *at, int32_t item) {
    const int32_t own = lift(at, item), places = 2 * at->buckets + 1;
    const int32_t step = keeps_count(at, own, own + 1) ? 1 : 2;
    const int32_t reach = step * rp_draw_scale(at->budget, places / step + 1);
    int32_t place = own + (rp_draw(at->budget, 2) ? reach : -reach);
    if (place < 0 || place >= places)
        place = own % step + step * rp_draw(at->budget, (places - own % step + step - 1) / step);
    // Half of the kicks go where the item would be without the rules.
    for (int32_t other = rp_draw(at->budget, 2) ? own % step : places; other < places;
         other += step)
        if (at->costs[other] < rp_min(at->costs[own], at->costs[place]))
            place = other;
    drop(at, item, own, place);
}

static bool violationed(walk *at, int64_t step) {
    return rp_weigh_broken(at->index, at->ranks, at->buckets, at->ends, step, at->weights);
}

static bool sweep(walk *at, int32_t count) {
    bool moved = false;
    at->next_price = INFINITY;
    rp_shuffle(at->budget, at->visits, at->named);
    rp_shuffle(at->budget, at->visits + at->named, count - at->named);
    for (int32_t k = 0; k < count && !rp_budget_exhausted(at->budget, 0); k++)
        moved |= at->visits[k] != at->held && relocate(at, at->visits[k]);
    return moved;
}

// Returns whether it ended on a feasible ranking.
static bool settle(walk *at, double price) {
    at->price = price;
    for (int32_t k = 0; k < rp_weight_count(&at->budget->problem->rules); k++)
        at->weights[k] = 1;
    // Most repairs take only the items that the rules name, which is far quicker than a full sweep.
    bool everyone = !violationed(at, 0);
    for (at->deadlocks = 0;
         at->deadlocks < MOST_DEADLOCKS && !rp_budget_exhausted(at->budget, 20);) {
        const bool moved = sweep(at, everyone ? at->items : at->named);
        if (!violationed(at, 0)) {
            if (!moved && at->held < 0 && everyone)
                break;
            at->held = -1;
            at->price = UNPAYABLE;
            everyone = true;
        } else if (isfinite(at->next_price)) {
            at->price = fmin(UNPAYABLE, fmax(2 * at->price, at->next_price + 0.5));
        } else if (!everyone) {
            everyone = true;
        } else if (!moved) {
            violationed(at, ++at->deadlocks);
            at->held = at->deadlocks > 3 ? -1 : at->held;
            everyone = false;
        }
    }
    at->deadlocks = 0;
    return !violationed(at, 0);
}

static bool wander(walk *at, int32_t *kept, int64_t patience) {
    rp_budget *budget = at->budget;
    const size_t bytes = (size_t)at->items * sizeof *kept;
    count_ends(at);
    // With no ranking in hand, feasibility is urgent. Otherwise a low price finds cheaper repairs.
    const bool urgent = budget->search->best_cost == RP_NO_COST && patience == 0;
    bool feasible = settle(at, urgent || !violationed(at, 0) ? UNPAYABLE : 0);
    int64_t kept_cost = at->cost;
    memcpy(kept, at->ranks, bytes);
    for (const int64_t end = budget->ticks + patience;
         budget->ticks < end && !rp_budget_exhausted(budget, 0);) {
        for (int32_t kicks = rp_draw_scale(budget, 4); kicks > 0; kicks--)
            force(at, at->held = rp_draw(budget, at->items));
        if (settle(at, 0) && (!feasible || at->cost <= kept_cost)) {
            feasible = true;
            kept_cost = at->cost;
            memcpy(kept, at->ranks, bytes);
        } else if (feasible) {
            at->cost = kept_cost;
            memcpy(at->ranks, kept, bytes);
            count_ends(at);
        }
    }
    return feasible;
}

static void list_visits(walk *at) {
    const int32_t *pairs = at->index->pairs.starts, *counts = at->index->counts.starts;
    for (int32_t item = 0, end = at->items; item < at->items; item++) {
        const bool named = pairs[item + 1] > pairs[item] || counts[item + 1] > counts[item];
        at->visits[named ? at->named++ : --end] = item;
    }
}

bool rp_search_under_rules(rp_budget *budget, const rp_rule_index *rules, int32_t *ranks,
                           int64_t patience) {
    const size_t items = (size_t)budget->problem->items;
    rp_arena arena = {0};
    walk at = {
        .budget = budget, .index = rules, .items = (int32_t)items, .ranks = ranks, .held = -1};
    at.ends = rp_take(&arena, items + 2, sizeof *at.ends);
    at.visits = rp_take_raw(&arena, items, sizeof *at.visits);
    at.costs = rp_take_raw(&arena, 2 * items + 3, sizeof *at.costs);
    at.violations = rp_take_raw(&arena, 2 * items + 3, sizeof *at.violations);
    at.weights =
        rp_take(&arena, (size_t)rp_weight_count(&budget->problem->rules), sizeof *at.weights);
    int32_t *kept = rp_take_raw(&arena, items, sizeof *kept);
    bool feasible = false;
    if (rp_allocated(budget, &arena)) {
        list_visits(&at);
        feasible = wander(&at, kept, patience);
    }
    rp_release(&arena);
    return feasible;
}
