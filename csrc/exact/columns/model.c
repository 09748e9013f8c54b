// The integer costs that the multipliers leave, and the value of a column.
#include "parts.h"

#include <stdlib.h>
#include <string.h>

// Room for the multipliers to widen a row.
enum { HEADROOM = 8 };

static size_t cell(const rp_columns *model, int32_t row, int32_t column) {
    return (size_t)row * (size_t)model->stride + (size_t)column;
}

static void scale_costs(rp_columns *model) {
    const int32_t items = model->items;
    const int64_t *cost = model->lp->cost;
    double widest = 1;
    for (int32_t i = 0; i < items; i++) {
        double row = 0;
        for (int32_t j = 0; j < items; j++)
            row += 2 * (double)rp_max(llabs(cost[i * items + j]), llabs(cost[j * items + i]));
        widest = fmax(widest, row);
    }
    const int32_t shift = ilogb((double)RP_WIDEST_ROW / HEADROOM / widest);
    model->scale = ldexp(1, shift);
    for (int32_t i = 0; i < items; i++)
        for (int32_t j = 0; j < items; j++) {
            const int64_t given = cost[model->order[i] * items + model->order[j]];
            // Rounding down keeps every bound valid.
            const int32_t lead = (int32_t)(shift < 0 ? given >> -shift : given * (1 << shift));
            model->plain_margin[cell(model, j, i)] += lead;
            model->plain_margin[cell(model, i, j)] -= lead;
            model->plain_both[cell(model, j, i)] += lead;
            model->plain_both[cell(model, i, j)] += lead;
        }
}

// Sums the rows, and returns whether they all fit.
RP_INLINE bool survey(rp_columns *model) {
    int64_t widest = 0;
    int32_t any = 0;
    for (int32_t at = 0; at < model->items; at++) {
        const int32_t *margin = rp_lanes_row(model, model->margin, at);
        const int32_t *both = rp_lanes_row(model, model->both, at);
        int64_t width = 0;
        uint32_t margin_sum = 0, both_sum = 0; // they may wrap in a row that does not fit
        for (int32_t k = 0; k < model->stride; k++) {
            width += abs(margin[k]) + abs(both[k]);
            margin_sum -= (uint32_t)margin[k];
            both_sum += (uint32_t)both[k];
            any |= both[k];
        }
        model->margin_sums[at] = (int32_t)margin_sum;
        model->both_sums[at] = (int32_t)both_sum;
        widest = rp_max(widest, width);
    }
    model->ties_matter = any;
    return widest <= RP_WIDEST_ROW;
}

RP_SIMD_PATHS(survey, bool, (rp_columns * model), return survey(model));

// A row a . x >= least charges its multiplier times least - a . x, which no ranking makes positive.
static bool apply_multipliers(rp_columns *model, const double *duals, double share) {
    const rp_relaxation *lp = model->lp;
    const size_t bytes = cell(model, model->items, 0) * sizeof *model->margin;
    memcpy(model->margin, model->plain_margin, bytes);
    memcpy(model->both, model->plain_both, bytes);
    model->constant = 0;
    for (int32_t row = 0; row < lp->rows; row++) {
        const double wanted = duals[row] * model->scale * share;
        const int64_t multiplier = wanted > 0 ? llrint(fmin(wanted, RP_WIDEST_ROW)) : 0;
        model->multipliers[row] = multiplier;
        model->constant += 4 * multiplier * lp->least[row];
        for (int32_t term = lp->starts[row]; multiplier && term < lp->starts[row + 1]; term++) {
            const int32_t i = model->position[lp->term_columns[term] / lp->items];
            const int32_t j = model->position[lp->term_columns[term] % lp->items];
            const int64_t change = -multiplier * lp->term_factors[term];
            const int64_t margin = model->margin[cell(model, j, i)] + change;
            const int64_t both = model->both[cell(model, j, i)] + change;
            if (llabs(margin) + llabs(both) > RP_WIDEST_ROW)
                return false;
            if (i == j)
                continue;
            model->margin[cell(model, j, i)] = (int32_t)margin;
            model->margin[cell(model, i, j)] = (int32_t)-margin;
            model->both[cell(model, j, i)] = model->both[cell(model, i, j)] = (int32_t)both;
        }
    }
    return survey_paths[model->search->problem->simd](model);
}

bool rp_set_duals(rp_columns *model, const double *duals) {
    int64_t *multipliers =
        realloc(model->multipliers, ((size_t)model->lp->rows + 1) * sizeof *multipliers);
    if (!multipliers) {
        model->search->stop = RP_OUT_OF_MEMORY;
        return false;
    }
    model->multipliers = multipliers;
    model->row_count = model->lp->rows;
    // Smaller multipliers are as valid, and none at all always fit.
    for (int32_t halved = 0; !apply_multipliers(model, duals, halved > 8 ? 0 : ldexp(1, -halved));)
        halved++;
    for (int32_t at = 0; at < model->items; at++) {
        const double rebate = 4 * model->prices[at] * model->scale - model->both_sums[at];
        model->rebates[at] =
            (int32_t)rint(fmax(-2.0 * RP_WIDEST_ROW, fmin(rebate, 2.0 * RP_WIDEST_ROW)));
        model->constant += model->rebates[at] + model->both_sums[at];
    }
    model->trial_bound = -RP_NO_COST;
    for (int32_t above = 0; above < model->items; above++)
        model->proved[above] = -RP_NO_COST;
    return true;
}

