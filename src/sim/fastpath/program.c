/* Makes a call of each link, and finds room for the results that pass between them. */
#include "sim/fastpath/program.h"

#include "base/alloc.h"
#include "toprope/elements/bits.h"

/* A program while it is made. The arrays go by a link's position. */
typedef struct making {
    tr_program *program;
    const tr_sequence *sequence;
    uint8_t *scratch;
    uint64_t free_pieces;
    uint8_t readers_left[TR_MAX_LINKS], piece[TR_MAX_LINKS];
} making;

static void make_calls(making *self) {
    /* Halves go quicker in shorter strips, whose stores to global memory come in shorter bursts. */
    unsigned widest = sizeof(float);
    for (unsigned i = 0; i < self->sequence->length; i++) {
        const tr_operation *operation = &tr_sequence_link(self->sequence, i)->operation;
        tr_program_call *call = &self->program->calls[i];
        *call = (tr_program_call){operation->compute ? operation->compute : tr_span_copy,
                                  {.scalar = {operation->scalar[0], operation->scalar[1]},
                                   .opcode = operation->opcode,
                                   .dtype = operation->dtype,
                                   .out_dtype = operation->out_dtype,
                                   .mode = operation->mode,
                                   .exact = self->sequence->exact},
                                  .count = SIZE_MAX};
        widest = TR_MAX(widest, TR_MAX(tr_call_width(call, TR_SOURCE_X), tr_call_width(call, TR_SOURCES)));
        for (tr_source source = 0; source < TR_SOURCES; source++)
            if (tr_origin_is_link(operation->origin[source]))
                self->readers_left[tr_sequence_maker(self->sequence, i, source)]++;
    }
    self->program->strip = TR_STRIP_BYTES / widest;
}

static void add_cursor(making *self, const void **pointer, unsigned position, tr_source source,
                       bool is_global) {
    self->program->cursors[self->program->cursor_count++] =
        (tr_cursor){pointer, (uint8_t)position, (uint8_t)source,
                    tr_call_width(&self->program->calls[position], source), is_global};
}

static uint8_t *piece_address(const making *self, unsigned piece) {
    return self->scratch + (size_t)piece * TR_PIECE_PITCH + TR_HOST_LINE_BYTES;
}

/* Gives the bit of the source's piece of scratch if this is its last reader, and otherwise 0. */
static uint64_t bind_source(making *self, unsigned position, tr_source source) {
    const void **pointer = tr_call_source(&self->program->calls[position], source);
    unsigned origin = tr_sequence_link(self->sequence, position)->operation.origin[source],
             maker = tr_sequence_maker(self->sequence, position, source);
    if (maker < TR_MAX_LINKS && !(self->sequence->kept >> maker & 1)) {
        *pointer = piece_address(self, self->piece[maker]);
        return (uint64_t)(--self->readers_left[maker] == 0) << self->piece[maker];
    }
    if (origin != TR_ORIGIN_NONE)
        add_cursor(self, pointer, position, source, origin == TR_ORIGIN_GLOBAL);
    return 0;
}

/* Gives the pieces that the call leaves free. */
static uint64_t bind(making *self, unsigned position) {
    tr_program_call *call = &self->program->calls[position];
    uint64_t read = bind_source(self, position, TR_SOURCE_X);
    read |= bind_source(self, position, TR_SOURCE_Y);
    uint64_t overwritten = bind_source(self, position, TR_SOURCE_Z);
    if (self->sequence->kept >> position & 1) {
        add_cursor(self, (const void **)&call->span.out, position, TR_SOURCES, false);
        return read | overwritten;
    }
    /* It may replace a source of its own width, unless the destination is filled beforehand. */
    bool keeps_width = tr_call_width(call, TR_SOURCE_X) == tr_call_width(call, TR_SOURCES);
    uint64_t reusable = tr_sequence_link(self->sequence, position)->operation.origin[TR_SOURCE_Z]
                            ? overwritten
                        : keeps_width ? read
                                      : 0;
    unsigned piece = (unsigned)__builtin_ctzll(reusable ? reusable : self->free_pieces);
    self->piece[position] = (uint8_t)piece;
    self->free_pieces &= ~(UINT64_C(1) << piece);
    call->span.out = piece_address(self, piece);
    return (read | overwritten) & ~(UINT64_C(1) << piece);
}

void tr_program_make(tr_program *program, const tr_sequence *sequence, bool has_loops, uint8_t *scratch) {
    making self = {program, sequence, scratch, UINT64_MAX};
    program->length = sequence->length;
    program->cursor_count = program->loop_count = 0;
    make_calls(&self);
    if (has_loops)
        tr_program_add_loops(program, sequence);
    for (unsigned position = 0; position < sequence->length;) {
        uint64_t released = 0; /* not within a loop, where results of another width would overtake them */
        for (unsigned left = tr_call_run_length(&program->calls[position]); left; left--)
            released |= bind(&self, position++);
        self.free_pieces |= released;
    }
}

void tr_program_take_scalars(tr_program *program, const tr_sequence *sequence) {
    for (unsigned i = 0; i < program->length; i++) {
        const tr_scalar *scalars = tr_sequence_link(sequence, i)->operation.scalar;
        tr_program_call *call = &program->calls[i];
        call->span.scalar[0] = scalars[0];
        call->span.scalar[1] = scalars[1];
        if (call->scalar)
            *call->scalar = tr_float_bits(scalars[0].real);
    }
}
