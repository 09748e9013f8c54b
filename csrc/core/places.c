#include "places.h"
#include "simd.h"

#include <string.h>

RP_INLINE void add_steps(const rp_problem *problem, const int32_t *ranks, int32_t buckets,
                         int32_t first, int64_t (*by_place)[RP_PLACES_BLOCK]) {
    const int32_t items = problem->items;
    const int64_t count = rp_min(RP_PLACES_BLOCK, items - first);
    // First the step from each place to the next, then their running sum.
    for (int32_t other = 0; other < items; other++) {
        const int64_t *lead = rp_row(problem->trail, items, other) + first;
        const int64_t *trail = rp_row(problem->lead, items, other) + first;
        int64_t *restrict into = by_place[2 * (size_t)ranks[other] - 1];
        int64_t *restrict past = by_place[2 * (size_t)ranks[other]];
        for (int64_t k = 0; k < count; k++) {
            into[k] -= lead[k];
            past[k] += trail[k];
        }
    }
    for (int32_t place = 1; place <= 2 * buckets; place++)
        for (int32_t k = 0; k < RP_PLACES_BLOCK; k++)
            by_place[place][k] += by_place[place - 1][k];
}

RP_SIMD_PATHS(add_steps, void,
              (const rp_problem *problem, const int32_t *ranks, int32_t buckets, int32_t first,
               int64_t (*by_place)[RP_PLACES_BLOCK]),
              add_steps(problem, ranks, buckets, first, by_place));

void rp_block_move_costs(const rp_problem *problem, const int32_t *ranks, int32_t buckets,
                         int32_t first, int64_t (*by_place)[RP_PLACES_BLOCK]) {
    memset(by_place, 0, (2 * (size_t)buckets + 1) * sizeof *by_place);
    add_steps_paths[problem->simd](problem, ranks, buckets, first, by_place);
}
