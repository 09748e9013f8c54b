// The Russian-doll solver. No one sequence or shift suits every input, so several plans race, and
// those that are furthest along get most of the work. See dolls.h for the bound.
#include "core/order.h"
#include "core/rules.h"
#include "dolls.h"
#include "exact/exact.h"
#include "heuristics/ils/ils.h"

#include <string.h>

enum { FIRST_BOUND_TICKS = 40000000 };

typedef enum { UNFINISHED, PROVED, STOPPED, NEW_REFERENCE, TOO_LARGE } race_end;

typedef struct {
    rp_search *search;
    uint64_t seed;
    int64_t memory;
    int32_t labels;
    bool last_count; // whether every other bucket count is done with
    int32_t *reference, *order;
    int64_t started, next_improvement, next_bound; // in the search's ticks
    doll_model model;
    doll_entrant entrants[RP_MOST_PLANS];
    doll_plan *plans[RP_MOST_PLANS];
    int32_t entrant_count, entered;
} race;

static int64_t set_up_ticks(const race *run) {
    const int64_t items = run->search->problem->items;
    return 10000 + items * items * (2 + run->labels);
}

static bool incumbent_fits(const race *run) {
    const rp_search *search = run->search;
    return search->best_cost != RP_NO_COST &&
           rp_bucket_count(search->problem->items, search->best) == run->labels;
}

// A short heuristic search with this bucket count alone. It also offers what it finds.
static bool search_for_reference(race *run) {
    rp_search *search = run->search, narrow = {0};
    rp_problem problem = *search->problem;
    problem.rules.min_buckets = problem.rules.max_buckets = run->labels;
    bool found = rp_search_open(&narrow, &problem);
    if (found) {
        narrow.deadline = search->deadline;
        rp_ils(&narrow, run->seed, (rp_has_rules(&problem.rules) ? 10 : 1) * set_up_ticks(run));
        found = narrow.best_cost != RP_NO_COST;
    }
    if (found) {
        memcpy(run->reference, narrow.best, (size_t)problem.items * sizeof *run->reference);
        rp_offer(search, run->reference);
    }
    rp_spend(search, narrow.ticks);
    rp_search_close(&narrow);
    return found;
}

// Any ranking with the right bucket count will do, but a good one prunes far more.
static bool choose_reference(race *run) {
    const rp_problem *problem = run->search->problem;
    if (incumbent_fits(run)) {
        memcpy(run->reference, run->search->best, (size_t)problem->items * sizeof *run->reference);
        return true;
    }
    if (search_for_reference(run))
        return true;
    if (!rp_borda_order(problem, run->order))
        return false;
    rp_segment_evenly(problem->items, run->order, run->labels, run->reference);
    return true;
}

// How many plans fit beside the tables of two threads and the plan that bounds.
static int64_t plans_that_fit(const race *run) {
    const int64_t each = rp_plan_bytes(&run->model, run->model.items) + 1;
    return (run->memory - 2 * each / (run->labels + 3) * run->labels) / each - 1;
}

// A new plan when it is due, or else the one that has had least for its progress.
static doll_plan *next_plan(race *run) {
    int64_t spent = 0;
    doll_plan *chosen = NULL;
    double least = 0;
    for (int32_t index = 0; index < run->entered; index++) {
        doll_plan *plan = run->plans[index];
        const double square = plan->degree_share * plan->degree_share;
        const double load = (double)plan->spent / (square * square);
        spent += plan->spent;
        if (!chosen || load < least) {
            chosen = plan;
            least = load;
        }
    }
    const doll_entrant *next = &run->entrants[run->entered];
    if (chosen && (run->entered == run->entrant_count || spent < next->entry * set_up_ticks(run)))
        return chosen;
    chosen = rp_open_plan(&run->model, next->configuration);
    if (chosen)
        run->plans[run->entered++] = chosen;
    return chosen;
}

static race_end advance(race *run, doll_plan *plan) {
    const int64_t until = plan->spent + rp_max(2 * set_up_ticks(run), plan->spent / 16);
    for (bool stopped = false; !stopped;) {
        if (!plan->searching) {
            rp_grow_doll(plan);
            rp_begin_doll(plan, rp_is_last_doll(plan) ? rp_doll_limit(plan, rp_cutoff(run->search))
                                                      : plan->best_value);
        }
        stopped = rp_doll_round(plan);
        if (rp_is_last_doll(plan) && !plan->searching)
            return PROVED;
        if (!stopped && plan->spent >= until)
            return UNFINISHED;
    }
    return STOPPED;
}

