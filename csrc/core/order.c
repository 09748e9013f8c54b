#include "order.h"
#include "common.h"

#include <string.h>

int32_t rp_borda_order(const rp_problem *problem, int32_t *order) {
    const int32_t items = problem->items;
    rp_arena arena = {0};
    int64_t *deficits = rp_take(&arena, (size_t)items, sizeof *deficits);
    if (!deficits)
        return 0;
    for (int32_t i = 0; i < items; i++) {
        const int64_t *lead = rp_row(problem->lead, items, i);
        const int64_t *trail = rp_row(problem->trail, items, i);
        int64_t deficit = 0;
        for (int32_t j = 0; j < items; j++)
            deficit += lead[j] - trail[j];
        deficits[i] = deficit;
    }
    rp_sort_by_key(deficits, items, order);
    rp_release(&arena);
    return 1;
}

void rp_segment_evenly(int32_t items, const int32_t *order, int32_t buckets, int32_t *ranks) {
    for (int32_t at = 0; at < items; at++)
        ranks[order[at]] = (int32_t)((int64_t)at * buckets / items) + 1;
}

int32_t rp_bucket_count(int32_t items, const int32_t *ranks) {
    int32_t buckets = 0;
    for (int32_t item = 0; item < items; item++)
        buckets = ranks[item] > buckets ? ranks[item] : buckets;
    return buckets;
}

int32_t rp_close_gaps(int32_t items, int32_t *ranks, int32_t labels, int32_t *scratch) {
    memset(scratch, 0, ((size_t)labels + 1) * sizeof *scratch);
    for (int32_t item = 0; item < items; item++)
        scratch[ranks[item]] = 1;
    scratch[0] = 0;
    for (int32_t label = 1; label <= labels; label++)
        scratch[label] += scratch[label - 1];
    for (int32_t item = 0; item < items; item++)
        ranks[item] = scratch[ranks[item]];
    return scratch[labels];
}

void rp_order_by_rank(int32_t items, const int32_t *ranks, const int32_t *among, int32_t *order,
                      int32_t *ends) {
    memset(ends, 0, ((size_t)items + 2) * sizeof *ends);
    for (int32_t item = 0; item < items; item++)
        ends[ranks[item] + 1]++;
    for (int32_t rank = 1; rank <= items; rank++)
        ends[rank] += ends[rank - 1];
    for (int32_t at = 0; at < items; at++) {
        const int32_t item = among ? among[at] : at;
        order[ends[ranks[item]]++] = item;
    }
}
