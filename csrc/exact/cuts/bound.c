// The Lagrangian bound, in integers, so that no rounding in an LP solver can make it wrong.
//
// For any duals y >= 0 and any x that meets the rows,
//     cost . x  =  y . least  +  reduced . x  +  y . slack,    where reduced = cost - y A.
// The slacks are not negative, and each free column adds at least min(0, its reduced cost).
#include "cuts.h"

rp_exact rp_reduced_costs(const rp_relaxation *lp, rp_exact *reduced) {
    rp_exact bound = 0;
    for (int32_t column = 0; column < lp->columns; column++)
        reduced[column] = (rp_exact)lp->cost[column] * (1 << RP_FRACTION_BITS);
    for (int32_t row = 0; row < lp->rows; row++) {
        const rp_exact dual = rp_exact_dual(lp->duals[row]);
        bound += dual * lp->least[row];
        for (int32_t term = lp->starts[row]; dual && term < lp->starts[row + 1]; term++)
            reduced[lp->term_columns[term]] -= dual * lp->term_factors[term];
    }
    for (int32_t column = 0; column < lp->columns; column++)
        if (lp->fixed[column] == RP_FREE ? reduced[column] < 0 : lp->fixed[column])
            bound += reduced[column];
    return bound;
}

// Every ranking costs a whole number of units, and none costs more than the ceiling.
static int64_t rounded_up(const rp_search *search, const rp_relaxation *lp, rp_exact bound) {
    const rp_exact units = (bound + (1 << RP_FRACTION_BITS) - 1) >> RP_FRACTION_BITS;
    if (units < -RP_NO_COST / 2 / lp->unit)
        return search->problem->floor;
    return units > lp->ceiling ? RP_NO_COST : lp->base + (int64_t)units * lp->unit;
}

rp_bound rp_dual_bound(rp_search *search, const rp_relaxation *lp) {
    rp_bound bound = {.cost = search->problem->floor};
    rp_arena arena = {0};
    rp_exact *reduced = rp_take_raw(&arena, (size_t)lp->columns, sizeof *reduced);
    if (rp_out_of_memory(search, &arena))
        return bound;
    const rp_exact exact = rp_reduced_costs(lp, reduced);
    rp_release(&arena);
    bound.cost = rounded_up(search, lp, exact);
    assert(rp_known_cost(search, lp) == RP_NO_COST ||
           bound.cost <= lp->base + rp_known_cost(search, lp) * lp->unit);
    bound.estimate = (double)exact / (1 << RP_FRACTION_BITS);
    for (int32_t column = 0; column < lp->columns; column++)
        bound.point_cost += (double)lp->cost[column] * lp->point[column];
    rp_spend(search, 4 * ((int64_t)lp->columns + lp->starts[lp->rows]));
    return bound;
}
