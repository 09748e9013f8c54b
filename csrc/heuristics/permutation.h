// A ranking in many buckets, as a permutation with bucket boundaries.
#ifndef RP_PERMUTATION_H
#define RP_PERMUTATION_H

#include "core/budget.h"

typedef struct {
    rp_budget *budget;
    const int64_t *margin; // if set, the order is strict and costs are in the margins' units
    int32_t items, buckets;
    int32_t *order;
    bool *opens;  // whether a bucket begins at this position; true past the end
    int64_t cost; // less that of the first ranking
} rp_permutation;

// Positions first..end-1, which hold whole buckets. Moves inside it leave all other pairs alone.
typedef struct {
    int32_t first, end;
} rp_window;

// Which of several cheapest places an item takes.
enum rp_drift { RP_STAY, RP_DRIFT_UP, RP_DRIFT_DOWN };

// Moves the item at a position to its cheapest place in the window. Returns whether that gained.
bool rp_permutation_relocate(rp_permutation *line, rp_window window, int32_t position,
                             enum rp_drift drift);

// Moves it to the bucket at another position, or beside that bucket, as the bucket count allows.
void rp_permutation_force(rp_permutation *line, int32_t position, int32_t target);

// Marks every item that has a cheaper place. `scratch` holds 4 * (items + 8) values.
void rp_permutation_screen(const rp_permutation *line, int32_t threads, int64_t *scratch,
                           bool *improvable);

#endif
