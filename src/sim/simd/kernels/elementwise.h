/* Makes span functions of the rows of elementwise.def, and installs them. */
#pragma once

#include "sim/isa/vector/rows.h"
#include "sim/simd/kernels/exact.h"
#include "sim/simd/kernels/functions.h"
#include "sim/simd/kernels/map.h"

#include <sleef.h>

#define REAL_TYPES (TR_FLOATS | TR_TYPE(TR_BFLOAT16))
#define WORD_TYPES (REAL_TYPES | TR_8_BITS | TR_16_BIT_INTEGERS | TR_32_BIT_INTEGERS)

typedef __typeof__(SLEEF(sin, u10)) sleef_function;

/* The first scalar, repeated to fill 32 bits. */
static uint32_t scalar_as_word(const tr_elements *span) {
    uint32_t all = UINT32_MAX >> (32 - tr_dtype_bits(span->dtype));
    uint32_t element = tr_is_real(span->dtype) ? tr_real_to_bits(span->scalar[0].real, span->dtype)
                                               : (uint32_t)span->scalar[0].integer;
    return (element & all) * (UINT32_MAX / all);
}

/* From 125 on SLEEF reduces an angle another way, and then does so in every lane, which can change a last
 * bit. Results must not depend on how a kernel cuts its tiles, so small angles are computed apart. */
VECTOR floats periodic(sleef_function *function, floats x) {
    mask small = less(absolute(x), splat(125));
    floats result = function(choose(small, x, splat(0)));
    return mask_to_bits(small) == ALL_LANES ? result : choose(small, result, function(x));
}

VECTOR loop real_loop(const tr_elements *span, lane_function *function, unsigned traits, tr_dtype dtype,
                      unsigned effort) {
    return (loop){function,
                  traits,
                  dtype,
                  dtype,
                  effort,
                  .s = splat(span->scalar[0].real),
                  .t = splat(span->scalar[1].real)};
}

/* `span` has only the type and the scalar. */
#define REPEAT_FUNCTION(name, statement)                                                                     \
    static void name##_repeat(void *out, const void *x, const void *y, tr_scalar scalar, tr_dtype dtype) {   \
        const tr_elements *span = &(tr_elements){.scalar = {scalar}, .dtype = dtype};                        \
        (void)span;                                                                                          \
        statement;                                                                                           \
    }
#define ARITHMETIC(opcode, lanes, name, traits, expression)                                                  \
    LANE_FUNCTION(lanes, expression)                                                                         \
    static void name(const tr_elements *span) {                                                              \
        if (span->dtype == TR_FLOAT32)                                                                       \
            map(span, name, real_loop(span, lanes, traits, TR_FLOAT32, 1));                                  \
        else                                                                                                 \
            map(span, name, real_loop(span, lanes, traits, TR_FLOAT16, 1));                                  \
    }                                                                                                        \
    REPEAT_FUNCTION(name, dtype == TR_FLOAT32                                                                \
                              ? map_repeat(out, x, y, real_loop(span, lanes, traits, TR_FLOAT32, 1))         \
                              : map_repeat(out, x, y, real_loop(span, lanes, traits, TR_FLOAT16, 1)))
#define FLOATS(opcode, lanes, name, traits, effort, expression)                                              \
    LANE_FUNCTION(lanes, expression)                                                                         \
    static void name(const tr_elements *span) {                                                              \
        map(span, name, real_loop(span, lanes, traits, TR_FLOAT32, effort));                                 \
    }                                                                                                        \
    REPEAT_FUNCTION(name, map_repeat(out, x, y, real_loop(span, lanes, traits, TR_FLOAT32, effort)))
#define RANGED(opcode, lanes, name, effort, ordinary_range, expression)                                      \
    LANE_FUNCTION(lanes, expression)                                                                         \
    static void name(const tr_elements *span) {                                                              \
        map(span, name,                                                                                      \
            (loop){lanes, TR_READS_X, TR_FLOAT32, TR_FLOAT32, effort, .ordinary = ordinary_range});          \
    }                                                                                                        \
    REPEAT_FUNCTION(name, map_repeat(out, x, y, real_loop(span, lanes, TR_READS_X, TR_FLOAT32, effort)))
#define INTEGERS(opcode, lanes, name, traits, expression)                                                    \
    BITS(opcode, lanes, name, TR_32_BIT_INTEGERS, traits, (uint32_t)span->scalar[0].integer, expression)
#define SHORTS(opcode, lanes, name, traits, expression)                                                      \
    BITS(opcode, lanes, name, TR_16_BIT_INTEGERS, traits, scalar_as_word(span), expression)
#define BITS(opcode, lanes, name, types, traits, word, expression)                                           \
    LANE_FUNCTION(lanes, expression)                                                                         \
    static void name(const tr_elements *span) {                                                              \
        map_bits(span, name, word_loop(lanes, traits, word));                                                \
    }                                                                                                        \
    REPEAT_FUNCTION(name, map_repeat(out, x, y, word_loop(lanes, traits, word)))
#include "sim/simd/kernels/elementwise.def"
#undef ARITHMETIC
#undef FLOATS
#undef RANGED
#undef BITS

