#include "sim/fastpath/program.h"

#include "base/alloc.h"
#include "toprope/elements/bits.h"

#include <math.h>

/* A program while it is made. The arrays go by a link's index. */
typedef struct making {
    tr_program *program;
    const tr_sequence *sequence;
    uint64_t kept, free_pieces;
    uint64_t factors; /* each a Muls that its readers' loops make for themselves */
    uint8_t *scratch;
    uint8_t readers_left[TR_MAX_LINKS], piece[TR_MAX_LINKS], positions[TR_MAX_LINKS];
} making;

static uint8_t width_of(tr_dtype dtype) {
    return (uint8_t)(tr_dtype_bits(dtype) / 8);
}

static void survey(making *self) {
    unsigned widest = 1;
    for (unsigned i = 0; i < self->sequence->length; i++) {
        const tr_operation *operation = &self->sequence->links[i]->operation;
        widest = TR_MAX(widest, TR_MAX(width_of(operation->dtype), width_of(operation->out_dtype)));
        for (int k = 0; k < TR_SOURCES; k++)
            if (tr_origin_is_link(operation->origin[k]))
                self->readers_left[tr_link_maker(self->sequence->index[i], operation->origin[k])]++;
    }
    /* Halves go quicker in shorter strips, whose stores to global memory come in shorter bursts. */
    self->program->strip = TR_STRIP_BYTES / TR_MAX(widest, sizeof(float));
}

static void add_cursor(making *self, tr_cursor cursor) {
    self->program->cursors[self->program->cursor_count++] = cursor;
}

static uint8_t *piece_address(const making *self, unsigned piece) {
    return self->scratch + (size_t)piece * TR_PIECE_PITCH + TR_HOST_LINE_BYTES;
}

/* Gives the bit of the source's piece of scratch if this is its last reader, and otherwise 0. */
static uint64_t bind_source(making *self, unsigned position, tr_source source, const void **pointer) {
    const tr_operation *operation = &self->sequence->links[position]->operation;
    unsigned origin = operation->origin[source],
             maker = tr_link_maker(self->sequence->index[position], origin);
    if (tr_origin_is_link(origin) && !(self->kept >> maker & 1)) {
        *pointer = piece_address(self, self->piece[maker]);
        return (uint64_t)(--self->readers_left[maker] == 0) << self->piece[maker];
    }
    if (origin != TR_ORIGIN_NONE)
        add_cursor(self,
                   (tr_cursor){pointer, (uint8_t)position, (uint8_t)source,
                               width_of(source == TR_SOURCE_Z ? operation->out_dtype : operation->dtype),
                               origin == TR_ORIGIN_GLOBAL});
    return 0;
}

/* The result may replace any of the `reusable` pieces, which are among those `released`. */
static void bind_result(making *self, tr_program_call *call, uint64_t released, uint64_t reusable) {
    unsigned index = self->sequence->index[call->position];
    unsigned piece = (unsigned)__builtin_ctzll(reusable ? reusable : self->free_pieces);
    self->free_pieces |= released;
    if (self->kept >> index & 1) {
        add_cursor(self, (tr_cursor){(const void **)&call->span.out, (uint8_t)call->position, TR_SOURCES,
                                     width_of(call->span.out_dtype)});
        return;
    }
    self->piece[index] = (uint8_t)piece;
    self->free_pieces &= ~(UINT64_C(1) << piece);
    call->span.out = piece_address(self, piece);
}

static tr_elements span_of(const tr_operation *operation, bool exact) {
    return (tr_elements){.scalar = {operation->scalar[0], operation->scalar[1]},
                         .opcode = operation->opcode,
                         .dtype = operation->dtype,
                         .out_dtype = operation->out_dtype,
                         .mode = operation->mode,
                         .exact = exact};
}

static void call_alone(making *self, tr_program_call *call, unsigned position, bool exact) {
    const tr_operation *operation = &self->sequence->links[position]->operation;
    *call = (tr_program_call){operation->compute ? operation->compute : tr_span_copy,
                              .span = span_of(operation, exact), .position = position};
    uint64_t read = bind_source(self, position, TR_SOURCE_X, &call->span.x);
    read |= bind_source(self, position, TR_SOURCE_Y, &call->span.y);
    uint64_t overwritten = bind_source(self, position, TR_SOURCE_Z, &call->z);
    /* A result may replace a source of its own width, unless the destination is filled beforehand. */
    bool keeps_width = width_of(operation->dtype) == width_of(operation->out_dtype);
    bind_result(self, call, read | overwritten,
                operation->origin[TR_SOURCE_Z] ? overwritten
                : keeps_width                  ? read
                                               : 0);
}

