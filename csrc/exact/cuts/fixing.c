// Depth-first enumeration of a node under fixed duals.
//
// A ranking costs the Lagrangian bound, plus the reduced cost of each column that is not at its
// cheaper end, plus each row's dual times its slack (see bound.c). All these terms are exact
// and none is negative, so a branch is dead once they use up the room below the cutoff.
#include "core/order.h"
#include "cuts.h"

typedef struct {
    int32_t row, factor;
} column_term;

typedef struct {
    rp_exact dual;
    int32_t lowest, highest; // the range of the slack, given the columns that are accounted for
} row_state;

typedef struct {
    int32_t assigned, position;
    bool flipped;
} decision;

typedef struct {
    rp_search *search;
    rp_relaxation *lp;
    rp_exact *reduced, spent, allowed;
    row_state *rows;
    int32_t *column_starts;
    column_term *terms;
    // known[value][side] has a bit set for each x[i][j] with that value, by i (side 0) or by j.
    uint64_t *known[2][2];
    int32_t words;
    int32_t *trail, assigned, accounted;
    bool dead;
    int64_t ticks;
} fixer;

static uint64_t *known_row(const fixer *at, int32_t value, int32_t side, int32_t item) {
    return at->known[value][side] + (ptrdiff_t)item * at->words;
}

static void toggle_pair(fixer *at, int32_t i, int32_t j, int32_t value) {
    known_row(at, value, 0, i)[j / 64] ^= UINT64_C(1) << (j % 64);
    known_row(at, value, 1, j)[i / 64] ^= UINT64_C(1) << (i % 64);
}

static void toggle(fixer *at, int32_t column) {
    const int32_t i = column / at->lp->items, j = column % at->lp->items;
    if (i == j)
        return;
    toggle_pair(at, i, j, at->lp->fixed[column]);
    if (at->lp->strict)
        toggle_pair(at, j, i, !at->lp->fixed[column]);
}

static void assign(fixer *at, int32_t column, int32_t value) {
    uint8_t *fixed = &at->lp->fixed[column];
    if (*fixed != RP_FREE) {
        at->dead |= *fixed != value;
        return;
    }
    *fixed = (uint8_t)value;
    toggle(at, column);
    at->trail[at->assigned++] = column;
}

static void assign_pair(fixer *at, int32_t i, int32_t j, int32_t value) {
    const bool mirrored = at->lp->strict && j < i;
    if (i == j)
        at->dead |= value;
    else
        assign(at, mirrored ? j * at->lp->items + i : i * at->lp->items + j, value ^ mirrored);
}

// Gives `value` to x[item][k] (side 0) or x[k][item] for every k in the set.
static void assign_all(fixer *at, const uint64_t *set, int32_t item, int32_t side, int32_t value) {
    const uint64_t *done = known_row(at, value, side, item);
    for (int32_t word = 0; word < at->words; word++)
        for (uint64_t bits = set[word] & ~done[word]; bits && !at->dead; bits &= bits - 1) {
            const int32_t k = 64 * word + __builtin_ctzll(bits);
            assign_pair(at, side ? k : item, side ? item : k, value);
        }
}

// Every use of x[i][k] <= x[i][j] + x[j][k] in which this pair has one of the three parts.
static void follow_pair(fixer *at, int32_t i, int32_t j, int32_t value) {
    if (value) {
        assign_pair(at, j, i, 0);
        assign_all(at, known_row(at, 0, 0, i), j, 1, 1);
        assign_all(at, known_row(at, 0, 1, j), i, 0, 1);
    } else {
        assign_all(at, known_row(at, 0, 0, j), i, 0, 0);
        assign_all(at, known_row(at, 0, 1, i), j, 1, 0);
        assign_all(at, known_row(at, 1, 0, i), j, 0, 1);
        assign_all(at, known_row(at, 1, 1, j), i, 1, 1);
    }
}

// Fixes the columns that would break the row one way, or leave it too dear a slack the other.
static void follow_row(fixer *at, int32_t row) {
    const rp_relaxation *lp = at->lp;
    const row_state *state = &at->rows[row];
    at->dead |= state->highest < 0;
    for (int32_t term = lp->starts[row]; term < lp->starts[row + 1] && !at->dead; term++) {
        const int32_t column = lp->term_columns[term], factor = lp->term_factors[term];
        if (lp->fixed[column] != RP_FREE)
            continue;
        const int32_t size = factor < 0 ? -factor : factor;
        const int64_t added = rp_min(size, state->lowest + size);
        if (size > state->highest)
            assign(at, column, factor > 0);
        else if (added > 0 && at->spent + state->dual * added > at->allowed)
            assign(at, column, factor < 0);
    }
    at->ticks += 10 + 2 * (lp->starts[row + 1] - lp->starts[row]);
}

