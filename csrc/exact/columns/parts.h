// What the files of `columns` share. Items are known by their position in the order.
//
// Costs are those of the relaxation times `scale`, rounded down, less the multipliers' terms. With
//
//     margin[k][j] = lead[j][k] - lead[k][j]    and    both[k][j] = lead[j][k] + lead[k][j],
//
// a column's value, which is four times its cost less its prices, is the sum over its members j of
//
//     margin[below][j] - margin[above][j] - both[B][j] - rebate[j],
//
// where [X] sums over a set, and rebate[j] is four times j's price less the whole of both[.][j].
#ifndef RP_PARTS_OF_COLUMNS_H
#define RP_PARTS_OF_COLUMNS_H

#include "columns.h"
#include "core/budget.h"
#include "core/parallel.h"
#include "core/simd.h"

#include <math.h>

// Rows are padded to whole blocks. Without the pragma a block is unrolled and not vectorised.
enum { RP_LANES = 16 };
#define RP_EACH_LANE() _Pragma("GCC unroll 1") for (int32_t lane = 0; lane < RP_LANES; lane++)

typedef struct {
    int32_t lanes[RP_LANES];
} rp_block;

// No row of |margin| + |both| adds up to more, and no rebate is larger, so sums fit 32 bits.
enum { RP_WIDEST_ROW = 1 << 24 };

typedef struct {
    int32_t start, size;
    int64_t value; // without the prices
    bool kept;
} rp_column;

typedef struct {
    rp_column *columns;
    int16_t *members;
    uint64_t *keys;  // a hash set, to keep out duplicates
    int32_t *active; // the columns near enough to the cheapest to be optimised over
    int32_t count, room, member_count, member_room, active_count;
} rp_pool;

struct rp_columns {
    rp_search *search;
    rp_relaxation *lp;
    rp_arena arena;
    uint64_t random;
    int32_t items, stride, least_size, most_size;
    int32_t *order, *position;
    double scale;                       // a power of two
    int32_t *plain_margin, *plain_both; // without the multipliers
    int32_t *margin, *both, *margin_sums, *both_sums;
    bool ties_matter; // whether `both` has any entry
    double *prices;
    int32_t *rebates;
    int64_t *multipliers; // by row of the relaxation
    int32_t row_count;
    int32_t *leans;   // scratch for the calling thread
    int64_t constant; // four times the prices, and the multipliers' part
    rp_pool pool;
    bool valued_with_rows;
    int64_t cheapest; // the least value known

    // By the number of items above: no column that pricing must look at there has a lower value.
    int64_t *proved;
    int32_t next_above;
    int64_t trial_value, trial_bound; // the last trial to close the gap: what it assumed and found
};

RP_INLINE const int32_t *rp_lanes_row(const rp_columns *model, const int32_t *matrix, int32_t at) {
    return matrix + (size_t)at * (size_t)model->stride;
}

RP_INLINE void rp_add_lanes(int32_t *restrict sums, const int32_t *restrict row, int32_t count,
                            int32_t sign) {
    for (int32_t first = 0; first < count; first += RP_LANES)
        RP_EACH_LANE()
            sums[first + lane] += sign * row[first + lane];
}

RP_INLINE int64_t rp_column_ticks(const rp_columns *model, int32_t size) {
    return 20 + (size + 3) * model->stride / 32 + (model->ties_matter ? size * size / 4 : 0);
}

// A concession in the units of the relaxation, as a value.
RP_INLINE int64_t rp_conceded(const rp_columns *model, double concession) {
    return (int64_t)fmin(4 * model->scale * concession, 4.0 * RP_WIDEST_ROW * model->items);
}

// Writes margin[B] for each item, or 0 for a member.
RP_INLINE void rp_column_leans(const rp_columns *model, const int16_t *members, int32_t size,
                               int32_t *leans) {
    for (int32_t k = 0; k < model->stride; k++)
        leans[k] = 0;
    for (int32_t at = 0; at < size; at++)
        rp_add_lanes(leans, rp_lanes_row(model, model->margin, members[at]), model->stride, 1);
    for (int32_t at = 0; at < size; at++)
        leans[members[at]] = 0;
}

// model.c
// Takes multipliers for the rows of the relaxation, and the prices. Returns false without memory.
bool rp_set_duals(rp_columns *model, const double *duals);
// The part of a column's value, without prices, that does not depend on the sides.
int64_t rp_inner_value(const rp_columns *model, const int16_t *members, int32_t size);
// A column's value without prices, with each other item on its cheaper side. `leans` gets
// margin[B], or 0 for a member.
int64_t rp_column_value(const rp_columns *model, const int16_t *members, int32_t size,
                        int32_t *leans);
int64_t rp_column_prices(const rp_columns *model, const int16_t *members, int32_t size);
// The least that the values of a ranking's columns add up to, if none is below `least`.
int64_t rp_least_total(const rp_columns *model, int64_t least);
// The cost that a total of values proves, rounded up.
int64_t rp_cost_of_total(const rp_columns *model, int64_t total);

// pool.c. Returns whether the column is new.
bool rp_pool_add(rp_columns *model, const int16_t *members, int32_t size);
// Values the whole pool anew, finds the cheapest, and keeps those up to `dearest` active.
void rp_pool_review(rp_columns *model, int64_t dearest);
void rp_pool_close(rp_pool *pool);

// sorting.c. `blocks` needs room for `count` rounded up to a multiple of 16.
void rp_sort_blocks(int32_t simd, rp_block *blocks, int32_t count);

// pricing.c
// The least value of any column, as far as pricing has proved it.
int64_t rp_proved_value(const rp_columns *model);

#endif
