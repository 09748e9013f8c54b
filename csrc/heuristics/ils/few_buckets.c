// The walk for few buckets. Where no judge tied anything, a descent on single moves already divides
// each two neighbouring buckets in the best way, so the kicks aim at moving several borders at
// once.
#include "core/order.h"
#include "heuristics/label_table.h"
#include "parts.h"

#include <string.h>

enum { LONGEST_CHAIN = 5, MOST_STRAIN_TO_MEND = 12 };

typedef struct {
    rp_table table;
    rp_budget *budget;
    int64_t *minima;
    int32_t *listed, *order;
    bool *held; // kicked items stay put until the others have answered
} walk;

typedef struct {
    int32_t item, label, violation;
    int64_t change;
} step;

static void consider(const walk *at, int32_t item, int32_t label, int64_t allowance, step *best) {
    const int64_t change = rp_table_change(&at->table, item, label);
    if (change >= allowance || label == at->table.ranks[item] || at->held[item] ||
        (best->violation == -at->table.state->violation && change >= best->change))
        return;
    const int32_t violation = rp_table_violation(&at->table, item, label);
    if (violation < best->violation || (violation == best->violation && change < best->change))
        *best = (step){item, label, violation, change};
}

// The move that best eases the violation left by a chain: into the label where it began, or into or
// out of the one where it stands.
static step next_link(const walk *at, int32_t began, int32_t stands, int64_t allowance) {
    const rp_table *table = &at->table;
    step best = {.item = -1, .change = INT64_MAX};
    for (int32_t item = 0; item < table->items; item++) {
        if (table->ranks[item] == stands) {
            for (int32_t label = 1; label <= table->labels; label++)
                consider(at, item, label, allowance, &best);
        } else {
            consider(at, item, began, allowance, &best);
            consider(at, item, stands, allowance, &best);
        }
    }
    at->budget->ticks += 4 * (int64_t)table->items;
    return best;
}

// Makes a move, then those that mend what it broke: a swap, a cycle, or a group that moves as one.
// Undoes them all unless the rules hold again for less than `allowance`.
static bool chain(walk *at, int32_t item, int32_t label, int64_t allowance) {
    rp_table *table = &at->table;
    const int64_t ceiling = table->state->cost + allowance;
    step undo[LONGEST_CHAIN], link = {.item = item, .label = label};
    int32_t length = 0;
    while (link.item >= 0) {
        undo[length++] = (step){.item = link.item, .label = table->ranks[link.item]};
        rp_table_move(table, link.item, link.label);
        at->held[link.item] = true;
        if (table->state->violation == 0 || length == LONGEST_CHAIN)
            break;
        link = next_link(at, undo[0].label, link.label, ceiling - table->state->cost);
    }
    const bool mended = table->state->violation == 0;
    while (length-- > 0) {
        at->held[undo[length].item] = false;
        if (!mended)
            rp_table_move(table, undo[length].item, undo[length].label);
    }
    return mended;
}

static bool relocate(walk *at, int32_t item, bool by_chain) {
    rp_table *table = &at->table;
    step best = {0};
    for (int32_t label = 1; label <= table->labels; label++) {
        const int64_t change = rp_table_change(table, item, label);
        if (change < best.change && (by_chain || rp_table_violation(table, item, label) <= 0))
            best = (step){.label = label, .change = change};
    }
    at->budget->ticks += 10 + 2 * table->labels;
    if (best.label && by_chain)
        return chain(at, item, best.label, 0);
    if (best.label)
        rp_table_move(table, item, best.label);
    return best.label;
}

static bool sweep(walk *at, bool by_chain) {
    const rp_table *table = &at->table;
    int32_t count = 0;
    rp_table_minima(table, at->minima);
    for (int32_t item = 0; item < table->items; item++) {
        at->listed[count] = item;
        count +=
            (at->minima[item] < rp_table_row(table, table->ranks[item])[item]) & !at->held[item];
    }
    rp_budget_exhausted(at->budget, table->items / 2 + 2 * count);
    rp_shuffle(at->budget, at->listed, count);
    bool moved = false;
    for (int32_t k = 0; k < count && !rp_budget_exhausted(at->budget, 0); k++)
        moved |= relocate(at, at->listed[k], by_chain);
    return moved;
}

static void descend(walk *at) {
    while (sweep(at, false) || sweep(at, true)) {
    }
}

static void force(walk *at, int32_t item, int32_t label) {
    if (label != at->table.ranks[item] && !at->held[item] && !rp_budget_exhausted(at->budget, 10))
        at->held[item] = chain(at, item, label, RP_NO_COST);
}

static int32_t beside(walk *at, int32_t label) {
    return label == 1 || (label < at->table.labels && rp_draw(at->budget, 2)) ? label + 1
                                                                              : label - 1;
}

