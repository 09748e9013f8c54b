// One parallel task. It counts its own work, so its result does not depend on the threads.
#ifndef RP_BUDGET_H
#define RP_BUDGET_H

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
    bool out_of_memory;
} rp_budget;

RP_INLINE rp_budget rp_new_budget(rp_search *search, uint64_t *random, int64_t limit) {
    return (rp_budget){
        .search = search, .problem = search->problem, .random = rp_random(random), .limit = limit};
}

RP_INLINE int64_t rp_ticks_left(const rp_search *search) {
    return rp_min(RP_NO_COST, rp_min(search->tick_limit, search->pause_at) - search->ticks);
}

// Counts work, and returns whether the budget must end.
RP_INLINE bool rp_budget_exhausted(rp_budget *budget, int64_t ticks) {
    budget->ticks += ticks;
    if (budget->ticks >= budget->next_clock_read) {
        budget->next_clock_read = budget->ticks + 100000;
        // The calling thread polls the host, which is how the others learn of Ctrl-C.
        if (budget->worker == 0)
            rp_spend(budget->search, 0);
        if (__atomic_load_n(&budget->search->stop, __ATOMIC_RELAXED) || rp_expired(budget->search))
            budget->limit = 0;
    }
    return budget->ticks >= budget->limit;
}

// The work of a vector loop over an item's two rows.
RP_INLINE int64_t rp_row_ticks(int32_t items) {
    return items > RP_MOST_CACHED_ITEMS ? items * 3 / 4 : items / 4;
}

RP_INLINE int64_t rp_scoring_ticks(const rp_problem *problem) {
    return problem->items * (5 + rp_row_ticks(problem->items) / 2);
}

// Ends the budget if the arena ran out of memory, and returns whether it may go on.
RP_INLINE bool rp_allocated(rp_budget *budget, const rp_arena *arena) {
    if (arena->failed) {
        budget->out_of_memory = true;
        budget->limit = 0;
    }
    return !arena->failed;
}

// Charges a finished budget to its search. Returns whether the solver must return.
RP_INLINE bool rp_charge(const rp_budget *budget) {
    if (budget->out_of_memory)
        budget->search->stop = RP_OUT_OF_MEMORY;
    budget->search->next_clock_read = 0;
    return rp_spend(budget->search, budget->ticks);
}

RP_INLINE int32_t rp_draw(rp_budget *budget, int32_t limit) {
    return rp_random_below(&budget->random, limit);
}

// A number in 1..most, each doubling about as likely as the next.
RP_INLINE int32_t rp_draw_scale(rp_budget *budget, int32_t most) {
    const int32_t bits = 32 - __builtin_clz((uint32_t)most | 1);
    return 1 + rp_draw(budget, (int32_t)rp_min(most, INT64_C(2) << rp_draw(budget, bits)));
}

RP_INLINE void rp_shuffle(rp_budget *budget, int32_t *values, int32_t count) {
    for (int32_t at = 1; at < count; at++) {
        const int32_t other = rp_draw(budget, at + 1), value = values[at];
        values[at] = values[other];
        values[other] = value;
    }
}

#endif
