// The Russian-doll solver. No one sequence or shift suits every input, so several plans race, and
// those that are furthest along get most of the work. See dolls.h for the bound.
#include "dolls.h"
#include "order.h"
#include "rules.h"
#include "search_exact.h"
#include "search_ils.h"

#include <string.h>

typedef struct {
    doll_recipe recipe;
    int32_t entry; // it joins once the race has cost this many set-ups
} entrant;

// A strength below 0 stands for the usual one, which falls as labels are added.
static const entrant ENTRANTS[] = {
    {{BY_RANK, -1, 0.5, true, false}, 0},
    {{BY_STAKE, 0, 0.5, true, true}, 4},
    {{BY_STAKE_IN_BUCKET, 0.4, 0.5, true, true}, 12},
    {{BY_RANK, 0, 0.5, false, false}, 40},
    {{BY_STAKE, 0.6, 0.5, true, true}, 40},
    {{BY_BALANCE, -1, 0.3, true, false}, 150},
    {{BY_RANK, 0.8, 0.1, true, false}, 400},
    {{BY_BALANCE, 0.7, 1, true, true}, 1000},
    {{BY_RANK, 0.45, 0.8, true, true}, 1000},
};

enum {
    PLANS = sizeof ENTRANTS / sizeof *ENTRANTS,
    MOST_ITEMS_TO_BALANCE = 800,
    FIRST_BOUND_TICKS = 40000000,
};

typedef enum { UNFINISHED, PROVED, STOPPED, NEW_CENTRE } race_end;

