// The problem and the scoring kernels: all that a solver written in C needs.
//
// A ranking is one int32 for each item: its bucket, from 1 (best). In a partial ranking, 0 marks an
// item that is not placed yet. Costs are exact integers whose absolute sum stays below 2^56.
#ifndef RANKPLAT_H
#define RANKPLAT_H

#include <stdint.h>

// Above every cost. As a lower bound, it says that no ranking is feasible.
#define RP_NO_COST (INT64_C(1) << 62)

// cffi begin
enum rp_simd { RP_BASELINE, RP_AVX2, RP_AVX512 };
enum rp_relation { RP_AHEAD = 1, RP_TIED = 2, RP_BEHIND = 4 };

// In each rule, `source` is the index of the constraint that it came from.

// `item` stands to `other` in one of the relations whose bits are set in `allowed`.
typedef struct {
    int32_t source, item, other, allowed;
} rp_pair_rule;

// Buckets first..last together hold least..most members of a group. Bucket -1 is the last one.
typedef struct {
    int32_t source, first, last, least, most;
} rp_count_rule;

// Every bucket holds least..most items.
typedef struct {
    int32_t source, least, most;
} rp_size_rule;

typedef struct {
    int32_t min_buckets, max_buckets;
    int32_t min_buckets_source, max_buckets_source;
    int32_t pair_count, count_count, size_count;
    const rp_pair_rule *pairs;
    const rp_count_rule *counts;
    const uint8_t *members; // count_count x items: the group of each count rule
    const rp_size_rule *sizes;
} rp_rules;

// The cost of a ranking is all_tied plus lead[i][j] for every i strictly ahead of j.
typedef struct {
    int32_t items;
    int32_t simd;
    const int64_t *lead;  // items x items: the cost of i ahead of j, less the cost of their tie
    const int64_t *trail; // its transpose, so that both directions of an item are rows
    int64_t all_tied;
    int64_t floor; // every pair at its cheapest; penalty = cost - floor
    rp_rules rules;
} rp_problem;

// The widest rp_simd that this processor runs.
int32_t rp_widest_simd(void);

// The cost of a complete ranking.
int64_t rp_cost(const rp_problem *problem, const int32_t *ranks);
void rp_costs(const rp_problem *problem, const int32_t *rankings, int64_t count, int64_t *costs);

// The penalty of the pairs that are placed. It never falls as more items are placed.
int64_t rp_penalty(const rp_problem *problem, const int32_t *ranks);
void rp_penalties(const rp_problem *problem, const int32_t *rankings, int64_t count,
                  int64_t *penalties);

// The penalty between `item` and the other placed items, for each of its 2 * buckets + 1 places.
// Place 2k - 1 is in bucket k; place 2k is a new bucket straight after bucket k.
void rp_move_costs(const rp_problem *problem, const int32_t *ranks, int32_t buckets, int32_t item,
                   int64_t *by_place);

// Puts `item` in that place, closes the bucket that it emptied, and returns the bucket count.
int32_t rp_move(int32_t items, int32_t *ranks, int32_t buckets, int32_t item, int32_t place);
// cffi end

#endif
