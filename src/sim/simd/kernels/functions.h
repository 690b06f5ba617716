/* The float functions that are measurably faster here than in SLEEF. None branches at run time, so the
 * compiler can keep several vectors in flight, and a lane's result never depends on its neighbours.
 *
 * Error bounds are in units in the last place (ULP) against double precision, and
 * tests/unit/simd/accuracy_test.c holds each function to its bound. scripts/fit_polynomials.py derives the
 * coefficients. */
#pragma once

#include "base/alloc.h"
#include "sim/simd/kernels/map.h"
#include "toprope/elements/maths.h"

/* x = n ln 2 + r, with n whole and |r| <= ln(2) / 2. */
typedef struct reduced {
    floats r;
    words exponent; /* n + bias, in the low bits */
} reduced;

VECTOR reduced reduce_by_ln_2(floats x, int bias) {
    const floats shifter = splat(ROUNDING_SHIFTER + (float)bias);
    floats shifted = mul_add(x, splat(LOG2_E), shifter), n = shifted - shifter;
    return (reduced){mul_add(n, splat(-LN_2_REST), mul_add(n, splat(-LN_2), x)), (words)shifted};
}

VECTOR floats from_exponent(words exponent) {
    return (floats)(exponent << MANTISSA_BITS);
}

/* (e^r - 1) / r for a reduced r. */
VECTOR floats exp_slope(floats r) {
    floats p = splat(exp_slope_coefficients[0]);
#pragma GCC unroll 5
    for (size_t i = 1; i < TR_LENGTH(exp_slope_coefficients); i++)
        p = mul_add(p, r, splat(exp_slope_coefficients[i]));
    return p;
}

/* 1.1 ULP. Outside EXP_RANGE, 2^n is applied in two halves, which reaches both subnormals and overflow. */
VECTOR floats exponential(floats x, bool ordinary) {
    if (ordinary) {
        reduced part = reduce_by_ln_2(x, 0);
        return (floats)((words)mul_add(exp_slope(part.r), part.r, splat(1)) +
                        (words)from_exponent(part.exponent));
    }
    reduced part = reduce_by_ln_2(at_most(at_least(x, splat(-104)), splat(89)), 2 * EXPONENT_BIAS);
    words half = part.exponent >> 1;
    return mul_add(exp_slope(part.r), part.r, splat(1)) * from_exponent(half) *
           from_exponent(part.exponent - half);
}

/* numerator / (1 + e^-x): 3.5 ULP. Below x = -88.3, where the denominator overflows, it is 0. */
VECTOR floats times_sigmoid(floats numerator, floats x, bool ordinary) {
    reduced part =
        reduce_by_ln_2(ordinary ? -x : at_most(at_least(-x, splat(-87)), splat(89)), EXPONENT_BIAS);
    floats fraction = mul_add(exp_slope(part.r), part.r, splat(1));
    return numerator / mul_add(fraction, from_exponent(part.exponent), splat(1));
}

VECTOR floats gelu(floats x) {
    return times_sigmoid(x, (TR_GELU_LINEAR + TR_GELU_CUBIC * x * x) * x, false);
}

/* 1.5 ULP. It is a + a p(a^2) for a = |x| near 0, and 1 - e^(a q(a) - a) beyond, which is 1 from 4 on. */
VECTOR floats error_function(floats x) {
    floats a = at_most(absolute(x), splat(4)), square = a * a;
    floats p = mul_add(splat(-0.000620328647f), square, splat(0.00503218826f));
    p = mul_add(p, square, splat(-0.0267914683f));
    p = mul_add(p, square, splat(0.112824552f));
    p = mul_add(p, square, splat(-0.376125515f));
    p = mul_add(p, square, splat(0.128379151f));
    floats q = mul_add(splat(-9.36454944e-06f), a, splat(0.000304330548f));
    q = mul_add(q, a, splat(-0.00356826466f));
    q = mul_add(q, a, splat(0.0236072037f));
    q = mul_add(q, a, splat(-0.106059618f));
    q = mul_add(q, a, splat(-0.635256886f));
    q = mul_add(q, a, splat(-0.128622904f));
    floats beyond = 1 - exponential(mul_add(q, a, -a), true);
    return choose(equal(x, x), with_sign_of(choose(less(a, splat(0.875f)), mul_add(p, a, a), beyond), x), x);
}

/* (e^x - 1) / 2^halvings for x >= 0, with no cancellation near 0. */
VECTOR floats exp_minus_one(floats x, int halvings) {
    reduced part = reduce_by_ln_2(x, EXPONENT_BIAS - halvings);
    floats scale = from_exponent(part.exponent);
    return mul_add(exp_slope(part.r), part.r * scale, scale - 1.0f / (float)(1 << halvings));
}

