/* A candidate as files that can be built, whether it came as an answer or as a project, and the way back from
 * those files to its own names and lines. */
#pragma once

#include "base/digest.h"
#include "tools/judge/answer.h"

typedef struct tr_judged_candidate {
    const char *name;    /* as it was given */
    const char *scratch; /* a folder of its own */
    bool is_project;
    tr_pieces strings;
    char *root;                  /* has op_host/ and op_kernel/ */
    char *files[TR_PIECE_COUNT]; /* absolute; NULL for what it lacks. A project has at most the last two. */
} tr_judged_candidate;

/* Free it after a failure too. */
tr_status tr_candidate_open(const char *name, const char *task, const char *scratch,
                            tr_judged_candidate *candidate);
void tr_candidate_free(tr_judged_candidate *candidate);

/* Of all that its verdict depends on. */
tr_digest tr_candidate_digest(const char *name);

typedef struct tr_candidate_place {
    char *source; /* "kernel_src", or a path within the project */
    char *path;
    uint32_t first_line; /* of a string, in the answer; else 0 */
} tr_candidate_place;

/* `file` is as a compiler or a finding names it. False if it is none of the candidate's. The caller frees the
 * texts. */
bool tr_candidate_locate(const tr_judged_candidate *candidate, const char *file, tr_candidate_place *place);
