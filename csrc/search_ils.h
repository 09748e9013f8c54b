#ifndef RP_SEARCH_ILS_H
#define RP_SEARCH_ILS_H

#include "search.h"

// cffi begin
// Improves on the incumbent for about `work` ticks, or until it meets the bound or a limit. With no
// rule beyond the bucket count it always offers a ranking, however little the work or the time.
void rp_ils(rp_search *search, uint64_t seed, int64_t work);
// cffi end

#endif
