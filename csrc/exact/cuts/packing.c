// A bound for inputs too large for a relaxation.
//
// A pair's margin is what it costs to give up its cheapest relation. Where the cheapest relations
// of three pairs contradict each other, every ranking gives up one of them. So such a triangle may
// add any amount to the bound, if that amount is taken from each of its three margins.
#include "core/simd.h"
#include "cuts.h"

// A cell holds the margin above two bits for the relation: 0 ahead, 1 tied, 2 behind.
enum { RELATION_BITS = 2, RELATION_MASK = 3, MARGIN_BITS = 14, BLOCK = 64 };

typedef struct {
    int32_t items, shift; // margins are rounded down to multiples of 2^shift
    int32_t *order;
    uint16_t *cells; // rows and columns follow `order`
} table;

RP_INLINE int64_t margin_of(int64_t lead, int64_t trail) {
    const int64_t cheaper = rp_min(lead, trail), dearer = rp_max(lead, trail);
    return cheaper < 0 ? rp_min(dearer, 0) - cheaper : cheaper;
}

static bool fill(rp_search *search, table *pairs) {
    const rp_problem *problem = search->problem;
    const int32_t items = pairs->items;
    int64_t bits = 0;
    for (size_t row = 0; row < (size_t)items * (size_t)items; row += (size_t)items) {
        for (size_t pair = row; pair < row + (size_t)items; pair++)
            bits |= margin_of(problem->lead[pair], problem->trail[pair]);
        if (rp_spend(search, 0))
            return false;
    }
    while (bits >> pairs->shift >> MARGIN_BITS)
        pairs->shift++;
    for (int32_t i = 0; i < items; i++) {
        const int64_t *lead = rp_row(problem->lead, items, pairs->order[i]);
        const int64_t *trail = rp_row(problem->trail, items, pairs->order[i]);
        uint16_t *cells = pairs->cells + (size_t)i * (size_t)items;
        for (int32_t j = 0; j < items; j++) {
            const int64_t ahead = lead[pairs->order[j]], behind = trail[pairs->order[j]];
            const int64_t relation = rp_min(ahead, behind) >= 0 ? 1 : ahead < behind ? 0 : 2;
            cells[j] =
                (uint16_t)(margin_of(ahead, behind) >> pairs->shift << RELATION_BITS | relation);
        }
        if (rp_spend(search, 5 * (int64_t)items))
            return false;
    }
    return true;
}

// Whether i's and k's relations to a third item force i and k into another relation than `direct`.
RP_INLINE bool contradicts(uint16_t from_i, uint16_t from_k, uint16_t direct) {
    const uint16_t i = from_i & RELATION_MASK, k = from_k & RELATION_MASK;
    const uint16_t implied = (uint16_t)(1 + (i > k) - (i < k));
    return (from_i > RELATION_MASK) & (from_k > RELATION_MASK) & ((i != k) | (i == 1)) &
           (implied != direct);
}

RP_INLINE int32_t next_contradiction(const uint16_t *from_i, const uint16_t *from_k,
                                     uint16_t direct, int32_t j, int32_t end) {
    for (; j + BLOCK <= end; j += BLOCK) {
        uint16_t any = 0;
        for (int32_t lane = 0; lane < BLOCK; lane++)
            any |= contradicts(from_i[j + lane], from_k[j + lane], direct);
        if (any)
            break;
    }
    while (j < end && !contradicts(from_i[j], from_k[j], direct))
        j++;
    return j;
}

RP_SIMD_PATHS(next_contradiction, int32_t,
              (const uint16_t *from_i, const uint16_t *from_k, uint16_t direct, int32_t j,
               int32_t end),
              return next_contradiction(from_i, from_k, direct, j, end));

static void take(table *pairs, int32_t i, int32_t j, int32_t amount) {
    pairs->cells[(size_t)i * (size_t)pairs->items + (size_t)j] -= amount << RELATION_BITS;
    pairs->cells[(size_t)j * (size_t)pairs->items + (size_t)i] -= amount << RELATION_BITS;
}

// Spends the margin of i and k on triangles with the items first..end-1, and returns the gain.
static int64_t pack_pair(rp_search *search, table *pairs, int32_t i, int32_t k, int32_t first,
                         int32_t end) {
    const uint16_t *from_i = pairs->cells + (size_t)i * (size_t)pairs->items;
    const uint16_t *from_k = pairs->cells + (size_t)k * (size_t)pairs->items;
    int64_t gain = 0;
    for (int32_t j = first; from_i[k] > RELATION_MASK; j++) {
        const int32_t from = j;
        j = next_contradiction_paths[search->problem->simd](from_i, from_k,
                                                            from_i[k] & RELATION_MASK, j, end);
        search->ticks += 100 + (j - from) / 6;
        if (j == end)
            break;
        const int32_t amount =
            (int32_t)rp_min(from_i[k], rp_min(from_i[j], from_k[j])) >> RELATION_BITS;
        take(pairs, i, k, amount);
        take(pairs, i, j, amount);
        take(pairs, k, j, amount);
        gain += amount;
    }
    return gain;
}

// Only pairs that the incumbent goes against need paying for. Near pairs have the fewest triangles
// to choose from, so they choose first.
static void pack(rp_search *search, table *pairs) {
    const int32_t items = pairs->items;
    int64_t gain = 0;
    bool stop = false;
    for (int32_t near = 1, far = 2; near < items && !stop; near = far, far += far / 4 + 1) {
        for (int32_t i = 0; i + near < items && !stop; i++) {
            const uint16_t *cells = pairs->cells + (size_t)i * (size_t)items;
            for (int32_t k = i + near; k < rp_min(i + far, items); k++) {
                const bool tied = search->best[pairs->order[i]] == search->best[pairs->order[k]];
                if (cells[k] > RELATION_MASK && (cells[k] & RELATION_MASK) != tied) {
                    const int32_t middle = (i + k) / 2;
                    gain += pack_pair(search, pairs, i, k, middle, k);
                    gain += pack_pair(search, pairs, i, k, i + 1, middle < i + 1 ? i + 1 : middle);
                }
            }
            stop = rp_spend(search, 20 + 3 * (int64_t)(far - near));
        }
        const int64_t bound = search->problem->floor + (gain << pairs->shift);
        assert(bound <= search->best_cost);
        rp_raise_bound(search, bound);
    }
}

void rp_pack_triangles(rp_search *search) {
    const size_t items = (size_t)search->problem->items;
    rp_arena arena = {0};
    int64_t *keys = rp_take_raw(&arena, items, sizeof *keys);
    table pairs = {
        .items = (int32_t)items,
        .order = rp_take_raw(&arena, items, sizeof *pairs.order),
        .cells = rp_take_raw(&arena, items * items, sizeof *pairs.cells),
    };
    if (!rp_out_of_memory(search, &arena)) {
        for (size_t item = 0; item < items; item++)
            keys[item] = search->best[item];
        rp_sort_by_key(keys, pairs.items, pairs.order);
        if (fill(search, &pairs))
            pack(search, &pairs);
    }
    rp_release(&arena);
}