/* 3.5 ULP. With q = e^2|x| - 1, it is q / (q + 2). */
VECTOR floats hyperbolic_tangent(floats x) {
    floats size = at_most(absolute(x), splat(10)), q = exp_minus_one(size + size, 0);
    return with_sign_of(q / (q + 2), x);
}

/* 3.5 ULP. With q = (e^|x| - 1) / 4, which is finite wherever the result is, it is 2q + q / (2q + 1/2). */
VECTOR floats hyperbolic_sine(floats x) {
    floats size = at_most(absolute(x), splat(89.5f)), q = exp_minus_one(size, 2);
    floats result = mul_add(q, splat(2), q / mul_add(q, splat(2), splat(0.5f)));
    return choose(less(size, splat(0x1p-12f)), x, with_sign_of(result, x));
}

/* 2 ULP. With q = e^|x| / 4, it is 2q + 1 / 8q. */
VECTOR floats hyperbolic_cosine(floats x) {
    floats q = exp_minus_one(at_most(absolute(x), splat(89.5f)), 2) + 0.25f;
    return mul_add(q, splat(2), 0.125f / q);
}

/* For a normal x > 0, the n that puts x / 2^n in [sqrt(1/2), sqrt(2)), in the place of a float's exponent. */
VECTOR words nearest_binade(floats x) {
    return ((words)x - 0x3f3504f3u) & 0xff800000u;
}

/* n ln 2 + ln(1 + f), for 1 + f in [sqrt(1/2), sqrt(2)). */
VECTOR floats log_of_parts(floats n, floats f) {
    floats p = mul_add(splat(0.0873484537f), f, splat(-0.143075332f));
    p = mul_add(p, f, splat(0.149179772f));
    p = mul_add(p, f, splat(-0.16570507f));
    p = mul_add(p, f, splat(0.199620724f));
    p = mul_add(p, f, splat(-0.250017554f));
    p = mul_add(p, f, splat(0.333339512f));
    p = mul_add(p, f, splat(-0.499999911f));
    return mul_add(n, splat(LN_2), mul_add(p, f * f, f));
}

/* 1.5 ULP. A subnormal is read as the integer that it is a multiple of 2^-149 of. */
VECTOR floats logarithm(floats x) {
    mask subnormal = less(x, splat(0x1p-126f));
    floats normal = choose(subnormal, ints_to_floats((ints)x), x);
    words binade = nearest_binade(normal);
    floats n = ints_to_floats((ints)binade >> MANTISSA_BITS) - choose(subnormal, splat(149), splat(0));
    floats result =
        choose(less(x, splat(INFINITY)), log_of_parts(n, (floats)((words)normal - binade) - 1), x);
    return choose(less(x, splat(0)), splat(NAN), choose(equal(x, splat(0)), splat(-INFINITY), result));
}

/* ln(1 + t) for 0 <= t < 2^125, without rounding 1 + t, plus ln 2 for each of `excess`. */
VECTOR floats log_of_one_plus(floats t, words excess) {
    words binade = nearest_binade(1 + t);
    floats scale = (floats)((words)splat(1) - binade);
    floats n = ints_to_floats(((ints)binade >> MANTISSA_BITS) + (ints)(excess >> MANTISSA_BITS));
    return log_of_parts(n, mul_add(t, scale, scale - 1));
}

#define ASINH_RANGE ((range){0, 0x1p60f})

/* From 2^60 on, asinh and acosh are ln 2x. So these powers of 2 can be set aside before x^2 overflows. */
VECTOR words excess_binades(floats x) {
    return ((words)at_least(x, splat(0x1p60f)) - (words)splat(0x1p60f)) & 0x7f800000u;
}

/* 2.5 ULP. It is ln(1 + t) with t = a + a^2 / (1 + sqrt(1 + a^2)) and a = |x|. */
VECTOR floats inverse_hyperbolic_sine(floats x, bool ordinary) {
    floats size = absolute(x);
    words excess = ordinary ? splat_word(0) : excess_binades(size);
    floats a = (floats)((words)size - excess);
    floats t = mul_add(a, a / (1 + square_root(mul_add(a, a, splat(1)))), a);
    floats result = with_sign_of(log_of_one_plus(t, excess), x);
    return ordinary ? result : choose(less(size, splat(INFINITY)), result, x);
}

/* 3 ULP. It is ln(1 + t) with t = d + sqrt(d (x + 1)) and d = x - 1. */
VECTOR floats inverse_hyperbolic_cosine(floats x) {
    words excess = excess_binades(x);
    floats a = (floats)((words)x - excess), d = a - 1;
    floats result = log_of_one_plus(d + square_root(mul_add(d, d, d + d)), excess);
    return choose(less(x, splat(1)), splat(NAN), choose(less(x, splat(INFINITY)), result, x));
}
