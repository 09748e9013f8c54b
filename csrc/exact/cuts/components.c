// Splits the items into groups that can be ranked alone, when no constraint ties them together.
//
// An arc runs from i to j when putting j ahead of i is not a cheapest choice for that pair. Between
// two strong components, in topological order, the earlier item ahead is then always cheapest. So
// sorting any ranking by component costs nothing extra.
#include "cuts.h"

typedef struct {
    int32_t item, next_other;
} frame;

// Tarjan's algorithm, without recursion.
int32_t rp_components(const rp_problem *problem, int32_t strict, int32_t *labels) {
    const int32_t items = problem->items;
    rp_arena arena = {0};
    frame *frames = rp_take_raw(&arena, (size_t)items, sizeof *frames);
    int32_t *waiting = rp_take_raw(&arena, (size_t)items, sizeof *waiting);
    int32_t *low = rp_take(&arena, (size_t)items, sizeof *low); // a height in `waiting`, or 0
    int32_t depth = 0, height = 0, found = 0;
    for (int32_t root = 0; root < items && !arena.failed; root++) {
        if (!low[root]) {
            frames[depth++] = (frame){root, 0};
            waiting[height] = root;
            low[root] = ++height;
        }
        while (depth) {
            const int32_t i = frames[depth - 1].item;
            const int64_t *lead = rp_row(problem->lead, items, i);
            const int64_t *trail = rp_row(problem->trail, items, i);
            int32_t j = frames[depth - 1].next_other, lowest = low[i];
            for (; j < items; j++) {
                const bool arc = trail[j] > (strict ? lead[j] : rp_min(lead[j], 0));
                const int32_t reached = arc ? low[j] : INT32_MAX;
                if (!reached)
                    break;
                lowest = (int32_t)rp_min(lowest, reached);
            }
            low[i] = lowest;
            if (j < items) { // the same arc is read again on the way back
                frames[depth - 1].next_other = j;
                frames[depth++] = (frame){j, 0};
                waiting[height] = j;
                low[j] = ++height;
                continue;
            }
            depth--;
            if (waiting[lowest - 1] == i)
                for (found++; height >= lowest; height--) {
                    labels[waiting[height - 1]] = found;
                    low[waiting[height - 1]] = INT32_MAX;
                }
        }
    }
    for (int32_t item = 0; item < items && !arena.failed; item++)
        labels[item] = found - labels[item];
    rp_release(&arena);
    return !arena.failed;
}
