// Narrows a node of exact pricing, by dominance and by a bound.
//
// What a move gains is a sum over the items with one label. Once the labels' sizes are nearly
// fixed, sorting the open items' terms bounds each such sum tightly. An item loses a label if a
// move would surely pay from there. Of the cheapest columns, one with the most items above is kept,
// so a move up must even lose.
#include "labels.h"

#include <stdlib.h>
#include <string.h>

// Beyond this, sharing the members among the open places costs more than it prunes.
enum { MOST_MEMBERS_A_PLACE = 32 };

// Sorts, lane by lane, the terms of the open items that may take a label, each plus its `bias`.
RP_INLINE void sort_terms(searcher *at, const int32_t *matrix, int32_t stride, int32_t label,
                          const int32_t *bias) {
    const int32_t count = at->open_counts[label];
    rp_block *sorted = at->sorted;
    for (int32_t index = 0; index < count; index++) {
        const int32_t item = at->open[label][index], extra = bias ? bias[item] : 0;
        const int32_t *restrict row = matrix + (size_t)item * (size_t)stride;
        int32_t *restrict terms = sorted[index].lanes;
        RP_EACH_LANE()
            terms[lane] = row[lane] + extra;
    }
    rp_sort_blocks(at->budget.problem->simd, sorted, count);
    at->budget.ticks += 15 + count * (count <= 64 ? 3 : 10);
}

// The least sum of `least` to `most` of the sorted terms, or with a step of -1, the greatest.
RP_INLINE void extreme_sum(const rp_block *term, int32_t step, int32_t least, int32_t most,
                           int32_t *restrict sums) {
    rp_block total = {0};
    for (int32_t taken = 0; taken < least; taken++, term += step)
        RP_EACH_LANE()
            total.lanes[lane] += term->lanes[lane];
    for (int32_t taken = least; taken < most; taken++, term += step)
        RP_EACH_LANE()
            total.lanes[lane] += term->lanes[lane] * step < 0 ? term->lanes[lane] : 0;
    memcpy(sums, &total, sizeof total);
}

RP_INLINE void bound_sum(searcher *at, const core *view, const node *here, int32_t sum,
                         int32_t first) {
    const int32_t label = sum == TIES ? INSIDE : sum, least = here->least[label],
                  most = here->most[label];
    const rp_block *last = at->sorted + at->open_counts[label] - 1;
    sort_terms(at, (sum == TIES ? view->both : view->margin) + first, view->stride, label, NULL);
    extreme_sum(at->sorted, 1, least, most, at->lows[sum] + first);
    extreme_sum(last, -1, least, most, at->highs[sum] + first);
    if (sum == TIES) // an open item that joins is one of the members itself
        extreme_sum(last, -1, (int32_t)rp_max(0, least - 1), most - 1, at->other_ties + first);
}

RP_INLINE bool has_candidates(const node *here, int32_t first) {
    int32_t any = 0;
    RP_EACH_LANE()
        any |= here->domains[first + lane];
    return any & MAY_INSIDE;
}

// Sums the items that have one label left, and lists the others. Returns their number, or -1.
RP_INLINE int32_t take_stock(searcher *at, const core *view, node *here) {
    int32_t open = 0;
    memset(at->open_counts, 0, sizeof at->open_counts);
    for (int32_t item = 0; item < view->count; item++) {
        const int32_t domain = here->domains[item];
        if (!(domain & ANY))
            return -1;
        if (domain & SUMMED)
            continue;
        if (domain & (domain - 1)) {
            open++;
            for (int32_t label = 0; label < LABELS; label++) {
                at->open[label][at->open_counts[label]] = item;
                at->open_counts[label] += domain >> label & 1;
            }
            continue;
        }
        const int32_t label = domain >> 1;
        const size_t row = (size_t)item * (size_t)view->stride;
        rp_add_lanes(here->sums[label], view->margin + row, view->stride, 1);
        if (label == INSIDE && at->model->ties_matter)
            rp_add_lanes(here->sums[TIES], view->both + row, view->stride, 1);
        here->members += label == INSIDE;
        here->least[label]--;
        here->most[label]--;
        here->domains[item] |= SUMMED;
    }
    at->budget.ticks += 20 + 2 * view->count;
    return open;
}

typedef enum { FAILED, CHANGED, SETTLED } progress;

