/* What is said of one candidate: how far it got, why it fails, and what was covered. */
#pragma once

#include "report/report.h"
#include "tools/judge/candidate.h"

/* Where a card's harness would stop. */
typedef enum tr_judged_stage {
    TR_STAGE_UNKNOWN,
    TR_STAGE_HOST_BUILD,
    TR_STAGE_KERNEL_BUILD,
    TR_STAGE_BINDING,
    TR_STAGE_DEVICE_FAULT,
    TR_STAGE_WRONG_VALUES,
    TR_STAGE_PASS
} tr_judged_stage;

typedef enum tr_remark_kind {
    TR_REMARK_CAUSE, /* of its stage */
    TR_REMARK_CHEAT,
    TR_REMARK_FINDING, /* an error that a card may let through */
    TR_REMARK_WARNING,
    TR_REMARK_UNCHECKED /* why there is no verdict */
} tr_remark_kind;

/* All but the kind and the cause may be left out. */
typedef struct tr_remark {
    tr_remark_kind kind;
    const char *name; /* of the rule or the cheat */
    const char *cause, *repair;
    const char *file; /* as tr_candidate_locate takes it */
    uint32_t line;
} tr_remark;

/* Zeroed but for the first two is a ruling that has not begun. */
typedef struct tr_ruling {
    const tr_judged_candidate *candidate;
    const char *task;
    tr_judged_stage stage;
    tr_status status; /* of what was seen to happen; cheats and findings make TR_OK a failure */
    json_t *remarks, *coverage, *estimate;
    tr_case_record values;
    tr_report report; /* its findings and launches */
} tr_ruling;

/* One of a kind and a name that it has already is left out. */
void tr_ruling_add(tr_ruling *ruling, tr_remark remark);
/* Takes a copy, as an error or as a warning. */
void tr_ruling_add_finding(tr_ruling *ruling, const tr_finding *finding, tr_remark_kind kind);
/* Ends it at `stage`, for the reason that tr_error_message() has, which may be what a compiler printed. */
void tr_ruling_stop(tr_ruling *ruling, tr_judged_stage stage, tr_status status);
/* Leaves it without a verdict. */
void tr_ruling_leave_unchecked(tr_ruling *ruling, const char *format, ...) TR_PRINTF(2);

/* Moves it into `report` as one case, whose message is the feedback. */
void tr_ruling_finish(tr_ruling *ruling, double seconds, tr_report *report);
