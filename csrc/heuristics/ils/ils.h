#ifndef RP_ILS_H
#define RP_ILS_H

#include "core/search.h"

// cffi begin
// Improves on the incumbent for about `work` ticks, or until it meets the bound or a limit. With no
// rule beyond the bucket count it always offers a ranking, however little the work or the time.
void rp_ils(rp_search *search, uint64_t seed, int64_t work);

// rp_segment_order, if that takes at most `allowed` ticks and fits the search's time. Otherwise it
// cuts greedily or, with no time for that either, evenly. Returns its ticks, or -1 without memory.
int64_t rp_segment_in_time(const rp_search *search, const int32_t *order, int32_t min_buckets,
                           int32_t max_buckets, int64_t allowed, int32_t *ranks);
// cffi end

#endif
