// The depth-first search of one task. A template: see lanes.h.
#include "grow.h"

typedef LANE OWN(lanes) __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef SUM OWN(sums) __attribute__((vector_size(VECTOR_BYTES)));
#define LANES OWN(lanes)
#define SUMS OWN(sums)
#define WIDTH (VECTOR_BYTES / sizeof(LANE))

TARGET RP_INLINE LANE *OWN(table)(const doll_model *model, const doll_worker *worker,
                                  int32_t open) {
    return (LANE *)worker->tables + model->before[open] * (size_t)model->labels;
}

// Gives the item at `at` a label: writes the table of the items before it, and sums their minima.
TARGET RP_INLINE int64_t OWN(step)(const doll_plan *plan, const doll_worker *worker, int32_t at,
                                   int32_t chosen) {
    const int32_t labels = plan->model->labels;
    const size_t wide = OWN(stride)(at + 1) / WIDTH, stride = OWN(stride)(at) / WIDTH;
    const LANES *source = (const LANES *)OWN(table)(plan->model, worker, at + 1);
    const LANES *rows = (const LANES *)OWN(step_rows)(plan, at);
    LANES *target = (LANES *)OWN(table)(plan->model, worker, at), index;
    for (size_t lane = 0; lane < WIDTH; lane++)
        index[lane] = (LANE)lane;
    const uint8_t *row_for = plan->model->row_for - chosen;
    SUMS total = {0};
    for (int32_t first = 0; first < at; first += (int32_t)WIDTH, source++, rows++, target++) {
        const LANES *from = source, *change = rows + 3 * stride;
        LANES *to = target, least = *to = *from + *change + rows[row_for[0] * stride];
        for (const uint8_t *row = row_for + 1; row < row_for + labels; row++) {
            const LANES entry = *(from += wide) + *(change += stride) + rows[*row * stride];
            *(to += stride) = entry;
            LANES lesser;
            for (size_t lane = 0; lane < WIDTH; lane++)
                lesser[lane] = (LANE)(entry[lane] < least[lane] ? entry[lane] : least[lane]);
            least = lesser;
        }
        least &= index < (LANE)(at - first);
#if LANE_BITS == 64
        total += least;
#else
        // Each sum holds two lanes. The low one is read with an offset that makes it unsigned.
        const SUM sign = (SUM)1 << (LANE_BITS - 1);
        total += ((SUMS)least >> LANE_BITS) + ((((SUMS)least & (2 * sign - 1)) ^ sign) - sign);
#endif
    }
    SUM sum = 0;
    for (size_t lane = 0; lane < VECTOR_BYTES / sizeof(SUM); lane++)
        sum += total[lane];
    return sum;
}

// Each label still empty needs an open item of its own, which pays at least the least regret.
TARGET static int64_t OWN(regret)(const doll_model *model, doll_worker *worker, int32_t open) {
    const size_t stride = OWN(stride)(open);
    const LANE *table = OWN(table)(model, worker, open);
    LANE *restrict minima = worker->minima;
    int64_t total = 0;
    bool known = false;
    for (size_t empty = 0; empty < (size_t)model->labels; empty++) {
        if (worker->sizes[empty] > 0)
            continue;
        if (!known)
            memcpy(minima, table, (size_t)open * sizeof *minima);
        for (size_t label = 1; !known && label < (size_t)model->labels; label++)
            for (size_t j = 0; j < (size_t)open; j++)
                minima[j] = (LANE)(table[label * stride + j] < minima[j] ? table[label * stride + j]
                                                                         : minima[j]);
        known = true;
        SUM least = (SUM)table[empty * stride] - minima[0];
        for (size_t j = 1; j < (size_t)open; j++) {
            const SUM regret = (SUM)table[empty * stride + j] - minima[j];
            least = regret < least ? regret : least;
        }
        // A banned label's big-M could be counted once for each label, so the total is capped.
        total = rp_min(total + least, INT64_C(1) << 58 >> model->unit_shift);
    }
    return total;
}

TARGET RP_INLINE KEY OWN(key)(LANE cost, int32_t label) {
    return ((KEY)cost + ((KEY)1 << (LANE_BITS - 1))) << 16 | (KEY)label;
}

