// The exact searches. Each returns when it has a proof or rp_spend tells it to.
#ifndef RP_EXACT_H
#define RP_EXACT_H

#include "core/search.h"

// cffi begin
enum { RP_SUBSETS_MAX_ITEMS = 20 };

void rp_bb(rp_search *search);

// Returns 0, with at most an incumbent, if its tables would not fit in `memory` bytes.
int32_t rp_dolls(rp_search *search, uint64_t seed, int64_t memory);

// Honours every rule, but does nothing where the host has a check of its own.
void rp_subsets(rp_search *search);
// cffi end

#endif
