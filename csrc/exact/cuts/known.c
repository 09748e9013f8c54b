// The incumbent as a point of the relaxation. A caller's own rows and fixings may cut it off, so
// each assertion speaks only of what one step changed.
#include "cuts.h"

static bool is_leader(const int32_t *ranks, const rp_relaxation *lp, int32_t item) {
    for (int32_t other = 0; other < lp->items; other++)
        if (ranks[other] == ranks[item] && lp->positions[other] < lp->positions[item])
            return false;
    return lp->positions[item] > 0;
}

// A strict relaxation breaks ties by index. Without an incumbent, all items are tied.
static int32_t known_value(const int32_t *ranks, const rp_relaxation *lp, int32_t column) {
    const int32_t i = column / lp->items, j = column % lp->items;
    if (lp->strict)
        return i < j && ranks[i] <= ranks[j];
    return i == j ? is_leader(ranks, lp, i) : ranks[i] < ranks[j];
}

static int32_t first_broken_row(const int32_t *ranks, const rp_relaxation *lp) {
    for (int32_t row = 0; row < lp->rows; row++) {
        int64_t activity = 0;
        for (int32_t term = lp->starts[row]; term < lp->starts[row + 1]; term++)
            if (known_value(ranks, lp, lp->term_columns[term]))
                activity += lp->term_factors[term];
        if (activity < lp->least[row])
            return row;
    }
    return lp->rows;
}

bool rp_new_rows_keep_known(const rp_search *search, const rp_relaxation *lp, int32_t first) {
    const int32_t broken = first_broken_row(search->best, lp);
    return broken < first || broken == lp->rows;
}

int64_t rp_known_cost(const rp_search *search, const rp_relaxation *lp) {
    int64_t cost = 0;
    for (int32_t column = 0; column < lp->columns; column++) {
        const int32_t value = known_value(search->best, lp, column);
        if (lp->fixed[column] != RP_FREE && lp->fixed[column] != value)
            return RP_NO_COST;
        cost += lp->cost[column] * value;
    }
    return first_broken_row(search->best, lp) < lp->rows ? RP_NO_COST : cost;
}
