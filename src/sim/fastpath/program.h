/* A chain made ready to run. It serves any other chain of the same operations. */
#pragma once

#include "sim/fastpath/fusion.h"
#include "sim/simd/read_ahead.h"

enum {
    TR_STRIP_BYTES = 4096,
    /* The line before a piece takes what the last strip left of a line of the destination. */
    TR_PIECE_PITCH = TR_HOST_LINE_BYTES + TR_STRIP_BYTES
};

/* One link, or a few as a fused loop. */
typedef struct tr_program_call {
    tr_span_function *compute;

    union {
        tr_elements span;
        tr_fused fused;
        tr_fused_exp fused_exp;
    };

    const void *z;     /* to put in the destination first; or NULL */
    size_t count;      /* in all strips */
    unsigned position; /* of its last link in the chain */
} tr_program_call;

/* A pointer to an array that is not in scratch, and so moves on from strip to strip. */
typedef struct tr_cursor {
    const void **pointer;
    uint8_t position; /* of its link in the chain */
    uint8_t source;   /* tr_source, or TR_SOURCES for the destination */
    uint8_t width;
    bool is_global;
} tr_cursor;

typedef struct tr_program {
    unsigned length, cursor_count;
    size_t strip; /* elements */
    tr_program_call calls[TR_MAX_LINKS];
    tr_cursor cursors[TR_MAX_LINKS * (TR_SOURCES + 1)];
} tr_program;

/* A chain's links in order. */
typedef struct tr_sequence {
    const tr_link *links[TR_MAX_LINKS];
    uint8_t index[TR_MAX_LINKS];
    unsigned length;
} tr_sequence;

/* program.c. A link that is not `kept` gets one of the TR_MAX_LINKS pieces of `scratch`. */
void tr_program_make(tr_program *program, const tr_sequence *sequence, uint64_t kept, bool exact,
                     uint8_t *scratch);

/* strips.c */

/* Points the program at the arrays of a sequence. Running it uses them up. */
void tr_program_aim(tr_program *program, const tr_sequence *sequence);
void tr_program_keep(tr_program *program);
void tr_program_store(tr_program *program, uint8_t *destination, size_t count, bool streams);
