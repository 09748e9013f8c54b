// A lower bound made of whole buckets.
//
// A column is a bucket B, with every other item either above or below it. It costs half of `lead`
// over the pairs with one item in B, so a ranking's b columns add up to its cost less `all_tied`.
// For any item prices u, therefore,
//
//     cost  =  all_tied  +  sum of u  +  sum over its columns of (column's cost - u(B)),
//
// and each of those b terms is at least the least one of all, which pricing finds. Rows of a
// relaxation, such as triangles, enter with multipliers of 0 or more that only change `lead`.
// Floating point proposes prices and multipliers. They are then rounded, and all else is integers.
#ifndef RP_COLUMNS_H
#define RP_COLUMNS_H

#include "exact/cuts/cuts.h"

// cffi begin
typedef struct rp_columns rp_columns;

// `lp` holds the rows and their multipliers, and must outlive the result. `order` lists the items
// so that those which may share a bucket stand near each other. Returns NULL without memory.
rp_columns *rp_columns_open(rp_search *search, rp_relaxation *lp, const int32_t *order,
                            uint64_t seed);
void rp_columns_close(rp_columns *columns);

// Adds the buckets of a ranking to the pool of columns.
void rp_columns_add_ranking(rp_search *search, rp_columns *columns, const int32_t *ranks);

// Moves the prices and multipliers towards the best bound over the pool, with the least column
// softened by a temperature. Writes the pair relations that this implies to the point of `lp`.
// Temperatures and gains are in the units of `lp`.
void rp_columns_optimise(rp_search *search, rp_columns *columns, double temperature,
                         int32_t iterations, int32_t with_point);

typedef struct {
    double estimate; // the bound, if no column is cheaper than those in the pool
    double miss;     // by how much the cheapest column found beats those that were optimised over
} rp_generation;

// Looks for cheap columns by annealing, `steps` moves from each of `starts` columns.
rp_generation rp_columns_generate(rp_search *search, rp_columns *columns, double temperature,
                                  int32_t starts, int32_t steps, double heat);

typedef struct {
    int32_t left, cut_short; // the tasks still to do, and those of this call that did not end
    double miss;             // by how much a new column beats the pool
    int64_t bound;           // on the cost; the floor until every task has ended once
} rp_pricing;

// Exact pricing, for columns that beat the pool by more than `concession`. A task takes the columns
// with one of `width` numbers of items above them. It runs the next `tasks` of those that are left
// since the prices changed, for at most `allowance` ticks each.
rp_pricing rp_columns_price(rp_search *search, rp_columns *columns, double concession,
                            int32_t width, int32_t tasks, int64_t allowance);

// Once pricing is done: searches the rankings that cost less than `target`, with at most `memory`
// bytes, and offers the best. Returns a bound, or -RP_NO_COST if it ran out of memory or work.
// With an `assumed` concession of 0 or more it is a trial, which needs no pricing and proves
// nothing.
int64_t rp_columns_close_gap(rp_search *search, rp_columns *columns, int64_t target, int64_t work,
                             int64_t memory, double assumed);
// cffi end

#endif
