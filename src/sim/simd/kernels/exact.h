/* Functions that give the same bits as their namesakes in toprope/elements/, the bits of a NaN aside. */
#pragma once

#include "sim/simd/kernels/map.h"
#include "toprope/elements/maths.h"

VECTOR floats minimum(floats x, floats y) {
    return (floats)((words)at_most(x, y) | (words)at_most(y, x)); /* they differ for zeros and NaN */
}

VECTOR floats maximum(floats x, floats y) {
    return choose(unordered(x, y), x + y, (floats)((words)at_least(x, y) & (words)at_least(y, x)));
}

VECTOR floats relu(floats x) {
    return choose(less_or_equal(x, splat(0)), splat(0), x);
}

VECTOR floats leaky_relu(floats x, floats slope) {
    return choose(less(x, splat(0)), x * slope, x);
}

VECTOR floats sign(floats x) {
    return choose(less(x, splat(0)), splat(-1), choose(less(splat(0), x), splat(1), splat(0)));
}

/* To nearest, ties away from zero. Adding 1/2 itself would round 1/2 - 2^-25 up. */
VECTOR floats round_away(floats x) {
    return round_to_zero(x + with_sign_of(splat(0x1.fffffep-2f), x));
}

VECTOR floats faster_gelu_v2(floats x) {
    floats short_of_clip = at_most(absolute(0.7071f * x), splat(1.769f)) - 1.769f;
    floats tail = 0.1444f * short_of_clip * short_of_clip;
    return x * choose(less(x, splat(0)), tail, 1 - tail);
}

/* The middle of the interval that x's first `bits` of significand leave open. */
VECTOR floats middle_of_interval(floats x, int bits) {
    uint32_t half_step = 1u << (23 - bits);
    return (floats)(((words)x & -half_step) | half_step);
}

VECTOR floats round_to_9_bits(floats x) {
    return (floats)(((words)x + ESTIMATE_HALF_STEP) & -2 * ESTIMATE_HALF_STEP);
}

/* Has `element` redo the lanes whose `size` is outside ESTIMATE_RANGE. */
static __attribute__((noinline)) floats mend_estimates(floats estimates, floats x, floats size,
                                                       float (*element)(float, bool)) {
    for (int i = 0; i < LANES; i++)
        if (!(size[i] >= ESTIMATE_RANGE.low && size[i] < ESTIMATE_RANGE.high))
            estimates[i] = element(x[i], false);
    return estimates;
}

VECTOR floats reciprocal_estimate(floats x, bool ordinary) {
    floats estimates = round_to_9_bits(1 / middle_of_interval(x, 9));
    return ordinary ? estimates : mend_estimates(estimates, x, absolute(x), tr_element_reciprocal);
}

VECTOR floats rsqrt_estimate(floats x, bool ordinary) {
    floats estimates = round_to_9_bits(1 / square_root(middle_of_interval(x, 8)));
    return ordinary ? choose(less(x, splat(0)), splat(NAN), estimates)
                    : mend_estimates(estimates, x, x, tr_element_rsqrt);
}

/* For a whole x. Saturates, and NaN gives 0. */
VECTOR floats whole_to_int32(floats x) {
    floats fitting =
        at_most(at_least(choose(equal(x, x), x, splat(0)), splat(-0x1p31f)), splat(0x1.fffffep30f));
    return choose(less_or_equal(splat(0x1p31f), x), (floats)splat_word(INT32_MAX),
                  (floats) __builtin_convertvector(fitting, ints));
}

/* See tr_element_as_half. */
VECTOR floats as_half(floats x) {
    uint16_t halves[sizeof x / sizeof(float)];
    store_halves(halves, x);
    return load_halves(halves);
}

/* The nearest half, ties away from zero, as a float. */
VECTOR floats round_away_to_half(floats x) {
    words binade = (words)at_most(at_least(absolute(x), splat(0x1p-14f)), splat(0x1p16f)) & 0x7f800000u;
    floats last_place = (floats)(binade - (10u << 23));
    return round_away(x * (floats)(0x7f000000u - (words)last_place)) * last_place;
}

/* `nudge` is what is added before the low 16 bits are dropped. */
VECTOR floats to_bfloat16(floats x, words nudge) {
    return (
        floats)((words)choose(unordered(x, x), (floats)((words)x | 0x400000u), (floats)((words)x + nudge)) >>
                16);
}
