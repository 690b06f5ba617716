/* Sorts by a bitonic network, which has no branch that depends on the values. Keys lie in the vectors in
 * their own order, and compare as doubles. */
#pragma once

#include "sim/isa/vector/sort_keys.h"
#include "sim/isa/vector/span.h"

#include <math.h>

typedef uint64_t keys __attribute__((vector_size(VECTOR_BYTES)));
typedef keys loose_keys __attribute__((aligned(1), may_alias));

enum {
    KEY_LANES = LANES / 2
};

VECTOR keys key_numbers(void) {
    return (keys)lane_numbers() >> 33;
}

/* Of the lanes of a and then of b, those that `chosen` numbers. */
VECTOR keys pick_keys(keys a, keys b, keys chosen) {
#ifdef __clang__
    keys taken;
    for (unsigned lane = 0; lane < KEY_LANES; lane++)
        taken[lane] = (chosen[lane] < KEY_LANES ? a : b)[chosen[lane] % KEY_LANES];
    return taken;
#else
    return __builtin_shuffle(a, b, chosen);
#endif
}

VECTOR keys swap_keys(keys x, unsigned distance) {
    return pick_keys(x, x, key_numbers() ^ distance);
}

VECTOR void put_in_order(keys *low, keys *high) {
    keys lower = (keys)smaller_doubles((doubles)*low, (doubles)*high);
    *high = (keys)larger_doubles((doubles)*low, (doubles)*high);
    *low = lower;
}

/* The first step of a merge. The lanes of `high` are left reversed, which no later step minds. */
VECTOR void order_mirrored(keys *low, keys *high) {
    *high = swap_keys(*high, KEY_LANES - 1);
    put_in_order(low, high);
}

/* Orders lane i with lane i ^ `distance`. The bits of `upper` are the words that get the larger key. */
VECTOR keys order_lanes(keys x, unsigned distance, unsigned upper) {
    keys other = swap_keys(x, distance);
    put_in_order(&x, &other);
    return (keys)choose(mask_from_bits(upper), (floats)other, (floats)x);
}

/* Sorts a vector whose runs of four are sorted. */
VECTOR keys merge_fours(keys x) {
    return KEY_LANES <= 4 ? x : order_lanes(order_lanes(order_lanes(x, 7, 0xff00), 2, 0xf0f0), 1, 0xcccc);
}

VECTOR void interleave(keys *a, keys *b) {
    keys from_low = (key_numbers() >> 1) + (key_numbers() & 1) * KEY_LANES,
         first = pick_keys(*a, *b, from_low);
    *b = pick_keys(*a, *b, from_low + KEY_LANES / 2);
    *a = first;
}

/* Sorts two bitonic vectors, each by itself. Interleaving rotates the bits of a key's index, so that each bit
 * in turn tells the two vectors apart. */
VECTOR void finish_lanes(keys *a, keys *b) {
#pragma GCC unroll 3
    for (unsigned distance = KEY_LANES / 2; distance; distance /= 2) {
        interleave(a, b);
        put_in_order(a, b);
    }
    interleave(a, b);
}

/* The last steps of a merge, in which each pair of vectors keeps to itself. */
VECTOR void finish_pairs(loose_keys *to, keys a, keys b, keys c, keys d) {
    put_in_order(&a, &b), put_in_order(&c, &d);
    finish_lanes(&a, &b), finish_lanes(&c, &d);
    to[0] = a, to[1] = b, to[2] = c, to[3] = d;
}

/* Sorts each four vectors. It starts with their columns, which interleaving turns into runs. */
static void sort_fours(loose_keys *at, const loose_keys *end) {
    for (; at < end; at += 4) {
        keys a = at[0], b = at[1], c = at[2], d = at[3];
        put_in_order(&a, &b), put_in_order(&c, &d), put_in_order(&a, &c), put_in_order(&b, &d);
        put_in_order(&b, &c);
        interleave(&a, &c), interleave(&b, &d), interleave(&a, &b), interleave(&c, &d);
        a = merge_fours(a), b = merge_fours(b), c = merge_fours(c), d = merge_fours(d);
        order_mirrored(&a, &b), order_mirrored(&c, &d);
        finish_lanes(&a, &b), finish_lanes(&c, &d);
        order_mirrored(&a, &d), order_mirrored(&b, &c);
        finish_pairs(at, a, b, c, d);
    }
}

/* One step on vectors that are `step` apart, which is 4 or more, or that mirror each other about it. */
VECTOR void order_far(loose_keys *all, size_t count, size_t step, bool mirrors) {
    for (size_t i = 0; i < count / 2; i += 4) {
        size_t at = i + (i & -step);
        loose_keys *one = all + at, *other = all + (at ^ (mirrors ? 2 * step - 1 : step));
#pragma GCC unroll 4
        for (int k = 0; k < 4; k++) {
            keys low = one[k], high = other[mirrors ? -k : k];
            mirrors ? order_mirrored(&low, &high) : put_in_order(&low, &high);
            one[k] = low, other[mirrors ? -k : k] = high;
        }
    }
}

/* Merges the two halves of each `size` vectors, which is 8 or more. */
static void merge_halves(loose_keys *all, size_t count, size_t size) {
    order_far(all, count, size / 2, true);
    for (size_t step = size / 4; step >= 4; step /= 2)
        order_far(all, count, step, false);
    for (loose_keys *at = all; at < all + count; at += 4) {
        keys a = at[0], b = at[1], c = at[2], d = at[3];
        put_in_order(&a, &c), put_in_order(&b, &d);
        finish_pairs(at, a, b, c, d);
    }
}

static void sort_keys(uint64_t *first, size_t count, size_t sorted, size_t run) {
    loose_keys *all = (loose_keys *)first;
    if (sorted == 1) {
        sort_fours(all, all + count / KEY_LANES);
        sorted = 4 * KEY_LANES;
    }
    for (; sorted < run; sorted *= 2)
        merge_halves(all, count / KEY_LANES, 2 * sorted / KEY_LANES);
}

/* ~tr_score_rank. Adding 0 makes the two zeros one. */
VECTOR words places_of(floats scores) {
    words bits = (words)(scores + splat(0)), flips = ((words)((ints)bits >> 31) >> 1) ^ 0x7fffffffu;
    return (words)choose(unordered(scores, scores), splat(0), (floats)(bits ^ flips));
}

static bool make_keys(uint64_t *to, const uint8_t *pairs, size_t count, uint32_t position) {
    keys positions = key_numbers() + (tr_key_of(NAN, 0) + position), last = {0}, steps = {0};
    size_t done = 0;
    for (; done + KEY_LANES <= count; done += KEY_LANES, positions += KEY_LANES) {
        keys places = (keys)places_of(load(pairs + done * TR_PAIR_BYTES));
        keys made = places << 32 >> (32 - TR_KEY_POSITION_BITS) | positions;
        steps |= made - pick_keys(last, made, key_numbers() + (KEY_LANES - 1));
        *(loose_keys *)(to + done) = last = made;
    }
    bool rises = !(mask_to_bits(less(with_sign_of(splat(1), (floats)(steps >> 32)), splat(0))));
    if (done < count)
        rises &= tr_keys_make_portably(to + done, pairs + done * TR_PAIR_BYTES, count - done,
                                       position + (uint32_t)done) &&
                 (!done || to[done - 1] < to[done]);
    return rises;
}

static void install_sorting(void) {
    tr_span_dispatch.make_keys = make_keys;
    tr_span_dispatch.sort_keys = sort_keys;
}
