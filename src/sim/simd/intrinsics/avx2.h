/* The operations that common.h declares, in the intrinsics of AVX2, with FMA and F16C. */
#pragma once

#include <immintrin.h>

#define VECTOR_BYTES 32
#define SLEEF(function, ulps) Sleef_##function##f8_##ulps##avx2
/* The tile of sums that a matrix product keeps in registers: 12 of the 16. */
#define PRODUCT_ROWS 6
#define PRODUCT_VECTORS 2

typedef __m256i mask;

#include "sim/simd/intrinsics/common.h"

VECTOR floats splat(float value) {
    return _mm256_set1_ps(value);
}

VECTOR floats load_halves(const void *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

VECTOR void store_halves(void *to, floats x) {
    _mm_storeu_si128(to, _mm256_cvtps_ph(x, _MM_FROUND_TO_NEAREST_INT));
}

VECTOR words load_shorts(const void *from) {
    return (words)_mm256_cvtepu16_epi32(_mm_loadu_si128(from));
}

VECTOR void store_shorts(void *to, words x) {
    __m128i low = _mm256_castsi256_si128((__m256i)x), high = _mm256_extracti128_si256((__m256i)x, 1);
    _mm_storeu_si128(to, _mm_packus_epi32(low, high));
}

VECTOR ints load_signed_bytes(const void *from) {
    return (ints)_mm256_cvtepi8_epi32(_mm_loadu_si64(from));
}

VECTOR void store_streaming(void *to, floats x) {
    _mm256_stream_ps(to, x);
}

VECTOR void finish_streaming(void) {
    _mm_sfence();
}

VECTOR floats mul_add(floats a, floats b, floats c) {
    return _mm256_fmadd_ps(a, b, c);
}

VECTOR floats add_neighbours(floats a, floats b) {
    return (floats)_mm256_permute4x64_pd((__m256d)_mm256_hadd_ps(a, b), _MM_SHUFFLE(3, 1, 2, 0));
}

/* Crossing the two halves of a vector is slow, so this does it once in place of in each round. */
#define HAS_ADD_EIGHTS

VECTOR floats add_within_halves(floats a, floats b) {
    return _mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)) +
           _mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1));
}

VECTOR floats add_eights(const floats x[8]) {
    floats low = add_within_halves(add_within_halves(x[0], x[1]), add_within_halves(x[2], x[3]));
    floats high = add_within_halves(add_within_halves(x[4], x[5]), add_within_halves(x[6], x[7]));
    return _mm256_permute2f128_ps(low, high, 0x20) + _mm256_permute2f128_ps(low, high, 0x31);
}

VECTOR floats square_root(floats x) {
    return _mm256_sqrt_ps(x);
}

VECTOR floats at_least(floats x, floats low) {
    return _mm256_max_ps(low, x);
}

VECTOR floats at_most(floats x, floats high) {
    return _mm256_min_ps(high, x);
}

VECTOR words larger_words(words a, words b) {
    return (words)_mm256_max_epu32((__m256i)a, (__m256i)b);
}

VECTOR doubles smaller_doubles(doubles a, doubles b) {
    return _mm256_min_pd(a, b);
}

VECTOR doubles larger_doubles(doubles a, doubles b) {
    return _mm256_max_pd(a, b);
}

VECTOR floats round_to_even(floats x) {
    return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT);
}

VECTOR floats round_down(floats x) {
    return _mm256_round_ps(x, _MM_FROUND_TO_NEG_INF);
}

VECTOR floats round_up(floats x) {
    return _mm256_round_ps(x, _MM_FROUND_TO_POS_INF);
}

VECTOR floats round_to_zero(floats x) {
    return _mm256_round_ps(x, _MM_FROUND_TO_ZERO);
}

VECTOR mask less(floats a, floats b) {
    return (mask)_mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

VECTOR mask less_or_equal(floats a, floats b) {
    return (mask)_mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

VECTOR mask equal(floats a, floats b) {
    return (mask)_mm256_cmp_ps(a, b, _CMP_EQ_OQ);
}

VECTOR mask unordered(floats a, floats b) {
    return (mask)_mm256_cmp_ps(a, b, _CMP_UNORD_Q);
}

VECTOR floats choose(mask condition, floats yes, floats no) {
    return _mm256_blendv_ps(no, yes, (floats)condition);
}

VECTOR unsigned mask_to_bits(mask condition) {
    return (unsigned)_mm256_movemask_ps((floats)condition);
}

VECTOR mask mask_from_bits(unsigned bits) {
    return (mask)(splat_word(bits) << (words){31, 30, 29, 28, 27, 26, 25, 24});
}
