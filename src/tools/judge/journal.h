/* The results of a batch as they come, one report to a line, from which a rerun resumes.
 *
 * A line has the key of its candidate, its task and the options, so whatever has changed is judged again. */
#pragma once

#include "base/digest.h"
#include "tools/judge/judge.h"

typedef struct tr_results_file {
    char *path;
    int file;
    bool is_ours;    /* it lies in the cache, and only until the batch has ended */
    json_t *earlier; /* reports by key */
    tr_digest *keys; /* beside the pairings */
} tr_results_file;

/* Close it after a failure too. */
tr_status tr_results_open(const tr_pairings *pairings, const tr_judge_options *options,
                          tr_results_file *results);
/* The report that an earlier run left for that pairing, or NULL. */
json_t *tr_results_find(const tr_results_file *results, size_t index);
tr_status tr_results_add(const tr_results_file *results, size_t index, const json_t *report);
void tr_results_close(tr_results_file *results, bool is_complete);
