/* The steps of reductions, in the same order and with the same roundings as the portable code. */
#pragma once

#include "sim/simd/kernels/map.h"

#include <math.h>

/* See tr_half_partial_sum. */
VECTOR floats round_partial_sum_to_half(floats sum) {
    words size = (words)absolute(sum), rounded = (size + 0xfffu + (size >> 13 & 1u)) & ~0x1fffu;
    floats finite = with_sign_of(at_most((floats)rounded, splat(65504)), sum);
    return choose(less((floats)size, splat(INFINITY)), finite, sum);
}

static void add_neighbouring_pairs(float *out, const float *in, size_t pairs, tr_dtype dtype) {
    size_t i = 0;
    for (; i + LANES <= pairs; i += LANES) {
        floats sums = add_neighbours(load(in + 2 * i), load(in + 2 * i + LANES));
        store(out + i, dtype == TR_FLOAT16 ? round_partial_sum_to_half(sums) : sums);
    }
    if (i < pairs)
        tr_span_add_neighbours_portably(out + i, in + 2 * i, pairs - i, dtype);
}

#ifndef HAS_ADD_EIGHTS
/* Three rounds of add_neighbours on eight vectors. */
VECTOR floats add_eights(const floats x[8]) {
    return add_neighbours(add_neighbours(add_neighbours(x[0], x[1]), add_neighbours(x[2], x[3])),
                          add_neighbours(add_neighbours(x[4], x[5]), add_neighbours(x[6], x[7])));
}
#endif

static void add_groups_of_eight(float *out, const float *in, size_t groups) {
    size_t i = 0;
    for (; i + LANES <= groups; i += LANES) {
        floats x[8];
#pragma GCC unroll 8
        for (size_t k = 0; k < 8; k++)
            x[k] = load(in + 8 * i + k * LANES);
        store(out + i, add_eights(x));
    }
    for (const float *x = in + 8 * i; i < groups; i++, x += 8)
        out[i] = x[0] + x[1] + (x[2] + x[3]) + (x[4] + x[5] + (x[6] + x[7]));
}

static void keep_extreme_neighbours(float *out, const float *in, size_t pairs, tr_reduction_kind kind) {
    size_t i = 0;
    for (; i + LANES <= pairs; i += LANES) {
        floats low = load(in + 2 * i), high = load(in + 2 * i + LANES);
        floats first = alternate_lanes(low, high, 0), later = alternate_lanes(low, high, 1);
        mask stays = kind == TR_REDUCE_MAX ? less_or_equal(later, first) : less_or_equal(first, later);
        store(out + i, choose(stays | unordered(first, first), first, later));
    }
    for (; i < pairs; i++)
        out[i] = in[2 * i + tr_replaces_extreme(in[2 * i + 1], in[2 * i], kind)];
}

/* The vector at `index`, or the last whole one where that would pass the end. */
VECTOR size_t within(size_t index, size_t count) {
    return index + LANES <= count ? index : count - LANES;
}

VECTOR floats more_extreme(floats a, floats b, tr_reduction_kind kind) {
    return kind == TR_REDUCE_MAX ? at_least(a, b) : at_most(a, b);
}

/* One pass finds the extreme value, and a second where it first stands. */
VECTOR size_t find_extreme_of_kind(const float *values, size_t count, tr_reduction_kind kind) {
    floats best[UNROLL] = {load(values), load(values), load(values), load(values)};
    mask any_nan = unordered(best[0], best[0]);
    size_t done = 0;
    for (; done + TURN <= count; done += TURN) {
#pragma GCC unroll 2
        for (size_t k = 0; k < UNROLL; k += 2) {
            floats first = load(values + done + k * LANES), second = load(values + done + (k + 1) * LANES);
            best[k] = more_extreme(best[k], first, kind),
            best[k + 1] = more_extreme(best[k + 1], second, kind);
            any_nan |= unordered(first, second);
        }
    }
    for (; done < count; done += LANES) {
        floats rest = load(values + within(done, count));
        best[0] = more_extreme(best[0], rest, kind);
        any_nan |= unordered(rest, rest);
    }
    if (mask_to_bits(any_nan))
        return tr_span_find_extreme_portably(values, count, kind);

    floats extreme =
        more_extreme(more_extreme(best[0], best[1], kind), more_extreme(best[2], best[3], kind), kind);
#pragma GCC unroll 4
    for (unsigned distance = LANES / 2; distance; distance /= 2)
        extreme = more_extreme(extreme, swap_lanes(extreme, distance), kind);
    for (done = 0; done + TURN <= count; done += TURN) {
        uint64_t found = 0;
#pragma GCC unroll 4
        for (size_t k = 0; k < UNROLL; k++)
            found |= (uint64_t)mask_to_bits(equal(load(values + done + k * LANES), extreme)) << k * LANES;
        if (found)
            return done + (size_t)__builtin_ctzll(found);
    }
    for (size_t i = done;; i += LANES) {
        unsigned found = mask_to_bits(equal(load(values + within(i, count)), extreme));
        if (found)
            return within(i, count) + (size_t)__builtin_ctz(found);
    }
}

static size_t find_extreme(const float *values, size_t count, tr_reduction_kind kind) {
    if (count < LANES)
        return tr_span_find_extreme_portably(values, count, kind);
    return kind == TR_REDUCE_MAX ? find_extreme_of_kind(values, count, TR_REDUCE_MAX)
                                 : find_extreme_of_kind(values, count, TR_REDUCE_MIN);
}

static void install_reductions(void) {
    tr_span_dispatch.add_neighbours = add_neighbouring_pairs;
    tr_span_dispatch.extreme_neighbours = keep_extreme_neighbours;
    tr_span_dispatch.add_eights = add_groups_of_eight;
    tr_span_dispatch.sum = tr_span_sum_in_lanes;
    tr_span_dispatch.find_extreme = find_extreme;
}
