// A first-order solver for the relaxation: coordinate ascent on the duals of a proximal problem.
//
// Each column is drawn to a centre, which makes the dual smooth, so that ascent row by row cannot
// stall as it does on the plain dual. The centre then moves to the point. Nothing here needs to be
// exact, since bounds are derived afresh from the duals.
#include "cuts.h"

#include <math.h>

enum { HANDS = 8, LONG_ROW = 8, FULL_SWEEP_EVERY = 4, TERMS_BETWEEN_CLOCK_READS = 100000 };

typedef struct {
    double aim;  // centre - step * reduced cost; the point is this, clipped to [0, 1]
    double step; // how far a unit of reduced cost moves it
} live_column;

typedef struct {
    int32_t column;
    float factor;
} live_term;

typedef struct {
    double dual, gain;
    int32_t least, start, count, source;
} live_row;

// The free columns that are in some row, and the rows that they can still break.
typedef struct {
    int32_t column_count, row_count, term_count;
    live_column *columns;
    live_term *terms;
    live_row *rows;
    double *centres;
    int32_t *live_index; // by column of the relaxation: its index here plus 1, or 0
    int32_t *column_of;
    int32_t *busy, busy_count; // the rows whose duals moved in the last full sweep
    int64_t ticks;
} live_problem;

// Compilers turn the plain forms into branches, which are mispredicted here.
#if defined(__SSE2__)
#include <emmintrin.h>
RP_INLINE double larger(double a, double b) {
    return _mm_cvtsd_f64(_mm_max_sd(_mm_set1_pd(a), _mm_set1_pd(b)));
}

RP_INLINE double clipped(double value) {
    return _mm_cvtsd_f64(_mm_min_sd(_mm_set1_pd(larger(value, 0)), _mm_set1_pd(1)));
}
#else
RP_INLINE double larger(double a, double b) {
    return fmax(a, b);
}

RP_INLINE double clipped(double value) {
    return fmin(fmax(value, 0), 1);
}
#endif

static int32_t enlist_column(const rp_relaxation *lp, live_problem *live, int32_t column) {
    if (!live->live_index[column]) {
        live->column_of[live->column_count] = column;
        live->centres[live->column_count] = lp->point[column];
        live->live_index[column] = ++live->column_count;
    }
    return live->live_index[column] - 1;
}

static void enlist_row(rp_relaxation *lp, live_problem *live, int32_t row) {
    int32_t least = lp->least[row], lowest = 0;
    for (int32_t term = lp->starts[row]; term < lp->starts[row + 1]; term++) {
        const int32_t fixed = lp->fixed[lp->term_columns[term]], factor = lp->term_factors[term];
        least -= fixed == 1 ? factor : 0;
        lowest += fixed == RP_FREE && factor < 0 ? factor : 0;
    }
    if (lowest >= least) {
        lp->duals[row] = 0;
        return;
    }
    const int32_t start = live->term_count;
    for (int32_t term = lp->starts[row]; term < lp->starts[row + 1]; term++)
        if (lp->fixed[lp->term_columns[term]] == RP_FREE)
            live->terms[live->term_count++] = (live_term){
                enlist_column(lp, live, lp->term_columns[term]), (float)lp->term_factors[term]};
    live->rows[live->row_count++] =
        (live_row){lp->duals[row], 0, least, start, live->term_count - start, row};
}

// Rows that were found together share columns. Dealing them out lets the processor overlap them.
// Returns false if the search stops first.
static bool enlist_rows(rp_search *search, rp_relaxation *lp, live_problem *live) {
    const int32_t hand = (lp->rows + HANDS - 1) / HANDS;
    int32_t unclocked = 0;
    for (int32_t first = 0; first < hand && !search->stop; first++)
        for (int32_t row = first; row < lp->rows; row += hand) {
            enlist_row(lp, live, row);
            unclocked += lp->starts[row + 1] - lp->starts[row];
            if (unclocked > TERMS_BETWEEN_CLOCK_READS) {
                unclocked = 0;
                rp_spend(search, 0);
            }
        }
    return !search->stop;
}

// Dear columns take short steps, so that costs of very different sizes settle together.
static void set_steps(const rp_relaxation *lp, live_problem *live, double stride) {
    double typical = 1;
    for (int32_t at = 0; at < live->column_count; at++)
        typical += fabs((double)lp->cost[live->column_of[at]]);
    typical /= live->column_count + 1;
    for (int32_t at = 0; at < live->column_count; at++) {
        const double cost = (double)lp->cost[live->column_of[at]];
        const double step = stride / (fabs(cost) + typical / 2);
        live->columns[at] = (live_column){live->centres[at] - step * cost, step};
    }
    const live_term *term = live->terms;
    for (live_row *row = live->rows; row < live->rows + live->row_count; row++) {
        double curvature = 0;
        for (; term < live->terms + row->start + row->count; term++) {
            live_column *column = &live->columns[term->column];
            curvature += column->step * term->factor * term->factor;
            column->aim += column->step * term->factor * row->dual;
        }
        row->gain = curvature > 0 ? 1 / curvature : 0;
    }
}

