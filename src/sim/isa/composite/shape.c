/* Calls that lay elements out without computing with them, and Arange. */
#include "base/dtype.h"
#include "sim/isa/composite/rows.h"
#include "sim/isa/vector/span.h"

#include <string.h>

enum {
    OUT,
    SOURCE,
    MASK
};

static size_t element_bytes(const tr_rows_call *call) {
    return tr_dtype_bytes(tr_rows_dtype(call, OUT), 1);
}

static void repeat_element(uint8_t *to, const void *element, size_t bytes, size_t count) {
    if (count)
        memmove(to, element, bytes);
    for (size_t done = 1; done < count; done *= 2)
        memcpy(to + done * bytes, to, TR_MIN(done, count - done) * bytes);
}

static uint64_t scalar_bits(const tr_rows_call *call) {
    uint64_t bits = 0;
    if (!tr_dtype_is_floating(tr_rows_dtype(call, OUT)))
        return (uint64_t)call->instruction->scalar[0].integer;
    tr_dtype_store(tr_rows_dtype(call, OUT), &bits, 0, call->instruction->scalar[0].real);
    return bits;
}

/* A source row is as long as the output's, or is one element. */
void tr_rows_broadcast(const tr_rows_call *call) {
    size_t bytes = element_bytes(call), length = call->rows[OUT].length;
    for (uint32_t row = 0; row < call->rows[OUT].count; row++) {
        uint8_t *to = tr_rows_address(call, OUT, row), *from = tr_rows_address(call, SOURCE, row);
        if (call->rows[SOURCE].length == 1)
            repeat_element(to, from, bytes, length);
        else
            memmove(to, from, length * bytes);
    }
}

/* Scalar 0 is the filler, and scalar 1 how many of it go first. */
void tr_rows_pad(const tr_rows_call *call) {
    size_t bytes = element_bytes(call), left = (size_t)call->instruction->scalar[1].integer;
    size_t end = left + call->rows[SOURCE].length;
    uint64_t filler = scalar_bits(call);
    /* From the last row up, so that padding a tensor in place destroys nothing unread. */
    for (uint32_t row = call->rows[OUT].count; row--;) {
        uint8_t *to = tr_rows_address(call, OUT, row);
        memmove(to + left * bytes, tr_rows_address(call, SOURCE, row), (end - left) * bytes);
        repeat_element(to, &filler, bytes, left);
        repeat_element(to + end * bytes, &filler, bytes, call->rows[OUT].length - end);
    }
}

/* Scalar 0 is the first value and scalar 1 the difference. Integers wrap. */
void tr_rows_arange(const tr_rows_call *call) {
    const tr_scalar *scalar = call->instruction->scalar;
    tr_dtype dtype = tr_rows_dtype(call, OUT);
    uint8_t *out = tr_rows_address(call, OUT, 0);
    const tr_scalar first = scalar[0], step = scalar[1];
    uint32_t length = call->rows[OUT].length, bits = tr_dtype_bits(dtype);
    if (dtype == TR_FLOAT32)
        for (uint32_t i = 0; i < length; i++)
            tr_bits_store(out, i, 32, tr_float_bits((float)(first.real + (double)i * step.real)));
    else if (tr_dtype_is_floating(dtype))
        for (uint32_t i = 0; i < length; i++)
            tr_dtype_store(dtype, out, i, first.real + (double)i * step.real);
    else
        for (uint32_t i = 0; i < length; i++)
            tr_bits_store(out, i, bits, (uint64_t)first.integer + i * (uint64_t)step.integer);
}

/* A bit for each element that is not 0, lowest first. */
static void find_nonzero(uint8_t *bits, const uint8_t *elements, unsigned width, uint32_t count) {
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f, gatherer = 0x0102040810204080;
    uint32_t i = 0;
    for (; width == 8 && i + 8 <= count; i += 8) {
        uint64_t bytes = tr_bits_load(elements + i, 0, 64);
        uint64_t tops = (((bytes & low_bits) + low_bits) | bytes) & ~low_bits;
        bits[i / 8] = (uint8_t)((tops >> 7) * gatherer >> 56);
    }
    memset(bits + i / 8, 0, tr_ceil_div(count - i, 8));
    for (; i < count; i++)
        bits[i / 8] |= (uint8_t)((tr_bits_load(elements, i, width) != 0) << i % 8);
}

/* Scalar 0 replaces the elements whose mask is `mode`: 1 for set, 0 for clear. */
void tr_rows_select(const tr_rows_call *call) {
    uint32_t length = call->rows[OUT].length;
    uint8_t *kept = (uint8_t *)call->y;
    for (uint32_t row = 0; row < call->rows[OUT].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        find_nonzero(kept, tr_rows_address(call, MASK, row), tr_dtype_bits(tr_rows_dtype(call, MASK)),
                     length);
        for (uint32_t i = 0; call->instruction->mode && i < tr_ceil_div(length, 8); i++)
            kept[i] = (uint8_t)~kept[i];
        tr_span_select(
            &(tr_elements){call->x, call->x, .selector = kept, .count = length,
                           .scalar = {{.integer = tr_float_bits(call->instruction->scalar[0].real)}},
                           .dtype = TR_FLOAT32, .out_dtype = TR_FLOAT32});
        tr_rows_store(call, OUT, row, call->x);
    }
}
