// The cost of every place for a block of items at once, which vectorises where one item does not.
#ifndef RP_PLACES_H
#define RP_PLACES_H

#include "common.h"
#include "include/rankplat.h"

enum { RP_PLACES_BLOCK = 64 };

// Like rp_move_costs on a complete ranking, less each item's cost in front of all others.
// by_place[place][k] is for item first + k, as far as there are items.
void rp_block_move_costs(const rp_problem *problem, const int32_t *ranks, int32_t buckets,
                         int32_t first, int64_t (*by_place)[RP_PLACES_BLOCK]);

#endif
