#include "ballots.h"
#include "common.h"

#include <string.h>

// An integer that sorts as the double does.
static int64_t sort_key(double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? INT64_MIN - bits : bits;
}

int64_t rp_sort_ballots(int32_t items, int64_t judges, const int64_t *starts, int32_t *entries,
                        const double *values, int32_t *levels) {
    rp_arena arena = {0};
    int64_t *keys = rp_take(&arena, (size_t)items, sizeof *keys);
    int64_t *listed_by = rp_take(&arena, (size_t)items, sizeof *listed_by);
    int32_t *order = rp_take(&arena, (size_t)items, sizeof *order);
    int32_t *listed = rp_take(&arena, (size_t)items, sizeof *listed);
    int64_t fault = arena.failed ? -2 : -1;
    for (int64_t judge = 0; judge < judges && fault == -1; judge++) {
        const int64_t start = starts[judge];
        int32_t length = 0;
        for (; start + length < starts[judge + 1]; length++) {
            const int32_t item = entries[start + length];
            if (listed_by[item] == judge + 1) {
                fault = judge;
                break;
            }
            listed_by[item] = judge + 1;
            listed[length] = item;
            keys[length] = sort_key(values[start + length]);
        }
        rp_sort_by_key(keys, length, order);
        for (int32_t at = 0, level = 0; at < length; at++) {
            level += at == 0 || keys[order[at]] != keys[order[at - 1]];
            entries[start + at] = listed[order[at]];
            levels[start + at] = level;
        }
    }
    rp_release(&arena);
    return fault;
}

int64_t rp_total_weight(const int64_t *weights, int64_t judges, int64_t room) {
    int64_t total = 0;
    for (int64_t judge = 0; judge < judges; judge++) {
        if (weights[judge] < 0 || weights[judge] > room - total)
            return -1;
        total += weights[judge];
    }
    return total;
}

void rp_ballot_totals(const rp_ballots *ballots, const int64_t *weights, uint8_t *compared,
                      int64_t *totals) {
    const int32_t items = ballots->items;
    totals[0] = totals[1] = 0;
    for (int64_t judge = 0; judge < ballots->judges; judge++) {
        const int64_t start = ballots->starts[judge], length = ballots->starts[judge + 1] - start;
        const int64_t pairs = rp_pairs_compared(ballots, length);
        if (weights[judge] == 0 || pairs == 0)
            continue;
        int64_t untied = ballots->unranked == RP_UNRANKED_IGNORE ? 0 : length * (items - length);
        for (int64_t at = 0, ahead = 0; at < length; at++) {
            if (at > 0 && ballots->levels[start + at] != ballots->levels[start + at - 1])
                ahead = at;
            untied += ahead;
            compared[ballots->entries[start + at]] = 1;
        }
        totals[0] += weights[judge] * pairs;
        totals[1] += weights[judge] * untied;
    }
    if (ballots->unranked != RP_UNRANKED_IGNORE && totals[0] > 0)
        memset(compared, 1, (size_t)items);
}