// The shifts are only as good as the reference, so the heuristic keeps a share of the work.
static race_end improve_reference(race *run) {
    rp_search *search = run->search;
    const int64_t spent = search->ticks - run->started, before = search->best_cost;
    const bool early = spent < FIRST_BOUND_TICKS;
    rp_ils(search, run->seed,
           spent / (rp_has_rules(&search->problem->rules) ? 4
                    : early                               ? 12
                                                          : 32));
    run->next_improvement = search->ticks + (search->ticks - run->started);
    int32_t moved = 0;
    for (int32_t item = 0; item < run->model.items; item++)
        moved += search->best[item] != run->reference[item];
    if (rp_spend(search, 0))
        return STOPPED;
    return search->best_cost < before && incumbent_fits(run) && moved * 10 > run->model.items
               ? NEW_REFERENCE
               : UNFINISHED;
}

static race_end raise_bound(race *run) {
    rp_search *search = run->search;
    const int64_t spent = search->ticks - run->started;
    run->next_bound = search->ticks + 3 * spent;
    if (!run->last_count)
        return UNFINISHED;
    // Its memory goes back at once, and its abandoned searches would only clutter a trace.
    rp_trace *trace = search->trace;
    search->trace = NULL;
    const int64_t nodes = search->nodes;
    doll_model model = {0};
    doll_plan *plan = NULL;
    if (choose_reference(run) && rp_open_model(&model, search, run->labels, run->reference))
        plan = rp_open_plan(&model, rp_bounding_configuration(&model));
    const int64_t bound = plan ? rp_doll_bound(plan, spent / 12) : search->problem->floor;
    rp_raise_bound(search, rp_min(bound, search->best_cost));
    rp_release(&model.arena);
    search->trace = trace;
    search->nodes = nodes;
    return rp_spend(search, 0) ? STOPPED : UNFINISHED;
}

static bool nothing_left(const rp_search *search) {
    return search->bound >= rp_cutoff(search);
}

static race_end hold_race(race *run) {
    rp_search *search = run->search;
    run->entrant_count =
        (int32_t)rp_min(rp_list_entrants(&run->model, run->entrants), plans_that_fit(run));
    race_end end = run->entrant_count > 0 ? UNFINISHED : TOO_LARGE;
    while (end == UNFINISHED && !nothing_left(search)) {
        doll_plan *plan = next_plan(run);
        end = plan ? advance(run, plan) : STOPPED;
        if (end == UNFINISHED && search->ticks >= run->next_improvement)
            end = improve_reference(run);
        if (end == UNFINISHED && search->ticks >= run->next_bound)
            end = raise_bound(run);
    }
    return end == UNFINISHED ? PROVED : end;
}

static race_end search_count(race *run, int32_t labels) {
    rp_search *search = run->search;
    run->labels = labels;
    run->started = search->ticks;
    run->next_improvement = search->ticks + 8 * set_up_ticks(run);
    run->next_bound = search->ticks + rp_max(FIRST_BOUND_TICKS, 30 * set_up_ticks(run));
    race_end end = NEW_REFERENCE;
    while (end == NEW_REFERENCE) {
        run->entered = 0;
        run->model = (doll_model){0};
        if (choose_reference(run) && rp_open_model(&run->model, search, labels, run->reference))
            end = hold_race(run);
        else if (search->stop)
            end = STOPPED;
        else
            run->model.arena.failed = true;
        if (rp_out_of_memory(search, &run->model.arena))
            end = STOPPED;
        rp_release(&run->model.arena);
    }
    return end;
}

int32_t rp_dolls(rp_search *search, uint64_t seed, int64_t memory) {
    const rp_rules *rules = &search->problem->rules;
    const int64_t items = search->problem->items;
    rp_arena arena = {0};
    race run = {.search = search, .seed = seed, .memory = memory};
    run.reference = rp_take(&arena, (size_t)items, sizeof *run.reference);
    run.order = rp_take(&arena, (size_t)items, sizeof *run.order);
    if (rules->min_buckets <= rules->max_buckets)
        rp_ils(search, seed, 10 * items * items);
    race_end end = rp_out_of_memory(search, &arena) ? STOPPED : PROVED;
    for (int32_t labels = rules->min_buckets; end == PROVED && labels <= rules->max_buckets;
         labels++) {
        run.last_count = labels == rules->max_buckets;
        if (!nothing_left(search))
            end = rp_spend(search, 0) ? STOPPED : search_count(&run, labels);
    }
    if (end == PROVED)
        rp_exhausted(search);
    rp_release(&arena);
    return end != TOO_LARGE;
}
