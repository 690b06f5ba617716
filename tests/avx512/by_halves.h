/* The AVX-512 intrinsics and SLEEF functions that src/simd uses, each as two of AVX2's. With them the code
 * for 16 lanes runs on a CPU that lacks the instructions: see .ci/steps/60-avx512. */
#pragma once

#include <immintrin.h>
#include <sleef.h>
#include <stdint.h>
#include <stdlib.h>

typedef union both_halves {
    __m512 floats;
    __m512i integers;
    __m256 half[2];
    __m256i integer_half[2];
    float lane[16];
    int32_t integer_lane[16];
} both_halves;

typedef union narrow_halves {
    __m256i whole;
    __m128i half[2];
    int16_t lane[16];
} narrow_halves;

#define HALF(x, i) ((both_halves){.floats = (x)}.half[i])
#define JOINED(low, high) ((both_halves){.half = {(__m256)(low), (__m256)(high)}}.floats)
#define BY_HALVES_1(function, a, ...)                                                                        \
    JOINED(function(HALF(a, 0) __VA_OPT__(, ) __VA_ARGS__), function(HALF(a, 1) __VA_OPT__(, ) __VA_ARGS__))
#define BY_HALVES_2(function, a, b) JOINED(function(HALF(a, 0), HALF(b, 0)), function(HALF(a, 1), HALF(b, 1)))
#define WIDENED(function, x)                                                                                 \
    JOINED(function((narrow_halves){x}.half[0]), function((narrow_halves){x}.half[1]))
#define BY_LANES(member, expression)                                                                         \
    ({                                                                                                       \
        both_halves result;                                                                                  \
        for (int i = 0; i < 16; i++)                                                                         \
            result.member[i] = (expression);                                                                 \
        result.floats;                                                                                       \
    })
#define WORD(x, i) ((uint32_t)(both_halves){.integers = (x)}.integer_lane[i])

#define _mm512_set1_ps(value) BY_LANES(lane, value)
#define _mm512_cvtph_ps(x) WIDENED(_mm256_cvtph_ps, x)
#define _mm512_cvtps_ph(x, mode)                                                                             \
    ((narrow_halves){.half = {_mm256_cvtps_ph(HALF(x, 0), mode), _mm256_cvtps_ph(HALF(x, 1), mode)}}.whole)
#define _mm512_cvtepu16_epi32(x) WIDENED(_mm256_cvtepu16_epi32, x)
#define _mm512_cvtepi8_epi32(x) JOINED(_mm256_cvtepi8_epi32(x), _mm256_cvtepi8_epi32(_mm_srli_si128(x, 8)))
#define _mm512_cvtepi32_epi16(x)                                                                             \
    ({                                                                                                       \
        narrow_halves result;                                                                                \
        for (int i = 0; i < 16; i++)                                                                         \
            result.lane[i] = (int16_t)WORD(x, i);                                                            \
        result.whole;                                                                                        \
    })
/* The instruction faults on an address that does not start a cache line. */
#define _mm512_stream_ps(to, x) ((uintptr_t)(to) % 64 ? abort() : (void)(*(__m512 *)(to) = (x)))
#define _mm512_fmadd_ps(a, b, c)                                                                             \
    JOINED(_mm256_fmadd_ps(HALF(a, 0), HALF(b, 0), HALF(c, 0)),                                              \
           _mm256_fmadd_ps(HALF(a, 1), HALF(b, 1), HALF(c, 1)))
#define _mm512_permutex2var_ps(a, indices, b)                                                                \
    BY_LANES(lane, (WORD(indices, i) & 16 ? (b) : (a))[WORD(indices, i) & 15])
#define _mm512_sqrt_ps(x) BY_HALVES_1(_mm256_sqrt_ps, x)
#define _mm512_max_ps(a, b) BY_HALVES_2(_mm256_max_ps, a, b)
#define _mm512_min_ps(a, b) BY_HALVES_2(_mm256_min_ps, a, b)
#define BY_DOUBLES(function, a, b)                                                                           \
    ((__m512d)JOINED(function(DOUBLES(a, 0), DOUBLES(b, 0)), function(DOUBLES(a, 1), DOUBLES(b, 1))))
#define DOUBLES(x, i) ((__m256d)HALF((__m512)(x), i))
#define _mm512_max_pd(a, b) BY_DOUBLES(_mm256_max_pd, a, b)
#define _mm512_min_pd(a, b) BY_DOUBLES(_mm256_min_pd, a, b)
#define _mm512_max_epu32(a, b)                                                                               \
    BY_LANES(integer_lane, (int32_t)(WORD(a, i) > WORD(b, i) ? WORD(a, i) : WORD(b, i)))
#define _mm512_roundscale_ps(x, mode) BY_HALVES_1(_mm256_round_ps, x, mode)
#define _mm512_cmp_ps_mask(a, b, how)                                                                        \
    ((__mmask16)(_mm256_movemask_ps(_mm256_cmp_ps(HALF(a, 0), HALF(b, 0), how)) |                            \
                 _mm256_movemask_ps(_mm256_cmp_ps(HALF(a, 1), HALF(b, 1), how)) << 8))
#define _mm512_mask_blend_ps(mask, clear, set) BY_LANES(lane, ((mask) >> i & 1 ? (set) : (clear))[i])

#define SLEEF_BY_HALVES(function, ulps)                                                                      \
    static inline __m512 Sleef_##function##f16_##ulps##avx512f(__m512 x) {                                   \
        return BY_HALVES_1(Sleef_##function##f8_##ulps##avx2, x);                                            \
    }
SLEEF_BY_HALVES(sin, u10)
SLEEF_BY_HALVES(cos, u10)
SLEEF_BY_HALVES(tan, u10)
SLEEF_BY_HALVES(asin, u10)
SLEEF_BY_HALVES(acos, u10)
SLEEF_BY_HALVES(atan, u10)
SLEEF_BY_HALVES(atanh, u10)
SLEEF_BY_HALVES(log2, u10)
SLEEF_BY_HALVES(log10, u10)
SLEEF_BY_HALVES(erf, u10)
SLEEF_BY_HALVES(erfc, u15)

static inline __m512 Sleef_powf16_u10avx512f(__m512 x, __m512 y) {
    return BY_HALVES_2(Sleef_powf8_u10avx2, x, y);
}
