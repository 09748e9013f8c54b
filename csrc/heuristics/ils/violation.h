// How far a complete ranking is from meeting the rules, and how each move would change that.
#ifndef RP_VIOLATION_H
#define RP_VIOLATION_H

#include "core/rules.h"

// The rules, arranged for looking them up by item. Each list k is values[starts[k]..starts[k + 1]).
typedef struct {
    int32_t *starts, *values;
} rp_lists;

typedef struct {
    const rp_problem *problem;
    int32_t least, most; // items in every bucket
    rp_lists pairs;      // each item's pair rules
    rp_lists counts;     // each item's count rules, but for those that bound one bucket's size
} rp_rule_index;

// A weight for each pair rule, then each count rule, then the sizes, then the bucket count.
RP_INLINE int32_t rp_weight_count(const rp_rules *rules) {
    return rules->pair_count + rules->count_count + 2;
}

RP_INLINE int32_t rp_excess(int32_t value, int32_t least, int32_t most) {
    return (value < least ? least - value : 0) + (value > most ? value - most : 0);
}

RP_INLINE bool rp_breaks(const rp_pair_rule *rule, int32_t rank, int32_t other_rank) {
    return !(rule->allowed & rp_relation_of(rank, other_rank));
}

// Returns NULL without memory.
rp_rule_index *rp_index_rules(const rp_problem *problem, rp_arena *arena);

// The sizes that buckets 1..buckets may have when there are that many.
void rp_size_bounds(const rp_rule_index *index, int32_t buckets, int32_t *least, int32_t *most);

// Raises the weight of each broken rule by `step`, and returns whether any is broken.
// ends[k] is the number of items in buckets 1..k.
bool rp_weigh_broken(const rp_rule_index *index, const int32_t *ranks, int32_t buckets,
                     const int32_t *ends, int64_t step, int64_t *weights);

// The weighted excess over all rules, up to a constant, for each place of the one unplaced item.
// `by_place` needs room for 2 * buckets + 3 values. Returns the ticks that it took.
int64_t rp_violation_by_place(const rp_rule_index *index, const int32_t *ranks, int32_t buckets,
                              const int32_t *ends, int32_t item, const int64_t *weights,
                              int64_t *by_place);

#endif
