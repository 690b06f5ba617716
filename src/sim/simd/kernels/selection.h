/* Compare and Select, and the reach of a gather. */
#pragma once

#include "sim/simd/kernels/elementwise.h"
#include "toprope/elements/compare.h"

enum {
    GROUP = 32 /* elements whose bits make a word */
};

/* What is left of a span after `done` elements. */
static tr_elements remaining_sources(const tr_elements *span, size_t done) {
    tr_elements rest = *span;
    rest.count -= done;
    rest.x = tr_element_at(span->x, span->dtype, done);
    rest.y = span->y ? tr_element_at(span->y, span->dtype, done) : NULL;
    return rest;
}

VECTOR void compare_as(const tr_elements span, tr_dtype dtype) {
    /* Each comparison is a union of the four ways in which two reals can stand. */
    uint32_t if_less = -(uint32_t)tr_comparison_holds(span.mode, true, false, false);
    uint32_t if_equal = -(uint32_t)tr_comparison_holds(span.mode, false, true, false);
    uint32_t if_greater = -(uint32_t)tr_comparison_holds(span.mode, false, false, true);
    uint32_t if_unordered = -(uint32_t)tr_comparison_holds(span.mode, false, false, false);
    floats scalar =
        dtype == TR_INT32 ? (floats)splat_word((uint32_t)span.scalar[0].integer) : splat(span.scalar[0].real);
    size_t done = 0;
    for (; done + GROUP <= span.count; done += GROUP) {
        uint32_t up_to = 0, from = 0;
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP; i += LANES) {
            floats x = load_as(dtype, span.x, done + i);
            floats y = span.y ? load_as(dtype, span.y, done + i) : scalar;
            if (dtype == TR_INT32) /* -1, 0 or 1, against 0 */
                x = ints_to_floats(((ints)x < (ints)y) - ((ints)x > (ints)y)), y = splat(0);
            up_to |= mask_to_bits(less_or_equal(x, y)) << i;
            from |= mask_to_bits(less_or_equal(y, x)) << i;
        }
        uint32_t bits = (up_to & ~from & if_less) | (up_to & from & if_equal) | (~up_to & from & if_greater) |
                        (~up_to & ~from & if_unordered);
        memcpy((uint8_t *)span.out + done / 8, &bits, sizeof bits);
    }
    tr_elements rest = remaining_sources(&span, done);
    rest.out = (uint8_t *)span.out + done / 8;
    tr_span_compare_portably(&rest);
}

static void compare_span(const tr_elements *span) {
    if (span->dtype == TR_FLOAT32)
        compare_as(*span, TR_FLOAT32);
    else if (span->dtype == TR_INT32)
        compare_as(*span, TR_INT32);
    else
        compare_as(*span, TR_FLOAT16);
}

VECTOR void select_as(const tr_elements span, tr_dtype dtype) {
    floats scalar =
        (floats)splat_word((uint32_t)span.scalar[0].integer & UINT32_MAX >> (32 - tr_dtype_bits(dtype)));
    size_t done = 0;
    for (; done + GROUP <= span.count; done += GROUP) {
        uint32_t bits;
        memcpy(&bits, span.selector + done / 8, sizeof bits);
#pragma GCC unroll 8
        for (unsigned i = 0; i < GROUP; i += LANES) {
            floats x = load_as(dtype, span.x, done + i),
                   y = span.y ? load_as(dtype, span.y, done + i) : scalar;
            store_as(dtype, span.out, done + i, choose(mask_from_bits(bits >> i), x, y));
        }
    }
    tr_elements rest = remaining_sources(&span, done);
    rest.out = tr_element_at(span.out, dtype, done);
    rest.selector += done / 8;
    tr_span_select_portably(&rest);
}

static void select_span(const tr_elements *span) {
    if (tr_dtype_bits(span->dtype) == 32)
        select_as(*span, TR_UINT32);
    else
        select_as(*span, TR_UINT16);
}

static uint32_t farthest_offset(const uint8_t *offsets, size_t count, uint32_t base) {
    words largest = {0};
    size_t done = 0;
    for (; done + LANES <= count; done += LANES)
        largest = larger_words(largest, (words)load_as(TR_UINT32, offsets, done) + base);
#pragma GCC unroll 4
    for (unsigned distance = LANES / 2; distance; distance /= 2)
        largest = larger_words(largest, (words)swap_lanes((floats)largest, distance));
    uint32_t of_rest = tr_span_farthest_offset_portably(offsets + done * sizeof base, count - done, base);
    return TR_MAX(largest[0], of_rest);
}

static void install_selection(void) {
    tr_span_dispatch.farthest_offset = farthest_offset;
    install_routine(TR_OP_COMPARE, TR_FLOATS | TR_TYPE(TR_INT32), compare_span);
    install_routine(TR_OP_SELECT, WORD_TYPES & ~TR_8_BITS, select_span);
}
