#include "label_table.h"
#include "core/order.h"
#include "core/simd.h"

#include <string.h>

enum { LANES = 8 };

// An item that passes from one label to the next changes two rows: those left behind now stand
// ahead of it, and those that it joins no longer stand behind it.
RP_INLINE void shift(const rp_table *table, int32_t item, int32_t from, int32_t to) {
    const int32_t items = table->items;
    const int64_t *restrict lead = rp_row(table->budget->problem->lead, items, item);
    const int64_t *restrict trail = rp_row(table->budget->problem->trail, items, item);
    const int64_t flip = from < to ? 0 : -1;
    for (int32_t label = from < to ? from : to; label < (from < to ? to : from); label++) {
        int64_t *restrict upper = rp_table_row(table, label);
        int64_t *restrict lower = rp_table_row(table, label + 1);
        for (int32_t j = 0; j < items; j++) {
            upper[j] += (trail[j] ^ flip) - flip;
            lower[j] -= (lead[j] ^ flip) - flip;
        }
    }
}

RP_INLINE void add_row(int64_t *restrict sums, const int64_t *restrict row, int32_t items,
                       int64_t sign) {
    for (int32_t j = 0; j < items; j++)
        sums[j] += sign * row[j];
}

// Only differences between an item's labels matter, so label 1 starts at zero.
RP_INLINE bool fill(const rp_table *table) {
    const rp_problem *problem = table->budget->problem;
    const int32_t items = table->items;
    for (int32_t item = 0; item < items; item++) {
        const int32_t label = table->ranks[item];
        if (label > 1)
            add_row(rp_table_row(table, label), rp_row(problem->trail, items, item), items, -1);
        if (label < table->labels)
            add_row(rp_table_row(table, label + 1), rp_row(problem->lead, items, item), items, 1);
        if (rp_budget_exhausted(table->budget, 10 + rp_row_ticks(items)))
            return false;
    }
    for (int32_t label = 2; label <= table->labels; label++)
        add_row(rp_table_row(table, label), rp_table_row(table, label - 1), items, 1);
    return true;
}

RP_INLINE void find_minima(const rp_table *table, int64_t *restrict minima) {
    const int32_t stride = table->stride;
    memcpy(minima, table->costs, (size_t)stride * sizeof *minima);
    for (int32_t label = 2; label <= table->labels; label++) {
        const int64_t *restrict row = rp_table_row(table, label);
        for (int32_t j = 0; j < stride; j++)
            minima[j] = rp_min(minima[j], row[j]);
    }
}

RP_SIMD_PATHS(shift, void, (const rp_table *table, int32_t item, int32_t from, int32_t to),
              shift(table, item, from, to));
RP_SIMD_PATHS(fill, bool, (const rp_table *table), return fill(table));
RP_SIMD_PATHS(find_minima, void, (const rp_table *table, int64_t *minima),
              find_minima(table, minima));

void rp_table_minima(const rp_table *table, int64_t *minima) {
    find_minima_paths[table->budget->problem->simd](table, minima);
    table->budget->ticks += (int64_t)table->labels * (4 + table->items / 12);
}

static int32_t in_span(const rp_table *table, const rp_count_rule *rule, int32_t label) {
    return rp_rule_bucket(rule->first, table->labels) <= label &&
           label <= rp_rule_bucket(rule->last, table->labels);
}

// Moves the item's share of the tallies. Label 0 is in no span.
static void tally(rp_table *table, int32_t item, int32_t from, int32_t to) {
    const rp_lists *counts = &table->rules->counts;
    for (int32_t k = counts->starts[item]; k < counts->starts[item + 1]; k++) {
        const rp_count_rule *rule = &table->budget->problem->rules.counts[counts->values[k]];
        table->held[counts->values[k]] +=
            in_span(table, rule, to) - (from && in_span(table, rule, from));
    }
}

