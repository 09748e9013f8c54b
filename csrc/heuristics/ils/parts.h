// The parts of the iterated local search.
//
// A walk takes a complete ranking, descends from it, then kicks and descends again for `patience`
// ticks, and leaves the best ranking that it saw. It ends early when its budget does.
#ifndef RP_PARTS_H
#define RP_PARTS_H

#include "heuristics/budget.h"
#include "violation.h"

// What is settled once for a problem, and read by every budget.
typedef struct {
    rp_search *search;
    uint64_t random;
    int64_t last_tick;
    bool few_buckets;      // so the label table serves
    const int64_t *margin; // see rp_margins, or NULL
    int32_t *borda;
    rp_rule_index *rules; // NULL if there is only the bucket count
} rp_ils_plan;

// For few buckets. With `rules` it starts from a ranking that meets them, and keeps its bucket
// count.
void rp_search_few_buckets(rp_budget *budget, const rp_rule_index *rules, int32_t *ranks,
                           int64_t patience);

// For many buckets. Of the rules it knows only the bucket count.
void rp_search_many_buckets(rp_budget *budget, const int64_t *margin, int32_t *ranks,
                            int64_t patience, int32_t threads);

// Moves items so that ordered and tied pairs and pins hold, if it can. Buckets that it empties are
// closed, so the result may still break a pin or the bucket count.
void rp_repair_pairs(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks);

// For any rules, from any ranking. Returns whether it left one that meets them.
bool rp_search_under_rules(rp_budget *budget, const rp_rule_index *rules, int32_t *ranks,
                           int64_t patience);

// The same for the host's check as well, on the calling thread.
bool rp_search_under_checks(rp_budget *budget, int32_t *ranks, int64_t patience);

// If some strict order is optimal, a multiple of lead - trail, so that ties can be ignored. It is
// NULL otherwise, and where it would be a large copy.
const int64_t *rp_margins(const rp_problem *problem, rp_arena *arena);

// Runs the walks that suit the plan. Returns the cost, or RP_NO_COST if the ranking is not
// feasible.
int64_t rp_improve(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks, int64_t patience);

// Cuts the ranking anew, unless it is strict or the budget is over. Without rules that never loses.
void rp_redivide(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks);

// The next of `sharers` budgets that divide the remaining work.
rp_budget rp_next_budget(rp_ils_plan *plan, int32_t sharers);

// Stands for a cost that is not known, so that the ranking is offered in any case.
#define RP_UNSCORED INT64_MIN

// Charges the budget and offers its ranking if that is a gain. Returns whether the search is over.
bool rp_hand_in(rp_ils_plan *plan, const rp_budget *budget, const int32_t *ranks, int64_t cost);

// Two ways to spend the remaining work, from a ranking that has been walked once.
void rp_evolve(rp_ils_plan *plan, const int32_t *ranks);
void rp_improve_stretches(rp_ils_plan *plan, int32_t *ranks);

#endif
