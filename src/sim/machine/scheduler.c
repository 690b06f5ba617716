/* Hands a launch's cores to threads.
 *
 * A launch may have far more cores than the host has threads, and a kernel can wait for another core in the
 * middle of its code. So each core is a fiber. A thread takes a core and runs it until it returns, waits or
 * yields, and then takes another; a core may go on in a different thread. No more cores start
 * at once than the chip would run, unless none of those can go on; shares.h says which. If every live core
 * waits and no thread is running one, nothing can wake them: that is a deadlock.
 *
 * Unless a subscriber is serial, a block's cores start together, and a thread stays with them while one can
 * go on, which keeps what they pass to each other in its cache. */
#include "base/clock.h"
#include "sim/isa/copy/bytes.h"
#include "sim/machine/run.h"
#include "sim/machine/signals.h"
#include "sim/machine/workers.h"

#include <fenv.h>
#include <string.h>

/* Far more than any chip has, so that a barrier over too many blocks runs and the checker can explain it. */
enum {
    MAX_LIVE_CORES = 1024,
    POLLS_PER_TURN = 1 << 14,
    ANY_BLOCK = TR_MAX_BLOCK_DIM
};

static const double most_seconds_in_line = 20e-6; /* since one ahead may have lost its CPU */

static bool can_resume(const tr_run *run, const tr_core *core) {
    /* After a fault, a core that polls might wait for ever. */
    return core->state == TR_CORE_NEW || (core->state == TR_CORE_YIELDED && !run->failed) ||
           (core->state == TR_CORE_WAITING && tr_meetings_has_come(run->meetings, &core->awaited));
}

static void add_outcome(tr_run *run, tr_outcome outcome) {
    run->failed |= outcome.failure != TR_OK;
    /* Cores before the first that fails all run, so which that is does not depend on the threads. */
    if (outcome.failure != TR_OK)
        run->shares.limit = TR_MIN(run->shares.limit, outcome.index);
    if (run->failed && !run->timed_out && run->plan.launch->attempt)
        tr_attempt_give_up(run->plan.launch->attempt);
    *TR_APPEND(&run->outcomes) = outcome;
}

static tr_core *start_core(tr_run *run, uint32_t index, unsigned thread) {
    tr_core *core;
    tr_status status = tr_core_acquire(run, index, thread, &core);
    if (status != TR_OK) {
        add_outcome(run,
                    (tr_outcome){index, .failure = status, .failure_message = tr_strdup(tr_error_message())});
        return NULL;
    }
    run->started++;
    return *TR_APPEND(&run->live) = core;
}

static tr_core *start_cores(tr_run *run, unsigned thread) {
    uint32_t index;
    if (run->live.count >= MAX_LIVE_CORES || run->has_started_all ||
        (run->has_started_all = !tr_shares_take(&run->shares, thread, &index)))
        return NULL;
    tr_core *first = start_core(run, index, thread);
    for (uint32_t i = 1; first && i < run->shares.step; i++)
        if (!start_core(run, index + i, thread))
            return NULL;
    return first;
}

/* `thread` is set while a thread holds the core, whose state is then that thread's alone. */
static tr_core *paused_core(const tr_run *run, uint32_t block) {
    for (size_t i = 0; run->running < run->live.count && i < run->live.count; i++) {
        tr_core *core = run->live.items[i];
        if (!core->thread && (block == ANY_BLOCK || core->identity.block == block) && !core->block_is_held &&
            (!core->home || pthread_equal(core->home, pthread_self())) && can_resume(run, core))
            return core;
    }
    return NULL;
}

static bool is_given_up(const tr_run *run) {
    return run->plan.launch->attempt && tr_attempt_is_given_up(run->plan.launch->attempt);
}

static tr_core *next_core(tr_run *run, unsigned thread, uint32_t last_block) {
    if (run->timed_out || is_given_up(run))
        return NULL;
    tr_core *core = last_block == ANY_BLOCK ? NULL : paused_core(run, last_block);
    if (!core && run->live.count < run->plan.physical_blocks * tr_plan_cores_per_block(&run->plan))
        core = start_cores(run, thread);
    core = core ? core : paused_core(run, ANY_BLOCK);
    return core ? core : start_cores(run, thread);
}

static void hold_block(tr_run *run, const tr_core *core, bool holds) {
    for (size_t i = 0; run->plan.launch->attempt && run->shares.step > 1 && i < run->live.count; i++)
        if (run->live.items[i]->identity.block == core->identity.block)
            run->live.items[i]->block_is_held = holds;
}

static void remove_live(tr_run *run, const tr_core *core) {
    size_t i = 0;
    while (run->live.items[i] != core)
        i++;
    memmove(run->live.items + i, run->live.items + i + 1, (--run->live.count - i) * sizeof(tr_core *));
}

