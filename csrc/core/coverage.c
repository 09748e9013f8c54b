// How many judges compared each item, and which items their comparisons link: a union-find.
#include "ballots.h"

static int32_t find_root(int32_t *parents, int32_t item) {
    while (parents[item] != item) {
        parents[item] = parents[parents[item]];
        item = parents[item];
    }
    return item;
}

// The smaller root stays, so that each set is known by its first item.
static int32_t unite(int32_t *parents, int32_t root, int32_t item) {
    const int32_t other = find_root(parents, item);
    if (other == root)
        return root;
    const int32_t first = other < root ? other : root;
    parents[root] = parents[other] = first;
    return first;
}

static void cover_every_item(const rp_ballots *ballots, const double *counts, double *judges,
                             int32_t *sets) {
    double total = 0;
    for (int64_t judge = 0; judge < ballots->judges; judge++)
        if (rp_pairs_compared(ballots, ballots->starts[judge + 1] - ballots->starts[judge]))
            total += counts[judge];
    for (int32_t item = 0; item < ballots->items; item++) {
        judges[item] += total;
        sets[item] = total > 0 ? 0 : item;
    }
}

void rp_ballot_coverage(const rp_ballots *ballots, const double *counts, double *judges,
                        int32_t *sets) {
    if (ballots->unranked != RP_UNRANKED_IGNORE) {
        cover_every_item(ballots, counts, judges, sets);
        return;
    }
    for (int32_t item = 0; item < ballots->items; item++)
        sets[item] = item;
    for (int64_t judge = 0; judge < ballots->judges; judge++) {
        const int64_t start = ballots->starts[judge], end = ballots->starts[judge + 1];
        if (counts[judge] == 0 || end - start < 2)
            continue;
        int32_t root = find_root(sets, ballots->entries[start]);
        for (int64_t at = start; at < end; at++) {
            judges[ballots->entries[at]] += counts[judge];
            root = unite(sets, root, ballots->entries[at]);
        }
    }
    for (int32_t item = 0; item < ballots->items; item++)
        sets[item] = find_root(sets, item);
}
