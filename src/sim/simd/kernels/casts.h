/* The common casts. */
#pragma once

#include "base/alloc.h"
#include "sim/simd/kernels/exact.h"
#include "sim/simd/kernels/map.h"

#define MODE(rounding) (1u << (rounding))
#define NEAREST_MODES (MODE(TR_ROUND_DEFAULT) | MODE(TR_ROUND_EVEN))
#define ALL_MODES (MODE(TR_ROUNDING_COUNT) - 1)

VECTOR ints clamp_ints(floats bits, int32_t low, int32_t high) {
    return smaller_ints(larger_ints((ints)bits, (ints){0} + low), (ints){0} + high);
}

/* CAST(from, to, modes, lanes, span, expression) */
// clang-format off
#define CASTS(CAST)                                                                                          \
    CAST(TR_FLOAT16, TR_FLOAT32, ALL_MODES, widen_half_lanes, widen_half_span, in.x)                         \
    CAST(TR_FLOAT32, TR_FLOAT16, NEAREST_MODES, to_half_lanes, to_half_span, in.x)                           \
    CAST(TR_FLOAT32, TR_FLOAT16, MODE(TR_ROUND_AWAY), away_to_half_lanes, away_to_half_span,                 \
         round_away_to_half(in.x))                                                                           \
    CAST(TR_BFLOAT16, TR_FLOAT32, ALL_MODES, widen_bfloat16_lanes, widen_bfloat16_span, (words)in.x << 16)   \
    CAST(TR_FLOAT32, TR_BFLOAT16, NEAREST_MODES, to_bfloat16_lanes, to_bfloat16_span,                        \
         to_bfloat16(in.x, 0x7fffu + ((words)in.x >> 16 & 1u)))                                              \
    CAST(TR_FLOAT32, TR_BFLOAT16, MODE(TR_ROUND_AWAY), away_to_bfloat16_lanes, away_to_bfloat16_span,        \
         to_bfloat16(in.x, splat_word(0x8000u)))                                                             \
    CAST(TR_INT8, TR_FLOAT32, ALL_MODES, int8_to_float_lanes, int8_span, ints_to_floats((ints)in.x))         \
    CAST(TR_INT8, TR_FLOAT16, ALL_MODES, int8_lanes, int8_to_half_span, ints_to_floats((ints)in.x))          \
    CAST(TR_UINT8, TR_FLOAT16, ALL_MODES, uint8_lanes, uint8_to_half_span,                                   \
         ints_to_floats((ints)in.x & 0xff))                                                                  \
    CAST(TR_INT32, TR_FLOAT32, NEAREST_MODES, int32_lanes, int32_span, ints_to_floats((ints)in.x))           \
    CAST(TR_INT16, TR_FLOAT32, ALL_MODES, int16_lanes, int16_span,                                           \
         ints_to_floats((ints)((words)in.x << 16) >> 16))                                                    \
    CAST(TR_INT32, TR_INT16, ALL_MODES, to_int16_lanes, to_int16_span,                                       \
         clamp_ints(in.x, INT16_MIN, INT16_MAX) & 0xffff)                                                    \
    CAST(TR_INT32, TR_INT8, ALL_MODES, to_int8_lanes, to_int8_span, clamp_ints(in.x, INT8_MIN, INT8_MAX))    \
    CAST(TR_INT32, TR_UINT8, ALL_MODES, to_uint8_lanes, to_uint8_span, clamp_ints(in.x, 0, UINT8_MAX))       \
    CAST(TR_FLOAT32, TR_INT32, NEAREST_MODES, even_to_int32_lanes, even_to_int32_span,                       \
         whole_to_int32(round_to_even(in.x)))                                                                \
    CAST(TR_FLOAT32, TR_INT32, MODE(TR_ROUND_FLOOR), floor_to_int32_lanes, floor_to_int32_span,              \
         whole_to_int32(round_down(in.x)))                                                                   \
    CAST(TR_FLOAT32, TR_INT32, MODE(TR_ROUND_CEIL), ceil_to_int32_lanes, ceil_to_int32_span,                 \
         whole_to_int32(round_up(in.x)))                                                                     \
    CAST(TR_FLOAT32, TR_INT32, MODE(TR_ROUND_AWAY), away_to_int32_lanes, away_to_int32_span,                 \
         whole_to_int32(round_away(in.x)))                                                                   \
    CAST(TR_FLOAT32, TR_INT32, MODE(TR_ROUND_TRUNCATE), trunc_to_int32_lanes, trunc_to_int32_span,           \
         whole_to_int32(in.x))                                                                               \
    CAST(TR_FLOAT32, TR_FLOAT32, MODE(TR_ROUND_EVEN), even_lanes, even_span, round_to_even(in.x))            \
    CAST(TR_FLOAT32, TR_FLOAT32, MODE(TR_ROUND_FLOOR), down_lanes, down_span, round_down(in.x))              \
    CAST(TR_FLOAT32, TR_FLOAT32, MODE(TR_ROUND_CEIL), up_lanes, up_span, round_up(in.x))                     \
    CAST(TR_FLOAT32, TR_FLOAT32, MODE(TR_ROUND_AWAY), away_lanes, away_span, round_away(in.x))               \
    CAST(TR_FLOAT32, TR_FLOAT32, MODE(TR_ROUND_TRUNCATE), to_zero_lanes, to_zero_span, round_to_zero(in.x))
