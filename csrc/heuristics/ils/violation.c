#include "violation.h"

#include <string.h>

// Lists are built in two passes: the first, before `values` exists, only counts.
static void append(rp_lists *lists, int32_t list, int32_t value) {
    if (lists->values)
        lists->values[lists->starts[list + 1]++] = value;
    else
        lists->starts[list + 2]++;
}

static void make_room(rp_lists *lists, int32_t count, rp_arena *arena) {
    for (int32_t list = 0; list < count; list++)
        lists->starts[list + 2] += lists->starts[list + 1];
    lists->values = rp_take_raw(arena, (size_t)lists->starts[count + 1], sizeof *lists->values);
}

static bool bounds_one_size(const rp_rule_index *index, int32_t rule) {
    const rp_count_rule *count = &index->problem->rules.counts[rule];
    return count->first == count->last && rp_counts_all(index->problem, rule);
}

static void list_rules(rp_rule_index *index) {
    const rp_problem *problem = index->problem;
    for (int32_t rule = 0; rule < problem->rules.pair_count; rule++) {
        append(&index->pairs, problem->rules.pairs[rule].item, rule);
        append(&index->pairs, problem->rules.pairs[rule].other, rule);
    }
    for (int32_t rule = 0; rule < problem->rules.count_count; rule++) {
        const int32_t *starts = rp_list_starts(&problem->rules) + rule;
        for (int32_t at = starts[0]; at < starts[1]; at++)
            append(&index->counts, rp_listed(&problem->rules)[at], rule);
        if (rp_counts_all(problem, rule) && !bounds_one_size(index, rule))
            for (int32_t item = 0; item < problem->items; item++)
                append(&index->counts, item, rule);
    }
}

rp_rule_index *rp_index_rules(const rp_problem *problem, rp_arena *arena) {
    const rp_rules *rules = &problem->rules;
    rp_rule_index *index = rp_take(arena, 1, sizeof *index);
    if (!index)
        return NULL;
    *index = (rp_rule_index){.problem = problem, .least = 1, .most = problem->items};
    for (int32_t rule = 0; rule < rules->size_count; rule++) {
        index->least = (int32_t)rp_max(index->least, rules->sizes[rule].least);
        index->most = (int32_t)rp_min(index->most, rules->sizes[rule].most);
    }
    index->pairs.starts = rp_take(arena, (size_t)problem->items + 2, sizeof(int32_t));
    index->counts.starts = rp_take(arena, (size_t)problem->items + 2, sizeof(int32_t));
    if (arena->failed)
        return NULL;
    list_rules(index);
    make_room(&index->pairs, problem->items, arena);
    make_room(&index->counts, problem->items, arena);
    if (arena->failed)
        return NULL;
    list_rules(index);
    return index;
}

void rp_size_bounds(const rp_rule_index *index, int32_t buckets, int32_t *least, int32_t *most) {
    const rp_rules *rules = &index->problem->rules;
    for (int32_t bucket = 1; bucket <= buckets; bucket++) {
        least[bucket] = index->least;
        most[bucket] = index->most;
    }
    for (int32_t rule = 0; rule < rules->count_count; rule++) {
        const int32_t bucket = rp_rule_bucket(rules->counts[rule].first, buckets);
        if (bounds_one_size(index, rule) && 1 <= bucket && bucket <= buckets) {
            least[bucket] = (int32_t)rp_max(least[bucket], rules->counts[rule].least);
            most[bucket] = (int32_t)rp_min(most[bucket], rules->counts[rule].most);
        }
    }
}

typedef struct {
    const rp_rule_index *index;
    const int32_t *ranks, *ends;
    int32_t buckets;
} layout;

// How many members of a rule's group stand in buckets first..last, which need not exist.
static int32_t held(const layout *at, int32_t rule, int32_t first, int32_t last) {
    first = (int32_t)rp_max(first, 1);
    last = (int32_t)rp_min(last, at->buckets);
    if (first > last)
        return 0;
    if (rp_counts_all(at->index->problem, rule))
        return at->ends[last] - at->ends[first - 1];
    const rp_rules *rules = &at->index->problem->rules;
    int32_t count = 0;
    const int32_t *starts = rp_list_starts(rules) + rule, *listed = rp_listed(rules);
    for (int32_t k = starts[0]; k < starts[1]; k++)
        count += first <= at->ranks[listed[k]] && at->ranks[listed[k]] <= last;
    return count;
}

bool rp_weigh_broken(const rp_rule_index *index, const int32_t *ranks, int32_t buckets,
                     const int32_t *ends, int64_t step, int64_t *weights) {
    const rp_rules *rules = &index->problem->rules;
    const layout at = {index, ranks, ends, buckets};
    bool any = false;
    for (int32_t k = 0; k < rp_weight_count(rules); k++) {
        const int32_t rule = k - rules->pair_count;
        bool broken = false;
        if (rule < 0) {
            const rp_pair_rule *pair = &rules->pairs[k];
            broken = rp_breaks(pair, ranks[pair->item], ranks[pair->other]);
        } else if (rule < rules->count_count) {
            const rp_count_rule *count = &rules->counts[rule];
            broken = rp_excess(held(&at, rule, rp_rule_bucket(count->first, buckets),
                                    rp_rule_bucket(count->last, buckets)),
                               count->least, count->most);
        } else if (rule == rules->count_count) {
            for (int32_t bucket = 1; bucket <= buckets; bucket++)
                broken |= rp_excess(ends[bucket] - ends[bucket - 1], index->least, index->most) > 0;
        } else {
            broken = rp_excess(buckets, rules->min_buckets, rules->max_buckets);
        }
        weights[k] += step * broken;
        any |= broken;
    }
    return any;
}

