/* A chain made ready to run. It serves any other chain of the same operations. */
#pragma once

#include "sim/fastpath/fusion.h"
#include "sim/simd/loops/loop.h"

enum {
    TR_STRIP_BYTES = 4096,
    /* The line before a piece takes what the last strip left of a line of the destination. */
    TR_PIECE_PITCH = TR_HOST_LINE_BYTES + TR_STRIP_BYTES,
    TR_PROGRAM_LOOPS = 8
};

/* Stands for some successive calls, which do the elements that it leaves. */
typedef struct tr_program_loop {
    const tr_loop *code;
    const tr_loop *streaming_code; /* NULL unless it ends a chain that is stored */
    unsigned length, array_count;
    const void **arrays[TR_RECIPE_ARRAYS]; /* where those calls have them; the last one's result is last */
    uint8_t width[TR_RECIPE_ARRAYS];
    tr_loop_frame frame;
} tr_program_loop;

/* One link. */
typedef struct tr_program_call {
    tr_span_function *compute;
    tr_elements span;
    const void *z;         /* to put in the destination first; or NULL */
    size_t count;          /* in all strips, if the chain is kept */
    tr_program_loop *loop; /* that starts with it; or NULL */
    uint32_t *scalar;      /* where a loop has a copy of its first one; or NULL */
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
    unsigned length, cursor_count, loop_count;
    size_t strip; /* elements */
    tr_program_call calls[TR_MAX_LINKS];
    tr_cursor cursors[TR_MAX_LINKS * (TR_SOURCES + 1)];
    tr_program_loop loops[TR_PROGRAM_LOOPS];
} tr_program;

/* A chain's links in order. Sets of them go by their positions in it. */
typedef struct tr_sequence {
    const tr_link *ring;
    uint8_t index[TR_MAX_LINKS], position[TR_MAX_LINKS]; /* in the ring by position, and the reverse */
    unsigned length;
    uint64_t kept;    /* none for a store */
    uint64_t recount; /* those that are kept for another count than the link before */
    bool exact;
} tr_sequence;

static inline const tr_link *tr_sequence_link(const tr_sequence *sequence, unsigned position) {
    return &sequence->ring[sequence->index[position]];
}

/* The position of the link that made a source of the one at `position`; or TR_MAX_LINKS. */
static inline unsigned tr_sequence_maker(const tr_sequence *sequence, unsigned position, tr_source source) {
    unsigned origin = tr_sequence_link(sequence, position)->operation.origin[source];
    return tr_origin_is_link(origin) ? sequence->position[tr_link_maker(sequence->index[position], origin)]
                                     : TR_MAX_LINKS;
}

/* The calls that run as one from this on: its loop's, or itself. */
static inline unsigned tr_call_run_length(const tr_program_call *call) {
    return call->loop ? call->loop->length : 1;
}

static inline const void **tr_call_source(tr_program_call *call, tr_source source) {
    return source == TR_SOURCE_X ? &call->span.x : source == TR_SOURCE_Y ? &call->span.y : &call->z;
}

/* In bytes. TR_SOURCES stands for the destination. */
static inline uint8_t tr_call_width(const tr_program_call *call, tr_source source) {
    return (uint8_t)(tr_dtype_bits(source < TR_SOURCE_Z ? call->span.dtype : call->span.out_dtype) / 8);
}

/* program.c. A link that is not kept gets one of the TR_MAX_LINKS pieces of `scratch`. */
void tr_program_make(tr_program *program, const tr_sequence *sequence, bool has_loops, uint8_t *scratch);
/* Takes the scalars of a sequence that differs in those alone, and in none that shapes a recipe. */
void tr_program_take_scalars(tr_program *program, const tr_sequence *sequence);

/* loops.c */

void tr_program_add_loops(tr_program *program, const tr_sequence *sequence);
/* Gives the number of elements that it did. If it `streams`, its result is global memory that it does not
 * read, aligned to its elements. */
size_t tr_program_run_loop(tr_program_loop *loop, size_t count, bool streams);

/* strips.c */

/* Points the program at the arrays of a sequence. Running it uses them up. */
void tr_program_aim(tr_program *program, const tr_sequence *sequence);
void tr_program_keep(tr_program *program);
void tr_program_store(tr_program *program, uint8_t *destination, size_t count, bool streams);