typedef struct {
    rp_search *search;
    uint64_t seed;
    int64_t memory;
    int32_t labels;
    bool last_count; // whether every other bucket count is done with
    int32_t *centre, *order, *ends;
    int64_t started, next_improvement, next_bound; // in the search's ticks
    doll_model model;
    doll_plan *plans[PLANS];
    int32_t entered;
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

// The incumbent, or where it has another bucket count, its order cut anew.
static bool choose_centre(race *run) {
    const rp_search *search = run->search;
    const int32_t items = search->problem->items;
    if (incumbent_fits(run)) {
        memcpy(run->centre, search->best, (size_t)items * sizeof *run->centre);
        return true;
    }
    if (!rp_borda_order(search->problem, run->order))
        return false;
    if (search->best_cost != RP_NO_COST) {
        memcpy(run->centre, run->order, (size_t)items * sizeof *run->centre);
        rp_order_by_rank(items, search->best, run->centre, run->order, run->ends);
    }
    return rp_cut_order(search->problem, run->order, run->labels, run->labels, run->centre) != 0;
}

static doll_recipe settled(const race *run, doll_recipe recipe) {
    if (recipe.strength < 0)
        recipe.strength = run->labels <= 3 ? 1 : run->labels == 4 ? 0.75 : 0.625;
    if (recipe.sequence == BY_BALANCE && run->model.items > MOST_ITEMS_TO_BALANCE)
        recipe.sequence = BY_RANK;
    return recipe;
}

// The plan that has had least for its progress, among those with memory to go on.
static doll_plan *next_plan(race *run) {
    int64_t spent = 0, bytes = 0;
    for (int32_t index = 0; index < run->entered; index++) {
        spent += run->plans[index]->spent;
        bytes += rp_plan_bytes(&run->model, run->plans[index]->size);
    }
    const bool room = 3 * bytes < run->memory;
    if (room && run->entered < PLANS && spent >= ENTRANTS[run->entered].entry * set_up_ticks(run)) {
        doll_plan *plan = rp_open_plan(&run->model, settled(run, ENTRANTS[run->entered].recipe));
        if (plan)
            run->plans[run->entered++] = plan;
        return plan;
    }
    doll_plan *chosen = NULL;
    double least = 0;
    for (int32_t index = 0; index < run->entered; index++) {
        doll_plan *plan = run->plans[index];
        const double square = plan->stake_share * plan->stake_share;
        const double load = room ? (double)plan->spent / (square * square) : -plan->size;
        if (!chosen || load < least) {
            chosen = plan;
            least = load;
        }
    }
    return chosen && (chosen->searching || chosen->size < run->model.reach) ? chosen : NULL;
}

static race_end advance(race *run, doll_plan *plan) {
    const int64_t until = plan->spent + rp_max(2 * set_up_ticks(run), plan->spent / 16);
    for (bool stopped = false; !stopped;) {
        if (!plan->searching) {
            if (plan->size == run->model.reach)
                return UNFINISHED;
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

// The shifts are only as good as the centre, so the heuristic keeps a share of the work.
static race_end improve_centre(race *run) {
    rp_search *search = run->search;
    const int64_t spent = search->ticks - run->started, before = search->best_cost;
    const bool early = spent < FIRST_BOUND_TICKS;
    rp_ils(search, run->seed, spent / (early ? 5 : 16));
    run->next_improvement = search->ticks + (search->ticks - run->started);
    int32_t moved = 0;
    for (int32_t item = 0; item < run->model.items; item++)
        moved += search->best[item] != run->centre[item];
    if (rp_spend(search, 0))
        return STOPPED;
    return search->best_cost < before && incumbent_fits(run) && moved * 10 > run->model.items
               ? NEW_CENTRE
               : UNFINISHED;
}

static race_end raise_bound(race *run) {
    rp_search *search = run->search;
    const int64_t spent = search->ticks - run->started;
    run->next_bound = search->ticks + 3 * spent;
    if (!run->last_count || run->model.reach < run->model.items)
        return UNFINISHED;
    // Its memory goes back at once, and its abandoned searches would only clutter a trace.
    rp_trace *trace = search->trace;
    search->trace = NULL;
    const int64_t nodes = search->nodes;
    doll_model model;
    doll_plan *plan = NULL;
    if (choose_centre(run) && rp_open_model(&model, search, run->labels, run->centre, run->memory))
        plan = rp_open_plan(&model, (doll_recipe){BY_RANK, 0.7, 0.5, true, false});
    const int64_t bound = plan ? rp_doll_bound(plan, spent / 12) : search->problem->floor;
    rp_raise_bound(search, rp_min(bound, search->best_cost));
    if (plan)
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
    race_end end = UNFINISHED;
    while (end == UNFINISHED && !nothing_left(search)) {
        doll_plan *plan = next_plan(run);
        end = plan ? advance(run, plan) : STOPPED;
        if (end == UNFINISHED && search->ticks >= run->next_improvement)
            end = improve_centre(run);
        if (end == UNFINISHED && search->ticks >= run->next_bound)
            end = raise_bound(run);
    }
    return end == UNFINISHED ? PROVED : end;
}

// Whether every ranking with this many buckets was dealt with.
static bool search_count(race *run, int32_t labels) {
    rp_search *search = run->search;
    run->labels = labels;
    run->started = search->ticks;
    run->next_improvement = search->ticks + 8 * set_up_ticks(run);
    run->next_bound = search->ticks + rp_max(FIRST_BOUND_TICKS, 30 * set_up_ticks(run));
    race_end end = NEW_CENTRE;
    while (end == NEW_CENTRE) {
        run->entered = 0;
        run->model = (doll_model){0};
        if (choose_centre(run) &&
            rp_open_model(&run->model, search, labels, run->centre, run->memory))
            end = hold_race(run);
        else
            run->model.arena.failed = true;
        if (rp_starved(search, &run->model.arena))
            end = STOPPED;
        rp_release(&run->model.arena);
    }
    return end == PROVED;
}

void rp_dolls(rp_search *search, uint64_t seed, int64_t memory) {
    const rp_rules *rules = &search->problem->rules;
    const int64_t items = search->problem->items;
    rp_arena arena = {0};
    race run = {.search = search, .seed = seed, .memory = memory};
    run.centre = rp_take(&arena, (size_t)items, sizeof *run.centre);
    run.order = rp_take(&arena, (size_t)items, sizeof *run.order);
    run.ends = rp_take(&arena, (size_t)items + 2, sizeof *run.ends);
    if (search->best_cost == RP_NO_COST && rules->min_buckets <= rules->max_buckets)
        rp_ils(search, seed, 10 * items * items);
    bool done = !rp_starved(search, &arena);
    for (int32_t labels = rules->min_buckets; done && labels <= rules->max_buckets; labels++) {
        run.last_count = labels == rules->max_buckets;
        done = nothing_left(search) || (!rp_spend(search, 0) && search_count(&run, labels));
    }
    if (done)
        rp_exhausted(search);
    rp_release(&arena);
}
