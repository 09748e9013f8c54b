// A lower bound for a search that may not finish. Each doll is searched only for values some way
// below the reference's. Finding none proves that much, which is all that the larger dolls need,
// and the margin widens until each search fits its part of the work.
#include "dolls.h"

// Whether the search ended within the allowance.
static bool attempt(doll_plan *plan, int64_t limit, int64_t allowance, bool *stopped) {
    const int64_t until = plan->spent + allowance;
    rp_begin_doll(plan, limit);
    do
        *stopped = rp_doll_round(plan);
    while (plan->searching && plan->spent < until && !*stopped);
    return !plan->searching;
}

int64_t rp_doll_bound(doll_plan *plan, int64_t work) {
    const doll_model *model = plan->model;
    plan->bounding = true;
    int64_t deficit = 0, concession = 0;
    for (bool stopped = false; !rp_is_last_doll(plan);) {
        if (stopped)
            return model->problem->floor;
        rp_grow_doll(plan);
        const int64_t dolls_left = model->items - plan->size + 1;
        const int64_t allowance =
            rp_max(work - plan->spent, work / 8 * dolls_left / model->items) / dolls_left;
        int64_t before = plan->spent;
        while (!attempt(plan, plan->best_value - deficit - concession, 2 * allowance, &stopped)) {
            if (stopped)
                return model->problem->floor;
            concession += concession / 2 + 1 + model->widest_row / model->items / 2;
            before = plan->spent;
        }
        deficit = plan->best_value - plan->limit;
        if (plan->spent - before < allowance)
            concession -= (concession + 7) / 8;
    }
    // The limit of the last doll is the search's own unless a concession put it lower.
    if (plan->limit >= rp_doll_limit(plan, rp_cutoff(model->search)))
        return rp_cutoff(model->search);
    return rp_doll_cost(plan, plan->limit);
}
