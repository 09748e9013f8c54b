// Rows that count buckets by their leaders. Given any order of the items, x[j][j] is 1 when j is
// the first of its bucket in that order. Items i and j are tied when 1 - x[i][j] - x[j][i] is 1.
//
// The rows are tightest for rankings that follow the order, so it should be a good one.
#include "cuts.h"

#include <math.h>
#include <string.h>

enum { PIVOT_REACH = 6, LONGEST_RUN = 16, NO_PIVOT = -1 };

typedef struct {
    rp_search *search;
    rp_relaxation *lp;
    const int32_t *earlier; // the items before `item` in the order
    int32_t count, item;
    double margin;
} candidate;

static int32_t column_of(const rp_relaxation *lp, int32_t i, int32_t j) {
    return i * lp->items + j;
}

static double ahead(const rp_relaxation *lp, int32_t i, int32_t j) {
    return lp->point[column_of(lp, i, j)];
}

static double tied(const rp_relaxation *lp, int32_t i, int32_t j) {
    return 1 - ahead(lp, i, j) - ahead(lp, j, i);
}

// Drafts a multiple of the tie, and returns its constant part.
static int32_t draft_tie(rp_relaxation *lp, int32_t i, int32_t j, int32_t factor) {
    rp_draft_term(lp, column_of(lp, i, j), -factor);
    rp_draft_term(lp, column_of(lp, j, i), -factor);
    return factor;
}

// For any set S of earlier items: leader + ties of the item with S - ties within S <= 1. If k of S
// share the item's bucket, it is no leader, and they have k - 1 ties or more among them.
static void forbid_false_leader(const candidate *at, double *gains, int32_t *chosen) {
    rp_relaxation *lp = at->lp;
    double total = ahead(lp, at->item, at->item);
    int32_t size = 0;
    for (int32_t index = 0; index < at->count; index++)
        gains[index] = tied(lp, at->earlier[index], at->item);
    for (;;) {
        int32_t best = 0;
        for (int32_t index = 1; index < at->count; index++)
            best = gains[index] >= gains[best] ? index : best;
        if (!at->count || gains[best] <= at->margin)
            break;
        total += gains[best];
        chosen[size++] = at->earlier[best];
        for (int32_t index = 0; index < at->count; index++)
            gains[index] -=
                index == best ? INFINITY : tied(lp, at->earlier[index], chosen[size - 1]);
    }
    if (total <= 1 + at->margin)
        return;
    int32_t constant = 1;
    rp_draft_term(lp, column_of(lp, at->item, at->item), -1);
    for (int32_t one = 0; one < size; one++) {
        constant += draft_tie(lp, chosen[one], at->item, -1);
        for (int32_t other = 0; other < one; other++)
            constant += draft_tie(lp, chosen[one], chosen[other], 1);
    }
    rp_commit_row(at->search, lp, -constant);
}

// The column that says that the pivot is ahead of an item, or with `behind` the other way round.
static int32_t pivot_column(const rp_relaxation *lp, int32_t pivot, bool behind, int32_t item) {
    return behind ? column_of(lp, item, pivot) : column_of(lp, pivot, item);
}

// An item leads, or some earlier item leads, is tied with it, and so stands to the pivot as it
// does. Of these three facts, the row takes for each earlier item the one that the point holds
// least true. Returns by how much the point breaks the row, and with `add` commits it.
static double demand_leader(const candidate *at, int32_t pivot, bool behind, bool add) {
    rp_relaxation *lp = at->lp;
    const int32_t own = column_of(lp, at->item, at->item);
    const int32_t premise = pivot == NO_PIVOT ? own : pivot_column(lp, pivot, behind, at->item);
    int32_t least = pivot == NO_PIVOT;
    double shortfall = (pivot == NO_PIVOT ? 1 : lp->point[premise]) - lp->point[own];
    for (int32_t index = 0; index < at->count && (add || shortfall > at->margin); index++) {
        const int32_t other = at->earlier[index];
        if (other == pivot)
            continue;
        int32_t column = column_of(lp, other, other);
        if (pivot != NO_PIVOT &&
            lp->point[pivot_column(lp, pivot, behind, other)] <= lp->point[column])
            column = pivot_column(lp, pivot, behind, other);
        const double tie = tied(lp, other, at->item);
        const bool by_tie = tie < lp->point[column];
        shortfall -= by_tie ? tie : lp->point[column];
        if (add && by_tie)
            least -= draft_tie(lp, other, at->item, 1);
        else if (add)
            rp_draft_term(lp, column, 1);
    }
    if (add) {
        rp_draft_term(lp, own, 1);
        if (pivot != NO_PIVOT)
            rp_draft_term(lp, premise, -1);
        rp_commit_row(at->search, lp, least);
    }
    return shortfall;
}

