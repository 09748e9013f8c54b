// The columns of a relaxation and its pool of rows.
#include "cuts.h"

#include <stdlib.h>
#include <string.h>

static int64_t common_divisor(int64_t a, int64_t b) {
    for (b = llabs(b); a;) {
        const int64_t rest = b % a;
        b = a;
        a = rest;
    }
    return b;
}

static void set_columns(const rp_search *search, rp_relaxation *lp) {
    const rp_problem *problem = search->problem;
    const int32_t *best = search->best;
    lp->base = problem->all_tied;
    for (int32_t i = 0, column = 0; i < lp->items; i++)
        for (int32_t j = 0; j < lp->items; j++, column++) {
            if (j == i || (lp->strict && j < i))
                continue;
            const int64_t otherwise = lp->strict ? problem->trail[column] : 0;
            const int64_t cost = problem->lead[column] - otherwise;
            lp->base += otherwise;
            lp->cost[column] = cost;
            lp->ceiling += rp_max(cost, 0);
            lp->fixed[column] = RP_FREE;
            lp->point[column] = cost ? cost < 0 : best[i] < best[j];
            if (lp->unit != 1)
                lp->unit = common_divisor(lp->unit, cost);
        }
    lp->unit = rp_max(lp->unit, 1);
    lp->ceiling /= lp->unit;
    for (int32_t column = 0; lp->unit > 1 && column < lp->columns; column++)
        lp->cost[column] /= lp->unit;
}

// Twice as many slots as there is room for rows, so that the table never fills.
static bool is_new(rp_relaxation *lp, int32_t row) {
    uint64_t key = (uint64_t)lp->least[row];
    for (int32_t term = lp->starts[row]; term < lp->starts[row + 1]; term++) {
        uint64_t state = (uint64_t)lp->term_columns[term] << 32 | (uint32_t)lp->term_factors[term];
        key += rp_random(&state);
    }
    key = rp_random(&key) | 1;
    const uint64_t mask = (uint64_t)lp->slot_count - 1;
    uint64_t slot = (key >> 1) & mask;
    while (lp->slots[slot] && lp->slots[slot] != key)
        slot = (slot + 1) & mask;
    const bool absent = !lp->slots[slot];
    lp->slots[slot] = key;
    return absent;
}

void rp_index_rows(rp_relaxation *lp) {
    memset(lp->slots, 0, (size_t)lp->slot_count * sizeof *lp->slots);
    for (int32_t row = 0; row < lp->rows; row++)
        is_new(lp, row);
}

static bool make_room(rp_relaxation *lp, int32_t terms) {
    enum { MOST = 1 << 28 };
    if (lp->rows == lp->row_room) {
        const int32_t room = lp->row_room ? 2 * lp->row_room : 256;
        if (room > MOST || !rp_resize(&lp->starts, room + 1, sizeof *lp->starts) ||
            !rp_resize(&lp->least, room, sizeof *lp->least) ||
            !rp_resize(&lp->idle, room, sizeof *lp->idle) ||
            !rp_resize(&lp->duals, room, sizeof *lp->duals) ||
            !rp_resize(&lp->slots, 2 * room, sizeof *lp->slots))
            return false;
        lp->starts[0] = 0;
        lp->row_room = room;
        lp->slot_count = 2 * room;
        rp_index_rows(lp);
    }
    const int32_t needed = lp->starts[lp->rows] + terms;
    if (needed >= lp->term_room) {
        const int32_t room = 2 * needed + 1024;
        if (needed > MOST || !rp_resize(&lp->term_columns, room, sizeof *lp->term_columns) ||
            !rp_resize(&lp->term_factors, room, sizeof *lp->term_factors))
            return false;
        lp->term_room = room;
    }
    return true;
}

