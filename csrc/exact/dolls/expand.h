// One node's vector pass, which bounds all its children at once. A template: see lanes.h.
//
// Whichever label the next item takes, an open item is ahead of it, tied with it or behind it. So
// running minima over the labels, from both ends, give every child's minima in O(labels).

typedef LANE OWN(lanes) __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef WRAPPING OWN(wrapping) __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef SUM OWN(sums) __attribute__((vector_size(VECTOR_BYTES)));
#define LANES OWN(lanes)
#define WRAPS OWN(wrapping)
#define SUMS OWN(sums)
#define WIDTH (VECTOR_BYTES / sizeof(LANE))

TARGET RP_INLINE LANE *OWN(table)(const doll_model *model, const doll_worker *worker,
                                  int32_t open) {
    return (LANE *)worker->tables + model->before[open] * (size_t)model->labels;
}

// A key for each child of a frame. Keys sort by bound and then by label.
TARGET RP_INLINE KEY *OWN(children)(const doll_model *model, const doll_worker *worker,
                                    int32_t open) {
    return (KEY *)worker->children + (size_t)open * (size_t)model->labels;
}

// `rise` is the child's bound less its frame's base: an entry, a shift and a row's sum.
TARGET RP_INLINE KEY OWN(key)(int64_t rise, size_t label) {
    return ((KEY)rise + ((KEY)2 << LANE_BITS)) << 16 | label;
}

TARGET RP_INLINE int64_t OWN(rise)(KEY key) {
    return (int64_t)((key >> 16) - ((KEY)2 << LANE_BITS));
}

TARGET RP_INLINE LANES OWN(lesser)(LANES one, LANES other) {
    LANES lesser;
    for (size_t lane = 0; lane < WIDTH; lane++)
        lesser[lane] = (LANE)(one[lane] < other[lane] ? one[lane] : other[lane]);
    return lesser;
}

TARGET RP_INLINE SUMS OWN(widened)(LANES values) {
#if LANE_BITS == 64
    return values;
#else
    // Each sum holds two lanes. The low one is read with an offset that makes it unsigned.
    const SUM sign = (SUM)1 << (LANE_BITS - 1);
    return ((SUMS)values >> LANE_BITS) + ((((SUMS)values & (2 * sign - 1)) ^ sign) - sign);
#endif
}

// A child's minima differ from its frame's by no more than one item's row, so their sum fits in a
// lane even if its parts wrap round.
TARGET RP_INLINE LANE OWN(wrapped_sum)(const WRAPS *values) {
    WRAPPING sum = 0;
    // Left whole, the loop becomes a vector reduction.
#pragma GCC unroll 1
    for (size_t lane = 0; lane < WIDTH; lane++)
        sum += ((const WRAPPING *)values)[lane];
    return (LANE)sum;
}

// `scratch` holds three vectors for each label.
TARGET RP_INLINE void OWN(expand_for)(const doll_plan *plan, doll_worker *worker, int32_t open,
                                      int32_t chosen, const size_t labels, LANES *scratch) {
    const doll_model *model = plan->model;
    const int32_t at = open - 1;
    const bool root = open == plan->size;
    const size_t stride = OWN(stride)(open) / WIDTH;
    const size_t wide = root ? stride : OWN(stride)(open + 1) / WIDTH;
    const LANES *source = (const LANES *)OWN(table)(model, worker, open + !root);
    const LANES *placed = root ? model->zeros : (const LANES *)OWN(step_rows)(plan, open);
    const LANES *next = (const LANES *)OWN(step_rows)(plan, at);
    const uint8_t *row_for = model->row_for - chosen;
    LANES *target = (LANES *)OWN(table)(model, worker, open), index;
    LANES *entries = scratch, *from_here = scratch + labels;
    WRAPS *changes = (WRAPS *)(scratch + 2 * labels);
    for (size_t lane = 0; lane < WIDTH; lane++)
        index[lane] = (LANE)lane;
#pragma GCC unroll 8
    for (size_t label = 0; label < labels; label++)
        changes[label] = (WRAPS){0};
    SUMS total = {0};
    for (int32_t first = 0; first < open; first += (int32_t)WIDTH) {
        const LANES *from = source++, *shift = next + 3 * stride;
        LANES *to = target++;
#pragma GCC unroll 8
        for (size_t label = 0; label < labels; label++) {
            *to = entries[label] = *from + placed[row_for[label] * wide] + *shift;
            from += wide, shift += stride, to += stride;
        }
        LANES least = from_here[labels - 1] = entries[labels - 1];
#pragma GCC unroll 8
        for (size_t label = labels - 1; label > 0; label--) {
            least = from_here[label - 1] = OWN(lesser)(least, entries[label - 1]);
        }
        total += OWN(widened)(least & (index < (LANE)(at - first)));
        const LANES ahead = next[0], tied = next[stride], behind = next[2 * stride];
        LANES so_far = entries[0];
#pragma GCC unroll 8
        for (size_t label = 0; label < labels; label++) {
            LANES child = entries[label] + tied;
            if (label > 0)
                child = OWN(lesser)(child, so_far + ahead);
            if (label + 1 < labels)
                child = OWN(lesser)(child, from_here[label + 1] + behind);
            changes[label] += (WRAPS)child - (WRAPS)least;
            so_far = OWN(lesser)(so_far, entries[label]);
        }
        placed++, next++;
    }
    SUM sum = 0;
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(SUM); lane++)
        sum += total[lane];
    worker->frames[open].base = worker->frames[open].cost + sum + plan->optima[at];
    const LANE *costs = OWN(table)(model, worker, open) + at;
    const int64_t *own = plan->own + (size_t)at * labels;
    KEY *children = OWN(children)(model, worker, open), cheapest = ~(KEY)0;
#pragma GCC unroll 8
    for (size_t label = 0; label < labels; label++) {
        const WRAPS change = changes[label];
        const int64_t rise = own[label] + costs[label * stride * WIDTH] + OWN(wrapped_sum)(&change);
        children[label] = OWN(key)(rise, label);
        cheapest = children[label] < cheapest ? children[label] : cheapest;
    }
    worker->frames[open].next = (uint16_t)cheapest;
}

// Fills the frame with `open` items, after the one above it took the label `chosen`. With a
// constant number of labels the scratch stays in registers.
TARGET static void OWN(expand)(const doll_plan *plan, doll_worker *worker, int32_t open,
                               int32_t chosen) {
#define WITH_LABELS(labels)                                                                        \
    case labels: {                                                                                 \
        LANES scratch[3 * (labels)];                                                               \
        OWN(expand_for)(plan, worker, open, chosen, labels, scratch);                              \
        return;                                                                                    \
    }
    switch (plan->model->labels) {
#if LANE_BITS < 64
        WITH_LABELS(3)
        WITH_LABELS(4)
        WITH_LABELS(5)
        WITH_LABELS(6)
        WITH_LABELS(7)
        WITH_LABELS(8)
#endif
    default:
        OWN(expand_for)(plan, worker, open, chosen, (size_t)plan->model->labels, worker->vectors);
    }
#undef WITH_LABELS
}

#undef LANES
#undef WRAPS
#undef SUMS
#undef WIDTH
