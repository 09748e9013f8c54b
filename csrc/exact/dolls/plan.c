// A plan's set-up, and its growth from one doll to the next.
#include "dolls.h"

static void arrange(doll_plan *plan) {
    const doll_model *model = plan->model;
    const size_t items = (size_t)model->items;
    for (size_t at = 0; at < items; at++) {
        const size_t item = (size_t)plan->sequence[at];
        plan->position[item] = (int32_t)at;
        plan->reference[at] = (int16_t)model->reference[item];
        plan->total_degree += (double)model->degrees[item] + 1;
        for (size_t row = 0; row < (size_t)model->labels * items; row += items) {
            plan->unary[row + at] = model->unary[row + item];
            if (plan->lagrangian)
                plan->lagrangian[row + at] = model->lagrangian[row + item];
        }
    }
}

doll_plan *rp_open_plan(doll_model *model, rp_configuration configuration) {
    rp_arena *arena = &model->arena;
    const size_t items = (size_t)model->items, labels = (size_t)model->labels;
    doll_plan *plan = rp_take(arena, 1, sizeof *plan);
    if (!plan || !rp_open_worker(model, &model->workers[0]))
        return NULL;
    plan->model = model;
    plan->configuration = configuration;
    plan->configuration.multipliers = configuration.multipliers && model->lagrangian;
    plan->configuration.inserts =
        configuration.inserts && configuration.strength == 0 && model->places > model->labels;
    plan->sequence = rp_take_raw(arena, items, sizeof *plan->sequence);
    plan->position = rp_take_raw(arena, items, sizeof *plan->position);
    plan->steps = rp_take_raw(arena, (size_t)rp_plan_bytes(model, model->items), 1);
    plan->shifts = rp_take(arena, labels * items, (size_t)model->lane_bytes);
    plan->own = rp_take(arena, labels * items, sizeof *plan->own);
    plan->optima = rp_take(arena, items + 1, sizeof *plan->optima);
    plan->inside = rp_take(arena, labels * items, sizeof *plan->inside);
    plan->unary = rp_take_raw(arena, labels * items, sizeof *plan->unary);
    if (plan->configuration.multipliers)
        plan->lagrangian = rp_take_raw(arena, labels * items, sizeof *plan->lagrangian);
    plan->reference = rp_take(arena, items + RP_DOLL_BLOCK, sizeof *plan->reference);
    plan->by_label = rp_take_raw(arena, labels, sizeof *plan->by_label);
    plan->best = rp_take(arena, items + RP_DOLL_BLOCK, sizeof *plan->best);
    if (arena->failed || !rp_make_sequence(model, &configuration, plan->sequence)) {
        arena->failed = true;
        return NULL;
    }
    arrange(plan);
    const int64_t pairs = (int64_t)(items * items);
    plan->spent =
        configuration.sequence == RP_BY_BALANCE ? pairs * (12 + model->items / 25) : pairs / 4;
    rp_spend(model->search, plan->spent);
    return plan;
}

void rp_grow_doll(doll_plan *plan) {
    const doll_model *model = plan->model;
    const size_t at = (size_t)plan->size++, labels = (size_t)model->labels;
    const size_t item = (size_t)plan->sequence[at];
    plan->degree_share += ((double)model->degrees[item] + 1) / plan->total_degree;
    plan->share = plan->configuration.by_degree && !rp_is_last_doll(plan)
                      ? plan->degree_share
                      : (double)plan->size / model->items;
    model->kernels->grow(plan);
    int64_t *costs = plan->by_label;
    const int64_t *own = plan->own + at * labels;
    size_t chosen = (size_t)plan->reference[at];
    for (size_t label = 0; model->banned && label < labels; label++)
        costs[label] += model->banned[item * labels + label] * model->big_m;
    for (size_t label = 0; !plan->bounding && label < labels; label++)
        if (costs[label] + own[label] < costs[chosen] + own[chosen])
            chosen = label;
    plan->best[at] = (int16_t)chosen;
    plan->best_unshifted += costs[chosen];
    plan->best_value = plan->best_unshifted + model->kernels->shift_of(plan);
}

void rp_adopt_labels(doll_plan *plan, const int16_t *labels, int64_t value) {
    for (int32_t at = 0; at < plan->size; at++)
        plan->best[at] = labels[at];
    plan->best_value = value;
    plan->best_unshifted = value - plan->model->kernels->shift_of(plan);
}

int64_t rp_doll_limit(const doll_plan *plan, int64_t cutoff) {
    const doll_model *model = plan->model;
    const int64_t units = -((model->problem->all_tied - cutoff) >> model->unit_shift);
    return rp_min(units, model->ceiling) -
           plan->configuration.multipliers * model->lagrangian_offset;
}
