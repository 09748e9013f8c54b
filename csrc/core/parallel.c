#include "common.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    void (*run)(void *, int32_t, int32_t);
    void *shared;
    int32_t count;
    atomic_int next_task, next_worker;
} team;

static void work(team *crew, int32_t worker) {
    for (int32_t task; (task = atomic_fetch_add(&crew->next_task, 1)) < crew->count;)
        crew->run(crew->shared, task, worker);
}

static void *join_team(void *argument) {
    team *crew = argument;
    work(crew, atomic_fetch_add(&crew->next_worker, 1));
    return NULL;
}

void rp_parallel_for(int32_t threads, int32_t count, void (*run)(void *, int32_t, int32_t),
                     void *shared) {
    team crew = {run, shared, count, 0, 1};
    pthread_t helpers[RP_MAX_THREADS];
    const int64_t wanted = rp_min(rp_min(threads, count), RP_MAX_THREADS) - 1;
    int32_t started = 0;
    // A thread that cannot start only leaves more tasks to the others.
    while (started < wanted && pthread_create(&helpers[started], NULL, join_team, &crew) == 0)
        started++;
    work(&crew, 0);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}
