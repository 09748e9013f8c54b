// From scores to an order, and from an order to buckets.
#ifndef RP_ORDER_H
#define RP_ORDER_H

#include "rankplat.h"

// cffi begin
// Lists the items by their net margin over all others (the Borda order), best first.
// Both functions return 0 without memory.
int32_t rp_borda_order(const rp_problem *problem, int32_t *order);

// The cheapest way to cut `order` into min_buckets..max_buckets runs. Returns how many it made.
int32_t rp_cut_order(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
                     int32_t max_buckets, int32_t *ranks);
// cffi end

#endif
