/* The operations that common.h declares, in the intrinsics of AVX-512. */
#pragma once

#include <immintrin.h>

#define VECTOR_BYTES 64
#define SLEEF(function, ulps) Sleef_##function##f16_##ulps##avx512f
/* The tile of sums that a matrix product keeps in registers: 24 of the 32. */
#define PRODUCT_ROWS 12
#define PRODUCT_VECTORS 2

typedef __mmask16 mask;

#include "sim/simd/intrinsics/common.h"

VECTOR floats splat(float value) {
    return _mm512_set1_ps(value);
}

VECTOR floats load_halves(const void *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
}

VECTOR void store_halves(void *to, floats x) {
    _mm256_storeu_si256(to, _mm512_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

VECTOR words load_shorts(const void *from) {
    return (words)_mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
}

VECTOR void store_shorts(void *to, words x) {
    _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)x));
}

VECTOR ints load_signed_bytes(const void *from) {
    return (ints)_mm512_cvtepi8_epi32(_mm_loadu_si128(from));
}

VECTOR void store_streaming(void *to, floats x) {
    _mm512_stream_ps(to, x);
}

VECTOR void finish_streaming(void) {
    _mm_sfence();
}

VECTOR floats mul_add(floats a, floats b, floats c) {
    return _mm512_fmadd_ps(a, b, c);
}

VECTOR floats add_neighbours(floats a, floats b) {
    const ints even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return _mm512_permutex2var_ps(a, (__m512i)even, b) + _mm512_permutex2var_ps(a, (__m512i)(even + 1), b);
}

VECTOR floats square_root(floats x) {
    return _mm512_sqrt_ps(x);
}

VECTOR floats at_least(floats x, floats low) {
    return _mm512_max_ps(low, x);
}

VECTOR floats at_most(floats x, floats high) {
    return _mm512_min_ps(high, x);
}

VECTOR words larger_words(words a, words b) {
    return (words)_mm512_max_epu32((__m512i)a, (__m512i)b);
}

VECTOR doubles smaller_doubles(doubles a, doubles b) {
    return _mm512_min_pd(a, b);
}

VECTOR doubles larger_doubles(doubles a, doubles b) {
    return _mm512_max_pd(a, b);
}

VECTOR floats round_to_even(floats x) {
    return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT);
}

VECTOR floats round_down(floats x) {
    return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEG_INF);
}

VECTOR floats round_up(floats x) {
    return _mm512_roundscale_ps(x, _MM_FROUND_TO_POS_INF);
}

VECTOR floats round_to_zero(floats x) {
    return _mm512_roundscale_ps(x, _MM_FROUND_TO_ZERO);
}

VECTOR mask less(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

VECTOR mask less_or_equal(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

VECTOR mask equal(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

VECTOR mask unordered(floats a, floats b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q);
}

VECTOR floats choose(mask condition, floats yes, floats no) {
    return _mm512_mask_blend_ps(condition, no, yes);
}

VECTOR unsigned mask_to_bits(mask condition) {
    return condition;
}

VECTOR mask mask_from_bits(unsigned bits) {
    return (mask)bits;
}