int64_t rp_inner_value(const rp_columns *model, const int16_t *members, int32_t size) {
    int64_t value = 0;
    for (int32_t at = 0; model->ties_matter && at < size; at++) {
        const int32_t *both = rp_lanes_row(model, model->both, members[at]);
        int32_t tied = 0;
        for (int32_t other = 0; other < at; other++)
            tied += both[members[other]];
        value += model->both_sums[members[at]] - 2 * (int64_t)tied;
    }
    return value;
}

RP_INLINE int64_t sides_value(const rp_columns *model, const int16_t *members, int32_t size,
                              int32_t *leans) {
    rp_column_leans(model, members, size, leans);
    int64_t value = 0;
    for (int32_t k = 0; k < model->stride; k++)
        value -= abs(leans[k]);
    return value;
}

RP_SIMD_PATHS(sides_value, int64_t,
              (const rp_columns *model, const int16_t *members, int32_t size, int32_t *leans),
              return sides_value(model, members, size, leans));

int64_t rp_column_value(const rp_columns *model, const int16_t *members, int32_t size,
                        int32_t *leans) {
    return rp_inner_value(model, members, size) +
           sides_value_paths[model->search->problem->simd](model, members, size, leans);
}

int64_t rp_column_prices(const rp_columns *model, const int16_t *members, int32_t size) {
    int64_t prices = 0;
    for (int32_t at = 0; at < size; at++)
        prices += model->rebates[members[at]] + model->both_sums[members[at]];
    return prices;
}

int64_t rp_least_total(const rp_columns *model, int64_t least) {
    const rp_rules *rules = &model->search->problem->rules;
    return least * (least < 0 ? rules->max_buckets : rules->min_buckets);
}

int64_t rp_cost_of_total(const rp_columns *model, int64_t total) {
    const rp_relaxation *lp = model->lp;
    const int32_t shift = ilogb(model->scale) + 2;
    const __int128 exact = (__int128)total + model->constant;
    const __int128 units = shift < 0 ? exact * ((__int128)1 << -shift) : -(-exact >> shift);
    if (units > lp->ceiling)
        return RP_NO_COST;
    const __int128 cost = lp->base + units * lp->unit;
    return cost < model->search->problem->floor ? model->search->problem->floor : (int64_t)cost;
}

// Each price starts as the cost of its item alone, and the pool with the runs of the order.
static void start(rp_columns *model) {
    const rp_rules *rules = &model->search->problem->rules;
    const int32_t longest = (int32_t)rp_min(
        model->most_size, rp_max(model->least_size, 2 * model->items / rules->max_buckets));
    int16_t *run = rp_take_raw(&model->arena, (size_t)model->items, sizeof *run);
    if (!run || !rp_set_duals(model, model->lp->duals))
        return;
    for (int32_t at = 0; at < model->items; at++)
        run[at] = (int16_t)at;
    for (int32_t at = 0; at < model->items; at++) {
        model->prices[at] =
            (double)rp_column_value(model, run + at, 1, model->leans) / 4 / model->scale;
        for (int32_t size = model->least_size;
             size <= longest && at + size <= model->items && !model->search->stop;
             size += 1 + size / 16)
            rp_pool_add(model, run + at, size);
    }
    rp_set_duals(model, model->lp->duals);
}

rp_columns *rp_columns_open(rp_search *search, rp_relaxation *lp, const int32_t *order,
                            uint64_t seed) {
    const rp_problem *problem = search->problem;
    const rp_range size = problem->compiled.size;
    const size_t items = (size_t)problem->items,
                 stride = (items + RP_LANES - 1) / RP_LANES * RP_LANES;
    rp_arena arena = {0};
    rp_columns *model = rp_take(&arena, 1, sizeof *model);
    if (rp_out_of_memory(search, &arena))
        return NULL;
    *model = (rp_columns){
        .search = search,
        .lp = lp,
        .arena = arena,
        .random = seed,
        .items = problem->items,
        .stride = (int32_t)stride,
        .least_size = size.least,
        .most_size = (int32_t)rp_min(
            size.most, problem->items - (int64_t)size.least * (problem->rules.min_buckets - 1))};
    int32_t **matrices[] = {&model->plain_margin, &model->plain_both, &model->margin, &model->both};
    int32_t **rows[] = {&model->order,     &model->position, &model->margin_sums,
                        &model->both_sums, &model->rebates,  &model->leans};
    for (size_t at = 0; at < sizeof matrices / sizeof *matrices; at++)
        *matrices[at] = rp_take(&model->arena, items * stride, sizeof(int32_t));
    for (size_t at = 0; at < sizeof rows / sizeof *rows; at++)
        *rows[at] = rp_take(&model->arena, stride, sizeof(int32_t));
    model->prices = rp_take(&model->arena, items, sizeof *model->prices);
    model->proved = rp_take(&model->arena, items, sizeof *model->proved);
    if (!model->arena.failed) {
        for (int32_t at = 0; at < model->items; at++)
            model->position[model->order[at] = order[at]] = at;
        scale_costs(model);
        start(model);
    }
    rp_spend(search, 20 * (int64_t)(items * items));
    if (!rp_out_of_memory(search, &model->arena))
        return model;
    rp_columns_close(model);
    return NULL;
}

void rp_columns_close(rp_columns *model) {
    if (!model)
        return;
    rp_pool_close(&model->pool);
    free(model->multipliers);
    rp_arena arena = model->arena;
    rp_release(&arena);
}
