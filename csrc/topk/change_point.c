// The likeliest step in the indicators, from a rate of at least 1/2 to one of at most 1/2.
#include "topk.h"

#include <math.h>

// -log(1 - sqrt(0.95)). A change point's likelihood ratio is the larger of two exponential
// variables, one for each side, so the usual chi-squared quantile would cover too little.
static const double DROP_95 = 3.676138;

// The log-likelihood of a stretch at its best rate, which is 1/2 unless it leans the allowed way.
static double fit(const double *x_log_x, int32_t usual, int32_t length) {
    if (usual <= length - usual)
        return -M_LN2 * length;
    return x_log_x[usual] + x_log_x[length - usual] - x_log_x[length];
}

static void change_point(rp_stream *stream, const double *x_log_x, double *fits,
                         int32_t *estimate) {
    const int32_t length = stream->length, ones = rp_ones(stream, length);
    int32_t best = 0, last = -1;
    while (last < length) {
        const int32_t k = ++last, head = rp_ones(stream, k);
        fits[k] = fit(x_log_x, head, k) + fit(x_log_x, length - k - (ones - head), length - k);
        best = fits[k] >= fits[best] ? k : best;
        // From here on the head has rate 1/2, and that alone costs more than the interval allows.
        if (k / 2 >= ones && -M_LN2 * k < fits[best] - DROP_95)
            break;
    }
    const double least = fits[best] - DROP_95;
    if (ones < length && fits[0] >= least)
        return; // having no agreeing top at all is about as likely
    int32_t first = 1;
    while (first < best && fits[first] < least)
        first++;
    while (fits[last] < least)
        last--;
    estimate[0] = best, estimate[1] = first, estimate[2] = last;
}

int32_t rp_change_points(const rp_lists *lists, int32_t delta, int32_t *estimates) {
    const size_t size = (size_t)lists->longest + 1;
    rp_arena arena = {0};
    int32_t *totals = rp_take(&arena, size, sizeof *totals);
    double *x_log_x = rp_take(&arena, size, sizeof *x_log_x);
    double *fits = rp_take(&arena, size, sizeof *fits);
    if (arena.failed) {
        rp_release(&arena);
        return 0;
    }
    for (int32_t x = 1; x <= lists->longest; x++)
        x_log_x[x] = x * log(x);
    for (int32_t reference = 0; reference < lists->lists; reference++)
        for (int32_t other = 0; other < lists->lists; other++, estimates += 3) {
            rp_stream stream = rp_open_stream(lists, reference, other, delta, totals);
            if (other != reference && stream.length > 0)
                change_point(&stream, x_log_x, fits, estimates);
        }
    rp_release(&arena);
    return 1;
}