// `steps` holds each place's difference from the place two before it, so that a run of buckets, or
// of the gaps between them, takes two writes. Bucket k is place 2k - 1 and the gap after it is 2k.
static void add_to_buckets(const layout *at, int64_t *steps, int64_t first, int64_t last,
                           int64_t amount) {
    first = rp_max(first, 1);
    last = rp_min(last, at->buckets);
    if (first <= last) {
        steps[2 * first - 1] += amount;
        steps[2 * last + 1] -= amount;
    }
}

static void add_to_gaps(const layout *at, int64_t *steps, int64_t first, int64_t last,
                        int64_t amount) {
    first = rp_max(first, 0);
    last = rp_min(last, at->buckets);
    if (first <= last) {
        steps[2 * first] += amount;
        steps[2 * last + 2] -= amount;
    }
}

static void add_pair(const layout *at, const rp_pair_rule *rule, int32_t item, int64_t weight,
                     int64_t *steps) {
    const bool first = rule->item == item;
    const int32_t other = at->ranks[first ? rule->other : rule->item];
    if (!(rule->allowed & (first ? RP_AHEAD : RP_BEHIND))) {
        add_to_buckets(at, steps, 1, other - 1, weight);
        add_to_gaps(at, steps, 0, other - 1, weight);
    }
    if (!(rule->allowed & RP_TIED))
        add_to_buckets(at, steps, other, other, weight);
    if (!(rule->allowed & (first ? RP_BEHIND : RP_AHEAD))) {
        add_to_buckets(at, steps, other + 1, at->buckets, weight);
        add_to_gaps(at, steps, other, at->buckets, weight);
    }
}

static int64_t count_excess(const layout *at, int32_t rule, int32_t first, int32_t last,
                            int32_t joining) {
    const rp_count_rule *count = &at->index->problem->rules.counts[rule];
    return rp_excess(held(at, rule, first, last) + joining, count->least, count->most);
}

static void add_count(const layout *at, int32_t rule, int32_t item, int64_t weight,
                      int64_t *steps) {
    const rp_count_rule *count = &at->index->problem->rules.counts[rule];
    const int32_t member = rp_rule_members(at->index->problem, rule)[item], buckets = at->buckets;
    int32_t first = rp_rule_bucket(count->first, buckets);
    int32_t last = rp_rule_bucket(count->last, buckets);
    const int64_t outside = weight * count_excess(at, rule, first, last, 0);
    add_to_buckets(at, steps, 1, buckets, outside);
    if (member)
        add_to_buckets(at, steps, first, last,
                       weight * count_excess(at, rule, first, last, 1) - outside);
    // A new bucket opens before the span, in it or after it, and pushes later buckets down by one.
    first = rp_rule_bucket(count->first, buckets + 1);
    last = (int32_t)rp_max(first - 1, rp_rule_bucket(count->last, buckets + 1));
    add_to_gaps(at, steps, 0, first - 2, weight * count_excess(at, rule, first - 1, last - 1, 0));
    add_to_gaps(at, steps, first - 1, last - 1,
                weight * count_excess(at, rule, first, last - 1, member));
    add_to_gaps(at, steps, last, buckets, weight * count_excess(at, rule, first, last, 0));
}

int64_t rp_violation_by_place(const rp_rule_index *index, const int32_t *ranks, int32_t buckets,
                              const int32_t *ends, int32_t item, const int64_t *weights,
                              int64_t *by_place) {
    const rp_rules *rules = &index->problem->rules;
    const layout at = {index, ranks, ends, buckets};
    const int32_t *pairs = index->pairs.starts + item;
    memset(by_place, 0, (2 * (size_t)buckets + 3) * sizeof *by_place);
    for (int32_t k = pairs[0]; k < pairs[1]; k++) {
        const int32_t rule = index->pairs.values[k];
        add_pair(&at, &rules->pairs[rule], item, weights[rule], by_place);
    }
    weights += rules->pair_count;
    for (int32_t rule = 0; rule < rules->count_count; rule++)
        add_count(&at, rule, item, weights[rule], by_place);
    const int64_t per_item = weights[rules->count_count],
                  per_bucket = weights[rules->count_count + 1];
    add_to_buckets(&at, by_place, 1, buckets,
                   per_bucket * rp_excess(buckets, rules->min_buckets, rules->max_buckets));
    add_to_gaps(&at, by_place, 0, buckets,
                per_bucket * rp_excess(buckets + 1, rules->min_buckets, rules->max_buckets) +
                    per_item * rp_excess(1, index->least, index->most));
    for (int32_t place = 2; place <= 2 * buckets; place++)
        by_place[place] += by_place[place - 2];
    for (int64_t bucket = 1; bucket <= buckets; bucket++) {
        const int32_t size = ends[bucket] - ends[bucket - 1];
        by_place[2 * bucket - 1] += per_item * (rp_excess(size + 1, index->least, index->most) -
                                                rp_excess(size, index->least, index->most));
    }
    return 20 + 2 * (int64_t)buckets + 5 * (int64_t)(pairs[1] - pairs[0]) +
           15 * (int64_t)rules->count_count + 2 * rp_listed_count(rules);
}