// Narrows the sizes by each other, and settles a label that all or none of its items must take.
RP_INLINE progress fit_sizes(const searcher *at, node *here, int32_t open) {
    for (int32_t label = 0; label < LABELS; label++) {
        here->least[label] = (int32_t)rp_max(here->least[label], 0);
        here->most[label] = (int32_t)rp_min(here->most[label], at->open_counts[label]);
    }
    for (int32_t label = 0; label < LABELS; label++) {
        const int32_t one = (label + 1) % LABELS, other = (label + 2) % LABELS;
        here->least[label] =
            (int32_t)rp_max(here->least[label], open - here->most[one] - here->most[other]);
        here->most[label] =
            (int32_t)rp_min(here->most[label], open - here->least[one] - here->least[other]);
        if (here->least[label] > here->most[label])
            return FAILED;
    }
    for (int32_t label = 0; label < LABELS; label++) {
        const int32_t count = at->open_counts[label];
        if (count == 0 || (here->most[label] > 0 && here->least[label] < count))
            continue;
        for (int32_t index = 0; index < count; index++)
            here->domains[at->open[label][index]] &= here->most[label] ? 1 << label : ~(1 << label);
        return CHANGED;
    }
    return SETTLED;
}

// Takes from one block's items the labels from which a move surely pays, and returns whether any.
RP_INLINE bool apply_dominance(searcher *at, const core *view, node *here, int32_t first) {
    const rp_columns *model = at->model;
    const bool candidates = has_candidates(here, first);
    const bool may_join = candidates && here->members + here->most[INSIDE] < model->most_size;
    const bool may_leave = candidates && here->members + here->least[INSIDE] > model->least_size;
    bound_sum(at, view, here, INSIDE, first);
    for (int32_t sum = 0; candidates && sum < SUMS; sum++)
        if (sum != INSIDE && (sum != TIES || model->ties_matter))
            bound_sum(at, view, here, sum, first);
    const int32_t join_mask = may_join ? MAY_ABOVE | MAY_BELOW : 0,
                  leave_mask = may_leave ? MAY_INSIDE : 0;
    rp_block losses, shares;
    RP_EACH_LANE() {
        const int32_t j = first + lane, domain = here->domains[j];
        const int32_t above = here->sums[ABOVE][j], below = here->sums[BELOW][j],
                      inside = here->sums[INSIDE][j];
        const int32_t ties = here->sums[TIES][j], all_ties = at->highs[TIES][j],
                      other_ties = at->other_ties[j];
        const int32_t most_tied = ties + (domain & SUMMED ? all_ties : other_ties);
        const int32_t least_tied = ties + at->lows[TIES][j];
        // What standing above the bucket, or below it, costs more than being in it.
        const int32_t up = view->margin_sums[j] + view->rebates[j] - 2 * below;
        const int32_t down = view->rebates[j] - view->margin_sums[j] + 2 * above;
        const int32_t would_join =
            (up + 2 * (least_tied - at->highs[BELOW][j]) > 0 ? MAY_ABOVE : 0) |
            (down + 2 * (least_tied + at->lows[ABOVE][j]) > 0 ? MAY_BELOW : 0);
        const int32_t would_rise = up + 2 * (most_tied - at->lows[BELOW][j]) <= 0;
        const int32_t would_sink = down + 2 * (most_tied + at->highs[ABOVE][j]) < 0;
        const int32_t would_leave = (would_rise | would_sink) ? MAY_INSIDE : 0;
        const int32_t would_cross = (inside + at->lows[INSIDE][j] > 0 ? MAY_ABOVE : 0) |
                                    (inside + at->highs[INSIDE][j] <= 0 ? MAY_BELOW : 0);
        losses.lanes[lane] =
            domain & ((would_join & join_mask) | (would_leave & leave_mask) | would_cross);
        shares.lanes[lane] =
            below + at->lows[BELOW][j] - above - at->highs[ABOVE][j] - most_tied - view->rebates[j];
    }
    memcpy(at->shares + first, &shares, sizeof shares);
    int32_t any = 0, *restrict domains = here->domains + first;
    RP_EACH_LANE() {
        domains[lane] &= ~losses.lanes[lane];
        any |= losses.lanes[lane];
    }
    return any;
}

