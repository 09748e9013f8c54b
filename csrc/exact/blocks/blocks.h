// A bound for any number of items: the pairs are dealt into blocks, each solved exactly.
//
// Labels are bucket numbers from 0, and may stay unused. An item's margin for a label is what it
// costs to move it there alone, from a central ranking. Each pair keeps the part of its cost that
// such single moves do not explain, and takes a share of both items' margins. The pairs then add up
// to at most a ranking's cost less the centre's, and so do the optima of blocks that share no pair.
// That holds for any centre. Around a good one, each block's optimum is near 0.
//
// A block has a core, which is a short run of a sequence of the items, and every pair that joins
// the core to itself or to a later item. Once the core has labels, those leaves are independent.
#ifndef RP_BLOCKS_H
#define RP_BLOCKS_H

#include "core/search.h"

// cffi begin
enum { RP_BLOCK_LABELS = 32, RP_CORE_ITEMS = 64, RP_BLOCK_COST_BITS = 13 };

typedef struct {
    int32_t labels;
    int32_t up, down; // costs times 2^(up - down), rounded down, fit in RP_BLOCK_COST_BITS
    const int32_t *centre;
    int32_t *rates; // items x labels: the margin for each unit of the weight of an item's pairs
    const int32_t *sequence;
    int64_t total;     // after a pass, a bound on the scaled cost less that of tying everything
    int32_t shortened; // how many cores took too long
} rp_cover;

// Fills the rates of the items first..end-1, and adds their part of the centre's cost to the total.
void rp_rate_items(rp_search *search, rp_cover *cover, int32_t first, int32_t end);

// Adds the optima of the blocks whose cores hold the places first..end-1 of the sequence. A core
// that takes over `ticks` is shortened. Returns 0, with a useless total, if a limit cut that short.
int32_t rp_solve_blocks(rp_search *search, rp_cover *cover, int32_t first, int32_t end,
                        int32_t core_items, int64_t ticks);
// cffi end

#endif
