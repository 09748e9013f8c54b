// The local search for many buckets and for strict orders. Most kicks, and the descents after them,
// stay inside a short window.
#include "core/order.h"
#include "heuristics/permutation.h"
#include "parts.h"

#include <string.h>

enum { MOST_ITEMS_TO_COPY = 2000 }; // 32 MB

typedef struct {
    rp_permutation line;
    rp_budget *budget;
    const rp_ils_settings *settings;
    int32_t threads;
    int64_t *scratch;
    bool *pending; // by item
    int32_t *kept_order;
    bool *kept_opens;
} local_search;

const int64_t *rp_margins(const rp_problem *problem, rp_arena *arena) {
    const size_t items = (size_t)problem->items;
    if (problem->rules.max_buckets < problem->items)
        return NULL;
    int64_t lopsided = 0;
    for (size_t row = 0; row < items * items && !lopsided; row += items)
        for (size_t cell = row; cell < row + items; cell++)
            lopsided |= problem->lead[cell] + problem->trail[cell];
    // Then a tie costs the mean of the two orders, so a bucket costs the mean of an order of its
    // items and the reverse.
    if (!lopsided)
        return problem->lead;
    if (problem->rules.min_buckets < problem->items || items > MOST_ITEMS_TO_COPY)
        return NULL;
    int64_t *margin = rp_take_raw(arena, items * items, sizeof *margin);
    for (size_t cell = 0; margin && cell < items * items; cell++)
        margin[cell] = problem->lead[cell] - problem->trail[cell];
    return margin;
}

// Relocates each pending item of the window once, and returns whether any gained.
static bool sweep(local_search *at, rp_window window, bool drifting) {
    rp_permutation *line = &at->line;
    const bool upwards = rp_draw(at->budget, 2);
    bool gained = false;
    for (int32_t done = 0; done < window.end - window.first;) {
        const int32_t position = upwards ? window.end - 1 - done : window.first + done;
        if (!at->pending[line->order[position]]) {
            done++;
            continue;
        }
        if (rp_budget_exhausted(at->budget, 0))
            return false;
        at->pending[line->order[position]] = false;
        gained |= rp_permutation_relocate(
            line, window, position, drifting ? RP_DRIFT_UP + rp_draw(at->budget, 2) : RP_STAY);
    }
    return gained;
}

static bool sweep_all(local_search *at, rp_window window, bool drifting) {
    for (int32_t position = window.first; position < window.end; position++)
        at->pending[at->line.order[position]] = true;
    return sweep(at, window, drifting);
}

static void descend(local_search *at, rp_window window) {
    for (bool gained = true; gained && !rp_budget_exhausted(at->budget, 0);) {
        if (window.end - window.first < at->line.items) {
            gained = sweep_all(at, window, false);
        } else {
            rp_permutation_screen(&at->line, at->threads, at->scratch, at->pending);
            gained = sweep(at, window, false);
        }
    }
}

static rp_window draw_window(local_search *at) {
    const rp_permutation *line = &at->line;
    const int32_t width =
        at->settings->window + rp_draw_scale(at->budget, at->settings->window_growth);
    // The screen makes the whole order as cheap to search as a third of it.
    if (3 * width > line->items)
        return (rp_window){0, line->items};
    const int32_t first = rp_draw(at->budget, line->items + width / 2) - width * 3 / 4;
    rp_window window = {(int32_t)rp_max(first, 0), (int32_t)rp_min(first + width, line->items)};
    while (!line->opens[window.first])
        window.first--;
    while (!line->opens[window.end])
        window.end++;
    return window;
}

static void kick(local_search *at, rp_window window) {
    const int32_t width = window.end - window.first;
    // One kick in four is the drift alone.
    const int32_t moves = rp_draw(at->budget, 4) ? 1 + rp_draw_scale(at->budget, 1 + width / 2) : 0;
    for (int32_t move = 0; move < moves; move++) {
        const int32_t position = window.first + rp_draw(at->budget, width);
        rp_permutation_force(&at->line, position, window.first + rp_draw(at->budget, width));
    }
    sweep_all(at, window, true);
}

static void copy_window(rp_window window, int32_t *order, bool *opens, const int32_t *from_order,
                        const bool *from_opens) {
    const size_t width = (size_t)(window.end - window.first);
    memcpy(order + window.first, from_order + window.first, width * sizeof *order);
    memcpy(opens + window.first, from_opens + window.first, width * sizeof *opens);
}

static void try_window(local_search *at, rp_window window) {
    rp_permutation *line = &at->line;
    const rp_permutation before = *line;
    copy_window(window, at->kept_order, at->kept_opens, line->order, line->opens);
    kick(at, window);
    descend(at, window);
    if (line->cost > before.cost) {
        copy_window(window, line->order, line->opens, at->kept_order, at->kept_opens);
        *line = before;
    }
}

static void iterate(local_search *at, int64_t patience) {
    const rp_window whole = {0, at->line.items};
    // Drifting lets items cross plateaus. In a long order it is slow, so only half do.
    for (int32_t item = 0; item < at->line.items; item++)
        at->pending[item] = at->line.items < at->settings->drift_items || rp_draw(at->budget, 2);
    sweep(at, whole, true);
    descend(at, whole);
    const int64_t end = at->budget->ticks + patience;
    while (at->budget->ticks < end && !rp_budget_exhausted(at->budget, 50)) {
        const rp_window window = draw_window(at);
        if (window.end - window.first > 1)
            try_window(at, window);
    }
    if (patience > 0)
        descend(at, whole);
}

static void read_ranks(local_search *at, const int32_t *ranks, int32_t *ends) {
    rp_permutation *line = &at->line;
    rp_order_by_rank(line->items, ranks, NULL, line->order, ends);
    for (int32_t k = 0; k < line->items; k++) {
        line->opens[k] =
            line->margin || k == 0 || ranks[line->order[k]] > ranks[line->order[k - 1]];
        line->buckets += line->opens[k];
    }
    line->opens[line->items] = true;
}

void rp_search_many_buckets(const rp_ils_plan *plan, rp_budget *budget, int32_t *ranks,
                            int64_t patience, int32_t threads) {
    const size_t items = (size_t)budget->problem->items;
    rp_arena arena = {0};
    local_search at = {.budget = budget, .settings = plan->settings, .threads = threads};
    at.line = (rp_permutation){.budget = budget, .margin = plan->margin, .items = (int32_t)items};
    at.line.order = rp_take_raw(&arena, items, sizeof *at.line.order);
    at.line.opens = rp_take_raw(&arena, items + 1, sizeof *at.line.opens);
    at.kept_order = rp_take_raw(&arena, items + 2, sizeof *at.kept_order);
    at.kept_opens = rp_take_raw(&arena, items, sizeof *at.kept_opens);
    at.pending = rp_take_raw(&arena, items, sizeof *at.pending);
    at.scratch = rp_take_raw(&arena, 4 * (items + 8), sizeof *at.scratch);
    if (rp_allocated(budget, &arena)) {
        read_ranks(&at, ranks, at.kept_order);
        iterate(&at, patience);
        for (int32_t k = 0, rank = 0; k < at.line.items; k++)
            ranks[at.line.order[k]] = rank += at.line.opens[k];
    }
    rp_release(&arena);
}
