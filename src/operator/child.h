/* Runs work that calls the user's code in a forked process, so that a crash or an endless loop outside a
 * kernel becomes a finding. A child may have children of its own. */
#pragma once

#include "base/debugger.h"
#include "report/report.h"

#include <sys/types.h>

/* What is left in `report` goes to the parent. */
typedef tr_status tr_child_work(void *context, tr_report *report);

typedef enum tr_child_output {
    TR_CHILD_OUTPUT_SHOWN,
    TR_CHILD_OUTPUT_HELD, /* until it has ended */
    TR_CHILD_OUTPUT_DROPPED
} tr_child_output;

typedef struct tr_child {
    /* Set by the caller */
    const char *root; /* the folder of the user's sources, for finding the line of a crash */

    tr_child_output output_is;

    /* Set by tr_child_finish */
    bool died;
    tr_finding death; /* for the caller to take over, if it died */

    pid_t id;
    struct tr_child_state *state;
    int results, output;
} tr_child;

tr_status tr_child_start(tr_child *child, tr_child_work *work, void *context);
/* Waits, keeps it to its time limits, and merges what it handed over into `report`. Gives the work's status
 * and message, or TR_OK if it died. */
tr_status tr_child_finish(tr_child *child, tr_report *report);
/* Both, with what the user's code prints kept within bounds (see relay.h). In a process that tr_child_debug
 * started, it calls `work` directly, with no limits. */
tr_status tr_child_run(tr_child *child, tr_child_work *work, void *context, tr_report *report);

/* Runs `arguments`, a command of ours, under gdb, which stops at the function `entry`. With a `moment`, it
 * stops there instead, or at the entry that follows a core's start. Returns only on failure. */
tr_status tr_child_debug(char *const *arguments, const char *root, const char *entry, tr_stop_point moment);
bool tr_child_is_debugged(void);

/* The rest is called in the child. An activity is a noun: "the tiling function". What is printed during one,
 * or before the first, counts as the user's, so Toprope prints after tr_child_doing(NULL). */

/* Moves `report` to the parent now, so that it survives a later crash. */
void tr_child_hand_over(tr_report *report);

/* Starts an activity of our own, which has no limit; NULL for none worth showing. */
void tr_child_doing(const char *activity);
/* Starts one that may take `seconds`. */
void tr_child_limit(const char *activity, double seconds);
/* The same, but time spent waiting for compilers does not count. */
void tr_child_limit_processor_time(const char *activity, double seconds);
