// Functions that the table's rows name, and that the GPU has a much shorter way to. They hide the portable
// ones.
#pragma once

#include "ascendc/cuda/core.cuh"
#include "toprope/elements/maths.h"

namespace toprope::cuda {

// The same bits as the portable ones, but for a NaN's payload.
TOPROPE_API float tr_element_max(float x, float y) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
}

TOPROPE_API float tr_element_min(float x, float y) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
}

// The bits of tr_element_reciprocal's estimates. The GPU's own reciprocal is within 2^-23, and that of an
// interval's middle is never within 2^-19 of a tie. False, with nothing changed, if a value or its reciprocal
// is not a normal number: their product is then not near 1, but 0, infinite or NaN.
template <int count> TOPROPE_API bool try_estimating_reciprocals(float *values) {
    constexpr uint32_t kept = 0xffff8000, middle = 0x4000;
    float reciprocals[count], excess = -count;
    unrolled<count>([&](auto i) {
        float centred = tr_float_from_bits((tr_float_bits(values[i]) & kept) | middle);
        asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocals[i]) : "f"(centred));
        excess = fmaf(values[i], reciprocals[i], excess);
    });
    if (unlikely(!(fabsf(excess) < 0.5f)))
        return false;
    unrolled<count>(
        [&](auto i) { values[i] = tr_float_from_bits((tr_float_bits(reciprocals[i]) + middle) & kept); });
    return true;
}

// It is within 2 ULP, and needs no branch.
TOPROPE_API float divide_roughly(float x, float y) {
    asm("div.full.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
}

TOPROPE_API float tr_element_swish(float x, float beta) {
    return divide_roughly(x, 1 + expf(-beta * x));
}

TOPROPE_API float tr_element_half_swish(float x, float beta) {
    return divide_roughly(x, tr_element_half_logistic_divisor(x, beta));
}

TOPROPE_API float tr_element_sigmoid(float x) {
    asm("rcp.approx.f32 %0, %1;" : "=f"(x) : "f"(1 + expf(-x)));
    return x;
}

// ln(a + sqrt(a^2 + 1)) by the special function unit, whose logarithm is good from 2 up, which is a = 0.75.
// Below that it is an odd polynomial with a relative error of 8e-9. Both are always computed, so nothing
// branches.
TOPROPE_API float asinhf(float x) {
    float a = fabsf(x), square = a * a, root, logarithm;
    float series = fmaf(square, 0.00467647798f, -0.0153310625f);
    series = fmaf(square, series, 0.0281448066f);
    series = fmaf(square, series, -0.0442599244f);
    series = fmaf(square, series, 0.0749689266f);
    series = fmaf(square, series, -0.166665807f);
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(fmaf(a, a, 1)));
    bool huge = a > 0x1p60f; // the square would overflow, and the sum is 2a
    asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(logarithm) : "f"(huge ? a : a + root));
    logarithm = (huge ? logarithm + 1 : logarithm) * 0.693147182f;
    asm("{ .reg .pred small; setp.lt.f32 small, %2, 0f3F400000; selp.f32 %0, %1, %0, small; }"
        : "+f"(logarithm)
        : "f"(fmaf(a * square, series, a)), "f"(a));
    return copysignf(logarithm, x);
}

} // namespace toprope::cuda
