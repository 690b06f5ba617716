#include "sim/machine/workers.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fork.h"
#include "sim/machine/signals.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/queue.h>

/* Sleeping and being woken takes tens of microseconds, which would be most of a medium launch. */
static const double spin_seconds = 100e-6;
/* Even yielding takes a microsecond, so the first part of that time is spent without. */
static const double unyielding_seconds = 10e-6;

typedef struct job {
    TR_UNSHARED void (*work)(void *context);
    void *context;
    atomic_uint wanted, working;
    LIST_ENTRY(job) link; /* listed while `wanted` is not 0 */
} job;

/* A cache line takes a tenth of a microsecond to pass between CPUs, so what threads spin on has its own. */
static struct pool {
    TR_UNSHARED pthread_mutex_t lock;
    LIST_HEAD(, job) jobs;
    TR_UNSHARED atomic_uint wanted; /* by all jobs */
    TR_UNSHARED atomic_uint sleeping_callers;
    pthread_cond_t posted, finished;
    TR_LIST(pthread_t) threads;
    int avoided_cpu;
} pool;

static void empty_pool(void) {
    pool = (struct pool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                         .posted = PTHREAD_COND_INITIALIZER,
                         .finished = PTHREAD_COND_INITIALIZER,
                         .avoided_cpu = -1};
}

__attribute__((constructor)) static void create_pool(void) {
    empty_pool();
    tr_at_fork(NULL, NULL, empty_pool);
}

/* Whether a count came to be 0, or not 0, in time. Yielding leaves the CPU to any thread that has work. */
static bool spin_until(const atomic_uint *count, bool is_zero) {
    for (double began = tr_clock_seconds(), waited = 0; !*count != is_zero;
         waited = tr_clock_seconds() - began) {
        if (waited > spin_seconds)
            return false;
        if (waited > unyielding_seconds)
            sched_yield();
    }
    return true;
}

static job *take_job(void) {
    for (job *next = NULL;;) {
        bool is_wanted = spin_until(&pool.wanted, false);
        pthread_mutex_lock(&pool.lock);
        if (!is_wanted && LIST_EMPTY(&pool.jobs))
            pthread_cond_wait(&pool.posted, &pool.lock);
        if ((next = LIST_FIRST(&pool.jobs))) {
            __builtin_prefetch(next->context);
            next->working++;
            if (next->wanted == 1)
                LIST_REMOVE(next, link);
            next->wanted--;
            pool.wanted--;
        }
        pthread_mutex_unlock(&pool.lock);
        if (next)
            return next;
    }
}

static void *serve(void *unused) {
    for (;;) {
        job *next = take_job();
        next->work(next->context);
        if (--next->working || !pool.sleeping_callers)
            continue;
        pthread_mutex_lock(&pool.lock);
        pthread_cond_broadcast(&pool.finished);
        pthread_mutex_unlock(&pool.lock);
    }
    return unused;
}

bool tr_workers_start_thread(void *(*body)(void *), pthread_t *thread) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    tr_signals_remove_own(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, NULL, body, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_detach(*thread);
    return started;
}

/* In a virtual machine Linux takes an idle CPU for a busy one, and wakes a worker on the caller's instead.
 * The two would then share it for many milliseconds. */
static void keep_workers_off_this_cpu(void) {
    int here = sched_getcpu();
    cpu_set_t others;
    if (here == pool.avoided_cpu || sched_getaffinity(0, sizeof others, &others) != 0)
        return;
    pool.avoided_cpu = here;
    if (CPU_COUNT(&others) > 1)
        CPU_CLR(here, &others);
    for (size_t i = 0; i < pool.threads.count; i++)
        pthread_setaffinity_np(pool.threads.items[i], sizeof others, &others);
}

static void withdraw(job *own) {
    pthread_mutex_lock(&pool.lock);
    if (own->wanted)
        LIST_REMOVE(own, link);
    pool.wanted -= own->wanted;
    pthread_mutex_unlock(&pool.lock);
}

void tr_workers_run(void (*work)(void *context), void *context, unsigned helpers) {
    if (!helpers) {
        work(context);
        return;
    }
    job own = {work, context, .wanted = helpers};
    pthread_mutex_lock(&pool.lock);
    for (pthread_t thread; pool.threads.count < helpers && tr_workers_start_thread(serve, &thread);) {
        *TR_APPEND(&pool.threads) = thread;
        pool.avoided_cpu = -1;
    }
    keep_workers_off_this_cpu();
    LIST_INSERT_HEAD(&pool.jobs, &own, link);
    pthread_cond_broadcast(&pool.posted);
    pool.wanted += helpers;
    pthread_mutex_unlock(&pool.lock);

    work(context);

    if (own.wanted)
        withdraw(&own);
    if (spin_until(&own.working, true))
        return;
    pthread_mutex_lock(&pool.lock);
    pool.sleeping_callers++;
    while (own.working)
        pthread_cond_wait(&pool.finished, &pool.lock);
    pool.sleeping_callers--;
    pthread_mutex_unlock(&pool.lock);
}
