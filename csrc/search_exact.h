// The exact searches. Each returns when it has a proof or rp_spend tells it to.
#ifndef RP_SEARCH_EXACT_H
#define RP_SEARCH_EXACT_H

#include "search.h"

// cffi begin
enum { RP_SUBSETS_MAX_ITEMS = 20 };

void rp_bb(rp_search *search);

// Also returns, without a proof, if the next doll would take it past `memory` bytes.
void rp_dolls(rp_search *search, uint64_t seed, int64_t memory);

// Honours the bucket count, pair rules and size rules.
void rp_subsets(rp_search *search);
// cffi end

#endif
