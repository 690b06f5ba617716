#include "sim/machine/workers.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/fork.h"
#include "sim/machine/signals.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Sleeping and being woken takes tens of microseconds, which would be most of a medium launch. */
static const double spin_seconds = 100e-6;
/* Even yielding takes a microsecond, so the first part of that time is spent without. */
static const double unyielding_seconds = 10e-6;

/* A cache line takes a tenth of a microsecond to pass between CPUs, so each helper spins on its own. */
typedef struct helper {
    TR_UNSHARED atomic_uintptr_t state; /* one of these, or the address of an offer, plus TAKEN once it is */
    pthread_t thread;
} helper;

enum {
    IDLE = 0,
    TAKEN = 1,
    ASLEEP = 2
};

typedef struct offer {
    tr_job *work;
    void *context;
    helper *helper;
    unsigned number;
} offer;

static struct pool {
    TR_UNSHARED pthread_mutex_t lock; /* for making an offer, and for falling asleep */
    TR_LIST(helper *) helpers;
    int avoided_cpu;
    TR_UNSHARED atomic_uint sleeping_callers;
    pthread_cond_t offered, finished;
} pool;

static void empty_pool(void) {
    pool = (struct pool){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                         .offered = PTHREAD_COND_INITIALIZER,
                         .finished = PTHREAD_COND_INITIALIZER,
                         .avoided_cpu = -1};
}

__attribute__((constructor)) static void create_pool(void) {
    empty_pool();
    tr_at_fork(NULL, NULL, empty_pool);
}

/* Whether the helper left that state in time. Yielding leaves the CPU to any thread that has work. */
static bool spin_while(const helper *watched, uintptr_t state) {
    double began = watched->state == state ? tr_clock_seconds() : 0;
    while (watched->state == state) {
        double waited = tr_clock_seconds() - began;
        if (waited > spin_seconds)
            return false;
        if (waited > unyielding_seconds)
            sched_yield();
    }
    return true;
}

static const offer *take_offer(helper *self) {
    for (;;) {
        if (!spin_while(self, IDLE)) {
            pthread_mutex_lock(&pool.lock);
            if (self->state == IDLE)
                self->state = ASLEEP;
            while (self->state == ASLEEP)
                pthread_cond_wait(&pool.offered, &pool.lock);
            pthread_mutex_unlock(&pool.lock);
        }
        uintptr_t offered = self->state;
        __builtin_prefetch((const void *)offered);
        if (offered != IDLE && atomic_compare_exchange_strong(&self->state, &offered, offered + TAKEN))
            return (const offer *)offered;
    }
}

static void *serve(void *given) {
    for (helper *self = given;;) {
        const offer *taken = take_offer(self);
        taken->work(taken->context, taken->number);
        self->state = IDLE;
        if (!pool.sleeping_callers)
            continue;
        pthread_mutex_lock(&pool.lock);
        pthread_cond_broadcast(&pool.finished);
        pthread_mutex_unlock(&pool.lock);
    }
    return NULL;
}

bool tr_workers_start_thread(void *(*body)(void *), void *argument, pthread_t *thread) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    tr_signals_remove_own(&blocked);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(thread, NULL, body, argument) == 0;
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
    for (size_t i = 0; i < pool.helpers.count; i++)
        pthread_setaffinity_np(pool.helpers.items[i]->thread, sizeof others, &others);
}

static bool add_helper(void) {
    helper *added = aligned_alloc(_Alignof(helper), sizeof *added);
    if (added)
        atomic_init(&added->state, IDLE);
    if (!added || !tr_workers_start_thread(serve, added, &added->thread)) {
        free(added);
        return false;
    }
    *TR_APPEND(&pool.helpers) = added;
    pool.avoided_cpu = -1;
    return true;
}

/* To the first that have no other work. Returns how many there were, or could be started. */
static unsigned make_offers(offer *offers, unsigned most, tr_job *work, void *context) {
    unsigned count = 0;
    bool wakes = false;
    pthread_mutex_lock(&pool.lock);
    for (size_t i = 0; count < most && (i < pool.helpers.count || add_helper()); i++) {
        uintptr_t state = pool.helpers.items[i]->state;
        if (state != IDLE && state != ASLEEP)
            continue;
        wakes |= state == ASLEEP;
        offers[count] = (offer){work, context, pool.helpers.items[i], count + 1};
        count++;
    }
    keep_workers_off_this_cpu();
    for (unsigned i = 0; i < count; i++)
        atomic_store_explicit(&offers[i].helper->state, (uintptr_t)&offers[i], memory_order_release);
    if (wakes)
        pthread_cond_broadcast(&pool.offered);
    pthread_mutex_unlock(&pool.lock);
    return count;
}

/* Withdraws it, or waits until it has been done. */
static void close_offer(const offer *made) {
    helper *given = made->helper;
    uintptr_t open = (uintptr_t)made, taken = open + TAKEN;
    if ((given->state == open && atomic_compare_exchange_strong(&given->state, &open, IDLE)) ||
        spin_while(given, taken))
        return;
    pthread_mutex_lock(&pool.lock);
    pool.sleeping_callers++;
    while (given->state == taken)
        pthread_cond_wait(&pool.finished, &pool.lock);
    pool.sleeping_callers--;
    pthread_mutex_unlock(&pool.lock);
}

void tr_workers_run(tr_job *work, void *context, unsigned helpers) {
    offer offers[helpers + 1];
    unsigned count = helpers ? make_offers(offers, helpers, work, context) : 0;
    work(context, 0);
    for (unsigned i = 0; i < count; i++)
        __builtin_prefetch(offers[i].helper);
    for (unsigned i = 0; i < count; i++)
        close_offer(&offers[i]);
}
