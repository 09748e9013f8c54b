// Segments an order into buckets. All pairs keep their order but those inside a run, which are
// tied, so the best segmentation is the one whose runs hold the largest sum of leads.
#include "order.h"
#include "simd.h"

#include <string.h>

// A segmentation this short is made however late it is.
enum { BRIEF_TICKS = 10000000 };
// A large segmentation reads its costs from main memory, and so takes longer than its ticks say.
static const double SECONDS_PER_TICK = 2e-9;

// The best segmentation of each prefix first..last into one number of runs.
typedef struct {
    int32_t first, last;
    int64_t *saved;
    int32_t *starts; // of the last run
} row;

typedef struct {
    const rp_problem *problem;
    const int32_t *order;
    int32_t fewest, top;       // runs; with a free count `top` is 0, and one row serves for all
    int32_t shortest, longest; // items in a run
    row *rows;
    int64_t *inside; // by start: the leads inside the run from there to the present end
} segmenter;

RP_INLINE int32_t best_start(const int64_t *saved, const int64_t *inside, int32_t count) {
    int64_t most = INT64_MIN;
    for (int32_t start = 0; start < count; start++)
        most = rp_max(most, saved[start] + inside[start]);
    int32_t start = 0;
    while (saved[start] + inside[start] != most)
        start++;
    return start;
}

RP_SIMD_PATHS(best_start, int32_t, (const int64_t *saved, const int64_t *inside, int32_t count),
              return best_start(saved, inside, count));

static void end_run(const segmenter *dp, const row *before, const row *own, int32_t end) {
    const int32_t first = (int32_t)rp_max(before->first, end - dp->longest);
    const int32_t last = (int32_t)rp_min(before->last, end - dp->shortest);
    own->saved[end - own->first] = -RP_NO_COST;
    if (first > last)
        return;
    const int32_t start =
        first + best_start_paths[dp->problem->simd](before->saved + (first - before->first),
                                                    dp->inside + first, last - first + 1);
    own->saved[end - own->first] = before->saved[start - before->first] + dp->inside[start];
    own->starts[end - own->first] = start;
}

static void fill_rows(const segmenter *dp) {
    const int32_t items = dp->problem->items, step = dp->top > 0;
    dp->rows[0].saved[0] = 0;
    for (int32_t end = 1, lowest = step; end <= items; end++) {
        while (dp->rows[lowest].last < end)
            lowest++;
        const int64_t *trail = rp_row(dp->problem->trail, items, dp->order[end - 1]);
        const int64_t first = rp_max(dp->rows[lowest - step].first, end - dp->longest);
        int64_t sum = 0;
        for (int32_t start = end - 2; start >= first; start--)
            dp->inside[start] += sum += trail[dp->order[start]];
        for (int32_t runs = lowest; runs <= dp->top && dp->rows[runs].first <= end; runs++)
            end_run(dp, &dp->rows[runs - step], &dp->rows[runs], end);
    }
}

// Returns the number of runs, or 0 if no segmentation has runs of the allowed lengths.
static int32_t read_back(const segmenter *dp, int32_t *ranks) {
    const int32_t items = dp->problem->items;
    const row *at = NULL;
    int64_t most = -RP_NO_COST / 2;
    for (const row *own = dp->rows + dp->fewest; own <= dp->rows + dp->top; own++)
        if (own->last == items && own->saved[items - own->first] > most) {
            most = own->saved[items - own->first];
            at = own;
        }
    int32_t made = 0;
    for (int32_t end = items; at && end > 0; at -= dp->top > 0, made++)
        for (const int32_t start = at->starts[end - at->first]; end > start;)
            ranks[dp->order[--end]] = -made;
    for (int32_t item = 0; item < items; item++)
        ranks[item] += made;
    return made;
}

// If `ends` is set, run k ends within `reach` buckets of where bucket k of `buckets` ends now.
static int32_t run_segmenter(segmenter *dp, const int32_t *ends, int32_t buckets, int32_t reach,
                             int32_t *ranks, rp_arena *arena) {
    const int32_t items = dp->problem->items;
    dp->rows = rp_take(arena, (size_t)dp->top + 1, sizeof *dp->rows);
    dp->inside = rp_take(arena, (size_t)items, sizeof *dp->inside);
    if (arena->failed)
        return 0;
    size_t cells = 0;
    for (int32_t runs = 0; runs <= dp->top; runs++) {
        row *own = &dp->rows[runs];
        own->first = runs;
        own->last = runs == 0 && dp->top ? 0 : (int32_t)rp_min(items, items - dp->fewest + runs);
        if (ends && dp->top) {
            own->first = (int32_t)rp_max(own->first, ends[rp_max(0, runs - reach)]);
            own->last = (int32_t)rp_min(own->last, ends[rp_min(buckets, runs + reach)]);
        }
        cells += (size_t)(own->last - own->first + 1);
    }
    int64_t *saved = rp_take_raw(arena, cells, sizeof *saved);
    int32_t *starts = rp_take_raw(arena, cells, sizeof *starts);
    if (arena->failed)
        return 0;
    for (row *own = dp->rows; own <= dp->rows + dp->top; own++) {
        own->saved = saved;
        own->starts = starts;
        saved += own->last - own->first + 1;
        starts += own->last - own->first + 1;
    }
    fill_rows(dp);
    return read_back(dp, ranks);
}