// The curvature of a row's dual over a change, from the columns that are not clipped throughout.
static double curvature_over(const live_term *terms, int32_t count, const live_column *columns,
                             double change) {
    double curvature = 0;
    for (int32_t at = 0; at < count; at++) {
        const live_column *column = &columns[terms[at].column];
        const double pull = terms[at].factor * column->step, end = column->aim + change * pull;
        const bool moves = ((column->aim > 0) | (end > 0)) & ((column->aim < 1) | (end < 1));
        curvature += moves * pull * terms[at].factor;
    }
    return curvature;
}

// Returns whether the dual moved. `gain` assumes that no column is clipped, which in a long row is
// far too careful.
RP_INLINE bool ascend_row(live_row *row, const live_term *terms, int32_t count,
                          live_column *columns) {
    double shortfall = row->least;
    for (int32_t at = 0; at < count; at++)
        shortfall -= terms[at].factor * clipped(columns[terms[at].column].aim);
    double wanted = shortfall * row->gain;
    if (count > 3 && (shortfall == 0 || (shortfall < 0 && row->dual == 0)))
        return false;
    if (count > LONG_ROW) {
        const double longest = wanted * count / 3;
        const double curvature = curvature_over(terms, count, columns, longest);
        wanted = fabs(longest) * curvature > fabs(shortfall) ? shortfall / curvature : longest;
    }
    const double change = larger(wanted, -row->dual);
    row->dual += change;
    for (int32_t at = 0; at < count; at++)
        columns[terms[at].column].aim += change * terms[at].factor * columns[terms[at].column].step;
    return change != 0;
}

RP_INLINE bool visit(live_problem *live, int32_t index) {
    live_row *row = &live->rows[index];
    const live_term *terms = live->terms + row->start;
    live->ticks += row->count;
    if (row->count == 3)
        return ascend_row(row, terms, 3, live->columns);
    return ascend_row(row, terms, row->count, live->columns);
}

static void sweep_all(live_problem *live) {
    int32_t count = 0;
    for (int32_t index = 0; index < live->row_count; index++) {
        live->busy[count] = index;
        count += visit(live, index);
    }
    live->busy_count = count;
}

static void sweep_busy(live_problem *live) {
    for (int32_t at = 0; at < live->busy_count; at++)
        visit(live, live->busy[at]);
}

static void move_centres(live_problem *live) {
    for (int32_t at = 0; at < live->column_count; at++) {
        const double move = clipped(live->columns[at].aim) - live->centres[at];
        live->columns[at].aim += move;
        live->centres[at] += move;
    }
}

static void write_back(rp_relaxation *lp, const live_problem *live) {
    for (int32_t column = 0; column < lp->columns; column++) {
        if (live->live_index[column])
            lp->point[column] = clipped(live->centres[live->live_index[column] - 1]);
        else if (lp->fixed[column] != RP_FREE)
            lp->point[column] = lp->fixed[column];
        else if (lp->cost[column])
            lp->point[column] = lp->cost[column] < 0;
    }
    for (int32_t at = 0; at < live->row_count; at++)
        lp->duals[live->rows[at].source] = live->rows[at].dual;
}

void rp_ascend(rp_search *search, rp_relaxation *lp, int32_t sweeps, double stride) {
    const size_t rows = (size_t)lp->rows, terms = (size_t)lp->starts[lp->rows];
    const size_t columns = (size_t)rp_min(lp->columns, (int64_t)terms);
    rp_arena arena = {0};
    live_problem live = {
        .columns = rp_take_raw(&arena, columns, sizeof *live.columns),
        .terms = rp_take_raw(&arena, terms, sizeof *live.terms),
        .rows = rp_take_raw(&arena, rows, sizeof *live.rows),
        .centres = rp_take_raw(&arena, columns, sizeof *live.centres),
        .live_index = rp_take(&arena, (size_t)lp->columns, sizeof *live.live_index),
        .column_of = rp_take_raw(&arena, columns, sizeof *live.column_of),
        .busy = rp_take_raw(&arena, rows, sizeof *live.busy),
    };
    if (!rp_out_of_memory(search, &arena) && enlist_rows(search, lp, &live)) {
        set_steps(lp, &live, stride);
        int64_t ticks = 2 * (int64_t)lp->columns + 12 * (int64_t)terms;
        for (int32_t done = 0; done < sweeps && !rp_spend(search, ticks); done++) {
            live.ticks = 0;
            if (done % FULL_SWEEP_EVERY == 0 || done + 1 == sweeps)
                sweep_all(&live);
            else
                sweep_busy(&live);
            move_centres(&live);
            ticks = 5 * live.ticks / 2 + live.column_count + 10;
        }
        write_back(lp, &live);
    }
    rp_release(&arena);
}