LANE_FUNCTION(exact_reciprocal_lanes, 1 / in.x)

static void reciprocal_span(const tr_elements *span) {
    if (span->exact)
        map(span, reciprocal_span, real_loop(span, exact_reciprocal_lanes, TR_READS_X, TR_FLOAT32, 3));
    else
        reciprocal_estimate_span(span);
}

static void rsqrt_span(const tr_elements *span) {
    (span->exact ? tr_span_compute_portably : rsqrt_estimate_span)(span);
}

/* Against any number but a zero, the host's own maximum and minimum are the chip's. */
static bool has_plain_limit(const tr_elements *span) {
    return islessgreater(span->scalar[0].real, 0);
}

static void maxs_of_floats(const tr_elements *span) {
    (has_plain_limit(span) ? clamp_min_span : maxs_span)(span);
}

static void mins_of_floats(const tr_elements *span) {
    (has_plain_limit(span) ? clamp_max_span : mins_span)(span);
}

/* in.s has the distance, and in.t the bits of a word that no element has got from its neighbour. */
LANE_FUNCTION(shift_left_lanes, (words)in.x << ((words)in.s)[0] & (words)in.t)
LANE_FUNCTION(shift_right_lanes, (words)in.x >> ((words)in.s)[0] & (words)in.t)
LANE_FUNCTION(shift_ints_lanes, (ints)in.x >> ((words)in.s)[0])
LANE_FUNCTION(shift_shorts_lanes, (signed_shorts)in.x >> (int16_t)((words)in.s)[0])

VECTOR loop shift_loop(const tr_elements *span, lane_function *function) {
    uint32_t distance = (uint32_t)span->scalar[0].integer,
             all = UINT32_MAX >> (32 - tr_dtype_bits(span->dtype));
    uint32_t kept = span->opcode == TR_OP_SHIFT_LEFT ? all << distance & all : all >> distance;
    loop how = word_loop(function, TR_READS_X, distance);
    how.t = (floats)splat_word(kept * (UINT32_MAX / all));
    return how;
}

static void shift_span(const tr_elements *span) {
    if ((uint64_t)span->scalar[0].integer >= tr_dtype_bits(span->dtype) || span->mode)
        tr_span_compute_portably(span);
    else if (span->opcode == TR_OP_SHIFT_LEFT)
        map_bits(span, shift_span, shift_loop(span, shift_left_lanes));
    else if (span->dtype == TR_INT32)
        map_bits(span, shift_span, shift_loop(span, shift_ints_lanes));
    else if (span->dtype == TR_INT16)
        map_bits(span, shift_span, shift_loop(span, shift_shorts_lanes));
    else
        map_bits(span, shift_span, shift_loop(span, shift_right_lanes));
}

static void install_routine(tr_opcode opcode, uint32_t types, tr_span_function *function) {
    for (int dtype = 0; dtype < TR_DTYPE_LIMIT; dtype++)
        if (types & TR_TYPE(dtype))
            tr_span_dispatch.elementwise[opcode][dtype] = function;
}

static void install_row(tr_opcode opcode, uint32_t types, tr_span_function *function,
                        tr_repeat_function *of_repeat) {
    install_routine(opcode, types, function);
    for (int dtype = 0; dtype < TR_DTYPE_LIMIT; dtype++)
        if (types & TR_TYPE(dtype))
            tr_span_dispatch.repeat[opcode][dtype] = of_repeat;
}

static void install_elementwise(void) {
#define ARITHMETIC(opcode, lanes, name, ...) install_row(opcode, TR_FLOATS, name, name##_repeat);
#define FLOATS(opcode, lanes, name, ...) install_row(opcode, TR_TYPE(TR_FLOAT32), name, name##_repeat);
#define RANGED FLOATS
#define BITS(opcode, lanes, name, types, ...) install_row(opcode, types, name, name##_repeat);
#include "sim/simd/kernels/elementwise.def"
    install_routine(TR_OP_RECIPROCAL, TR_TYPE(TR_FLOAT32), reciprocal_span);
    install_routine(TR_OP_RSQRT, TR_TYPE(TR_FLOAT32), rsqrt_span);
    install_routine(TR_OP_MAXS, TR_TYPE(TR_FLOAT32), maxs_of_floats);
    install_routine(TR_OP_MINS, TR_TYPE(TR_FLOAT32), mins_of_floats);
    install_routine(TR_OP_SHIFT_LEFT, TR_16_BIT_INTEGERS | TR_32_BIT_INTEGERS, shift_span);
    install_routine(TR_OP_SHIFT_RIGHT, TR_16_BIT_INTEGERS | TR_32_BIT_INTEGERS, shift_span);
    install_routine(TR_OP_PLAIN_EXP, TR_TYPE(TR_FLOAT32), exp_span);
    install_routine(TR_OP_LOG, TR_TYPE(TR_FLOAT32), ln_span);
    install_routine(TR_OP_RINT, TR_TYPE(TR_FLOAT32), round_span);
    install_routine(TR_OP_PRECISE_AXPY, TR_FLOATS, axpy_span);
}
