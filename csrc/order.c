#include "order.h"
#include "simd.h"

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

RP_INLINE int32_t cheapest_start(const int64_t *before, const int64_t *entering, int32_t first,
                                 int32_t end) {
    int64_t least = INT64_MAX;
    for (int32_t start = first; start < end; start++)
        least = rp_min(least, before[start] + entering[start]);
    while (before[first] + entering[first] != least)
        first++;
    return first;
}

RP_SIMD_PATHS(cheapest_start, int32_t,
              (const int64_t *before, const int64_t *entering, int32_t first, int32_t end),
              return cheapest_start(before, entering, first, end));

// Row k of the table holds the cheapest cut of each prefix into k runs. When the count is free,
// one row serves for every k.
int32_t rp_cut_order(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
                     int32_t max_buckets, int32_t *ranks) {
    const int32_t items = problem->items;
    if (min_buckets == items) {
        for (int32_t at = 0; at < items; at++)
            ranks[order[at]] = at + 1;
        return items;
    }
    const int32_t step = min_buckets > 1 || max_buckets < items, top = step * max_buckets;
    const size_t width = (size_t)items + 1;
    rp_arena arena = {0};
    int64_t *table = rp_take_raw(&arena, ((size_t)top + 1) * width, sizeof *table);
    int32_t *starts = rp_take_raw(&arena, ((size_t)top + 1) * width, sizeof *starts);
    int64_t *entering = rp_take(&arena, width, sizeof *entering); // the run start..end against all
    if (arena.failed) {                                           // that stands before it
        rp_release(&arena);
        return 0;
    }
    table[0] = 0;
    for (int32_t end = 1; end <= items; end++) {
        const int64_t *trail = rp_row(problem->trail, items, order[end - 1]);
        int64_t behind = 0;
        for (int32_t start = 1; start < end; start++)
            entering[start] += behind += trail[order[start - 1]];
        const int32_t fewest = (int32_t)rp_max(step, step * (min_buckets - (items - end)));
        for (int32_t runs = fewest; runs <= top && runs <= end; runs++) {
            const int64_t *before = table + (size_t)(runs - step) * width;
            const int32_t start = cheapest_start_paths[problem->simd](before, entering, runs - step,
                                                                      runs == 1 ? 1 : end);
            table[(size_t)runs * width + (size_t)end] = before[start] + entering[start];
            starts[(size_t)runs * width + (size_t)end] = start;
        }
    }
    int32_t runs = step * min_buckets, made = 0;
    for (int32_t more = runs + 1; more <= top; more++)
        if (table[(size_t)more * width + (size_t)items] <
            table[(size_t)runs * width + (size_t)items])
            runs = more;
    for (int32_t end = items; end > 0; runs -= step, made++)
        for (const int32_t start = starts[(size_t)runs * width + (size_t)end]; end > start;)
            ranks[order[--end]] = -made;
    for (int32_t item = 0; item < items; item++)
        ranks[item] += made;
    rp_release(&arena);
    return made;
}

// What it costs to have order[first..middle) ahead of order[from..to), and not tied with it.
static int64_t lead_between(const rp_problem *problem, const int32_t *order, int32_t first,
                            int32_t middle, int32_t from, int32_t to) {
    // Reading along the longer side touches the fewest rows.
    const bool flip = middle - first > to - from;
    const int64_t *matrix = flip ? problem->trail : problem->lead;
    int64_t sum = 0;
    for (int32_t down = flip ? from : first; down < (flip ? to : middle); down++) {
        const int64_t *row = rp_row(matrix, problem->items, order[down]);
        for (int32_t along = flip ? first : from; along < (flip ? middle : to); along++)
            sum += row[order[along]];
    }
    return sum;
}

// Starts from single items and merges the neighbours that gain most. Each pair is read once at
// most.
int32_t rp_merge_order(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
                       int32_t max_buckets, int32_t *ranks) {
    int32_t runs = problem->items;
    rp_arena arena = {0};
    int32_t *starts = rp_take_raw(&arena, (size_t)runs + 1, sizeof *starts);
    int64_t *gains = rp_take(&arena, (size_t)runs, sizeof *gains); // of merging runs k and k + 1
    if (arena.failed) {
        rp_release(&arena);
        return 0;
    }
    for (int32_t k = 0; k <= runs; k++)
        starts[k] = k;
    for (int32_t k = 0; k + 1 < runs; k++)
        gains[k] = lead_between(problem, order, k, k + 1, k + 1, k + 2);
    for (; runs > min_buckets; runs--) {
        int32_t k = 0;
        int64_t most = INT64_MIN;
        for (int32_t other = 0; other + 1 < runs; other++)
            if (gains[other] > most)
                most = gains[k = other];
        if (most <= 0 && runs <= max_buckets)
            break;
        int32_t *at = starts + k;
        if (k > 0)
            gains[k - 1] += lead_between(problem, order, at[-1], at[0], at[1], at[2]);
        if (k + 2 < runs)
            gains[k + 1] += lead_between(problem, order, at[0], at[1], at[2], at[3]);
        memmove(gains + k, gains + k + 1, (size_t)(runs - k - 1) * sizeof *gains);
        memmove(at + 1, at + 2, (size_t)(runs - k - 1) * sizeof *at);
    }
    for (int32_t at = 0, run = 0; at < problem->items; at++) {
        run += at == starts[run];
        ranks[order[at]] = run;
    }
    rp_release(&arena);
    return runs;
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
