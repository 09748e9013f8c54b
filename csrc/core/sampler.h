// Random bucket orders near a center, for simulation.
#ifndef RP_SAMPLER_H
#define RP_SAMPLER_H

#include <stdint.h>

// cffi begin
// A Metropolis sampler from `center` over the rankings with the same buckets 1..b that lie within
// Kemeny distance `radius` of it. It settles on odds of exp(-decay * distance). Writes where it
// stands after `steps` to `ranks`, and returns 0 for lack of memory.
int32_t rp_sample_near(int32_t items, int32_t buckets, const int32_t *center, double decay,
                       int64_t radius, int64_t steps, uint64_t seed, int32_t *ranks);
// cffi end

#endif
