// Hall and Schimek's moderate-deviation scan, with the conventions of TopKLists.
#include "topk.h"

#include <math.h>
#include <stdlib.h>

static const double STRETCH = 1.2;

static int64_t stretched(int64_t width) {
    return (int64_t)(STRETCH * (double)width);
}

static bool agrees(rp_stream *stream, int64_t last, int64_t width, double margin) {
    const int32_t ones = rp_ones(stream, last) - rp_ones(stream, last - width);
    return (double)ones / (double)width - 0.5 > margin;
}

static bool all_ones(rp_stream *stream) {
    for (int32_t at = 1; at <= stream->length; at++)
        if (rp_ones(stream, at) < at)
            return false;
    return true;
}

static int32_t scan(rp_stream *stream, int32_t nu, double constant) {
    if (stream->length < nu)
        return 0;
    const double margin = sqrt(constant * log10(nu) / nu);
    int64_t width = nu, last_width = nu, start = 1, last_front = 0, last_back = 0, older_back = -1;
    // While the width stays, the backward step never ends earlier than in the round before, and
    // the width only falls. So the scan settles long before this bound.
    for (int64_t rounds = 2 * ((int64_t)stream->length + nu) + 4; rounds > 0; rounds--) {
        int64_t front = start;
        while (front + width - 1 < stream->length &&
               agrees(stream, front + width - 1, width, margin))
            front++;
        if (front == last_front && last_back == older_back)
            return (int32_t)rp_min(front + (last_width + 1) / 2, stream->length);
        int64_t back = front + stretched(width) - 1;
        while (back >= width && !agrees(stream, back, width, margin))
            back--;
        older_back = last_back, last_back = back, last_front = front, last_width = width;
        if (back <= stretched(width)) {
            while (width > 0 && (double)back - STRETCH * (double)width <= 1)
                width--;
            if (width <= 1)
                return 0;
        }
        start = back - stretched(width) + 1;
    }
    return 0;
}

int32_t rp_scan_pairs(const rp_lists *lists, int32_t delta, const int32_t *nus, int32_t nu_count,
                      double constant, int32_t *estimates) {
    int32_t *totals = calloc((size_t)lists->longest + 1, sizeof *totals);
    if (!totals)
        return 0;
    for (int32_t reference = 0; reference < lists->lists; reference++)
        for (int32_t other = 0; other < lists->lists; other++, estimates += nu_count) {
            if (other == reference)
                continue;
            rp_stream stream = rp_open_stream(lists, reference, other, delta, totals);
            const bool agrees_throughout = all_ones(&stream);
            for (int32_t n = 0; n < nu_count; n++)
                estimates[n] = agrees_throughout ? stream.length : scan(&stream, nus[n], constant);
        }
    free(totals);
    return 1;
}
