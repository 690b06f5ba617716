/* One element of the high-level calls that the C library has no function for. Valid as C, C++ and CUDA. */
#pragma once

#include "toprope/elements/arithmetic.h"

#define TR_GELU_LINEAR 1.59576912f  /* 2 sqrt(2 / pi) */
#define TR_GELU_CUBIC 0.0713548163f /* 0.044715 times that */
#define TR_FASTER_GELU_SLOPE 1.702f

TR_INLINE float tr_element_sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

TR_INLINE float tr_element_swish(float x, float beta) {
    return x / (1 + expf(-beta * x));
}

/* 1 + e^(-beta x) as Muls, Exp and Adds give it in halves. */
TR_INLINE float tr_element_half_logistic_divisor(float x, float beta) {
    return tr_element_as_half(1 + tr_element_as_half(tr_element_exp(tr_element_as_half(-beta * x))));
}

TR_INLINE float tr_element_half_swish(float x, float beta) {
    return x / tr_element_half_logistic_divisor(x, beta);
}

/* The tanh form, x (1 + tanh u) / 2, written as x sigmoid(2u) so that nothing cancels. */
TR_INLINE float tr_element_gelu(float x) {
    return tr_element_swish(x, TR_GELU_LINEAR + TR_GELU_CUBIC * x * x);
}

/* Gelu with a clipped parabola in place of erf(x / sqrt 2) / 2. */
TR_INLINE float tr_element_faster_gelu_v2(float x) {
    float short_of_clip = fminf(fabsf(0.7071f * x), 1.769f) - 1.769f;
    float tail = 0.1444f * short_of_clip * short_of_clip;
    return x * (x < 0 ? tail : 1 - tail);
}

/* The same two, with each step rounded to a half. */
TR_INLINE float tr_element_half_gelu(float x) {
    float cube = tr_element_as_half(tr_element_as_half(x * x) * x);
    float sum = tr_element_as_half(x + tr_element_as_half(TR_GELU_CUBIC / TR_GELU_LINEAR * cube));
    return x / tr_element_half_logistic_divisor(sum, tr_element_as_half(TR_GELU_LINEAR));
}

TR_INLINE float tr_element_half_faster_gelu_v2(float x) {
    float short_of_clip = tr_element_as_half(fminf(fabsf(tr_element_as_half(0.7071f * x)), 1.769f) - 1.769f);
    float tail = tr_element_as_half(0.1444f * tr_element_as_half(short_of_clip * short_of_clip));
    return x * tr_element_as_half(0.5f + copysignf(tr_element_as_half(0.5f - tail), x));
}

/* NaN gives 0. */
TR_INLINE float tr_element_sign(float x) {
    return (float)((x > 0) - (x < 0));
}

TR_INLINE float tr_element_frac(float x) {
    return x - truncf(x);
}

TR_INLINE float tr_element_clamp_max(float x, float high) {
    return x > high ? high : x;
}

TR_INLINE float tr_element_clamp_min(float x, float low) {
    return x < low ? low : x;
}

/* e^floor(x) times the fraction's Taylor series up to the power `order`. */
TR_INLINE float tr_element_taylor_exp(float x, unsigned order) {
    if (!(fabsf(x) < INFINITY))
        return expf(x);
    float whole = floorf(x), series = 1;
    for (unsigned power = order; power; power--)
        series = 1 + series * (x - whole) / (float)power;
    return expf(whole) * series;
}

/* In doubles, as the terms cancel near each root. */
TR_INLINE float tr_element_digamma(float value) {
    const double pi = 3.14159265358979323846;
    double x = value, sum = 0;
    if (x <= 0) {
        if (x == floor(x))
            return x == 0 ? -1 / value : NAN;
        sum = -pi / tan(pi * (x - rint(x))); /* psi(x) = psi(1 - x) - pi / tan(pi x) */
        x = 1 - x;
    }
    while (x < 12) /* psi(x) = psi(x + 1) - 1 / x */
        sum -= 1 / x++;
    double s = 1 / (x * x);
    double bernoulli = s * (1. / 12 - s * (1. / 120 - s * (1. / 252 - s * (1. / 240 - s / 132))));
    return (float)(sum + log(x) - 0.5 / x - bernoulli);
}

/* Wraps. A negative power is rounded towards 0, and that of 0 is 0. */
TR_INLINE int64_t tr_integer_power(int64_t base, int64_t exponent) {
    if (exponent < 0)
        return base != 1 && base != -1 ? 0 : exponent & 1 ? base : 1;
    int64_t result = 1;
    for (; exponent; exponent >>= 1, base = tr_integer_multiply(base, base))
        if (exponent & 1)
            result = tr_integer_multiply(result, base);
    return result;
}

/* Has the sign of x. It is 0 for y = 0. */
TR_INLINE int64_t tr_integer_remainder(int64_t x, int64_t y) {
    return y == 0 || y == -1 ? 0 : x % y;
}
