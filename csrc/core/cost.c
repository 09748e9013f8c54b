#include "simd.h"

#include <string.h>

RP_INLINE int64_t cost(const rp_problem *problem, const int32_t *ranks) {
    const int32_t items = problem->items;
    int64_t total = problem->all_tied;
    for (int32_t i = 0; i < items; i++) {
        const int64_t *lead = rp_row(problem->lead, items, i);
        const int32_t own = ranks[i];
        for (int32_t j = 0; j < items; j++)
            total += lead[j] & -(int64_t)(own < ranks[j]);
    }
    return total;
}

RP_INLINE int64_t penalty(const rp_problem *problem, const int32_t *ranks) {
    const int32_t items = problem->items;
    int64_t total = 0;
    for (int32_t i = 0; i < items; i++) {
        const int64_t *lead = rp_row(problem->lead, items, i);
        const int64_t *trail = rp_row(problem->trail, items, i);
        const int32_t own = ranks[i];
        for (int32_t j = 0; own && j < i; j++) {
            const int64_t chosen =
                (lead[j] & -(int64_t)(own < ranks[j])) + (trail[j] & -(int64_t)(own > ranks[j]));
            total += (chosen - rp_min(0, rp_min(lead[j], trail[j]))) & -(int64_t)(ranks[j] != 0);
        }
    }
    return total;
}

RP_SIMD_PATHS(cost, int64_t, (const rp_problem *problem, const int32_t *ranks),
              return cost(problem, ranks));
RP_SIMD_PATHS(penalty, int64_t, (const rp_problem *problem, const int32_t *ranks),
              return penalty(problem, ranks));

int64_t rp_cost(const rp_problem *problem, const int32_t *ranks) {
    return cost_paths[problem->simd](problem, ranks);
}

int64_t rp_penalty(const rp_problem *problem, const int32_t *ranks) {
    return penalty_paths[problem->simd](problem, ranks);
}

void rp_costs(const rp_problem *problem, const int32_t *rankings, int64_t count, int64_t *costs) {
    for (int64_t k = 0; k < count; k++)
        costs[k] = rp_cost(problem, rankings + k * problem->items);
}

void rp_penalties(const rp_problem *problem, const int32_t *rankings, int64_t count,
                  int64_t *penalties) {
    for (int64_t k = 0; k < count; k++)
        penalties[k] = rp_penalty(problem, rankings + k * problem->items);
}

void rp_move_costs(const rp_problem *problem, const int32_t *ranks, int32_t buckets, int32_t item,
                   int64_t *by_place) {
    const int64_t *lead = rp_row(problem->lead, problem->items, item);
    const int64_t *trail = rp_row(problem->trail, problem->items, item);
    memset(by_place, 0, (2 * (size_t)buckets + 1) * sizeof *by_place);
    // First the step from each place to the next, then their running sum.
    int64_t at_front = 0;
    for (int32_t j = 0; j < problem->items; j++) {
        if (ranks[j] == 0)
            continue;
        at_front += lead[j] - rp_min(0, rp_min(lead[j], trail[j]));
        by_place[2 * (size_t)ranks[j] - 1] -= lead[j];
        by_place[2 * (size_t)ranks[j]] += trail[j];
    }
    by_place[0] = at_front;
    for (int32_t place = 1; place <= 2 * buckets; place++)
        by_place[place] += by_place[place - 1];
}

int32_t rp_move(int32_t items, int32_t *ranks, int32_t buckets, int32_t item, int32_t place) {
    const int32_t target = place / 2 + 1;
    if (place % 2 == 0) {
        for (int32_t j = 0; j < items; j++)
            ranks[j] += ranks[j] >= target;
        buckets++;
    }
    const int32_t left = ranks[item];
    ranks[item] = target;
    int32_t remaining = 0;
    for (int32_t j = 0; j < items; j++)
        remaining += ranks[j] == left;
    if (left == 0 || remaining > 0)
        return buckets;
    for (int32_t j = 0; j < items; j++)
        ranks[j] -= ranks[j] > left;
    return buckets - 1;
}
