#include "common.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE = 64 };

void *rp_take_raw(rp_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    void **block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2)
        block = (void **)malloc(bytes + sizeof(void *) + CACHE_LINE);
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    *block = arena->last;
    arena->last = (void *)block;
    char *start = (char *)(block + 1);
    return start + (-(uintptr_t)start % CACHE_LINE);
}

void *rp_take(rp_arena *arena, size_t count, size_t size) {
    void *memory = rp_take_raw(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void rp_release(rp_arena *arena) {
    while (arena->last) {
        void *block = arena->last;
        arena->last = *(void **)block;
        free(block);
    }
}

bool rp_resize(void *array, int32_t count, size_t size) {
    void *larger = realloc(*(void **)array, (size_t)count * size);
    if (larger)
        *(void **)array = larger;
    return larger;
}
