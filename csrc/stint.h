// One task of a heuristic. It counts its own work, so its result does not depend on the threads.
#ifndef RP_STINT_H
#define RP_STINT_H

#include "common.h"
#include "search.h"

// Less work than this is done before a thread has started.
enum { RP_TICKS_WORTH_A_THREAD = 400000 };

// The matrices of more items come from main memory.
enum { RP_MOST_CACHED_ITEMS = 1200 };

typedef struct {
    rp_search *search;
    const rp_problem *problem;
    uint64_t random;
    int64_t ticks, limit, next_clock_read;
    int32_t worker; // only worker 0, the calling thread, may write to the search
    bool starved;
} rp_stint;

RP_INLINE rp_stint rp_new_stint(rp_search *search, uint64_t *random, int64_t limit) {
    return (rp_stint){
        .search = search, .problem = search->problem, .random = rp_random(random), .limit = limit};
}

RP_INLINE int64_t rp_ticks_left(const rp_search *search) {
    return rp_min(RP_NO_COST, rp_min(search->tick_limit, search->pause_at) - search->ticks);
}

// Counts work, and returns whether the stint must end.
RP_INLINE bool rp_tired(rp_stint *stint, int64_t ticks) {
    stint->ticks += ticks;
    if (stint->ticks >= stint->next_clock_read) {
        stint->next_clock_read = stint->ticks + 100000;
        // The calling thread polls the host, which is how the others learn of Ctrl-C.
        if (stint->worker == 0)
            rp_spend(stint->search, 0);
        if (__atomic_load_n(&stint->search->stop, __ATOMIC_RELAXED) || rp_expired(stint->search))
            stint->limit = 0;
    }
    return stint->ticks >= stint->limit;
}

// The work of a vector loop over an item's two rows.
RP_INLINE int64_t rp_row_ticks(int32_t items) {
    return items > RP_MOST_CACHED_ITEMS ? items * 3 / 4 : items / 4;
}

RP_INLINE int64_t rp_scoring_ticks(const rp_problem *problem) {
    return problem->items * (5 + rp_row_ticks(problem->items) / 2);
}

// Ends the stint if the arena ran out of memory, and returns whether it may go on.
RP_INLINE bool rp_fed(rp_stint *stint, const rp_arena *arena) {
    if (arena->failed) {
        stint->starved = true;
        stint->limit = 0;
    }
    return !arena->failed;
}

// Charges a finished stint to its search. Returns whether the solver must return.
RP_INLINE bool rp_charge(const rp_stint *stint) {
    if (stint->starved)
        stint->search->stop = RP_OUT_OF_MEMORY;
    stint->search->next_clock_read = 0;
    return rp_spend(stint->search, stint->ticks);
}

RP_INLINE int32_t rp_draw(rp_stint *stint, int32_t limit) {
    return rp_random_below(&stint->random, limit);
}

// A number in 1..most, each doubling about as likely as the next.
RP_INLINE int32_t rp_draw_scale(rp_stint *stint, int32_t most) {
    const int32_t bits = 32 - __builtin_clz((uint32_t)most | 1);
    return 1 + rp_draw(stint, (int32_t)rp_min(most, INT64_C(2) << rp_draw(stint, bits)));
}

RP_INLINE void rp_shuffle(rp_stint *stint, int32_t *values, int32_t count) {
    for (int32_t at = 1; at < count; at++) {
        const int32_t other = rp_draw(stint, at + 1), value = values[at];
        values[at] = values[other];
        values[other] = value;
    }
}

#endif
