// The columns found so far.
#include "parts.h"

#include <stdlib.h>
#include <string.h>

static uint64_t key_of(const int16_t *members, int32_t size) {
    uint64_t key = 0;
    for (int32_t at = 0; at < size; at++)
        key += rp_random(&(uint64_t){(uint64_t)members[at]});
    return key | 1;
}

// Two columns with one key would only keep the second out of the pool, which no proof rests on.
static bool is_new(rp_pool *pool, uint64_t key) {
    const uint64_t mask = 2 * (uint64_t)pool->room - 1;
    uint64_t slot = key >> 1 & mask;
    while (pool->keys[slot] && pool->keys[slot] != key)
        slot = (slot + 1) & mask;
    const bool absent = !pool->keys[slot];
    pool->keys[slot] = key;
    return absent;
}

static bool make_room(rp_pool *pool, int32_t size) {
    if (pool->member_count + size > pool->member_room) {
        const int32_t room = 2 * (pool->member_count + size);
        if (room > 1 << 28 || !rp_resize(&pool->members, room, sizeof *pool->members))
            return false;
        pool->member_room = room;
    }
    if (pool->count < pool->room)
        return true;
    const int32_t room = pool->room ? 2 * pool->room : 1024;
    if (!rp_resize(&pool->columns, room, sizeof *pool->columns) ||
        !rp_resize(&pool->active, room, sizeof *pool->active) ||
        !rp_resize(&pool->keys, 2 * room, sizeof *pool->keys))
        return false;
    pool->room = room;
    memset(pool->keys, 0, 2 * (size_t)room * sizeof *pool->keys);
    for (const rp_column *each = pool->columns; each < pool->columns + pool->count; each++)
        is_new(pool, key_of(pool->members + each->start, each->size));
    return true;
}

bool rp_pool_add(rp_columns *model, const int16_t *members, int32_t size) {
    rp_pool *pool = &model->pool;
    if (!make_room(pool, size)) {
        model->search->stop = RP_OUT_OF_MEMORY;
        return false;
    }
    if (size < model->least_size || size > model->most_size || !is_new(pool, key_of(members, size)))
        return false;
    memcpy(pool->members + pool->member_count, members, (size_t)size * sizeof *members);
    pool->active[pool->active_count++] = pool->count;
    pool->columns[pool->count++] = (rp_column){
        pool->member_count, size, rp_column_value(model, members, size, model->leans), false};
    pool->member_count += size;
    rp_spend(model->search, rp_column_ticks(model, size));
    return true;
}

static int64_t priced_value(const rp_columns *model, const rp_column *column) {
    return column->value -
           rp_column_prices(model, model->pool.members + column->start, column->size);
}

void rp_pool_review(rp_columns *model, int64_t dearest) {
    rp_pool *pool = &model->pool;
    model->cheapest = RP_NO_COST / model->items / 4;
    for (rp_column *each = pool->columns; each < pool->columns + pool->count; each++) {
        // A stale value only misleads the choice of prices, so a limit need not wait for this.
        if ((model->valued_with_rows || model->row_count) && !model->search->stop) {
            each->value =
                rp_column_value(model, pool->members + each->start, each->size, model->leans);
            rp_spend(model->search, rp_column_ticks(model, each->size));
        }
        model->cheapest = rp_min(model->cheapest, priced_value(model, each));
    }
    model->valued_with_rows = model->row_count || (model->valued_with_rows && model->search->stop);
    model->search->ticks += 2 * (int64_t)pool->member_count;
    pool->active_count = 0;
    for (int32_t index = 0; index < pool->count; index++)
        if (priced_value(model, &pool->columns[index]) <= dearest || pool->columns[index].kept)
            pool->active[pool->active_count++] = index;
}

// They stay active, since with a whole ranking among the columns the bound cannot run away.
void rp_columns_add_ranking(rp_search *search, rp_columns *model, const int32_t *ranks) {
    rp_arena arena = {0};
    int16_t *members = rp_take_raw(&arena, (size_t)model->items, sizeof *members);
    for (int32_t bucket = 1, left = model->items; left > 0 && !rp_out_of_memory(search, &arena);
         bucket++) {
        int32_t size = 0;
        for (int32_t at = 0; at < model->items; at++)
            if (ranks[model->order[at]] == bucket)
                members[size++] = (int16_t)at;
        left -= size;
        rp_pool_add(model, members, size);
        rp_pool *pool = &model->pool;
        const uint64_t key = key_of(members, size);
        for (rp_column *each = pool->columns; each < pool->columns + pool->count; each++)
            each->kept |= each->size == size && key_of(pool->members + each->start, size) == key;
    }
    rp_release(&arena);
}

void rp_pool_close(rp_pool *pool) {
    free(pool->columns);
    free(pool->members);
    free(pool->keys);
    free(pool->active);
}
