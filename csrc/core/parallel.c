#include "common.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    void (*run)(void *, int32_t, int32_t);
    void *shared;
    int32_t count;
    atomic_int next_task, next_worker;
} thread_pool;

static void work(thread_pool *pool, int32_t worker) {
    for (int32_t task; (task = atomic_fetch_add(&pool->next_task, 1)) < pool->count;)
        pool->run(pool->shared, task, worker);
}

static void *join_pool(void *argument) {
    thread_pool *pool = argument;
    work(pool, atomic_fetch_add(&pool->next_worker, 1));
    return NULL;
}

void rp_parallel_for(int32_t threads, int32_t count, void (*run)(void *, int32_t, int32_t),
                     void *shared) {
    thread_pool pool = {run, shared, count, 0, 1};
    pthread_t helpers[RP_MAX_THREADS];
    const int64_t wanted = rp_min(rp_min(threads, count), RP_MAX_THREADS) - 1;
    int32_t started = 0;
    // A thread that cannot start only leaves more tasks to the others.
    while (started < wanted && pthread_create(&helpers[started], NULL, join_pool, &pool) == 0)
        started++;
    work(&pool, 0);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
