// Tests of rankings against a problem's rules.
#ifndef RP_RULES_H
#define RP_RULES_H

#include "common.h"
#include "include/rankplat.h"

// Returned in place of a constraint's index when nothing is broken.
enum { RP_ALLOWED = -1 };

RP_INLINE int32_t rp_relation_of(int32_t rank, int32_t other_rank) {
    return rank < other_rank ? RP_AHEAD : rank == other_rank ? RP_TIED : RP_BEHIND;
}

// A count rule's `first` or `last` as a bucket number. It may lie outside 1..buckets.
RP_INLINE int32_t rp_rule_bucket(int32_t bucket, int32_t buckets) {
    return bucket < 0 ? buckets + 1 + bucket : bucket;
}

RP_INLINE const uint8_t *rp_rule_members(const rp_problem *problem, int32_t rule) {
    return problem->rules.members + (size_t)rule * (size_t)problem->items;
}

// Count rule k's group is also listed, at rp_listed()[starts[k]..starts[k + 1]), unless it is all
// the items. Both arrays follow the count rules in memory, which leaves the shipped structs as they
// are.
RP_INLINE const int32_t *rp_list_starts(const rp_rules *rules) {
    return (const int32_t *)(rules->counts + rules->count_count);
}

RP_INLINE const int32_t *rp_listed(const rp_rules *rules) {
    return rp_list_starts(rules) + rules->count_count + 1;
}

RP_INLINE bool rp_counts_all(const rp_problem *problem, int32_t rule) {
    const int32_t *starts = rp_list_starts(&problem->rules) + rule;
    return starts[0] == starts[1] && rp_rule_members(problem, rule)[0];
}

RP_INLINE int64_t rp_listed_count(const rp_rules *rules) {
    return rules->count_count ? rp_list_starts(rules)[rules->count_count] : 0;
}

// The work of testing one ranking against the pair and count rules.
RP_INLINE int64_t rp_rule_ticks(const rp_rules *rules) {
    return 2 * (rules->pair_count + rp_listed_count(rules)) + 5 * (int64_t)rules->count_count;
}

// Whether there is any rule beyond the bucket count.
RP_INLINE bool rp_has_rules(const rp_rules *rules) {
    return rules->pair_count + rules->count_count + rules->size_count > 0;
}

// The constraint that no completion of a ranking can meet, or RP_ALLOWED. The ranking uses each of
// the buckets 1..buckets, and unplaced items may join them or open new ones anywhere. On a complete
// ranking the answer is exact. `sizes` is scratch for buckets + 1 counts.
int32_t rp_broken_rule(const rp_problem *problem, const int32_t *ranks, int32_t buckets,
                       int32_t *sizes);

#endif