static bool is_on_floats(const tr_operation *operation) {
    return operation->compute && operation->dtype == TR_FLOAT32 && operation->out_dtype == TR_FLOAT32;
}

/* The term that an operation would be if the fused loop's earliest vacant one is `first`; TR_FUSED_TERMS if
 * none.
 */
static tr_fused_term term_for(const tr_operation *operation, tr_fused_term first) {
    if (!is_on_floats(operation))
        return TR_FUSED_TERMS;
    switch (operation->opcode) {
    case TR_OP_MUL:
    case TR_OP_MULS:
        return first == TR_FUSED_SCALE ? TR_FUSED_SCALE : TR_MAX(first, TR_FUSED_RESCALE);
    case TR_OP_ADD:
    case TR_OP_ADDS:
    case TR_OP_SUB:
        return first <= TR_FUSED_SHIFT ? TR_FUSED_SHIFT : TR_FUSED_TERMS;
    default:
        return TR_FUSED_TERMS;
    }
}

/* The source of a link that is the result of the one before, if a fused loop could pass that on; or
 * TR_SOURCES. */
static tr_source source_passed_on(const making *self, unsigned position) {
    const tr_operation *operation = &self->sequence->links[position]->operation;
    unsigned previous = self->sequence->index[position - 1];
    unsigned back = (self->sequence->index[position] - previous) % TR_MAX_LINKS;
    if (self->readers_left[previous] != 1 || self->kept >> previous & 1)
        return TR_SOURCES;
    if (operation->origin[TR_SOURCE_X] == back)
        return TR_SOURCE_X;
    return operation->origin[TR_SOURCE_Y] == back && operation->opcode != TR_OP_SUB ? TR_SOURCE_Y
                                                                                    : TR_SOURCES;
}

/* The index of the link that made a source of the one at `position`; or TR_MAX_LINKS. */
static unsigned maker_of(const making *self, unsigned position, tr_source source) {
    unsigned origin = self->sequence->links[position]->operation.origin[source];
    return tr_origin_is_link(origin) ? tr_link_maker(self->sequence->index[position], origin) : TR_MAX_LINKS;
}

/* The first source of a link that is among the `factors`; or TR_SOURCES. */
static tr_source factor_of(const making *self, unsigned position) {
    tr_source source = TR_SOURCE_X;
    for (unsigned maker; source < TR_SOURCES; source++)
        if ((maker = maker_of(self, position, source)) < TR_MAX_LINKS && self->factors >> maker & 1)
            break;
    return source;
}

/* A Muls needs no loop if each of its readers is a Mul, which then reads its source. Nothing that is kept
 * could overwrite that first. */
static bool make_factor(making *self, unsigned position) {
    const tr_operation *operation = &self->sequence->links[position]->operation;
    unsigned index = self->sequence->index[position], readers = self->readers_left[index];
    if (self->kept || !readers || operation->opcode != TR_OP_MULS || !is_on_floats(operation))
        return false;
    unsigned suited = 0;
    for (unsigned later = position + 1; later < self->sequence->length; later++) {
        const tr_operation *reader = &self->sequence->links[later]->operation;
        suited +=
            reader->opcode == TR_OP_MUL && is_on_floats(reader) && factor_of(self, later) == TR_SOURCES &&
            (maker_of(self, later, TR_SOURCE_X) == index) != (maker_of(self, later, TR_SOURCE_Y) == index);
    }
    if (suited < readers)
        return false;
    self->factors |= UINT64_C(1) << index;
    self->positions[index] = (uint8_t)position;
    if (maker_of(self, position, TR_SOURCE_X) < TR_MAX_LINKS)
        self->readers_left[maker_of(self, position, TR_SOURCE_X)] += readers - 1;
    return true;
}

/* How many links from `first` on make one fused loop. */
static unsigned fused_length(const making *self, unsigned first) {
    unsigned end = first;
    for (tr_fused_term vacant = TR_FUSED_SCALE; end < self->sequence->length; end++) {
        tr_fused_term term = term_for(&self->sequence->links[end]->operation, vacant);
        if (term == TR_FUSED_TERMS ||
            (end > first && (source_passed_on(self, end) == TR_SOURCES || factor_of(self, end) < TR_SOURCES)))
            break;
        vacant = term + 1;
    }
    return end - first;
}

