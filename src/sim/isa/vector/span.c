/* The portable loops of the elementwise rows, made from the rows themselves. */
#include "sim/isa/vector/span.h"

#include "sim/isa/maths/rows.h"
#include "sim/isa/vector/rows.h"

tr_span_table tr_span_dispatch;

enum {
    CHUNK = 256 /* elements widened at a time */
};

typedef float loose_float __attribute__((aligned(1), may_alias));

/* Declares the names that a row's expression may use, and evaluates it for each element. */
#define FOR_EACH_ELEMENT(type, member, traits, expression)                                                   \
    for (size_t i = 0; i < span.count; i++) {                                                                \
        __attribute__((unused)) const type x = ((traits)&TR_SOURCE_COUNT) ? ((const type *)span.x)[i] : 0,   \
                                           y = ((traits)&TR_READS_XY) ? ((const type *)span.y)[i] : 0,       \
                                           z = ((traits)&TR_READS_Z) ? ((const type *)span.out)[i] : 0,      \
                                           s = span.scalar[0].member, t = span.scalar[1].member;             \
        ((type *)span.out)[i] = (expression);                                                                \
    }

#undef TR_ELEMENTS
#define TR_ELEMENTS(traits, real_expression, integer_expression)                                             \
    ({                                                                                                       \
        if (!((traits)&TR_BITS_ONLY) && reals)                                                               \
            FOR_EACH_ELEMENT(loose_float, real, traits, real_expression)                                     \
        if (!((traits)&TR_REALS_ONLY) && !reals)                                                             \
            FOR_EACH_ELEMENT(int64_t, integer, traits, integer_expression)                                   \
    })

/* The arrays hold floats or int64_t. `span.dtype` is what the sources were widened from. */
static void evaluate(const tr_elements span, bool reals) {
    __attribute__((unused)) const uint8_t mode = span.mode;
    __attribute__((unused)) const tr_dtype dtype = span.dtype;
    __attribute__((unused)) const bool exact = span.exact;
    switch (span.opcode) {
#define TR_INSTRUCTION(opcode, name, pipe, types, chips, cost, form, meaning, ...)                           \
    case opcode:                                                                                             \
        (void)(meaning);                                                                                     \
        break;
#include "toprope/instructions/maths.def"
#include "toprope/instructions/vector_elementwise.def"
#undef TR_INSTRUCTION
    default:
        break;
    }
}

static void compute_as_floats(const tr_elements *span, unsigned traits) {
    float x[CHUNK], y[CHUNK], z[CHUNK];
    tr_elements wide = *span;
    wide.x = x, wide.y = y, wide.out = z;
    tr_span_function *routine = tr_span_dispatch.elementwise[span->opcode][TR_FLOAT32];
    if (routine)
        wide.dtype = wide.out_dtype = TR_FLOAT32;
    for (size_t done = 0; done < span->count; done += CHUNK) {
        void *out = tr_element_at(span->out, span->out_dtype, done);
        wide.count = TR_MIN(span->count - done, CHUNK);
        if (traits & TR_SOURCE_COUNT)
            tr_span_convert(x, TR_FLOAT32, tr_element_at(span->x, span->dtype, done), span->dtype,
                            wide.count);
        if (traits & TR_READS_XY)
            tr_span_convert(y, TR_FLOAT32, tr_element_at(span->y, span->dtype, done), span->dtype,
                            wide.count);
        if (traits & TR_READS_Z)
            tr_span_convert(z, TR_FLOAT32, out, span->out_dtype, wide.count);
        if (routine)
            routine(&wide);
        else
            evaluate(wide, true);
        tr_span_convert(out, span->out_dtype, z, TR_FLOAT32, wide.count);
    }
}

/* With a constant width each of these loops is a plain load and store. */
static inline void load_integers(int64_t *out, const void *in, unsigned bits, uint64_t sign, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = (int64_t)((tr_bits_load(in, i, bits) ^ sign) - sign);
}

void tr_span_load_integers(int64_t *out, const void *in, tr_dtype from, size_t count) {
    unsigned bits = tr_dtype_bits(from);
    uint64_t sign = tr_is_signed_integer(from) ? (uint64_t)1 << (bits - 1) : 0;
    if (bits == 32)
        load_integers(out, in, 32, sign, count);
    else if (bits == 16)
        load_integers(out, in, 16, sign, count);
    else
        load_integers(out, in, bits, sign, count);
}

static inline void store_wrapped(void *out, unsigned bits, const int64_t *in, size_t count) {
    for (size_t i = 0; i < count; i++)
        tr_bits_store(out, i, bits, (uint64_t)in[i]);
}

static void compute_as_integers(const tr_elements *span, unsigned traits) {
    int64_t x[CHUNK], y[CHUNK], z[CHUNK];
    tr_elements wide = *span;
    wide.x = x, wide.y = y, wide.out = z;
    unsigned bits = tr_dtype_bits(span->out_dtype);
    for (size_t done = 0; done < span->count; done += CHUNK) {
        void *out = tr_element_at(span->out, span->out_dtype, done);
        wide.count = TR_MIN(span->count - done, CHUNK);
        if (traits & TR_SOURCE_COUNT)
            tr_span_load_integers(x, tr_element_at(span->x, span->dtype, done), span->dtype, wide.count);
        if (traits & TR_READS_XY)
            tr_span_load_integers(y, tr_element_at(span->y, span->dtype, done), span->dtype, wide.count);
        if (traits & TR_READS_Z)
            tr_span_load_integers(z, out, span->out_dtype, wide.count);
        evaluate(wide, false);
        if (traits & TR_SATURATES)
            tr_span_convert(out, span->out_dtype, z, TR_INT64, wide.count);
        else if (bits == 32)
            store_wrapped(out, 32, z, wide.count);
        else if (bits == 16)
            store_wrapped(out, 16, z, wide.count);
        else
            store_wrapped(out, bits, z, wide.count);
    }
}

void tr_span_compute_portably(const tr_elements *span) {
    unsigned traits = tr_element_traits(&tr_instruction_table[span->opcode]);
    if (traits & TR_BITS_ONLY || !tr_is_real(span->dtype))
        compute_as_integers(span, traits);
    else if (span->dtype == TR_FLOAT32 && span->out_dtype == TR_FLOAT32)
        evaluate(*span, true);
    else
        compute_as_floats(span, traits);
}

tr_span_function *tr_span_routine(const tr_elements *span) {
    tr_span_function *routine = tr_span_dispatch.elementwise[span->opcode][span->dtype];
    return routine && span->dtype == span->out_dtype ? routine : tr_span_compute_portably;
}

void tr_span_compute(const tr_elements *span) {
    tr_span_routine(span)(span);
}
