/* Reads MultiKernelBench's six strings out of a model's answer, without executing any of it. */
#pragma once

#include "base/text.h"

typedef enum tr_answer_piece {
    TR_PIECE_PROJECT,
    TR_PIECE_TILING,
    TR_PIECE_HOST,
    TR_PIECE_KERNEL,
    TR_PIECE_BINDING,
    TR_PIECE_MODEL,
    TR_PIECE_COUNT
} tr_answer_piece;

/* "project_json_src" */
extern const char *const tr_piece_names[TR_PIECE_COUNT];

typedef struct tr_pieces {
    char *texts[TR_PIECE_COUNT];          /* NULL for one that it lacks */
    uint32_t first_lines[TR_PIECE_COUNT]; /* in the answer */
} tr_pieces;

/* What precedes </think> is passed over. The first fenced block that has all six counts, or else the last
 * assignment of each anywhere. */
tr_pieces tr_pieces_read(const char *answer);
void tr_pieces_free(tr_pieces *strings);