void rp_relaxation_open(rp_search *search, rp_relaxation *lp, int32_t strict) {
    lp->items = search->problem->items;
    lp->columns = lp->items * lp->items;
    lp->strict = strict;
    const size_t columns = (size_t)lp->columns;
    lp->cost = calloc(columns, sizeof *lp->cost);
    lp->fixed = calloc(columns, sizeof *lp->fixed);
    lp->point = calloc(columns, sizeof *lp->point);
    lp->draft = calloc(columns, sizeof *lp->draft);
    lp->draft_columns = calloc(columns, sizeof *lp->draft_columns);
    lp->drafted = calloc(columns, sizeof *lp->drafted);
    lp->positions = calloc((size_t)lp->items, sizeof *lp->positions);
    if (lp->cost && lp->fixed && lp->point && lp->draft && lp->draft_columns && lp->drafted &&
        lp->positions && make_room(lp, 0))
        set_columns(search, lp);
    else
        search->stop = RP_OUT_OF_MEMORY;
    rp_spend(search, 8 * (int64_t)columns);
}

void rp_relaxation_close(rp_relaxation *lp) {
    void *arrays[] = {lp->cost,         lp->fixed,        lp->point, lp->starts,
                      lp->term_columns, lp->term_factors, lp->least, lp->idle,
                      lp->duals,        lp->slots,        lp->draft, lp->draft_columns,
                      lp->drafted,      lp->positions};
    for (size_t index = 0; index < sizeof arrays / sizeof *arrays; index++)
        free(arrays[index]);
}

void rp_draft_term(rp_relaxation *lp, int32_t column, int32_t factor) {
    const int32_t i = column / lp->items, j = column % lp->items;
    if (lp->strict && j < i) { // x[i][j] = 1 - x[j][i]
        column = j * lp->items + i;
        lp->draft_shift += factor;
        factor = -factor;
    }
    if (!lp->drafted[column])
        lp->draft_columns[lp->draft_count++] = column;
    lp->drafted[column] = 1;
    lp->draft[column] += factor;
}

void rp_discard_row(rp_relaxation *lp) {
    while (lp->draft_count) {
        const int32_t column = lp->draft_columns[--lp->draft_count];
        lp->draft[column] = lp->drafted[column] = 0;
    }
    lp->draft_shift = 0;
}

void rp_commit_row(rp_search *search, rp_relaxation *lp, int32_t least) {
    if (make_room(lp, lp->draft_count)) {
        const int32_t row = lp->rows;
        int32_t term = lp->starts[row];
        for (int32_t at = 0; at < lp->draft_count; at++) {
            lp->term_columns[term] = lp->draft_columns[at];
            lp->term_factors[term] = lp->draft[lp->draft_columns[at]];
            term += lp->term_factors[term] != 0;
        }
        lp->starts[row + 1] = term;
        lp->least[row] = least - lp->draft_shift;
        lp->duals[row] = lp->idle[row] = 0;
        lp->rows += is_new(lp, row);
    } else {
        search->stop = RP_OUT_OF_MEMORY;
    }
    rp_discard_row(lp);
}

void rp_add_row(rp_search *search, rp_relaxation *lp, int32_t count, const int32_t *columns,
                const int32_t *factors, int32_t least) {
    for (int32_t term = 0; term < count; term++)
        rp_draft_term(lp, columns[term], factors[term]);
    rp_commit_row(search, lp, least);
}

void rp_purge_rows(rp_relaxation *lp, int32_t first, int32_t patience, uint8_t *kept) {
    int32_t rows = 0, terms = 0;
    for (int32_t row = 0, start = 0; row < lp->rows; row++) {
        const int32_t end = lp->starts[row + 1];
        const int32_t idle = lp->duals[row] > 0 || row < first ? 0 : lp->idle[row] + 1;
        kept[row] = idle < patience;
        if (kept[row]) {
            for (int32_t term = start; term < end; term++, terms++) {
                lp->term_columns[terms] = lp->term_columns[term];
                lp->term_factors[terms] = lp->term_factors[term];
            }
            lp->least[rows] = lp->least[row];
            lp->duals[rows] = lp->duals[row];
            lp->idle[rows] = idle;
            lp->starts[++rows] = terms;
        }
        start = end;
    }
    lp->rows = rows;
    rp_index_rows(lp);
}
