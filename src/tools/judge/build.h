/* Builds a candidate in the order in which a card's harness would stop: its host, its kernel, and last its
 * binding. */
#pragma once

#include "tools/judge/court.h"
#include "tools/judge/ruling.h"

typedef struct tr_built_candidate {
    char *vendor, *module;
    json_t *signature; /* of the operator, for a project that has no model of its own; else NULL */
    char *usage;       /* how EXEC_NPU_CMD must call it */
} tr_built_candidate;

/* False if the ruling has ended. Free `built` in either case. */
bool tr_candidate_build(tr_court *court, tr_ruling *ruling, tr_built_candidate *built);
void tr_built_candidate_free(tr_built_candidate *built);
