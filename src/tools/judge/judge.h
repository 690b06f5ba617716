/* `toprope judge`: the verdict that a card's harness would give generated kernels, many at a time.
 *
 *     batch.c        hands candidates to worker processes, prints, and keeps the journal that a rerun resumes
 * from examination.c  takes one candidate through the stages, and weighs the real shape against smaller ones
 *     build.c        builds its host, its kernel and, through binding.c, its binding
 *     hearing.c      has harness/trials.py run it once on a sheet, and reads what that left
 *     ruling.c       gathers the verdict and the feedback
 *
 * A worker runs none of a candidate's code itself, and compares the results, so a candidate can change
 * neither the reference nor the comparison. */
#pragma once

#include "device/settings.h"
#include "report/report.h"

typedef struct tr_task_pairing {
    char *candidate;
    char *task; /* NULL if none has its name */
} tr_task_pairing;

typedef TR_LIST(tr_task_pairing) tr_pairings;

/* Appends each candidate with the only task, or else with the one of its name. Either may be a folder of
 * them. */
tr_status tr_pairings_add(tr_pairings *pairings, const tr_strings *candidates, const tr_strings *tasks);
/* Appends those of a file that has "CANDIDATE,TASK" on each line, with paths from the file's folder. */
tr_status tr_pairings_read(tr_pairings *pairings, const char *path);
void tr_pairings_free(tr_pairings *pairings);

typedef struct tr_judge_options {
    const tr_settings *settings; /* its time limit is each candidate's */
    unsigned jobs;
    uint64_t memory_bytes; /* for each candidate */
    double budget;         /* 1 is the usual size of a comparison */
    double atol, rtol;
    const char *results; /* a journal to keep, or NULL */
    bool is_quiet;
} tr_judge_options;

/* `report` gains a case for each pairing, in their order. */
tr_status tr_judge_all(const tr_pairings *pairings, const tr_judge_options *options, tr_report *report);
