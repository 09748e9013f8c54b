// The heuristics of D'Ambrosio et al. Of the rules they know only the bucket count.
#ifndef RP_PUBLISHED_H
#define RP_PUBLISHED_H

#include "core/search.h"

// cffi begin
typedef struct {
    int32_t population; // 4 or more
    int32_t patience;   // generations without gain
    double scale, crossover;
} rp_decor_settings;

void rp_quick(rp_search *search, uint64_t seed, int64_t restarts, int32_t passes);
void rp_decor(rp_search *search, uint64_t seed, int64_t restarts, rp_decor_settings settings);
// cffi end

#endif