// Alone, each member would choose the sides that suit it. Here each item that may still join
// chooses them for itself and for an equal part of the members. Returns the members' own part.
RP_INLINE int64_t share_members(searcher *at, const core *view, const node *here) {
    const int32_t places = here->least[INSIDE];
    int64_t total = 0;
    for (int32_t j = 0; j < view->count; j++) {
        const int32_t domain = here->domains[j];
        if (domain == (SUMMED | MAY_INSIDE))
            total += here->sums[BELOW][j] - here->sums[ABOVE][j] - here->sums[TIES][j] -
                     view->rebates[j];
        if (!(domain & SUMMED)) {
            at->pulls[j] = -here->sums[INSIDE][j] / places;
            total -= abs(here->sums[INSIDE][j] + at->pulls[j] * places);
        }
    }
    for (int32_t first = 0; first < view->stride; first += RP_LANES) {
        if (!has_candidates(here, first))
            continue;
        rp_block above, below, shares;
        sort_terms(at, view->margin + first, view->stride, ABOVE, at->pulls);
        extreme_sum(at->sorted + at->open_counts[ABOVE] - 1, -1, here->least[ABOVE],
                    here->most[ABOVE], above.lanes);
        sort_terms(at, view->margin + first, view->stride, BELOW, at->pulls);
        extreme_sum(at->sorted, 1, here->least[BELOW], here->most[BELOW], below.lanes);
        RP_EACH_LANE() {
            const int32_t j = first + lane;
            shares.lanes[lane] = here->sums[BELOW][j] + below.lanes[lane] - here->sums[ABOVE][j] -
                                 above.lanes[lane] - 2 * here->sums[TIES][j] - at->other_ties[j] -
                                 view->rebates[j];
        }
        memcpy(at->shares + first, &shares, sizeof shares);
    }
    at->budget.ticks += 3 * (int64_t)view->count;
    return total;
}

// Lists the candidates' shares in rising order, each placed by counting those before it.
RP_INLINE void order_shares(searcher *at) {
    const int32_t count = at->open_counts[INSIDE];
    int32_t *restrict packed = at->leans;
    for (int32_t index = 0; index < count; index++)
        packed[index] = at->shares[at->open[INSIDE][index]];
    for (int32_t first = 0; first < count; first += RP_LANES) {
        rp_block before = {0};
        for (int32_t index = 0; index < count; index++)
            RP_EACH_LANE()
                before.lanes[lane] += packed[index] < packed[first + lane] + (index < first + lane);
        for (int32_t lane = 0; lane < RP_LANES && first + lane < count; lane++)
            at->ordered[before.lanes[lane]] = packed[first + lane];
    }
    at->budget.ticks += (int64_t)count * (2 + count / RP_LANES / 2);
}

// A column's value is the sum of its members' shares, so it is at least that of the least shares.
RP_INLINE progress apply_bound(searcher *at, const core *view, node *here, bool jointly) {
    const int32_t least = here->least[INSIDE], most = here->most[INSIDE];
    int64_t bound = 0;
    if (jointly && least == most && here->members > 0 &&
        here->members <= MOST_MEMBERS_A_PLACE * least)
        bound = share_members(at, view, here);
    else
        for (int32_t j = 0; j < view->count; j++)
            bound += here->domains[j] == (SUMMED | MAY_INSIDE) ? at->shares[j] : 0;
    order_shares(at);
    for (int32_t index = 0; index < most; index++)
        bound += index < least ? at->ordered[index] : rp_min(at->ordered[index], 0);
    const int64_t gap = at->target - bound;
    if (gap <= 0)
        return FAILED;
    // What an item would displace if it joined, and what would take its place if it did not.
    const int64_t displaced = least > 0 && at->ordered[least - 1] > 0
                                  ? at->ordered[least - 1]
                                  : rp_min(at->ordered[most - 1], 0);
    progress result = SETTLED;
    for (int32_t index = 0; index < at->open_counts[INSIDE]; index++) {
        const int32_t item = at->open[INSIDE][index], domain = here->domains[item];
        if (at->shares[item] - displaced >= gap)
            here->domains[item] &= ~MAY_INSIDE;
        else if (least == most && at->ordered[least] - (int64_t)at->shares[item] >= gap)
            here->domains[item] &= MAY_INSIDE;
        result = here->domains[item] != domain ? CHANGED : result;
    }
    return result;
}

RP_INLINE bool propagate(searcher *at, const core *view, node *here) {
    for (;;) {
        const int32_t open = take_stock(at, view, here);
        progress state = open < 0 ? FAILED : fit_sizes(at, here, open);
        if (state == SETTLED && at->open_counts[INSIDE] > 0) {
            bool changed = false;
            for (int32_t first = 0; first < view->stride; first += RP_LANES)
                changed |= apply_dominance(at, view, here, first);
            state = apply_bound(at, view, here, !changed);
            state = state == SETTLED && changed ? CHANGED : state;
        }
        if (state != CHANGED)
            return state == SETTLED;
    }
}

RP_SIMD_PATHS(propagate, bool, (searcher * at, const core *view, node *here),
              return propagate(at, view, here));

bool rp_narrow_labels(searcher *at, const core *view, node *here) {
    return propagate_paths[at->budget.problem->simd](at, view, here);
}