// The cheapest label after `last` in the order of cost and then number, or RP_NO_LABEL.
TARGET RP_INLINE int32_t OWN(next_label)(const LANE *costs, size_t stride, int32_t labels,
                                         int32_t last) {
    const KEY after = last < 0 ? 0 : OWN(key)(costs[(size_t)last * stride], last) + 1;
    KEY nearest = ~(KEY)0; // keys below `after` wrap round to the far end
    for (int32_t label = 0; label < labels; label++, costs += stride) {
        const KEY distance = OWN(key)(*costs, label) - after;
        nearest = distance < nearest ? distance : nearest;
    }
    return nearest + after < after ? RP_NO_LABEL : (int32_t)(uint16_t)(nearest + after);
}

// Fills the frame below the item at `at`, for its current label.
TARGET RP_INLINE void OWN(place)(const doll_plan *plan, doll_worker *worker, int32_t at,
                                 int32_t label) {
    const LANE *table = OWN(table)(plan->model, worker, at + 1);
    doll_frame *frame = &worker->frames[at];
    frame->cost = frame[1].cost + table[(size_t)label * OWN(stride)(at + 1) + (size_t)at] +
                  plan->own[(size_t)at * (size_t)plan->model->labels + (size_t)label];
    frame->bound = frame->cost + OWN(step)(plan, worker, at, label) + plan->optima[at];
}

TARGET static void OWN(resume)(const doll_plan *plan, doll_task *task, doll_worker *worker) {
    const doll_model *model = plan->model;
    const size_t labels = (size_t)model->labels, stride = OWN(stride)(plan->size);
    LANE *root = memset(OWN(table)(model, worker, plan->size), 0, labels * stride * sizeof *root);
    for (size_t j = 0; model->banned && j < (size_t)plan->size; j++)
        for (size_t label = 0; label < labels; label++)
            if (model->banned[(size_t)plan->sequence[j] * labels + label])
                root[label * stride + j] = (LANE)model->big_m;
    worker->frames[plan->size] = (doll_frame){.bound = -RP_NO_COST};
    rp_clear_counts(model, worker);
    for (int32_t at = plan->size - 1;; at--) {
        const LANE *costs = OWN(table)(model, worker, at + 1) + at;
        const size_t wide = OWN(stride)(at + 1);
        const int32_t first = OWN(next_label)(costs, wide, model->labels, RP_NO_LABEL);
        worker->frames[at + 1].cheapest = costs[(size_t)first * wide];
        if (at < task->open)
            return;
        OWN(place)(plan, worker, at, task->labels[at]);
        if (rp_is_last_doll(plan))
            rp_count_label(plan, worker, at, task->labels[at], 1);
    }
}

// The last doll's nodes also face the rules. Returns the broken one; a survivor stays counted.
TARGET RP_INLINE int32_t OWN(place_last)(const doll_plan *plan, doll_task *task,
                                         doll_worker *worker, int32_t at, int64_t *bound) {
    const int32_t label = task->labels[at];
    rp_count_label(plan, worker, at, label, 1);
    int32_t broken = rp_doll_broken_rule(plan, worker, task->labels, at);
    if (broken == RP_ALLOWED && *bound < task->limit) {
        OWN(place)(plan, worker, at, label);
        *bound = worker->frames[at].bound;
        if (*bound < task->limit && worker->missing > 0)
            *bound += OWN(regret)(plan->model, worker, at);
        if (*bound < task->limit && plan->model->search->check)
            broken = rp_doll_host_check(plan, task, worker, at);
    }
    if (broken != RP_ALLOWED || *bound >= task->limit || at == 0)
        rp_count_label(plan, worker, at, label, -1);
    return broken;
}

