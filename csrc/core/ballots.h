// Judges' rankings, stored by what each judge ranked, and the sums over them.
#ifndef RP_BALLOTS_H
#define RP_BALLOTS_H

#include "include/rankplat.h"

// cffi begin
// What a judge says of the items that it left out: nothing; that each is behind every item that it
// ranked; or that too, and that they are tied with each other.
enum { RP_UNRANKED_IGNORE, RP_UNRANKED_BELOW, RP_UNRANKED_LAST };

// Judge k ranked entries[starts[k]..starts[k + 1]), best first, in buckets levels[...] from 1.
typedef struct {
    int32_t items, simd, unranked;
    int64_t judges;
    const int64_t *starts;
    const int32_t *entries, *levels;
} rp_ballots;

// Sorts each ballot by its values and numbers the buckets. Returns the first judge who lists an
// item twice, -1 if none does, or -2 without memory.
int64_t rp_sort_ballots(int32_t items, int64_t judges, const int64_t *starts, int32_t *entries,
                        const double *values, int32_t *levels);

// The sum of the weights, or -1 if one is negative or the sum passes `room`.
int64_t rp_total_weight(const int64_t *weights, int64_t judges, int64_t room);

// matrix[i][j] += each judge's weight times score[0, 1 or 2] for i ahead of, tied with or behind j.
// `matrix` holds only the rows first..end-1. Like the functions below, it returns 0 without memory.
int32_t rp_pair_matrix(const rp_ballots *ballots, const int64_t *weights, const int64_t *score,
                       int32_t first, int32_t end, int64_t *matrix);

// Each judge's Kemeny distance to a ranking, over the items that both place.
int32_t rp_distances(const rp_ballots *ballots, const int32_t *ranks, int64_t *distances);

// Marks the items that a judge of some weight compared. Among those items, totals[0] is the weight
// of the pairs that judges ranked and totals[1] that of the pairs that they did not tie.
void rp_ballot_totals(const rp_ballots *ballots, const int64_t *weights, uint8_t *compared,
                      int64_t *totals);

// Adds to judges[i] the counts of the ballots that compare item i with another. sets[i] becomes the
// first item that a chain of comparisons links to i.
void rp_ballot_coverage(const rp_ballots *ballots, const double *counts, double *judges,
                        int32_t *sets);

// Writes the transpose of `lead` and returns the sum over pairs of min(0, lead, trail).
int64_t rp_mirror(int32_t items, const int64_t *lead, int64_t *trail);
// cffi end

// How many pairs a judge compares by ranking `length` items.
static inline int64_t rp_pairs_compared(const rp_ballots *ballots, int64_t length) {
    const int64_t left_out = ballots->items - length;
    int64_t pairs = length * (length - 1) / 2;
    if (ballots->unranked != RP_UNRANKED_IGNORE)
        pairs += length * left_out;
    if (ballots->unranked == RP_UNRANKED_LAST)
        pairs += left_out * (left_out - 1) / 2;
    return pairs;
}

#endif
