/* One run of a built candidate, in a process of its own, at one shape and in one manner, and what came of it.
 */
#pragma once

#include "acl/harness.h"
#include "tools/judge/agreement.h"
#include "tools/judge/build.h"
#include "tools/judge/provenance.h"

enum {
    TR_MOST_TRIALS = 3
};

/* Of the trials with the task's own values. */
typedef enum tr_hearing_end {
    TR_HEARD_NOTHING, /* it has not been held */
    TR_HEARD_RIGHT,
    TR_HEARD_WRONG,
    TR_HEARD_FAULT,     /* a launch failed */
    TR_HEARD_ERROR,     /* the binding or the model raised one, crashed or exited */
    TR_HEARD_EXCESS,    /* out of time or memory, or a sample that was given up */
    TR_HEARD_NO_VERDICT /* something does not compile or is not supported, as its report says */
} tr_hearing_end;

typedef struct tr_heard_trial {
    tr_trial_agreement agreement;
    tr_lineage lineage;
} tr_heard_trial;

typedef struct tr_court_hearing {
    /* Set by the caller */
    const json_t *shape; /* of the plan */
    tr_harness_manner manner;
    tr_sheet_kind kind;

    tr_hearing_end end;
    json_t *index;    /* the sheet's */
    tr_report report; /* the device's */
    char *complaint;  /* for an error or an excess, also in the trial with varied values */
    uint32_t line;    /* of the model, or 0 */
    bool is_syntax_error, has_crashed;
    bool has_skipped; /* some operators or instructions were not run, so the values mean nothing */
    tr_heard_trial trials[TR_MOST_TRIALS];
    size_t trial_count; /* that were finished */
    size_t
        own_trial_count; /* that the sheet has with the task's values. One with varied values may follow. */
} tr_court_hearing;

/* `members` are for tr_sheet_fetch. It may take `share` of the candidate's time limit. A failure is the
 * task's or ours.
 */
tr_status tr_hearing_hold(tr_court_hearing *hearing, tr_court *court, const tr_ruling *ruling,
                          const tr_built_candidate *built, json_t *members, double share);
void tr_hearing_free(tr_court_hearing *hearing);

/* The first trial with the task's values that is wrong, or else the first. */
const tr_trial_agreement *tr_hearing_agreement(const tr_court_hearing *hearing);
bool tr_hearing_has_error(const tr_court_hearing *hearing, tr_rule rule);

/* What a sample says of all its launches together. */
typedef struct tr_sample_totals {
    double steps, scalar_steps, share, microseconds;
    bool is_cut, was_given_up, has_last_stores;
} tr_sample_totals;

tr_sample_totals tr_hearing_totals(const tr_court_hearing *hearing);