// Enters a column's value in the cost and in its rows, or with `sign` -1 takes it out again.
static void account(fixer *at, int32_t column, int32_t sign) {
    const int32_t value = at->lp->fixed[column];
    const rp_exact extra = value ? at->reduced[column] : -at->reduced[column];
    if (extra > 0)
        at->spent += sign * extra;
    for (int32_t term = at->column_starts[column]; term < at->column_starts[column + 1]; term++) {
        row_state *state = &at->rows[at->terms[term].row];
        const int32_t factor = at->terms[term].factor, size = factor < 0 ? -factor : factor;
        if ((factor > 0) == value) {
            const int64_t before = rp_max(state->lowest, 0);
            state->lowest += sign * size;
            at->spent += state->dual * (rp_max(state->lowest, 0) - before);
        } else {
            state->highest -= sign * size;
        }
    }
    at->ticks += 20 + 8 * (at->column_starts[column + 1] - at->column_starts[column]);
}

static void follow_column(fixer *at, int32_t column) {
    const int32_t i = column / at->lp->items, j = column % at->lp->items;
    const int32_t value = at->lp->fixed[column];
    if (i != j)
        follow_pair(at, i, j, value);
    at->ticks += 20 + 4 * at->words;
}

static void propagate(fixer *at) {
    while (!(at->dead |= at->spent > at->allowed) && at->accounted < at->assigned) {
        const int32_t column = at->trail[at->accounted++];
        account(at, column, 1);
        follow_column(at, column);
        for (int32_t term = at->column_starts[column]; term < at->column_starts[column + 1]; term++)
            follow_row(at, at->terms[term].row);
    }
}

static void undo(fixer *at, int32_t assigned) {
    while (at->accounted > assigned)
        account(at, at->trail[--at->accounted], -1);
    while (at->assigned > assigned) {
        const int32_t column = at->trail[--at->assigned];
        toggle(at, column);
        at->lp->fixed[column] = RP_FREE;
    }
    at->dead = false;
}

// Only whole units below the cutoff are wanted.
static void read_cutoff(fixer *at) {
    const int64_t room = rp_cutoff(at->search) - 1 - at->lp->base, unit = at->lp->unit;
    const int64_t units = rp_min(room / unit - (room % unit < 0), at->lp->ceiling);
    at->allowed = (rp_exact)units * (1 << RP_FRACTION_BITS);
}

// With every pair decided and transitive, an item's bucket follows from how many are ahead of it.
static bool offer_leaf(fixer *at, int32_t *ranks) {
    const int32_t items = at->lp->items;
    for (int32_t item = 0; item < items; item++) {
        ranks[item] = 1;
        for (int32_t word = 0; word < at->words; word++)
            ranks[item] += __builtin_popcountll(known_row(at, 1, 1, item)[word]);
    }
    rp_close_gaps(items, ranks, items, ranks + items);
    const bool feasible = rp_offer(at->search, ranks) != RP_REFUSED;
    read_cutoff(at);
    at->ticks += (int64_t)items * items / 2 + 200;
    return feasible;
}

static void index_terms(fixer *at) {
    const rp_relaxation *lp = at->lp;
    for (int32_t term = 0; term < lp->starts[lp->rows]; term++)
        at->column_starts[lp->term_columns[term]]++;
    for (int32_t column = 0; column < lp->columns; column++)
        at->column_starts[column + 1] += at->column_starts[column];
    for (int32_t row = 0; row < lp->rows; row++) {
        row_state state = {rp_exact_dual(lp->duals[row]), -lp->least[row], -lp->least[row]};
        for (int32_t term = lp->starts[row]; term < lp->starts[row + 1]; term++) {
            const int32_t column = lp->term_columns[term], factor = lp->term_factors[term];
            const int32_t fixed = lp->fixed[column];
            at->terms[--at->column_starts[column]] = (column_term){row, factor};
            state.lowest += (fixed == RP_FREE ? factor < 0 : fixed) * factor;
            state.highest += (fixed == RP_FREE ? factor > 0 : fixed) * factor;
        }
        at->spent += state.dual * rp_max(state.lowest, 0);
        at->rows[row] = state;
    }
}

static bool in_use(const rp_relaxation *lp, int32_t column) {
    return !lp->strict || column / lp->items < column % lp->items;
}

static void fix_forced_columns(fixer *at) {
    const rp_relaxation *lp = at->lp;
    int32_t given = lp->columns; // the columns fixed before, listed from the end of the trail
    for (int32_t column = 0; column < lp->columns; column++)
        if (lp->fixed[column] != RP_FREE && in_use(lp, column)) {
            toggle(at, column);
            at->trail[--given] = column;
        }
    for (; given < lp->columns; given++)
        follow_column(at, at->trail[given]);
    for (int32_t column = 0; column < lp->columns; column++) {
        const rp_exact reduced = at->reduced[column];
        if (lp->fixed[column] == RP_FREE &&
            at->spent + (reduced < 0 ? -reduced : reduced) > at->allowed)
            assign(at, column, reduced < 0);
    }
    for (int32_t row = 0; row < lp->rows; row++)
        follow_row(at, row);
    propagate(at);
}

