/* A sheet: a task's inputs at one shape, and the results that they should give. harness/reference.py makes it
 * once, and it is kept in the cache for every later candidate.
 *
 * The file has the inputs, then the results, then an index in JSON, then that index's length in 8 bytes. The
 * index gives each tensor's place as [offset, bytes]. A candidate is shown only a copy of the inputs, and the
 * rest is in the worker's memory before the candidate starts. The plan of a task's shapes is a sheet with
 * only an index. */
#pragma once

#include "tools/judge/court.h"

typedef enum tr_sheet_kind {
    TR_SHEET_PLAN,
    TR_SHEET_SINGLE,   /* one trial */
    TR_SHEET_THOROUGH, /* two, and one with more varied values than the task's */
    TR_SHEET_OUTLINE   /* the real shape for a sample: patterns of inputs, and perhaps the first and last rows
                        */
} tr_sheet_kind;

/* Zeroed is empty. */
typedef struct tr_sheet {
    uint8_t *data;
    size_t bytes;
    json_t *index;
} tr_sheet;

/* `members` of the job, which may be NULL, are taken over. What is wrong with the task is TR_BAD_INPUT. */
tr_status tr_sheet_fetch(tr_court *court, const char *task, tr_sheet_kind kind, json_t *members,
                         tr_sheet *sheet);
/* The bytes at a place that the index gives, or NULL if they are not there. */
const uint8_t *tr_sheet_at(const tr_sheet *sheet, const json_t *place, uint64_t *bytes);
void tr_sheet_free(tr_sheet *sheet);
