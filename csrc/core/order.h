// From scores to an order, and from an order to buckets.
#ifndef RP_ORDER_H
#define RP_ORDER_H

#include "common.h"
#include "search.h"

// cffi begin
// Lists the items by their net margin over all others (the Borda order), best first.
// Both functions return 0 without memory.
int32_t rp_borda_order(const rp_problem *problem, int32_t *order);

// The cheapest way to segment `order` into min_buckets..max_buckets runs. Returns how many it made.
int32_t rp_segment_order(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
                         int32_t max_buckets, int32_t *ranks);

// rp_segment_order, if that takes at most `allowed` ticks and fits the search's time. Otherwise it
// segments greedily or, with no time for that, evenly. Returns its ticks, or -1 without memory.
int64_t rp_segment_in_time(const rp_search *search, const int32_t *order, int32_t min_buckets,
                           int32_t max_buckets, int64_t allowed, int32_t *ranks);
// cffi end

// Orders the items of each bucket, then makes new runs of shortest..longest items, with each
// boundary near its old place. The bucket count must be allowed, and stays so. Returns its ticks.
int64_t rp_resegment(const rp_problem *problem, int32_t shortest, int32_t longest, int32_t *ranks,
                     rp_arena *arena);

// Segments `order` into runs of nearly equal length, without a look at the costs.
void rp_segment_evenly(int32_t items, const int32_t *order, int32_t buckets, int32_t *ranks);

int32_t rp_bucket_count(int32_t items, const int32_t *ranks);

// Renumbers labels in 1..labels as buckets 1..b and returns b. `scratch` holds labels + 1 values.
int32_t rp_close_gaps(int32_t items, int32_t *ranks, int32_t labels, int32_t *scratch);

// Lists the items by rank. Tied items keep their order in `among`, or that of their numbers if it
// is NULL. Afterwards ends[k] is the position after bucket k; it needs room for items + 2 values.
void rp_order_by_rank(int32_t items, const int32_t *ranks, const int32_t *among, int32_t *order,
                      int32_t *ends);

#endif