// Fractional columns come first: they decide the most, and they are where the point is wrong. The
// diagonal is left out, since the pairs alone make a ranking.
static int32_t list_free_columns(fixer *at, rp_arena *arena, int32_t **listed) {
    const rp_relaxation *lp = at->lp;
    int32_t count = 0;
    int32_t *columns = rp_take_raw(arena, (size_t)lp->columns, sizeof *columns);
    int64_t *keys = rp_take_raw(arena, (size_t)lp->columns, sizeof *keys);
    int32_t *order = *listed = rp_take_raw(arena, (size_t)lp->columns, sizeof *order);
    if (arena->failed)
        return 0;
    for (int32_t column = 0; column < lp->columns; column++)
        if (lp->fixed[column] == RP_FREE && column % (lp->items + 1)) {
            const double value = lp->point[column];
            const int32_t rows = at->column_starts[column + 1] - at->column_starts[column];
            keys[count] = -(int64_t)(1e6 * (value * (1 - value) + 0.05) * rows);
            columns[count++] = column;
        }
    rp_sort_by_key(keys, count, order);
    for (int32_t position = 0; position < count; position++)
        order[position] = columns[order[position]];
    at->ticks += 60 * (int64_t)count;
    return count;
}

static bool enumerate(fixer *at, rp_arena *arena, int64_t work) {
    rp_relaxation *lp = at->lp;
    int32_t *order = NULL, depth = 0, position = 0;
    const int32_t count = list_free_columns(at, arena, &order), root = at->assigned;
    decision *decisions = rp_take_raw(arena, (size_t)count, sizeof *decisions);
    int32_t *ranks = rp_take_raw(arena, 2 * (size_t)lp->items + 1, sizeof *ranks);
    bool exhausted = false;
    int64_t give_up_at = at->search->ticks + at->ticks + work;
    while (!rp_out_of_memory(at->search, arena) && at->search->ticks < give_up_at &&
           !rp_spend(at->search, at->ticks + 1)) {
        at->ticks = 0;
        while (!at->dead && position < count && lp->fixed[order[position]] != RP_FREE)
            position++;
        if (!at->dead && position < count) {
            decisions[depth++] = (decision){at->assigned, position, false};
            assign(at, order[position], lp->point[order[position]] > 0.5);
        } else {
            if (!at->dead && offer_leaf(at, ranks)) // it goes on while it finds rankings
                give_up_at = at->search->ticks + at->ticks + work;
            while (depth && decisions[depth - 1].flipped)
                depth--;
            exhausted = !depth;
            if (exhausted)
                break;
            decision *last = &decisions[depth - 1];
            position = last->position;
            last->flipped = true;
            undo(at, last->assigned);
            assign(at, order[position], !(lp->point[order[position]] > 0.5));
        }
        propagate(at);
    }
    undo(at, root);
    return exhausted;
}

// Whether the known solution is in this node and below the cutoff, as when all optima are wanted.
RP_FOR_ASSERT static bool wants_known(const fixer *at) {
    return (rp_exact)rp_known_cost(at->search, at->lp) * (1 << RP_FRACTION_BITS) <= at->allowed;
}

int32_t rp_fix_by_reduced_cost(rp_search *search, rp_relaxation *lp, int64_t work) {
    const size_t columns = (size_t)lp->columns, terms = (size_t)lp->starts[lp->rows];
    rp_arena arena = {0};
    fixer at = {
        .search = search,
        .lp = lp,
        .reduced = rp_take_raw(&arena, columns, sizeof *at.reduced),
        .rows = rp_take_raw(&arena, (size_t)lp->rows, sizeof *at.rows),
        .column_starts = rp_take(&arena, columns + 1, sizeof *at.column_starts),
        .terms = rp_take_raw(&arena, terms, sizeof *at.terms),
        .words = (lp->items + 63) / 64,
        .trail = rp_take_raw(&arena, columns, sizeof *at.trail),
        .ticks = (int64_t)(10 * columns + 10 * terms),
    };
    for (int32_t set = 0; set < 4; set++)
        at.known[set / 2][set % 2] =
            rp_take(&arena, (size_t)lp->items * (size_t)at.words, sizeof(uint64_t));
    bool exhausted = false;
    if (!rp_out_of_memory(search, &arena)) {
        at.spent = rp_reduced_costs(lp, at.reduced);
        read_cutoff(&at);
        index_terms(&at);
#ifndef NDEBUG
        const bool wanted = wants_known(&at);
#endif
        fix_forced_columns(&at);
        assert(!wanted || (!at.dead && wants_known(&at)));
        assert(at.dead ||
               at.spent <= (rp_exact)rp_known_cost(search, lp) * (1 << RP_FRACTION_BITS));
        exhausted = at.dead || (work > 0 && enumerate(&at, &arena, work));
        rp_spend(search, at.ticks);
    }
    rp_release(&arena);
    return exhausted;
}
