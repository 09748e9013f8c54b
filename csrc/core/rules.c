#include "rules.h"

#include <string.h>

static int32_t broken_pair(const rp_rules *rules, const int32_t *ranks) {
    for (const rp_pair_rule *rule = rules->pairs; rule < rules->pairs + rules->pair_count; rule++)
        if (ranks[rule->item] && ranks[rule->other] &&
            !(rule->allowed & rp_relation_of(ranks[rule->item], ranks[rule->other])))
            return rule->source;
    return RP_ALLOWED;
}

static int32_t broken_size(const rp_rules *rules, const int32_t *sizes, int32_t buckets) {
    for (const rp_size_rule *rule = rules->sizes; rule < rules->sizes + rules->size_count; rule++) {
        int64_t missing = rp_max(0, rules->min_buckets - buckets) * rule->least;
        for (int32_t bucket = 1; bucket <= buckets; bucket++) {
            if (sizes[bucket] > rule->most)
                return rule->source;
            missing += rp_max(0, rule->least - sizes[bucket]);
        }
        if (missing > sizes[0])
            return rule->source;
    }
    return RP_ALLOWED;
}

// ends[k] is the number of items in buckets 1..k, and the unplaced ones.
static int32_t items_in(const int32_t *ends, int32_t buckets, int32_t first, int32_t last) {
    first = (int32_t)rp_max(first, 1);
    last = (int32_t)rp_min(last, buckets);
    return first > last ? 0 : ends[last] - ends[first - 1];
}

// Each of up to `growth` new buckets may push a bucket one further from the top or the bottom.
static bool count_can_hold(const rp_problem *problem, int32_t index, const int32_t *ranks,
                           const int32_t *ends, int32_t buckets, int32_t growth) {
    const rp_rules *rules = &problem->rules;
    const rp_count_rule *rule = &rules->counts[index];
    const int32_t first = rp_rule_bucket(rule->first, buckets);
    const int32_t last = rp_rule_bucket(rule->last, buckets);
    const int32_t sure_first = first + (rule->first < 0 ? growth : 0);
    const int32_t sure_last = last - (rule->last > 0 ? growth : 0);
    const int32_t maybe_first = first - (rule->first > 0 ? growth : 0);
    const int32_t maybe_last = last + (rule->last < 0 ? growth : 0);
    int32_t sure = 0, possible = 0;
    if (rp_counts_all(problem, index)) {
        sure = items_in(ends, buckets, sure_first, sure_last);
        possible = ends[0] + items_in(ends, buckets, maybe_first, maybe_last);
    }
    const int32_t *starts = rp_list_starts(rules) + index;
    for (int32_t at = starts[0]; at < starts[1]; at++) {
        const int32_t rank = ranks[rp_listed(rules)[at]];
        sure += rank && sure_first <= rank && rank <= sure_last;
        possible += !rank || (maybe_first <= rank && rank <= maybe_last);
    }
    return sure <= rule->most && possible >= rule->least;
}

int32_t rp_broken_rule(const rp_problem *problem, const int32_t *ranks, int32_t buckets,
                       int32_t *sizes) {
    const rp_rules *rules = &problem->rules;
    if (buckets > rules->max_buckets)
        return rules->max_buckets_source;
    memset(sizes, 0, ((size_t)buckets + 1) * sizeof *sizes);
    for (int32_t item = 0; item < problem->items; item++)
        sizes[ranks[item]]++;
    if (buckets + sizes[0] < rules->min_buckets)
        return rules->min_buckets_source;
    int32_t broken = broken_pair(rules, ranks);
    if (broken == RP_ALLOWED)
        broken = broken_size(rules, sizes, buckets);
    const int32_t growth = (int32_t)rp_min(sizes[0], rules->max_buckets - buckets);
    int32_t *ends = sizes;
    for (int32_t bucket = 1; rules->count_count && bucket <= buckets; bucket++)
        ends[bucket] += ends[bucket - 1];
    for (int32_t index = 0; index < rules->count_count && broken == RP_ALLOWED; index++)
        if (!count_can_hold(problem, index, ranks, ends, buckets, growth))
            broken = rules->counts[index].source;
    return broken;
}