static void demand_leaders(const candidate *at) {
    if (demand_leader(at, NO_PIVOT, false, false) > at->margin)
        demand_leader(at, NO_PIVOT, false, true);
    const int32_t end = (int32_t)rp_min(at->count + PIVOT_REACH + 1, at->lp->items);
    for (int32_t behind = 0; behind < 2; behind++) {
        int32_t best = NO_PIVOT;
        double most = at->margin;
        for (int32_t index = (int32_t)rp_max(at->count - PIVOT_REACH, 0); index < end; index++) {
            const int32_t pivot = at->earlier[index];
            const double shortfall =
                pivot == at->item ? 0 : demand_leader(at, pivot, behind, false);
            if (shortfall > most) {
                most = shortfall;
                best = pivot;
            }
        }
        if (best != NO_PIVOT)
            demand_leader(at, best, behind, true);
    }
}

// A bucket that holds k items of a run has k (k - 1) / 2 >= p k - p (p + 1) / 2 ties among them,
// for any whole p. So ties + p (p + 1) / 2 * buckets >= p * size. Each of these buckets has its
// leader in the run, or before it and tied with one of the run. `reach` sums the latter ties.
static void commit_run(const candidate *at, int32_t size, int32_t p, const double *reach) {
    rp_relaxation *lp = at->lp;
    const int32_t *run = at->earlier + at->count, factor = p * (p + 1) / 2;
    int32_t least = p * size;
    for (int32_t one = 0; one < size; one++) {
        rp_draft_term(lp, column_of(lp, run[one], run[one]), factor);
        for (int32_t other = 0; other < one; other++)
            least -= draft_tie(lp, run[one], run[other], 1);
    }
    for (int32_t index = 0; index < at->count; index++) {
        const int32_t item = at->earlier[index];
        if (ahead(lp, item, item) <= reach[index])
            rp_draft_term(lp, column_of(lp, item, item), factor);
        else
            for (int32_t one = 0; one < size; one++)
                least -= draft_tie(lp, item, run[one], factor);
    }
    rp_commit_row(at->search, lp, least);
}

static double grow_reach(const candidate *at, int32_t added, double *reach) {
    double leaders = 0;
    for (int32_t index = 0; index < at->count; index++) {
        const int32_t item = at->earlier[index];
        reach[index] += tied(at->lp, item, added);
        leaders += fmin(reach[index], ahead(at->lp, item, item));
    }
    return leaders;
}

// Adds the most broken such row among the runs of the order that start at the item.
static void demand_ties(const candidate *at, double *reach) {
    const int32_t *run = at->earlier + at->count;
    int32_t best_size = 0, best_p = 0;
    double most = at->margin, ties = 0, inside = 0;
    memset(reach, 0, (size_t)at->count * sizeof *reach);
    for (int32_t size = 1; size <= rp_min(LONGEST_RUN, at->lp->items - at->count); size++) {
        const int32_t added = run[size - 1];
        for (int32_t other = 0; other < size - 1; other++)
            ties += tied(at->lp, added, run[other]);
        inside += ahead(at->lp, added, added);
        const double buckets = inside + grow_reach(at, added, reach);
        for (int32_t p = 1; p < size; p++) {
            const double shortfall = (p * size - ties - p * (p + 1) * buckets / 2) / (p * size);
            if (shortfall > most) {
                most = shortfall;
                best_size = size;
                best_p = p;
            }
        }
    }
    memset(reach, 0, (size_t)at->count * sizeof *reach);
    for (int32_t one = 0; one < best_size; one++)
        grow_reach(at, run[one], reach);
    if (best_size)
        commit_run(at, best_size, best_p, reach);
}

void rp_separate_leaders(rp_search *search, rp_relaxation *lp, double margin,
                         const int32_t *order) {
    const rp_rules *rules = &search->problem->rules;
    RP_FOR_ASSERT const int32_t old_rows = lp->rows;
    rp_arena arena = {0};
    double *gains = rp_take_raw(&arena, (size_t)lp->items, sizeof *gains);
    int32_t *chosen = rp_take_raw(&arena, (size_t)lp->items, sizeof *chosen);
    for (int32_t at = 0; at < lp->items; at++)
        lp->positions[order[at]] = at + 1;
    for (int32_t count = 0; count < lp->items && !rp_out_of_memory(search, &arena); count++) {
        const candidate at = {search, lp, order, count, order[count], margin};
        if (rules->min_buckets > 1)
            forbid_false_leader(&at, gains, chosen);
        if (rules->max_buckets < lp->items) {
            demand_leaders(&at);
            demand_ties(&at, gains);
        }
        if (rp_spend(search, 500 + 120 * (int64_t)count))
            break;
    }
    assert(rp_new_rows_keep_known(search, lp, old_rows));
    rp_release(&arena);
}