static void scatter(walk *at) {
    const rp_table *table = &at->table;
    for (int32_t count = rp_draw_scale(at->budget, 2 + table->items / 16); count > 0; count--) {
        const int32_t item = rp_draw(at->budget, table->items);
        force(at, item,
              rp_draw(at->budget, 4) ? beside(at, table->ranks[item])
                                     : 1 + rp_draw(at->budget, table->labels));
    }
}

// Moves some of the items that mind it least from one bucket to another.
static void push(walk *at, int32_t from, int32_t to) {
    const rp_table *table = &at->table;
    int32_t count = 0;
    for (int32_t item = 0; item < table->items; item++)
        if (table->ranks[item] == from) {
            at->listed[count] = item;
            at->minima[count++] =
                rp_table_change(table, item, to) / 2 * (2 + rp_draw(at->budget, 3)) +
                rp_draw(at->budget, 2);
        }
    rp_sort_by_key(at->minima, count, at->order);
    at->budget->ticks += table->items + 25 * (int64_t)count;
    for (int32_t k = count ? rp_draw_scale(at->budget, (count + 1) / 2) : 0; k-- > 0;)
        force(at, at->listed[at->order[k]], to);
}

// Makes the cheapest moves that ease the violation, while there are any.
static void mend(walk *at) {
    rp_table *table = &at->table;
    while (table->state->violation > 0 && table->state->violation <= MOST_STRAIN_TO_MEND &&
           !rp_budget_exhausted(at->budget, 2 * (int64_t)table->items * table->labels)) {
        step best = {.item = -1, .violation = -1, .change = INT64_MAX};
        for (int32_t item = 0; item < table->items; item++)
            for (int32_t label = 1; label <= table->labels; label++)
                consider(at, item, label, RP_NO_COST, &best);
        if (best.item < 0)
            return;
        rp_table_move(table, best.item, best.label);
    }
}

// Merges two neighbours and splits another bucket with the label that this frees.
static void merge_and_split(walk *at) {
    rp_table *table = &at->table;
    const int32_t merged = 1 + rp_draw(at->budget, table->labels);
    int32_t freed = 1 + rp_draw(at->budget, table->labels);
    const int32_t way = freed > merged ? 1 : freed < merged ? -1 : 0;
    const int32_t target = way ? merged : beside(at, merged);
    for (int32_t item = 0; item < table->items && !rp_budget_exhausted(at->budget, 1); item++) {
        const int32_t label = table->ranks[item];
        if (way ? (label - merged) * way > 0 && (freed - label) * way >= 0 : label == merged)
            rp_table_move(table, item, way ? label - way : target);
    }
    if (!table->rules)
        push(at, beside(at, freed), freed);
}

static void kick(walk *at) {
    const int32_t kind = rp_draw(at->budget, 16);
    if (kind == 0) {
        merge_and_split(at);
        mend(at);
    } else if (kind < 6) {
        scatter(at);
    } else {
        for (int32_t count = rp_draw_scale(at->budget, 3); count > 0; count--) {
            const int32_t from = 1 + rp_draw(at->budget, at->table.labels);
            push(at, from, beside(at, from));
        }
    }
}

static void wander(walk *at, rp_table_state *kept, int64_t patience) {
    rp_table_state *state = at->table.state;
    const size_t bytes = at->table.state_bytes;
    memcpy(kept, state, bytes);
    const int64_t end = at->budget->ticks + patience;
    while (at->budget->ticks < end && !rp_budget_exhausted(at->budget, (int64_t)bytes / 50)) {
        kick(at);
        for (int32_t turn = 0; turn < 2 && state->violation == 0; turn++)
            sweep(at, false);
        memset(at->held, 0, (size_t)at->table.items * sizeof *at->held);
        if (state->violation == 0)
            descend(at);
        if (state->violation == 0 && state->cost <= kept->cost)
            memcpy(kept, state, bytes);
        else
            memcpy(state, kept, bytes);
    }
}

void rp_search_few_buckets(rp_budget *budget, const rp_rule_index *rules, int32_t *ranks,
                           int64_t patience) {
    const size_t items = (size_t)budget->problem->items;
    rp_arena arena = {0};
    walk at = {.budget = budget};
    at.minima = rp_take_raw(&arena, items + 8, sizeof *at.minima);
    at.listed = rp_take_raw(&arena, items + 1, sizeof *at.listed);
    at.order = rp_take_raw(&arena, items, sizeof *at.order);
    at.held = rp_take(&arena, items, sizeof *at.held);
    if (rp_table_open(&at.table, budget, rules, ranks, &arena)) {
        descend(&at);
        if (patience > 0 && at.table.labels > 1) {
            rp_table_state *kept = rp_take_raw(&arena, at.table.state_bytes, 1);
            if (rp_allocated(budget, &arena))
                wander(&at, kept, patience);
        }
        memcpy(ranks, at.table.ranks, items * sizeof *ranks);
        rp_close_gaps((int32_t)items, ranks, at.table.labels, at.listed);
    }
    rp_release(&arena);
}
