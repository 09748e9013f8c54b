// A node of exact pricing: which items may yet stand above the bucket, in it, and below it.
#ifndef RP_LABELS_H
#define RP_LABELS_H

#include "parts.h"

// A domain has a bit for each label, and SUMMED once the item's last label is in the node's sums.
enum { ABOVE, INSIDE, BELOW, LABELS, TIES = LABELS, SUMS, SUMMED = 1 << LABELS };
enum { MAY_ABOVE = 1 << ABOVE, MAY_INSIDE = 1 << INSIDE, MAY_BELOW = 1 << BELOW, ANY = SUMMED - 1 };

// The items that still matter, with their costs packed together.
typedef struct {
    int32_t count, stride;
    const int32_t *items, *margin, *both, *margin_sums, *rebates;
} core;

typedef struct {
    int32_t least[LABELS], most[LABELS]; // how many of the open items take each label
    int32_t members;
    int32_t *domains;
    // Of `margin` over the items with each label, and of `both` over the members.
    int32_t *sums[SUMS];
} node;

typedef struct {
    rp_budget budget;
    const rp_columns *model;
    int64_t target; // only lower values are wanted
    int16_t *best, *members;
    int32_t best_size;
    int32_t *open[LABELS], open_counts[LABELS];
    rp_block *sorted;
    int32_t *lows[SUMS], *highs[SUMS], *other_ties; // what the open items can add to each sum
    int32_t *shares, *ordered, *pulls, *leans;
    int32_t *stack;
    size_t used, room;
    int64_t nodes;
} searcher;

// Takes labels away until no rule applies. Returns whether the node may hold a wanted column.
bool rp_narrow_labels(searcher *at, const core *view, node *here);

#endif
