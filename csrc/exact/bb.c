// Emond and Mason's branch and bound, with the bucket count of D'Ambrosio et al.
//
// A node's bound is the floor plus the penalty of its placed pairs. It is valid because an
// insertion leaves those pairs as they are, and no other pair can cost less than its share of the
// floor.
#include "core/order.h"
#include "core/rules.h"
#include "exact.h"

#include <assert.h>
#include <string.h>

typedef struct {
    int32_t node, buckets, next;
    int64_t bound;
    int64_t *by_place;
    int32_t *places; // cheapest first
    int32_t *ranks;
} frame;

typedef struct {
    rp_search *search;
    rp_arena arena;
    int32_t *order;
    frame *stack; // frame d has order[0..d) placed
} tree;

static bool prepare(tree *bb, int32_t depth) {
    frame *level = &bb->stack[depth];
    if (!level->ranks) {
        const rp_problem *problem = bb->search->problem;
        const size_t places = 2 * (size_t)rp_min(depth, problem->rules.max_buckets) + 1;
        level->by_place = rp_take(&bb->arena, places, sizeof *level->by_place);
        level->places = rp_take(&bb->arena, places, sizeof *level->places);
        level->ranks = rp_take(&bb->arena, (size_t)problem->items, sizeof *level->ranks);
    }
    return !rp_out_of_memory(bb->search, &bb->arena);
}

static void expand(tree *bb, int32_t depth) {
    frame *level = &bb->stack[depth];
    rp_move_costs(bb->search->problem, level->ranks, level->buckets, bb->order[depth],
                  level->by_place);
    rp_sort_by_key(level->by_place, 2 * level->buckets + 1, level->places);
    level->next = 0;
}

// Builds the child in the next frame if it survives, and fills in its outcome.
static void judge_child(tree *bb, int32_t depth, rp_node *child) {
    rp_search *search = bb->search;
    const rp_problem *problem = search->problem;
    const rp_rules *rules = &problem->rules;
    frame *level = &bb->stack[depth], *below = level + 1;
    const int32_t unplaced = problem->items - depth - 1;
    below->buckets = level->buckets + (child->place % 2 == 0);
    int32_t broken = RP_ALLOWED;
    if (below->buckets > rules->max_buckets) {
        broken = rules->max_buckets_source;
    } else if (below->buckets + unplaced < rules->min_buckets) {
        broken = rules->min_buckets_source;
    } else if (child->bound >= rp_cutoff(search)) {
        child->outcome = RP_CUT_BY_BOUND;
        return;
    } else {
        memcpy(below->ranks, level->ranks, (size_t)problem->items * sizeof *below->ranks);
        rp_move(problem->items, below->ranks, level->buckets, child->item, child->place);
        if (search->check || rp_has_rules(rules))
            broken = rp_broken_constraint(search, below->ranks, below->buckets, unplaced == 0);
    }
    assert(broken != RP_ALLOWED || unplaced > 0 || child->bound == rp_cost(problem, below->ranks));
    child->constraint = (int16_t)broken;
    if (broken != RP_ALLOWED)
        child->outcome = RP_CUT_BY_CONSTRAINT;
    else if (unplaced > 0)
        child->outcome = RP_BRANCHED;
    else
        child->outcome = rp_offer(search, below->ranks) == RP_IMPROVED ? RP_NEW_INCUMBENT : RP_LEAF;
}

// Whether the incumbent lies under this child of the frame at `depth`.
RP_FOR_ASSERT static bool leads_to_incumbent(const tree *bb, int32_t depth, int32_t child_place) {
    const int32_t *order = bb->order, *ranks = bb->stack[depth].ranks, *best = bb->search->best;
    for (int32_t at = depth; at > 0; at--) {
        const int32_t place = at == depth ? child_place : 2 * ranks[order[at]] - 1;
        for (int32_t other = 0; other < at; other++)
            if (rp_relation_of(place, 2 * ranks[order[other]] - 1) !=
                rp_relation_of(best[order[at]], best[order[other]]))
                return false;
    }
    return bb->search->best_cost != RP_NO_COST;
}

// Every ranking not yet seen lies under the cheapest untried child of some frame.
static int64_t open_bound(const tree *bb, int32_t depth) {
    int64_t bound = bb->search->best_cost;
    for (const frame *level = bb->stack; level <= bb->stack + depth; level++)
        if (level->next <= 2 * level->buckets)
            bound = rp_min(bound, level->bound + level->by_place[level->places[level->next]]);
    return bound;
}

static void explore(tree *bb) {
    rp_search *search = bb->search;
    const int32_t items = search->problem->items;
    bb->stack[0].bound = search->problem->floor;
    if (search->trace)
        bb->stack[0].node = rp_record(search->trace, (rp_node){.bound = search->problem->floor,
                                                               .incumbent = search->best_cost,
                                                               .parent = -1,
                                                               .item = (int16_t)items,
                                                               .constraint = RP_ALLOWED,
                                                               .decision = RP_ROOT});
    search->nodes++;
    expand(bb, 0);
    for (int32_t depth = 0; depth >= 0;) {
        frame *level = &bb->stack[depth];
        if (level->next > 2 * level->buckets) {
            depth--;
            continue;
        }
        if (!prepare(bb, depth + 1))
            return;
        const int32_t place = level->places[level->next++];
        rp_node child = {.bound = level->bound + level->by_place[place],
                         .incumbent = search->best_cost,
                         .parent = level->node,
                         .item = (int16_t)bb->order[depth],
                         .place = (int16_t)place,
                         .constraint = RP_ALLOWED,
                         .decision = RP_INSERT};
        judge_child(bb, depth, &child);
        assert(child.bound <= search->best_cost || !leads_to_incumbent(bb, depth, place));
        // A plugin's own check of partial rankings may be wrong, which is no reason to abort.
        assert(child.constraint == RP_ALLOWED || search->check ||
               !leads_to_incumbent(bb, depth, place));
        search->nodes++;
        if (search->trace)
            level[1].node = rp_record(search->trace, child);
        if (child.outcome == RP_BRANCHED) {
            level[1].bound = child.bound;
            expand(bb, ++depth);
        }
        if (rp_spend(search, child.outcome == RP_BRANCHED ? 20 + 3 * items : 4)) {
            if (!search->check || search->stop != RP_INTERRUPTED)
                rp_raise_bound(search, open_bound(bb, depth));
            return;
        }
    }
    rp_exhausted(search);
}

void rp_bb(rp_search *search) {
    const size_t items = (size_t)search->problem->items;
    tree bb = {.search = search};
    bb.order = rp_take(&bb.arena, items, sizeof *bb.order);
    bb.stack = rp_take(&bb.arena, items + 1, sizeof *bb.stack);
    bb.arena.failed = bb.arena.failed || !rp_borda_order(search->problem, bb.order);
    if (!rp_out_of_memory(search, &bb.arena) && prepare(&bb, 0))
        explore(&bb);
    // A limit may end the first descent, and any ranking is worth more than none.
    if (search->best_cost == RP_NO_COST && search->bound != RP_NO_COST && !bb.arena.failed) {
        rp_segment_evenly(search->problem->items, bb.order, search->problem->rules.max_buckets,
                          bb.stack[0].ranks);
        rp_offer(search, bb.stack[0].ranks);
    }
    rp_release(&bb.arena);
}
