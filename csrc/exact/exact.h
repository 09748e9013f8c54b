// The exact searches. Each returns when it has a proof or rp_spend tells it to.
#ifndef RP_EXACT_H
#define RP_EXACT_H

#include "core/search.h"

// cffi begin
enum { RP_SUBSETS_MAX_ITEMS = 20 };

void rp_bb(rp_search *search);

// Honours every rule, but does nothing where the host has a check of its own.
void rp_subsets(rp_search *search);
// cffi end

#endif
