// Independent runs of a heuristic from random rankings.
#ifndef RP_RESTARTS_H
#define RP_RESTARTS_H

#include "core/budget.h"

// Leaves a feasible ranking, however soon the budget ends, and returns its cost.
typedef int64_t rp_restart(rp_budget *budget, const void *settings, int32_t *ranks,
                           rp_arena *arena);

void rp_run_restarts(rp_search *search, uint64_t seed, int64_t restarts, rp_restart *run,
                     const void *settings);

// Uniform labels up to the largest bucket count, or a random strict order if that is allowed.
// Both take scratch for 2 * items + 1 values.
void rp_draw_ranking(rp_budget *budget, int32_t *ranks, int32_t *scratch);

// Makes a ranking of labels in 1..max_buckets. While too few are in use, a random empty one takes a
// random item that is not alone.
void rp_fill_buckets(rp_budget *budget, int32_t *ranks, int32_t *scratch);

#endif