// `last` and `traced` are constants, so that the common case carries neither.
TARGET RP_INLINE void OWN(explore)(const doll_plan *plan, doll_task *task, doll_worker *worker,
                                   const bool last, const bool traced) {
    const doll_model *model = plan->model;
    const int64_t node_ticks =
        (last ? 40 + model->rules->pair_count + 4 * model->rules->row_count : 12) +
        2 * (int64_t)model->labels;
    int16_t *labels = task->labels;
    int32_t open = task->open;
    int64_t ticks = 0, nodes = 0;
    while (open <= task->top && ticks < task->allowance) {
        const int32_t at = open - 1;
        const size_t stride = OWN(stride)(open);
        const LANE *costs = OWN(table)(model, worker, open) + at;
        const int32_t label = OWN(next_label)(costs, stride, model->labels, labels[at]);
        int64_t bound = label < 0 ? 0 : costs[(size_t)label * stride];
        if (labels[at] == RP_NO_LABEL)
            worker->frames[open].cheapest = bound;
        bound += worker->frames[open].bound - worker->frames[open].cheapest;
        const bool dear = bound >= task->limit;
        if (label < 0 || (dear && !(traced && last))) {
            // The labels that are left cost at least as much, so one pass records them all.
            for (int32_t other = 0; traced && label >= 0 && other < model->labels; other++) {
                const int64_t more =
                    (int64_t)costs[(size_t)other * stride] - costs[(size_t)label * stride];
                if (more < 0 || (more == 0 && other < label))
                    continue;
                labels[at] = (int16_t)other;
                rp_record(model->search->trace,
                          rp_doll_node(plan, task, at, bound + more, RP_ALLOWED, RP_CUT_BY_BOUND));
            }
            if (last && open < plan->size)
                rp_count_label(plan, worker, open, labels[open], -1);
            open++;
            continue;
        }
        labels[at] = (int16_t)label;
        ticks +=
            dear ? 0 : node_ticks + (int64_t)(stride * sizeof(LANE) * (size_t)model->labels / 128);
        int32_t broken = RP_ALLOWED;
        if (last) {
            broken = OWN(place_last)(plan, task, worker, at, &bound);
        } else if (!dear) {
            OWN(place)(plan, worker, at, label);
            bound = worker->frames[at].bound;
        }
        const bool alive = broken == RP_ALLOWED && bound < task->limit;
        rp_node node = {.outcome = alive ? RP_BRANCHED : RP_CUT_BY_BOUND};
        if (traced)
            node = rp_doll_node(plan, task, at, bound, broken, node.outcome);
        if (alive && at == 0) {
            rp_node leaf = node;
            rp_doll_leaf(plan, task, worker, bound, &leaf);
            node = leaf;
        }
        if (traced)
            task->nodes[at] = rp_record(model->search->trace, node);
        if (alive && at > 0) {
            labels[--open - 1] = RP_NO_LABEL;
            nodes += model->labels;
        }
    }
    task->open = open;
    task->ticks += ticks;
    task->node_count += nodes;
}

// Whether, on the way to the labelling that is already known, every bound is at most its value, no
// lane overflows, and the costs add up to that value.
TARGET RP_INLINE bool OWN(keeps_known_labelling)(const doll_plan *plan, doll_worker *worker) {
    const doll_model *model = plan->model;
    // Bounds count a banned label's big-M twice, so they hold only for labellings without any.
    for (int32_t at = 0; model->banned && at < plan->size; at++)
        if (model->banned[plan->sequence[at] * model->labels + plan->best[at]])
            return true;
    bool kept = true;
    for (int32_t at = plan->size - 1; at >= 0; at--) {
        OWN(place)(plan, worker, at, plan->best[at]);
        kept &= worker->frames[at].bound <= plan->best_value;
        const size_t stride = OWN(stride)(at), wide = OWN(stride)(at + 1);
        for (int32_t label = 0; label < model->labels; label++) {
            const LANE *from = OWN(table)(model, worker, at + 1) + (size_t)label * wide;
            const LANE *to = OWN(table)(model, worker, at) + (size_t)label * stride;
            const LANE *change = OWN(step_rows)(plan, at) + (size_t)(3 + label) * stride;
            const LANE *row =
                OWN(step_rows)(plan, at) + model->row_for[label - plan->best[at]] * stride;
            for (int32_t j = 0; j < at; j++)
                kept &= to[j] == (int64_t)from[j] + change[j] + row[j];
        }
    }
    return kept && worker->frames[0].cost == plan->best_value;
}

TARGET static void OWN(descend)(const doll_plan *plan, doll_task *task, doll_worker *worker) {
    const bool traced = plan->model->search->trace != NULL;
    OWN(resume)(plan, task, worker);
    assert(plan->rounds > 1 || OWN(keeps_known_labelling)(plan, worker));
    if (rp_is_last_doll(plan))
        OWN(explore)(plan, task, worker, true, traced);
    else if (traced)
        OWN(explore)(plan, task, worker, false, true);
    else
        OWN(explore)(plan, task, worker, false, false);
}

#undef LANES
#undef SUMS
#undef WIDTH
#undef LANE_BITS
#undef LANE
#undef SUM
#undef KEY