static segmenter new_segmenter(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
                               int32_t max_buckets) {
    const bool counted = min_buckets > 1 || max_buckets < problem->items;
    return (segmenter){.problem = problem,
                       .order = order,
                       .fewest = counted ? min_buckets : 0,
                       .top = counted ? max_buckets : 0,
                       .shortest = 1,
                       .longest = problem->items};
}

int32_t rp_segment_order(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
                         int32_t max_buckets, int32_t *ranks) {
    rp_arena arena = {0};
    segmenter dp = new_segmenter(problem, order, min_buckets, max_buckets);
    const int32_t made = run_segmenter(&dp, NULL, 0, 0, ranks, &arena);
    rp_release(&arena);
    return made;
}

// Sorts each bucket by its items' net margins over each other. Returns the pairs that it read.
static int64_t sort_buckets(const rp_problem *problem, const int32_t *ends, int32_t buckets,
                            const int32_t *listed, int64_t *deficits, int32_t *order) {
    int64_t pairs = 0;
    for (int32_t bucket = 0; bucket < buckets; bucket++) {
        const int32_t first = ends[bucket], size = ends[bucket + 1] - first;
        for (int32_t i = 0; i < size; i++) {
            const int64_t *lead = rp_row(problem->lead, problem->items, listed[first + i]);
            const int64_t *trail = rp_row(problem->trail, problem->items, listed[first + i]);
            int64_t deficit = 0;
            for (int32_t j = first; j < first + size; j++)
                deficit += lead[listed[j]] - trail[listed[j]];
            deficits[i] = deficit;
        }
        rp_sort_by_key(deficits, size, order + first);
        for (int32_t at = first; at < first + size; at++)
            order[at] = listed[first + order[at]];
        pairs += (int64_t)size * size;
    }
    return pairs;
}

int64_t rp_resegment(const rp_problem *problem, int32_t shortest, int32_t longest, int32_t *ranks,
                     rp_arena *arena) {
    const int32_t items = problem->items, buckets = rp_bucket_count(items, ranks);
    int32_t *listed = rp_take_raw(arena, (size_t)items, sizeof *listed);
    int32_t *order = rp_take_raw(arena, (size_t)items, sizeof *order);
    int32_t *ends = rp_take_raw(arena, (size_t)items + 2, sizeof *ends);
    int64_t *deficits = rp_take_raw(arena, (size_t)items, sizeof *deficits);
    if (arena->failed)
        return 0;
    rp_order_by_rank(items, ranks, NULL, listed, ends);
    const int64_t pairs = sort_buckets(problem, ends, buckets, listed, deficits, order);
    const int32_t reach = 2 + buckets / 100;
    segmenter dp =
        new_segmenter(problem, order, problem->rules.min_buckets, problem->rules.max_buckets);
    dp.top = (int32_t)rp_min(dp.top, buckets + reach);
    dp.shortest = shortest;
    dp.longest = longest;
    run_segmenter(&dp, ends, buckets, reach, ranks, arena);
    const int64_t widest = (int64_t)items * rp_min(items / 2, longest), band = 2 * reach + 1;
    return dp.top ? pairs + rp_min(widest, pairs * band) * (4 + band) / 4 + 10 * band * items
                  : pairs + widest * 5 / 4;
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
static int32_t merge_order(const rp_problem *problem, const int32_t *order, int32_t min_buckets,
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

static bool has_time(const rp_search *search, int64_t ticks) {
    return ticks <= BRIEF_TICKS || rp_now() + SECONDS_PER_TICK * (double)ticks < search->deadline;
}

int64_t rp_segment_in_time(const rp_search *search, const int32_t *order, int32_t min_buckets,
                           int32_t max_buckets, int64_t allowed, int32_t *ranks) {
    const rp_problem *problem = search->problem;
    const int32_t items = problem->items;
    const int64_t pairs = (int64_t)items * items / 2, greedy = 2 * pairs;
    const int64_t rows = min_buckets == 1 && max_buckets == items ? 1 : max_buckets;
    const int64_t exact = pairs + pairs * rows / 8;
    if (min_buckets < items && exact <= allowed && has_time(search, exact))
        return rp_segment_order(problem, order, min_buckets, max_buckets, ranks) ? exact : -1;
    if (min_buckets < items && has_time(search, greedy))
        return merge_order(problem, order, min_buckets, max_buckets, ranks) ? greedy : -1;
    rp_segment_evenly(items, order, max_buckets, ranks);
    return 0;
}
