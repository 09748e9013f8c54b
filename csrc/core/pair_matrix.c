// Short ballots are scattered pair by pair; long ones are compared a row at a time, in batches.
#include "ballots.h"
#include "simd.h"

#include <string.h>

enum { BATCH = 64, TILE = 32, LANES = 16 };

typedef struct {
    int32_t size, stride;
    int64_t weight_sum;
    int32_t weights[BATCH];
    int32_t *levels; // BATCH x stride, 0 for unranked
    int32_t *sums;
} batch;

// Rows first..end-1 of a matrix.
typedef struct {
    int32_t first, end;
    int64_t *cells;
} band;

RP_INLINE int64_t *row_of(band rows, int32_t items, int32_t item) {
    return rows.cells + (size_t)(item - rows.first) * (size_t)items;
}

RP_INLINE void add_batch(const batch *dense, int32_t items, const int64_t *score, band rows) {
    int32_t *restrict sums = dense->sums;
    const int32_t stride = dense->stride;
    for (int32_t i = rows.first; i < rows.end; i++) {
        memset(sums, 0, (size_t)stride * sizeof *sums);
        for (int32_t judge = 0; judge < dense->size; judge++) {
            const int32_t *restrict levels = dense->levels + (size_t)judge * (size_t)stride;
            const int32_t own = levels[i], weight = dense->weights[judge];
            if (own == 0)
                continue;
            const int32_t ahead = weight * (int32_t)score[0], tied = weight * (int32_t)score[1],
                          behind = weight * (int32_t)score[2];
            for (int32_t j = 0; j < stride; j++) {
                const int32_t not_ahead = levels[j] == own ? tied : behind;
                const int32_t amount = levels[j] > own ? ahead : not_ahead;
                sums[j] += levels[j] ? amount : 0;
            }
        }
        sums[i] = 0;
        int64_t *restrict row = row_of(rows, items, i);
        for (int32_t j = 0; j < items; j++)
            row[j] += sums[j];
    }
}

RP_SIMD_PATHS(add_batch, void, (const batch *dense, int32_t items, const int64_t *score, band rows),
              add_batch(dense, items, score, rows));

static void flush(batch *dense, const rp_ballots *ballots, const int64_t *score, band rows) {
    if (dense->size > 0)
        add_batch_paths[ballots->simd](dense, ballots->items, score, rows);
    dense->size = 0;
    dense->weight_sum = 0;
}

static void scatter(const rp_ballots *ballots, int64_t judge, int64_t weight, const int64_t *score,
                    band rows) {
    const int64_t start = ballots->starts[judge], end = ballots->starts[judge + 1];
    const int64_t ahead = weight * score[0], tied = weight * score[1], behind = weight * score[2];
    const int32_t *entries = ballots->entries, *levels = ballots->levels;
    for (int64_t first = start, last = start; first < end; first = last) {
        while (last < end && levels[last] == levels[first])
            last++;
        for (int64_t at = first; at < last; at++) {
            if (entries[at] < rows.first || entries[at] >= rows.end)
                continue;
            int64_t *row = row_of(rows, ballots->items, entries[at]);
            for (int64_t other = start; other < first; other++)
                row[entries[other]] += behind;
            for (int64_t other = first; other < last; other++)
                row[entries[other]] += other == at ? 0 : tied;
            for (int64_t other = last; other < end; other++)
                row[entries[other]] += ahead;
        }
    }
}

// Scores each pair as if no judge had ranked both items, from the weight that ranked each one.
// `neither` is the score of a judge who left both out.
static void add_unranked(const rp_ballots *ballots, const int64_t *weights, const int64_t *score,
                         int64_t neither, int64_t *ranked_by, band rows) {
    const int32_t items = ballots->items;
    int64_t total = 0;
    for (int64_t judge = 0; judge < ballots->judges; judge++) {
        total += weights[judge];
        for (int64_t at = ballots->starts[judge]; at < ballots->starts[judge + 1]; at++)
            ranked_by[ballots->entries[at]] += weights[judge];
    }
    for (int32_t i = rows.first; i < rows.end; i++)
        for (int32_t j = 0; j < items; j++)
            if (i != j)
                row_of(rows, items, i)[j] += score[0] * ranked_by[i] + score[2] * ranked_by[j] +
                                             neither * (total - ranked_by[i] - ranked_by[j]);
}

int32_t rp_pair_matrix(const rp_ballots *ballots, const int64_t *weights, const int64_t *score,
                       int32_t first, int32_t end, int64_t *matrix) {
    const int32_t items = ballots->items;
    const band rows = {first, end, matrix};
    rp_arena arena = {0};
    batch dense = {.stride = (items + LANES - 1) / LANES * LANES};
    dense.levels = rp_take_raw(&arena, (size_t)dense.stride * BATCH, sizeof *dense.levels);
    dense.sums = rp_take(&arena, (size_t)dense.stride, sizeof *dense.sums);
    int64_t *ranked_by = rp_take(&arena, (size_t)items, sizeof *ranked_by);
    if (arena.failed) {
        rp_release(&arena);
        return 0;
    }
    const int32_t left_behind = ballots->unranked != RP_UNRANKED_IGNORE;
    const int64_t neither = ballots->unranked == RP_UNRANKED_LAST ? score[1] : 0;
    int64_t own_score[3], largest = 1;
    for (int32_t k = 0; k < 3; k++) {
        // A judge who ranked both items takes back what add_unranked assumed.
        own_score[k] = score[k] - (left_behind ? score[0] + score[2] - neither : 0);
        largest = rp_max(largest, rp_max(own_score[k], -own_score[k]));
    }
    if (left_behind)
        add_unranked(ballots, weights, score, neither, ranked_by, rows);
    const int64_t weight_room = INT32_MAX / largest;
    for (int64_t judge = 0; judge < ballots->judges; judge++) {
        const int64_t start = ballots->starts[judge], length = ballots->starts[judge + 1] - start;
        if (weights[judge] == 0)
            continue;
        if (length < LANES || length * 4 < items || weights[judge] > weight_room) {
            scatter(ballots, judge, weights[judge], own_score, rows);
            continue;
        }
        if (dense.size == BATCH || dense.weight_sum + weights[judge] > weight_room)
            flush(&dense, ballots, own_score, rows);
        int32_t *levels = dense.levels + (size_t)dense.size * (size_t)dense.stride;
        memset(levels, 0, (size_t)dense.stride * sizeof *levels);
        for (int64_t at = start; at < start + length; at++)
            levels[ballots->entries[at]] = ballots->levels[at];
        dense.weights[dense.size++] = (int32_t)weights[judge];
        dense.weight_sum += weights[judge];
    }
    flush(&dense, ballots, own_score, rows);
    rp_release(&arena);
    return 1;
}

int64_t rp_mirror(int32_t items, const int64_t *lead, int64_t *trail) {
    const size_t n = (size_t)items;
    int64_t cheapest = 0;
    for (size_t top = 0; top < n; top += TILE)
        for (size_t left = 0; left <= top; left += TILE)
            for (size_t i = top; i < top + TILE && i < n; i++)
                for (size_t j = left; j < left + TILE && j <= i; j++) {
                    const int64_t forward = lead[i * n + j], backward = lead[j * n + i];
                    trail[i * n + j] = backward;
                    trail[j * n + i] = forward;
                    cheapest += rp_min(0, rp_min(forward, backward));
                }
    return cheapest;
}
