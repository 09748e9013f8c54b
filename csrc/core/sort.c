// An indirect sort: qsort cannot carry the keys without global state.
#include "common.h"

enum { INSERTION_LIMIT = 24 };

RP_INLINE bool precedes(const int64_t *keys, int32_t a, int32_t b) {
    return keys[a] < keys[b] || (keys[a] == keys[b] && a < b);
}

static void sift_down(const int64_t *keys, int32_t *heap, int32_t size, int32_t root) {
    const int32_t sinking = heap[root];
    for (int32_t child; (child = 2 * root + 1) < size; root = child) {
        child += child + 1 < size && precedes(keys, heap[child], heap[child + 1]);
        if (!precedes(keys, sinking, heap[child]))
            break;
        heap[root] = heap[child];
    }
    heap[root] = sinking;
}

void rp_sort_by_key(const int64_t *keys, int32_t count, int32_t *order) {
    // Insertion wins on short or nearly sorted input; the heap takes over when it drags.
    int64_t shifts_left = (int64_t)count * INSERTION_LIMIT / 2;
    int32_t next = 0;
    for (; next < count && shifts_left >= 0; next++) {
        int32_t slot = next;
        for (; slot > 0 && keys[order[slot - 1]] > keys[next]; slot--)
            order[slot] = order[slot - 1];
        order[slot] = next;
        shifts_left -= next - slot;
    }
    if (next == count)
        return;
    for (; next < count; next++)
        order[next] = next;
    for (int32_t root = count / 2; root-- > 0;)
        sift_down(keys, order, count, root);
    for (int32_t size = count; --size > 0;) {
        const int32_t largest = order[0];
        order[0] = order[size];
        order[size] = largest;
        sift_down(keys, order, size, 0);
    }
}