static void call_fused(making *self, tr_program_call *call, unsigned first, unsigned length) {
    /* A term that no link fills changes nothing, not even the sign of a zero. */
    *call = (tr_program_call){tr_span_dispatch.fused,
                              .fused = {{.dtype = TR_FLOAT32, .out_dtype = TR_FLOAT32},
                                        .factor = 1,
                                        .scalar = {1, -0.0f, 1},
                                        .shift_sign = 1},
                              .position = first + length - 1};
    tr_source factor = factor_of(self, first);
    unsigned head = factor < TR_SOURCES ? self->positions[maker_of(self, first, factor)] : first;
    if (factor < TR_SOURCES)
        call->fused.factor = self->sequence->links[head]->operation.scalar[0].real;
    uint64_t read = bind_source(self, head, TR_SOURCE_X, &call->span.x);
    tr_fused_term vacant = TR_FUSED_SCALE;
    for (unsigned position = first; position < first + length; position++) {
        const tr_operation *operation = &self->sequence->links[position]->operation;
        tr_fused_term term = term_for(operation, vacant);
        tr_source other = (position > first ? source_passed_on(self, position) : factor) == TR_SOURCE_Y
                              ? TR_SOURCE_X
                              : TR_SOURCE_Y;
        read |= bind_source(self, position, other, &call->fused.array[term]);
        call->fused.scalar[term] = operation->scalar[0].real;
        if (operation->opcode == TR_OP_SUB)
            call->fused.shift_sign = -1;
        vacant = term + 1;
    }
    bind_result(self, call, read, read);
}

/* False, with nothing done, unless the links from `first` on begin with an Exp and two more of its terms. */
static bool call_fused_exp(making *self, tr_program_call *call, unsigned first) {
    static const tr_opcode opcodes[TR_EXP_TERMS] = {TR_OP_MULS, TR_OP_ADDS, TR_OP_MINS, TR_OP_EXP,
                                                    TR_OP_ADDS};
    tr_fused_exp fused = {{.opcode = TR_OP_EXP, .dtype = TR_FLOAT32, .out_dtype = TR_FLOAT32},
                          {1, -0.0f, INFINITY, [TR_EXP_OFFSET] = -0.0f}};
    unsigned end = first;
    for (tr_exp_term term = 0; term < TR_EXP_TERMS; term++) {
        const tr_operation *next =
            end < self->sequence->length ? &self->sequence->links[end]->operation : NULL;
        if (next && next->opcode == opcodes[term] && is_on_floats(next) &&
            (end == first || source_passed_on(self, end) == TR_SOURCE_X)) {
            fused.scalar[term] = next->scalar[0].real;
            end++;
        } else if (term == TR_EXP_ITSELF) {
            return false;
        }
    }
    bool rounds_twice = fabsf(fused.scalar[TR_EXP_SCALE]) != 1 &&
                        tr_float_bits(fused.scalar[TR_EXP_SHIFT]) != tr_float_bits(-0.0f);
    if (end - first < 3 || rounds_twice || !islessgreater(fused.scalar[TR_EXP_LIMIT], 0))
        return false;
    *call = (tr_program_call){tr_span_dispatch.fused_exp, .fused_exp = fused, .position = end - 1};
    uint64_t read = bind_source(self, first, TR_SOURCE_X, &call->span.x);
    bind_result(self, call, read, read);
    return true;
}

/* For the link at `position`, and as many after it as can share its loop. */
static void make_call(making *self, tr_program_call *call, unsigned position, bool exact) {
    if (tr_span_dispatch.fused_exp && call_fused_exp(self, call, position))
        return;
    unsigned fused = tr_span_dispatch.fused ? fused_length(self, position) : 0;
    /* One link alone is as quick in its own loop, but that cannot stream a store's results. */
    if (fused > 1 || factor_of(self, position) < TR_SOURCES ||
        (fused && !self->kept && position + 1 == self->sequence->length))
        call_fused(self, call, position, fused);
    else
        call_alone(self, call, position, exact);
}

void tr_program_make(tr_program *program, const tr_sequence *sequence, uint64_t kept, bool exact,
                     uint8_t *scratch) {
    making self = {program, sequence, kept, UINT64_MAX, 0, scratch};
    program->length = program->cursor_count = 0;
    survey(&self);
    for (unsigned position = 0; position < sequence->length;) {
        if (tr_span_dispatch.fused && make_factor(&self, position)) {
            position++;
            continue;
        }
        tr_program_call *call = &program->calls[program->length++];
        make_call(&self, call, position, exact);
        position = call->position + 1;
    }
}
