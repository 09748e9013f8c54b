#ifndef RP_SEARCH_BB_H
#define RP_SEARCH_BB_H

#include "search.h"

// cffi begin
void rp_bb(rp_search *search);
// cffi end

#endif
