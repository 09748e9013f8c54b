// Sorts blocks lane by lane, by Batcher's odd-even merges. Pricing spends most of its time here.
#include "parts.h"

// Up to this many blocks are sorted by straight-line code, mostly in registers.
enum { RUN = 64 };

// Whether the stage with this gap, in the merge of runs of `run`, compares `at` with `at + gap`.
RP_INLINE bool compares(int32_t at, int32_t run, int32_t gap) {
    return !(at & gap) == (gap == run) && (at ^ (at + gap)) < 2 * run;
}

RP_INLINE void order_pair(int32_t *restrict low, int32_t *restrict high) {
    const int32_t first = *low, second = *high;
    *low = first < second ? first : second;
    *high = first < second ? second : first;
}

// `size` is a constant, so all loops but that over the lanes unroll.
RP_INLINE void sort_fixed(rp_block *blocks, const int32_t size) {
    RP_EACH_LANE() {
        int32_t values[RUN];
#pragma GCC unroll 64
        for (int32_t at = 0; at < size; at++)
            values[at] = blocks[at].lanes[lane];
#pragma GCC unroll 36
        for (int32_t stage = 0; stage < 36; stage++) {
            const int32_t run = 1 << stage / 6, gap = run >> stage % 6;
#pragma GCC unroll 64
            for (int32_t at = 0; at < size; at++)
                if (gap && run < size && at + gap < size && compares(at, run, gap))
                    order_pair(&values[at], &values[at + gap]);
        }
#pragma GCC unroll 64
        for (int32_t at = 0; at < size; at++)
            blocks[at].lanes[lane] = values[at];
    }
}

RP_INLINE void sort_run(rp_block *blocks, int32_t count) {
    if (count <= 8)
        sort_fixed(blocks, 8);
    else if (count <= 16)
        sort_fixed(blocks, 16);
    else if (count <= 24)
        sort_fixed(blocks, 24);
    else if (count <= 32)
        sort_fixed(blocks, 32);
    else if (count <= 48)
        sort_fixed(blocks, 48);
    else
        sort_fixed(blocks, RUN);
}

RP_INLINE void order_blocks(int32_t *restrict low, int32_t *restrict high) {
    RP_EACH_LANE() {
        order_pair(&low[lane], &high[lane]);
    }
}

RP_INLINE void sort_blocks(rp_block *blocks, int32_t count) {
    for (int32_t at = count; at < count + (-count & (count <= 32 ? 7 : 15)); at++)
        RP_EACH_LANE() {
            blocks[at].lanes[lane] = INT32_MAX;
        }
    for (int32_t first = 0; first < count; first += RUN)
        sort_run(blocks + first, count - first);
    for (int32_t run = RUN; run < count; run *= 2)
        for (int32_t gap = run; gap > 0; gap /= 2)
            for (int32_t at = 0; at + gap < count; at++)
                if (compares(at, run, gap))
                    order_blocks(blocks[at].lanes, blocks[at + gap].lanes);
}

RP_SIMD_PATHS(sort_blocks, void, (rp_block * blocks, int32_t count), sort_blocks(blocks, count));

void rp_sort_blocks(int32_t simd, rp_block *blocks, int32_t count) {
    sort_blocks_paths[simd](blocks, count);
}
