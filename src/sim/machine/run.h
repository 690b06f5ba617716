/* A launch while it runs. Private to the machine and the fast path. */
#pragma once

#include "sim/machine/core.h"
#include "sim/machine/shares.h"

#include <sys/queue.h>

typedef struct tr_meetings tr_meetings;

/* What a core leaves behind, where that is anything. */
typedef struct tr_outcome {
    uint32_t index;
    tr_findings findings;
    tr_status failure;
    char *failure_message;
} tr_outcome;

struct tr_run {
    tr_launch_plan plan;
    uint32_t events;
    bool bounds_are_checked, is_serial, streams_stores;
    bool may_defer_loads, may_defer_stores; /* the fast path's own */
    tr_stray_checker strays;
    _Atomic uint64_t printed_bytes;
    _Atomic bool has_cut_output;

    tr_shares shares;

    TR_UNSHARED atomic_uint tickets, tickets_served; /* of the line for the lock */
    TR_UNSHARED pthread_mutex_t lock;                /* for all below */
    uint32_t started, running, returned;
    double busy_seconds;     /* of all its cores together */
    TR_LIST(tr_core *) live; /* started and not ended; those that paused longest ago come first */
    TR_LIST(tr_outcome) outcomes;
    tr_meetings *meetings;
    bool has_started_all, failed, timed_out;
    _Atomic bool has_trespassed; /* a store has landed in memory that is not the kernel's, */
    tr_region trespasser;        /* and the first was meant for this */
    pthread_cond_t changed;

    double deadline;
    _Atomic bool interrupted;
    LIST_ENTRY(tr_run) watched;
};

/* plan.c */
uint32_t tr_plan_cores_per_block(const tr_launch_plan *plan);
void tr_plan_identify(const tr_launch_plan *plan, uint32_t index, tr_core_identity *identity);

/* facts.c: what the compile driver found. The plan gains its builds and, unless it has one, its kind. */
void tr_facts_complete_plan(tr_launch_plan *plan);
bool tr_facts_find_table(const void *address, tr_region *table);

/* traits.c: what a kernel's whole source file declares or uses. */
tr_launch_kind tr_traits_launch_kind(const tr_kernel *kernel, uint64_t tiling_key);

/* scheduler.c: runs the cores until each has ended or none can go on, and leaves their outcomes. */
void tr_scheduler_run(tr_run *run, unsigned threads);
/* For a core that has returned: whether it should go on as the one of `*index`. */
bool tr_scheduler_take_next(tr_core *core, uint32_t *index);
/* Lets other cores run: until `core->awaited` has come if the state is TR_CORE_WAITING. */
void tr_scheduler_pause(tr_core *core, tr_core_state state);
/* For calls that a loop which polls global memory must make. Now and then it lets other cores run. */
void tr_scheduler_poll(tr_core *core, uint32_t weight);

/* meeting.c, with the run's lock held */
bool tr_meetings_has_come(const tr_meetings *meetings, const tr_awaited *awaited);
/* As if these cores, which have met no others, had not begun. Takes NULL. */
void tr_meetings_forget(tr_meetings *meetings, uint32_t first, uint32_t end);
void tr_meetings_free(tr_meetings *meetings);

/* watchdog.c */
void tr_watchdog_watch(tr_run *run);
void tr_watchdog_forget(tr_run *run);