/* Thousands of blocks may each give the same warning. The lowest core's account is the one that is shown. */
static void fold_into_lower_cores(tr_run *run, tr_core *core) {
    size_t kept = 0;
    for (size_t i = 0; i < core->findings.count; i++) {
        bool folded = false;
        for (size_t j = 0; j < run->outcomes.count && !folded; j++)
            folded = run->outcomes.items[j].index < core->index &&
                     tr_findings_fold(&run->outcomes.items[j].findings, &core->findings.items[i]);
        if (!folded)
            core->findings.items[kept++] = core->findings.items[i];
    }
    core->findings.count = kept;
    if (!kept)
        tr_findings_free(&core->findings);
}

static void retire(tr_run *run, tr_core *core) {
    if (core->function.threads)
        tr_threads_abandon(core);
    remove_live(run, core);
    run->returned += core->state == TR_CORE_RETURNED;
    if (core->findings.count && core->failure == TR_OK)
        fold_into_lower_cores(run, core);
    if (core->findings.count || core->failure != TR_OK)
        add_outcome(run, (tr_outcome){core->index, core->findings, core->failure, core->failure_message});
    core->findings = (tr_findings){0};
    core->failure_message = NULL;
    tr_core_release(core);
}

/* A core that is a whole block, and leaves nothing behind, goes on as the next. Threads then seldom meet at
 * the lock. */
bool tr_scheduler_take_next(tr_core *core, uint32_t *index) {
    tr_run *run = core->run;
    if (core->findings.count || core->streaks.count || run->is_serial || run->shares.step > 1 ||
        is_given_up(run) || !tr_shares_take(&run->shares, core->turn.thread, index))
        return false;
    core->turn.more_cores++;
    return true;
}

/* Threads come to the lock together, and one that slept there would be woken after a short launch had ended.
 * So they spin in a line, and only the first contends for it. */
static void lock_in_turn(tr_run *run) {
    unsigned ticket = run->tickets++;
    if ((int)(ticket - run->tickets_served) > 0)
        for (double end = tr_clock_seconds() + most_seconds_in_line;
             (int)(ticket - run->tickets_served) > 0 && tr_clock_seconds() < end;)
            continue;
    __builtin_prefetch(&run->live, 1);
    pthread_mutex_lock(&run->lock);
    run->tickets_served++;
}

/* What a core that has ended left behind cannot be taken back. */
static void start_block_again(tr_run *run, unsigned thread, uint32_t block) {
    uint32_t cores = run->shares.step, first = block * cores, ended = cores;
    for (size_t i = run->live.count; i--;) {
        tr_core *core = run->live.items[i];
        if (core->identity.block == block) {
            remove_live(run, core);
            tr_core_release(core);
            ended--;
        }
    }
    tr_meetings_forget(run->meetings, first, first + cores);
    run->started -= cores;
    run->returned -= ended;
    if (ended && run->outcomes.count)
        tr_attempt_give_up(run->plan.launch->attempt);
    for (uint32_t i = 0; i < cores && !is_given_up(run) && start_core(run, first + i, thread);)
        i++;
}

/* Gives the block that the thread should stay with. */
static uint32_t give_turn(tr_run *run, unsigned thread, tr_core *core) {
    hold_block(run, core, true);
    core->thread = pthread_self();
    core->state = TR_CORE_RUNNING;
    run->running++;
    pthread_mutex_unlock(&run->lock);

    double began = tr_clock_seconds();
    tr_current_core = core;
    core->turn = (tr_core_turn){thread};
    tr_fiber_resume(&core->fiber);
    tr_current_core = NULL;
    double seconds = tr_clock_seconds() - began;
    if (core->state == TR_CORE_STOPPED && core->failure == TR_OK)
        tr_signals_explain_stop(core);
    if (core->streaks.count && core->state != TR_CORE_NEW)
        tr_streaks_end(core);
    if (core->state == TR_CORE_STOPPED && core->function.threads)
        tr_threads_abandon(core);

    lock_in_turn(run);
    run->running--;
    run->started += core->turn.more_cores;
    run->returned += core->turn.more_cores;
    run->busy_seconds += seconds;
    core->thread = 0;
    hold_block(run, core, false);
    uint32_t block = run->is_serial || core->state == TR_CORE_YIELDED ? ANY_BLOCK : core->identity.block;
    if (core->state == TR_CORE_NEW) {
        start_block_again(run, thread, block);
    } else if (core->state == TR_CORE_RETURNED || core->state == TR_CORE_STOPPED) {
        retire(run, core);
    } else {
        remove_live(run, core);
        *TR_APPEND(&run->live) = core;
    }
    pthread_cond_broadcast(&run->changed);
    return block;
}

/* What the caller has just written comes from its cache, and sooner if the lines are asked for together. */
static void fetch(const void *first, size_t bytes) {
    for (size_t offset = 0; offset < bytes; offset += TR_HOST_LINE_BYTES)
        __builtin_prefetch((const char *)first + offset);
}

