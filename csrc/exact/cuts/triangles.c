// Finds broken rows x[i][k] <= x[i][j] + x[j][k] and x[i][k] + x[k][i] <= 1.
#include "core/simd.h"
#include "cuts.h"

// The point is read in 16-bit steps, so that a vector holds many of its values.
enum { ONE = 1 << 13, LANES = 32 };

RP_INLINE int16_t shortest_detour(const int16_t *from, const int16_t *to, int32_t width) {
    int16_t least = INT16_MAX;
    for (int32_t j = 0; j < width; j++) {
        const int16_t length = (int16_t)(from[j] + to[j]);
        least = (int16_t)(length < least ? length : least);
    }
    return least;
}

RP_SIMD_PATHS(shortest_detour, int16_t, (const int16_t *from, const int16_t *to, int32_t width),
              return shortest_detour(from, to, width));

// The diagonal and the padding get ONE, which no broken triangle passes through.
static void read_point(const rp_relaxation *lp, int32_t width, int16_t *from, int16_t *to) {
    const int32_t items = lp->items;
    for (int32_t at = 0; at < items * width; at++)
        from[at] = to[at] = ONE;
    for (int32_t i = 0; i < items; i++)
        for (int32_t j = lp->strict ? i + 1 : 0; j < items; j++) {
            if (j == i)
                continue;
            const int16_t value = (int16_t)(lp->point[i * items + j] * ONE + 0.5);
            from[i * width + j] = to[j * width + i] = value;
            if (lp->strict)
                from[j * width + i] = to[i * width + j] = (int16_t)(ONE - value);
        }
}

// A random start spreads the rows over equally short detours.
static int32_t middle_item(rp_relaxation *lp, const int16_t *from, const int16_t *to,
                           int16_t length) {
    int32_t j = rp_random_below(&lp->random, lp->items);
    while (from[j] + to[j] != length)
        j = j + 1 < lp->items ? j + 1 : 0;
    return j;
}

void rp_separate_triangles(rp_search *search, rp_relaxation *lp, double margin) {
    const int32_t items = lp->items, width = (items + LANES - 1) / LANES * LANES;
    const int32_t slack = (int32_t)(margin * ONE) + 2;
    RP_FOR_ASSERT const int32_t old_rows = lp->rows;
    rp_arena arena = {0};
    int16_t *from = rp_take_raw(&arena, (size_t)items * (size_t)width, sizeof *from);
    int16_t *to = rp_take_raw(&arena, (size_t)items * (size_t)width, sizeof *to);
    if (!rp_out_of_memory(search, &arena))
        read_point(lp, width, from, to);
    for (int32_t i = 0; i < items && !arena.failed; i++) {
        const int16_t *from_i = from + (ptrdiff_t)i * width;
        int64_t ticks = 3 * (int64_t)items;
        for (int32_t k = 0; k < items; k++) {
            const int16_t *to_k = to + (ptrdiff_t)k * width;
            if (k == i || from_i[k] <= slack)
                continue;
            if (i < k && from_i[k] + from[k * width + i] > ONE + slack)
                rp_add_row(search, lp, 2, (int32_t[]){i * items + k, k * items + i},
                           (int32_t[]){-1, -1}, -1);
            const int16_t detour =
                shortest_detour_paths[search->problem->simd](from_i, to_k, width);
            ticks += 6 + width / 32;
            if (detour + slack >= from_i[k])
                continue;
            const int32_t j = middle_item(lp, from_i, to_k, detour);
            rp_add_row(search, lp, 3, (int32_t[]){i * items + j, j * items + k, i * items + k},
                       (int32_t[]){1, 1, -1}, 0);
            ticks += 60 + items / 4;
        }
        if (rp_spend(search, ticks))
            break;
    }
    assert(rp_new_rows_keep_known(search, lp, old_rows));
    rp_release(&arena);
}
