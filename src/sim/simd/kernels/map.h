/* The loop around every elementwise function. */
#pragma once

#include "sim/isa/vector/span.h"
#include "sim/simd/constants.h"
#include "sim/simd/read_ahead.h"
#include "toprope/elements/elementwise.h"

enum {
    UNROLL = 4, /* vectors in flight */
    TURN = UNROLL * LANES
};

/* Named as in toprope/elements/elementwise.h. For integers, `floats` only carries the bits. */
typedef struct inputs {
    floats x, y, z, s, t;
    bool ordinary; /* a constant: whether every x is known to be in the loop's ordinary range */
} inputs;

typedef floats lane_function(inputs in);

#define LANE_FUNCTION(name, expression)                                                                      \
    VECTOR floats name(inputs in) {                                                                          \
        return (floats)(expression);                                                                         \
    }

typedef struct loop {
    lane_function *function;
    unsigned traits;   /* tr_element_trait */
    tr_dtype from, to; /* halves become floats; any other type keeps its bits, widened to 32 */
    unsigned effort;   /* see tr_read_ahead_for */
    floats s, t;
    range ordinary; /* zeroed for none */
} loop;

VECTOR floats load_as(tr_dtype dtype, const uint8_t *elements, size_t index) {
    const uint8_t *at = elements + index * (tr_dtype_bits(dtype) / 8);
    return dtype == TR_FLOAT16          ? load_halves(at)
           : tr_dtype_bits(dtype) == 8  ? (floats)load_signed_bytes(at)
           : tr_dtype_bits(dtype) == 16 ? (floats)load_shorts(at)
                                        : load(at);
}

VECTOR void store_as(tr_dtype dtype, uint8_t *elements, size_t index, floats value) {
    uint8_t *at = elements + index * (tr_dtype_bits(dtype) / 8);
    if (dtype == TR_FLOAT16)
        store_halves(at, value);
    else if (tr_dtype_bits(dtype) == 16)
        store_shorts(at, (words)value);
    else if (tr_dtype_bits(dtype) == 8)
        store_bytes(at, (words)value);
    else
        store(at, value);
}

VECTOR floats evaluate(loop how, const void *x, const void *y, const void *z, size_t index, bool ordinary) {
    const floats unread = {0};
    return how.function((inputs){how.traits & TR_SOURCE_COUNT ? load_as(how.from, x, index) : unread,
                                 how.traits & TR_READS_XY ? load_as(how.from, y, index) : unread,
                                 how.traits & TR_READS_Z ? load_as(how.to, z, index) : unread, how.s, how.t,
                                 ordinary});
}

/* Runs `whole` on the last elements of a span, padded to `count`, so that they get the very same arithmetic.
 */
static __attribute__((noinline)) void finish_padded(const tr_elements *span, size_t done, size_t count,
                                                    unsigned traits, tr_span_function *whole) {
    floats x = {0}, y = {0}, out = {0};
    size_t in_bytes = tr_dtype_bytes(span->dtype, span->count - done);
    size_t out_bytes = tr_dtype_bytes(span->out_dtype, span->count - done);
    if (traits & TR_SOURCE_COUNT)
        memcpy(&x, tr_element_at(span->x, span->dtype, done), in_bytes);
    if (traits & TR_READS_XY)
        memcpy(&y, tr_element_at(span->y, span->dtype, done), in_bytes);
    if (traits & TR_READS_Z)
        memcpy(&out, tr_element_at(span->out, span->out_dtype, done), out_bytes);
    tr_elements padded = *span;
    padded.x = &x, padded.y = &y, padded.out = &out, padded.count = count;
    whole(&padded);
    memcpy(tr_element_at(span->out, span->out_dtype, done), &out, out_bytes);
}

/* Doubling a float's bits drops its sign, and taking `low` off then wraps what was below it to the top. */
VECTOR bool turn_is_ordinary(loop how, const void *x, size_t index) {
    uint32_t low = tr_float_bits(how.ordinary.low), high = tr_float_bits(how.ordinary.high);
    words largest = {0};
#pragma GCC unroll 4
    for (size_t k = 0; k < UNROLL; k++) {
        words bits = (words)load_as(how.from, x, index + k * LANES), wrapped = bits + bits - 2 * low;
        largest = k ? larger_words(largest, wrapped) : wrapped;
    }
    return mask_to_bits(less((floats)(largest >> 1), (floats)splat_word(high - low))) == ALL_LANES;
}

VECTOR void take_turn(loop how, const void *x, const void *y, void *out, size_t index, bool ordinary) {
    floats results[UNROLL];
#pragma GCC unroll 4
    for (size_t k = 0; k < UNROLL; k++)
        results[k] = evaluate(how, x, y, out, index + k * LANES, ordinary);
#pragma GCC unroll 4
    for (size_t k = 0; k < UNROLL; k++)
        store_as(how.to, out, index + k * LANES, results[k]);
}

/* Does the whole vectors of `count` elements, and returns how many elements that was. */
VECTOR size_t map_vectors(const tr_elements *span, size_t count, loop how) {
    const void *x = span->x, *y = span->y;
    void *out = span->out;
    size_t rounds = how.effort == 1 ? 2 : 1; /* of a turn, so that the loop itself is a small part of it */
    size_t turns = count / (rounds * TURN), done = turns * rounds * TURN;
    tr_read_ahead ahead = tr_read_ahead_for(out, turns, rounds * how.effort);
    for (size_t i = 0; i < done; i += rounds * TURN) {
        tr_read_ahead_turn(&ahead);
        if (how.ordinary.high > 0 && __builtin_expect(turn_is_ordinary(how, x, i), 1))
            take_turn(how, x, y, out, i, true);
        else
            take_turn(how, x, y, out, i, false);
        if (rounds == 2)
            take_turn(how, x, y, out, i + TURN, false);
    }
    for (; done + LANES <= count; done += LANES)
        store_as(how.to, out, done, evaluate(how, x, y, out, done, false));
    return done;
}

/* `self` is the span function that calls this. */
VECTOR void map(const tr_elements *span, tr_span_function *self, loop how) {
    size_t done = map_vectors(span, span->count, how);
    if (done < span->count)
        finish_padded(span, done, LANES, how.traits, self);
}

VECTOR void map_repeat(void *out, const void *x, const void *y, loop how) {
    for (size_t i = 0; i < TR_REPEAT_BYTES * 8 / tr_dtype_bits(how.from); i += TURN)
        take_turn(how, x, y, out, i, false);
}

VECTOR loop word_loop(lane_function *function, unsigned traits, uint32_t scalar) {
    return (loop){function, traits, TR_UINT32, TR_UINT32, 1, .s = (floats)splat_word(scalar)};
}

/* For a function of bits that works a word at a time, whatever the elements' width, up to 32 bits. */
VECTOR void map_bits(const tr_elements *span, tr_span_function *self, loop how) {
    unsigned shift = 5 - (unsigned)__builtin_ctz(tr_dtype_bits(span->dtype)); /* log2 of elements a word */
    size_t done = map_vectors(span, span->count >> shift, how) << shift;
    if (done < span->count)
        finish_padded(span, done, (size_t)LANES << shift, how.traits, self);
}