static void work(void *context, unsigned thread) {
    tr_run *run = context;
    fetch(run, offsetof(tr_run, tickets));
    const tr_launch *launch = run->plan.launch;
    fetch(launch, sizeof *launch);
    __builtin_prefetch(&run->shares.of[thread % run->shares.count], 1);
    size_t regions = TR_MIN(launch->region_count, 8);
    fetch(launch->regions, regions * sizeof(tr_region));
    fetch(launch->arguments, 2 * TR_HOST_LINE_BYTES);
    for (const tr_region *each = launch->regions; each < launch->regions + regions; each++)
        if (each->role == TR_REGION_TILING)
            fetch(each->address, 2 * TR_HOST_LINE_BYTES);
    tr_signals_prepare_thread();
    femode_t callers_mode; /* it may flush subnormals to zero, or round another way */
    fegetmode(&callers_mode);
    fesetmode(FE_DFL_MODE);
    lock_in_turn(run);
    for (uint32_t block = ANY_BLOCK;;) {
        tr_core *core = next_core(run, thread, block);
        if (core)
            block = give_turn(run, thread, core);
        else if (run->running && (run->live.count > run->running || run->meetings))
            pthread_cond_wait(&run->changed, &run->lock);
        else
            break;
    }
    pthread_mutex_unlock(&run->lock);
    fesetmode(&callers_mode);
}

static int by_index(const void *a, const void *b) {
    return (int)(*(tr_core *const *)a)->index - (int)(*(tr_core *const *)b)->index;
}

static bool wait_alike(const tr_core *a, const tr_core *b) {
    return a->site.where == b->site.where && a->site.line == b->site.line &&
           a->identity.kind == b->identity.kind;
}

static void relate_waiting_cores(const tr_run *run, tr_finding *finding) {
    for (size_t i = 0; i < run->live.count; i++) {
        const tr_core *core = run->live.items[i];
        size_t first = 0, others = 0;
        while (!wait_alike(run->live.items[first], core))
            first++;
        if (first < i)
            continue;
        for (size_t j = i + 1; j < run->live.count; j++)
            others += wait_alike(run->live.items[j], core);
        TR_AUTO_FREE char *name = tr_core_name(core);
        tr_finding_relate(finding, core->site, (int)tr_core_number(&core->identity),
                          others
                              ? tr_format("%s and %zu more wait here in %s", name, others, core->awaited.call)
                              : tr_format("%s waits here in %s", name, core->awaited.call));
    }
}

static void report_deadlock(tr_run *run) {
    tr_core *first = run->live.items[0];
    uint32_t unstarted = run->plan.core_count - run->started;
    tr_finding *finding =
        tr_core_fault(first, TR_RULE_DEADLOCK, "%s never returns: %zu of %u cores wait, and %u have finished",
                      first->awaited.call, run->live.count, run->plan.core_count, run->returned);
    finding->hint = unstarted
                        ? tr_format("blocks that wait for each other must all run at once: launch at most %u",
                                    run->plan.physical_blocks)
                        : tr_strdup("every core that takes part must make the matching call equally often, "
                                    "including cores that have no work and return early");
    relate_waiting_cores(run, finding);
}

void tr_scheduler_run(tr_run *run, unsigned threads) {
    uint32_t blocks = run->plan.launch->block_dim;
    struct tr_share room[TR_MOST_SHARES];
    tr_shares_deal(&run->shares, room,
                   blocks > run->plan.physical_blocks ? 1 : TR_MIN(TR_MIN(threads, blocks), TR_MOST_SHARES),
                   run->plan.core_count, run->is_serial ? 1 : tr_plan_cores_per_block(&run->plan));
    tr_watchdog_watch(run);
    tr_workers_run(work, run, threads - 1);
    tr_watchdog_forget(run);

    pthread_mutex_lock(&run->lock);
    if (run->live.count) {
        qsort(run->live.items, run->live.count, sizeof(tr_core *), by_index);
        if (run->plan.launch->attempt && !run->timed_out)
            tr_attempt_give_up(run->plan.launch->attempt);
        else if (!run->failed && run->timed_out)
            tr_signals_explain_stop(run->live.items[0]);
        else if (!run->failed)
            report_deadlock(run);
    }
    while (run->live.count)
        retire(run, run->live.items[0]);
    pthread_mutex_unlock(&run->lock);
}

void tr_scheduler_pause(tr_core *core, tr_core_state state) {
    if (core->pending_store.count)
        tr_pointers_settle(core);
    tr_isa_bytes.fence();
    core->state = state;
    tr_fiber_suspend(&core->fiber);
}

void tr_core_keep_turn(tr_core *core) {
    core->polls = 0;
}

void tr_core_shorten_turn(tr_core *core) {
    core->polls += POLLS_PER_TURN / 16;
}

void tr_scheduler_poll(tr_core *core, uint32_t weight) {
    core->polls += weight;
    if (core->polls < POLLS_PER_TURN || tr_function_runs(&core->function))
        return;
    core->polls = 0;
    tr_scheduler_pause(core, TR_CORE_YIELDED);
}