// clang-format on

#define DEFINE_CAST(from, to, modes, lanes, name, expression)                                                \
    LANE_FUNCTION(lanes, expression)                                                                         \
    static void name(const tr_elements *span) {                                                              \
        map(span, name, (loop){lanes, TR_READS_X, from, to, .effort = 1});                                   \
    }
CASTS(DEFINE_CAST)

/* The type that a cast can pass through with no change to its result: only one of the two steps rounds. An
 * int32 that a float cannot hold is far too large for a half. */
static tr_dtype halfway(tr_dtype from) {
    return from == TR_FLOAT32 ? TR_INT32 : TR_FLOAT32;
}

static void cast_in_two_steps(const tr_elements *span) {
    enum {
        CHUNK = 256
    };

    floats between[CHUNK / LANES];
    tr_elements first = *span, second = *span;
    second.x = first.out = between;
    second.dtype = first.out_dtype = halfway(span->dtype);
    for (size_t done = 0; done < span->count; done += CHUNK) {
        first.count = second.count = TR_MIN(span->count - done, CHUNK);
        first.x = tr_element_at(span->x, span->dtype, done);
        second.out = tr_element_at(span->out, span->out_dtype, done);
        tr_span_cast(&first);
        tr_span_cast(&second);
    }
}

/* To nearest is the quick way, and every mode agrees with it on the integers that a float holds. */
static void int32_span_in_any_mode(const tr_elements *span) {
    words beyond = {0};
    size_t whole = span->count - span->count % LANES;
    for (size_t i = 0; i < whole; i += LANES)
        beyond |= ((words)load_as(TR_INT32, span->x, i) + (1u << 24)) >> 25;
    bool fits = !mask_to_bits(less(splat(0), ints_to_floats((ints)beyond)));
    for (size_t i = whole; i < span->count; i++)
        fits &= (uint32_t)(tr_bits_load(span->x, i, 32) + (1u << 24)) >> 25 == 0;
    (fits ? int32_span : tr_span_cast_portably)(span);
}

/* See tr_real_saturate. */
VECTOR floats saturated(floats x, float largest) {
    return choose(equal(x, x), at_most(at_least(x, splat(-largest)), splat(largest)), splat(0));
}

LANE_FUNCTION(saturate_float_lanes, saturated(in.x, 0x1.fffffep127f))
LANE_FUNCTION(saturate_half_lanes, saturated(in.x, 65504))

static void saturate_span(const tr_elements *span) {
    if (span->dtype == TR_FLOAT32)
        map(span, saturate_span,
            (loop){saturate_float_lanes, TR_READS_X, TR_FLOAT32, TR_FLOAT32, .effort = 1});
    else
        map(span, saturate_span,
            (loop){saturate_half_lanes, TR_READS_X, TR_FLOAT16, TR_FLOAT16, .effort = 1});
}

static void install_cast(tr_dtype from, tr_dtype to, unsigned modes, tr_span_function *function) {
    for (int mode = 0; mode < TR_ROUNDING_COUNT; mode++)
        if (modes & MODE(mode))
            tr_span_dispatch.cast[from][to][mode] = function;
}

static void install_casts(void) {
#define INSTALL_CAST(from, to, modes, lanes, name, expression) install_cast(from, to, modes, name);
    CASTS(INSTALL_CAST)
    install_cast(TR_INT32, TR_FLOAT32, ALL_MODES & ~NEAREST_MODES, int32_span_in_any_mode);
    static const tr_dtype integers[] = {TR_INT32, TR_INT16, TR_INT8, TR_UINT8};
    for (size_t i = 0; i < TR_LENGTH(integers); i++) {
        install_cast(TR_FLOAT16, integers[i], ALL_MODES, cast_in_two_steps);
        install_cast(TR_BFLOAT16, integers[i], ALL_MODES, cast_in_two_steps);
        if (integers[i] != TR_INT32)
            install_cast(TR_FLOAT32, integers[i], ALL_MODES, cast_in_two_steps);
    }
    install_cast(TR_INT16, TR_FLOAT16, ALL_MODES, cast_in_two_steps);
    install_cast(TR_INT32, TR_FLOAT16, ALL_MODES, cast_in_two_steps);
    tr_span_dispatch.saturate[TR_FLOAT32] = tr_span_dispatch.saturate[TR_FLOAT16] = saturate_span;
}
