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
    return (LANE *)worker->tables + model->before[open] * (size_t)model->places;
}

// A key for each child of a frame. Keys sort by bound and then by label.
TARGET RP_INLINE KEY *OWN(children)(const doll_model *model, const doll_worker *worker,
                                    int32_t open) {
    return (KEY *)worker->children + (size_t)open * (size_t)model->places;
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

// `scratch` holds three vectors for each of the frame's `labels` rows. If the plan inserts,
// `origins` gives each row's place in the frame above, and `chosen` counts rows of this one.
TARGET RP_INLINE void OWN(expand_for)(const doll_plan *plan, doll_worker *worker, int32_t open,
                                      int32_t chosen, const size_t labels, const uint8_t *origins,
                                      const bool gaps, LANES *scratch) {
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
            LANES entry =
                from[(origins ? origins[label] : label) * wide] + placed[row_for[label] * wide];
            if (!origins)
                entry += shift[label * stride];
            to[label * stride] = entries[label] = entry;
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
            // Items in the gap that a child fills may end up on either side of it.
            const bool gap = gaps && label % 2 == 0;
            const LANES up_to_here = OWN(lesser)(so_far, entries[label]);
            if (label > 0 || gap)
                child = OWN(lesser)(child, (gap ? up_to_here : so_far) + ahead);
            if (label + 1 < labels || gap)
                child = OWN(lesser)(child, from_here[label + !gap] + behind);
            changes[label] += (WRAPS)child - (WRAPS)least;
            so_far = up_to_here;
        }
        placed++, next++;
    }
    SUM sum = 0;
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(SUM); lane++)
        sum += total[lane];
    worker->frames[open].base = worker->frames[open].cost + sum + plan->optima[at];
    const LANE *costs = OWN(table)(model, worker, open) + at;
    const int64_t *own = plan->own + (size_t)at * (size_t)model->labels;
    KEY *children = OWN(children)(model, worker, open), cheapest = ~(KEY)0;
#pragma GCC unroll 8
    for (size_t label = 0; label < labels; label++) {
        const WRAPS change = changes[label];
        const int64_t rise =
            (origins ? 0 : own[label]) + costs[label * stride * WIDTH] + OWN(wrapped_sum)(&change);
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
        OWN(expand_for)(plan, worker, open, chosen, labels, NULL, false, scratch);                 \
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
        OWN(expand_for)(plan, worker, open, chosen, (size_t)plan->model->labels, NULL, false,
                        worker->vectors);
    }
#undef WITH_LABELS
}

// The same for a plan that inserts, after the frame above took the place `chosen`.
TARGET static void OWN(expand_places)(const doll_plan *plan, doll_worker *worker, int32_t open,
                                      int32_t chosen) {
    doll_frame *frame = &worker->frames[open];
    const bool root = open == plan->size;
    // A filled gap becomes a gap, a bucket and a gap. The last bucket closes all gaps.
    const bool fills = !root && rp_has_gaps(plan, frame + 1) && chosen % 2 == 0;
    frame->buckets = root ? 0 : frame[1].buckets + fills;
    const bool gaps = rp_has_gaps(plan, frame), closes = fills && !gaps;
    frame->places = gaps ? 2 * frame->buckets + 1 : frame->buckets;
    uint8_t origins[2 * RP_MOST_INSERTED_BUCKETS];
    for (int32_t row = 0; row < frame->places; row++) {
        const int32_t place = closes ? 2 * row + 1 : row;
        origins[row] = (uint8_t)(fills && place > chosen ? rp_max(chosen, place - 2) : place);
    }
    const int32_t own = closes ? chosen / 2 : chosen + fills;
#define WITH_PLACES(places, gaps)                                                                  \
    case 2 * (places) + (gaps): {                                                                  \
        LANES scratch[3 * (places)];                                                               \
        OWN(expand_for)(plan, worker, open, own, places, origins, gaps, scratch);                  \
        return;                                                                                    \
    }
    switch (2 * frame->places + gaps) {
#if LANE_BITS < 64
        WITH_PLACES(5, true)
        WITH_PLACES(7, true)
        WITH_PLACES(5, false)
#endif
    default:
        OWN(expand_for)(plan, worker, open, own, (size_t)frame->places, origins, gaps,
                        worker->vectors);
    }
#undef WITH_PLACES
}

TARGET RP_INLINE void OWN(fill_frame)(const doll_plan *plan, doll_worker *worker, int32_t open,
                                      int32_t chosen) {
    if (plan->configuration.inserts) {
        OWN(expand_places)(plan, worker, open, chosen);
        return;
    }
    worker->frames[open].places = plan->model->labels;
    OWN(expand)(plan, worker, open, chosen);
}

#undef LANES
#undef WRAPS
#undef SUMS
#undef WIDTH
