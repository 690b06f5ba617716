/* The portable intrinsics that kernels/ is written in. Arithmetic, shifts and bitwise operators come with the
 * compiler's vector types, and a cast between two of those keeps the bits. Each instruction set's header
 * defines VECTOR_BYTES and the type `mask`, includes this one, and defines the functions declared here. */
#pragma once

/* GCC interleaves the vectors of an unrolled loop only when asked to, which gains a third on polynomials. */
#ifndef __clang__
#pragma GCC optimize("schedule-insns", "sched-pressure")
/* For a function that needs every register, and that interleaving would make spill some. */
#define NOT_INTERLEAVED __attribute__((optimize("no-schedule-insns")))
#else
#define NOT_INTERLEAVED
#endif

#include <stdint.h>
#include <string.h>

#define VECTOR static inline __attribute__((always_inline))

typedef float floats __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES))); /* one to two lanes */
typedef int32_t ints __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t shorts __attribute__((vector_size(VECTOR_BYTES))); /* two to a lane */
typedef int16_t signed_shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef floats loose_floats __attribute__((aligned(1), may_alias));

enum {
    LANES = VECTOR_BYTES / sizeof(float),
    ALL_LANES = (1 << LANES) - 1 /* as mask_to_bits gives it */
};

VECTOR floats splat(float value);
/* LANES elements of 16 bits, at any address. Halves round to nearest; shorts must fit. */
VECTOR floats load_halves(const void *from);
VECTOR void store_halves(void *to, floats x);
VECTOR words load_shorts(const void *from);
VECTOR void store_shorts(void *to, words x);
VECTOR ints load_signed_bytes(const void *from);
/* Past the caches, to an aligned address. Other threads see it after finish_streaming. */
VECTOR void store_streaming(void *to, floats x);
VECTOR void finish_streaming(void);

/* a b + c, rounded once. */
VECTOR floats mul_add(floats a, floats b, floats c);
/* The sums of adjacent lanes, those of a first. */
VECTOR floats add_neighbours(floats a, floats b);
VECTOR floats square_root(floats x);
/* x unless it compares beyond the limit, so a NaN in x stays and one in the limit is ignored. */
VECTOR floats at_least(floats x, floats low);
VECTOR floats at_most(floats x, floats high);
VECTOR words larger_words(words a, words b);
/* Neither is a NaN. */
VECTOR doubles smaller_doubles(doubles a, doubles b);
VECTOR doubles larger_doubles(doubles a, doubles b);
VECTOR floats round_to_even(floats x);
VECTOR floats round_down(floats x);
VECTOR floats round_up(floats x);
VECTOR floats round_to_zero(floats x);

/* Only `unordered` holds for a NaN. Masks combine with the bitwise operators. */
VECTOR mask less(floats a, floats b);
VECTOR mask less_or_equal(floats a, floats b);
VECTOR mask equal(floats a, floats b);
VECTOR mask unordered(floats a, floats b);
VECTOR floats choose(mask condition, floats yes, floats no);
/* Bit i stands for lane i. */
VECTOR unsigned mask_to_bits(mask condition);
VECTOR mask mask_from_bits(unsigned bits);

VECTOR floats load(const void *from) {
    return *(const loose_floats *)from;
}

VECTOR void store(void *to, floats x) {
    *(loose_floats *)to = x;
}

/* The low byte of each lane. */
VECTOR void store_bytes(void *to, words x) {
    typedef uint8_t bytes __attribute__((vector_size(LANES), aligned(1), may_alias));
    *(bytes *)to = __builtin_convertvector(x, bytes);
}

VECTOR ints larger_ints(ints a, ints b) {
    return (a & (a > b)) | (b & ~(a > b));
}

VECTOR ints smaller_ints(ints a, ints b) {
    return (a & (a < b)) | (b & ~(a < b));
}

VECTOR words splat_word(uint32_t value) {
    return (words){0} + value;
}

VECTOR floats absolute(floats x) {
    return (floats)((words)x & 0x7fffffffu);
}

/* `magnitude` has no sign of its own. */
VECTOR floats with_sign_of(floats magnitude, floats x) {
    return (floats)((words)magnitude | ((words)x & 0x80000000u));
}

VECTOR floats ints_to_floats(ints x) {
    return __builtin_convertvector(x, floats);
}

VECTOR words lane_numbers(void) {
    words numbers;
#pragma GCC unroll 16
    for (unsigned lane = 0; lane < LANES; lane++)
        numbers[lane] = lane;
    return numbers;
}

/* The lanes of a and then of b whose numbers are even, or with `odd` 1 the others. */
VECTOR floats alternate_lanes(floats a, floats b, unsigned odd) {
#ifdef __clang__
    floats taken;
    for (unsigned lane = 0; lane < LANES; lane++)
        taken[lane] = (2 * lane < LANES ? a : b)[2 * lane % LANES + odd];
    return taken;
#else
    return __builtin_shuffle(a, b, 2 * lane_numbers() + odd);
#endif
}

/* Lane i gets lane i ^ `distance`. */
VECTOR floats swap_lanes(floats x, unsigned distance) {
#ifdef __clang__
    floats swapped;
    for (unsigned lane = 0; lane < LANES; lane++)
        swapped[lane] = x[lane ^ distance];
    return swapped;
#else
    return __builtin_shuffle(x, lane_numbers() ^ distance);
#endif
}
