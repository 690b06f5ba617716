#include "base/install.h"
#include "sim/machine/run.h"
#include "toprope/fast_path.h"

uint64_t tr_kernel_watch_mask;

/* With tensors of fewer, or outputs of half as many, those are likely to be read again from the host's cache.
 */
enum {
    STREAMING_BYTES = 16 << 20
};

/* What each thread adds to a launch. So work that takes w of these is over soonest on sqrt(w) threads. */
static const double thread_seconds = 1e-6;

static int by_index(const void *a, const void *b) {
    return (int)((const tr_outcome *)a)->index - (int)((const tr_outcome *)b)->index;
}

/* Only cores up to the first that failed count: how far the others got depends on the threads. */
static tr_status collect_outcomes(tr_run *run, tr_findings *findings) {
    const char *kernel = run->plan.launch->kernel.name;
    tr_status status = TR_OK;
    if (run->outcomes.count)
        qsort(run->outcomes.items, run->outcomes.count, sizeof(tr_outcome), by_index);
    for (size_t i = 0; i < run->outcomes.count; i++) {
        tr_outcome *outcome = &run->outcomes.items[i];
        if (status == TR_OK) {
            if (outcome->failure_message)
                status = tr_fail(outcome->failure, "%s", outcome->failure_message);
            else if (outcome->failure != TR_OK)
                status = tr_fail(outcome->failure, "kernel %s stopped: %s", kernel,
                                 outcome->findings.items[outcome->findings.count - 1].message);
            tr_findings_merge(findings, &outcome->findings);
        }
        tr_findings_free(&outcome->findings);
        free(outcome->failure_message);
    }
    if (status != TR_OK || run->returned == run->plan.core_count)
        return status;

    /* The time limit passed between two cores, or an attempt was given up. */
    tr_finding late = {TR_RULE_TIMEOUT, TR_ERROR, tr_strdup(kernel), .core = TR_NO_CORE};
    late.message = tr_format("only %u of %u cores had finished after %g s", run->returned,
                             run->plan.core_count, run->plan.launch->timeout_seconds);
    status = tr_fail(TR_FAILED, "kernel %s stopped: %s", kernel, late.message);
    tr_findings_add(findings, &late);
    return status;
}

static uint64_t bytes_of(const tr_launch *launch, unsigned roles) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < launch->region_count; i++)
        if (roles >> launch->regions[i].role & 1)
            bytes += launch->regions[i].bytes;
    return bytes;
}

/* Only running a kernel shows how long it takes, so recent launches stand in for later ones like them. Each
 * is a fingerprint, and in the low bits the logarithm of the threads that it was worth. Mistaking one costs
 * only time. */
static atomic_uint_fast64_t recent_launches[61];

enum {
    LOGARITHM_BITS = 4,
    LARGEST_LOGARITHM = (1 << LOGARITHM_BITS) - 1
};

/* The nearest power of two. It seldom changes, so each thread keeps its part of the tensors. */
static unsigned logarithm_of_useful_threads(double busy_seconds) {
    unsigned logarithm = 0;
    for (double least = 2 * thread_seconds; busy_seconds >= least && logarithm < LARGEST_LOGARITHM;
         least *= 4)
        logarithm++;
    return logarithm;
}

static uint64_t fingerprint_of(const tr_launch *launch, uint64_t bytes) {
    return (uintptr_t)launch->kernel.entry ^ bytes << 24 ^ (uint64_t)launch->block_dim << 48 ^
           launch->subscriber_count;
}

tr_status tr_machine_admit(const tr_launch *launch, tr_findings *findings) {
    if (launch->block_dim < 1 || launch->block_dim > TR_MAX_BLOCK_DIM) {
        tr_finding bad = {TR_RULE_PARAMETER, TR_ERROR, tr_strdup(launch->kernel.name), .core = TR_NO_CORE};
        bad.message = tr_format("the block dimension is %u, but must be from 1 to %d", launch->block_dim,
                                TR_MAX_BLOCK_DIM);
        bad.hint = tr_strdup(
            launch->block_dim ? "launch as many blocks as the chip has cores, and loop over the work in each"
                              : "launch at least one block, even for an empty tensor");
        tr_status status =
            tr_fail(TR_FAILED, "kernel %s was not launched: %s", launch->kernel.name, bad.message);
        tr_findings_add(findings, &bad);
        return status;
    }
    return TR_OK;
}

tr_status tr_machine_launch(const tr_launch *launch, tr_findings *findings) {
    TR_TRY(tr_machine_admit(launch, findings));
    tr_run run = {.plan = tr_machine_plan(launch),
                  .strays.lock = PTHREAD_MUTEX_INITIALIZER,
                  .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                  .changed = PTHREAD_COND_INITIALIZER};
    uint64_t bytes = bytes_of(launch, ~(1u << TR_REGION_WORKSPACE)),
             fingerprint = fingerprint_of(launch, bytes);
    atomic_uint_fast64_t *precedent = &recent_launches[fingerprint % TR_LENGTH(recent_launches)];
    uint64_t logarithm = *precedent ^ fingerprint << LOGARITHM_BITS;
    unsigned threads = TR_MIN(run.plan.core_count, 1u << TR_MIN(logarithm, LARGEST_LOGARITHM));
    if (threads > 1)
        threads = TR_MIN(threads, launch->threads ? launch->threads : tr_host_cpus());
    const tr_subscriber *subscribers = launch->subscribers;
    for (size_t i = 0; i < launch->subscriber_count; i++) {
        run.events |= subscribers[i].events;
        run.bounds_are_checked |= subscribers[i].judges_bounds;
        run.is_serial |= subscribers[i].serial;
        if (subscribers[i].begin)
            subscribers[i].begin(subscribers[i].context, &run.plan);
    }
    run.streams_stores =
        bytes > STREAMING_BYTES && bytes_of(launch, ~(1u << TR_REGION_WORKSPACE | 1u << TR_REGION_INPUT |
                                                      1u << TR_REGION_TILING)) > STREAMING_BYTES / 2;
    tr_core_study_run(&run);

    if (run.events)
        __atomic_sub_fetch(&tr_kernel_watch_mask, 1, __ATOMIC_RELAXED);
    tr_scheduler_run(&run, run.is_serial ? 1 : threads);
    if (run.events)
        __atomic_add_fetch(&tr_kernel_watch_mask, 1, __ATOMIC_RELAXED);
    *precedent = bytes ? fingerprint << LOGARITHM_BITS | logarithm_of_useful_threads(run.busy_seconds) : 0;

    tr_status status = collect_outcomes(&run, findings);
    TR_AUTO_FREE char *reason = status == TR_OK ? NULL : tr_strdup(tr_error_message());
    for (size_t i = 0; i < launch->subscriber_count; i++)
        if (subscribers[i].end)
            subscribers[i].end(subscribers[i].context, &run.plan, status == TR_OK, findings);
    if (run.strays.subscriber.end)
        run.strays.subscriber.end(run.strays.subscriber.context, &run.plan, status == TR_OK, findings);
    tr_meetings_free(run.meetings);
    free(run.live.items);
    free(run.outcomes.items);
    return reason ? tr_fail(status, "%s", reason) : TR_OK;
}