bool rp_table_open(rp_table *table, rp_budget *budget, const rp_rule_index *rules,
                   const int32_t *ranks, rp_arena *arena) {
    const rp_problem *problem = budget->problem;
    const int32_t items = problem->items, used = rp_bucket_count(items, ranks);
    const int32_t labels = rules ? used : problem->rules.max_buckets;
    *table = (rp_table){.budget = budget, .rules = rules, .items = items, .labels = labels};
    table->stride = (items + LANES - 1) / LANES * LANES;
    // The padding starts the rows on a cache line.
    const size_t padding = LANES - sizeof(rp_table_state) / sizeof(int64_t);
    const size_t cells = (size_t)labels * (size_t)table->stride;
    const size_t counts = (size_t)items + (size_t)labels + 1 + (size_t)problem->rules.count_count;
    table->state_bytes = (LANES + cells) * sizeof(int64_t) + counts * sizeof(int32_t);
    table->state = rp_take(arena, table->state_bytes, 1);
    table->least = rp_take(arena, 2 * ((size_t)labels + 1), sizeof *table->least);
    if (!rp_allocated(budget, arena))
        return false;
    table->most = table->least + labels + 1;
    table->costs = table->state->data + padding;
    table->ranks = memcpy(table->costs + cells, ranks, (size_t)items * sizeof *ranks);
    table->sizes = table->ranks + items;
    table->held = table->sizes + labels + 1;
    table->state->used = used;
    for (int32_t item = 0; item < items; item++) {
        table->sizes[ranks[item]]++;
        if (rules)
            tally(table, item, 0, ranks[item]);
    }
    if (rules)
        rp_size_bounds(rules, labels, table->least, table->most);
    return fill_paths[problem->simd](table);
}

static int32_t excess_change(int32_t value, int32_t step, int32_t least, int32_t most) {
    return rp_excess(value + step, least, most) - rp_excess(value, least, most);
}

int32_t rp_table_violation(const rp_table *table, int32_t item, int32_t label) {
    const rp_rules *rules = &table->budget->problem->rules;
    const int32_t *ranks = table->ranks, *sizes = table->sizes, from = ranks[item];
    if (!table->rules)
        return excess_change(table->state->used, (sizes[label] == 0) - (sizes[from] == 1),
                             rules->min_buckets, rules->max_buckets);
    int32_t change = excess_change(sizes[from], -1, table->least[from], table->most[from]) +
                     excess_change(sizes[label], 1, table->least[label], table->most[label]);
    const rp_lists *pairs = &table->rules->pairs, *counts = &table->rules->counts;
    for (int32_t k = pairs->starts[item]; k < pairs->starts[item + 1]; k++) {
        const rp_pair_rule *rule = &rules->pairs[pairs->values[k]];
        change += rp_breaks(rule, rule->item == item ? label : ranks[rule->item],
                            rule->other == item ? label : ranks[rule->other]) -
                  rp_breaks(rule, ranks[rule->item], ranks[rule->other]);
    }
    for (int32_t k = counts->starts[item]; k < counts->starts[item + 1]; k++) {
        const rp_count_rule *rule = &rules->counts[counts->values[k]];
        change += excess_change(table->held[counts->values[k]],
                                in_span(table, rule, label) - in_span(table, rule, from),
                                rule->least, rule->most);
    }
    table->budget->ticks += 5 + 3 * (pairs->starts[item + 1] - pairs->starts[item] +
                                     counts->starts[item + 1] - counts->starts[item]);
    return change;
}

void rp_table_move(rp_table *table, int32_t item, int32_t label) {
    const int32_t from = table->ranks[item];
    table->state->cost += rp_table_change(table, item, label);
    table->state->violation += rp_table_violation(table, item, label);
    table->state->used += (table->sizes[label]++ == 0) - (--table->sizes[from] == 0);
    table->ranks[item] = label;
    if (table->rules)
        tally(table, item, from, label);
    shift_paths[table->budget->problem->simd](table, item, from, label);
    table->budget->ticks += 25 + rp_row_ticks(table->items) +
                            (int64_t)(table->items / 8) * (__builtin_abs(label - from) - 1);
}
