// Pair rules and pins are difference constraints on bucket labels, so they can be met directly.
#include "core/order.h"
#include "parts.h"

enum { URGENT_PASSES = 50 };

// Moves labels down the ranking (way 1) or up it (way -1) until the rules that order a pair hold.
// Returns false if a label leaves 1..count, or the budget ends first.
static bool push(rp_budget *budget, int32_t *labels, int32_t count, int32_t way) {
    const rp_rules *rules = &budget->problem->rules;
    const int32_t onward = way > 0 ? RP_BEHIND : RP_AHEAD, back = RP_AHEAD + RP_BEHIND - onward;
    int32_t passes = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (int32_t k = 0; k < 2 * rules->pair_count; k++) {
            const rp_pair_rule *rule = &rules->pairs[k / 2];
            const int32_t from = k % 2 ? rule->other : rule->item;
            const int32_t to = k % 2 ? rule->item : rule->other;
            const int32_t label = labels[from] + (rule->allowed & RP_TIED ? 0 : way);
            if (rule->allowed & (k % 2 ? back : onward) || way * (label - labels[to]) <= 0)
                continue;
            if (label < 1 || label > count)
                return false;
            labels[to] = label;
            moved = true;
        }
        // A first ranking is worth a few more passes, however late it is.
        const bool urgent = budget->search->best_cost == RP_NO_COST && passes++ < URGENT_PASSES;
        if (rp_budget_exhausted(budget, 4 * (int64_t)rules->pair_count) && !urgent)
            return false;
    }
    return true;
}

// Clamps the labels of each group that must lie wholly within a span of buckets.
static void pin(rp_budget *budget, int32_t *labels, int32_t count) {
    const rp_rules *rules = &budget->problem->rules;
    for (int32_t rule = 0; rule < rules->count_count; rule++) {
        const int32_t *group = rp_list_starts(rules) + rule;
        const int32_t first = rp_rule_bucket(rules->counts[rule].first, count);
        const int32_t last = rp_rule_bucket(rules->counts[rule].last, count);
        if (rules->counts[rule].least < group[1] - group[0] || first > count || last < 1)
            continue;
        for (int32_t k = group[0]; k < group[1]; k++) {
            int32_t *label = labels + rp_listed(rules)[k];
            *label = (int32_t)rp_max(first, rp_min(last, *label));
        }
    }
}

// No solution has a label above those of the greatest one, so pushing from below it stays in range.
static bool fit_labels(rp_budget *budget, const int32_t *ranks, int32_t *labels, int32_t count) {
    const int32_t items = budget->problem->items;
    for (int32_t item = 0; item < items; item++)
        labels[item] = count;
    pin(budget, labels, count);
    if (!push(budget, labels, count, -1))
        return false;
    for (int32_t item = 0; item < items; item++)
        labels[item] = (int32_t)rp_min(labels[item], ranks[item]);
    pin(budget, labels, count);
    return push(budget, labels, count, 1);
}

void rp_repair_pairs(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks) {
    const rp_rules *rules = &budget->problem->rules;
    const int32_t items = budget->problem->items;
    rp_arena arena = {0};
    int32_t *labels = rp_take_raw(&arena, (size_t)items, sizeof *labels);
    int32_t *order = rp_take_raw(&arena, (size_t)items, sizeof *order);
    int32_t *ends = rp_take_raw(&arena, (size_t)items + 2, sizeof *ends);
    if (rp_allocated(budget, &arena) &&
        (fit_labels(budget, ranks, labels, rp_bucket_count(items, ranks)) ||
         fit_labels(budget, ranks, labels, rules->max_buckets))) {
        rp_order_by_rank(items, labels, plan->borda, order, ends);
        for (int32_t at = 0, bucket = 0; at < items; at++) {
            bucket +=
                !at || rules->min_buckets == items || labels[order[at]] != labels[order[at - 1]];
            ranks[order[at]] = bucket;
        }
    }
    rp_release(&arena);
}
