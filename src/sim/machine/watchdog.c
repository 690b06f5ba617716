/* One thread enforces the time limits of all launches, and ends when there are none. */
#include "base/clock.h"
#include "base/fork.h"
#include "sim/machine/run.h"
#include "sim/machine/signals.h"
#include "sim/machine/workers.h"

#include <unistd.h>

enum {
    TICK_MICROSECONDS = 50000,
    INSISTING_MICROSECONDS = 500
};

static struct watchdog {
    pthread_mutex_t lock;
    LIST_HEAD(, tr_run) runs;
    bool awake;
} watchdog;

static _Thread_local tr_run *volatile own_run;

static void clear_watchdog(void) {
    watchdog = (struct watchdog){PTHREAD_MUTEX_INITIALIZER, {NULL}, false};
}

__attribute__((constructor)) static void create_watchdog(void) {
    clear_watchdog();
    tr_at_fork(NULL, NULL, clear_watchdog);
}

static void interrupt_cores(tr_run *run) {
    pthread_mutex_lock(&run->lock);
    run->timed_out = true;
    run->shares.limit = 0;
    for (size_t i = 0; i < run->live.count; i++)
        if (run->live.items[i]->thread)
            tr_signals_interrupt(run->live.items[i]);
    pthread_mutex_unlock(&run->lock);
}

static void *watch(void *unused) {
    for (bool insisting = false, awake = true; awake;) {
        usleep(insisting ? INSISTING_MICROSECONDS : TICK_MICROSECONDS);
        pthread_mutex_lock(&watchdog.lock);
        insisting = false;
        for (tr_run *run = LIST_FIRST(&watchdog.runs); run; run = LIST_NEXT(run, watched)) {
            if (run->interrupted || tr_clock_seconds() > run->deadline) {
                interrupt_cores(run);
                insisting = true;
            }
        }
        awake = watchdog.awake = !LIST_EMPTY(&watchdog.runs);
        pthread_mutex_unlock(&watchdog.lock);
    }
    return unused;
}

void tr_watchdog_watch(tr_run *run) {
    if (run->plan.launch->timeout_seconds <= 0)
        return;
    run->deadline = tr_clock_seconds() + run->plan.launch->timeout_seconds;
    pthread_mutex_lock(&watchdog.lock);
    LIST_INSERT_HEAD(&watchdog.runs, run, watched);
    watchdog.awake = watchdog.awake || tr_workers_start_thread(watch, NULL, &(pthread_t){0});
    pthread_mutex_unlock(&watchdog.lock);
    own_run = run;
}

void tr_watchdog_forget(tr_run *run) {
    if (run->plan.launch->timeout_seconds <= 0)
        return;
    own_run = NULL;
    pthread_mutex_lock(&watchdog.lock);
    LIST_REMOVE(run, watched);
    pthread_mutex_unlock(&watchdog.lock);
}

void tr_machine_interrupt(void) {
    if (own_run)
        own_run->interrupted = true;
}
