/* The portable loops of Cast. */
#include "sim/isa/vector/span.h"

#include <string.h>

__attribute__((always_inline)) static inline void cast_each(const tr_elements *span, tr_dtype from,
                                                            tr_dtype to, tr_rounding mode) {
    const void *in = span->x;
    void *out = span->out;
    for (size_t i = 0, count = span->count; i < count; i++)
        tr_bits_store(out, i, tr_dtype_bits(to),
                      tr_element_cast(tr_bits_load(in, i, tr_dtype_bits(from)), from, to, mode));
}

/* The commonest pairs get loops of their own, in which the types are constants. */
__attribute__((flatten)) void tr_span_cast_portably(const tr_elements *span) {
    tr_dtype from = span->dtype, to = span->out_dtype;
    tr_rounding mode = span->mode;
    if (from == TR_FLOAT16 && to == TR_FLOAT32)
        cast_each(span, TR_FLOAT16, TR_FLOAT32, TR_ROUND_EVEN);
    else if (from == TR_BFLOAT16 && to == TR_FLOAT32)
        cast_each(span, TR_BFLOAT16, TR_FLOAT32, TR_ROUND_EVEN);
    else if (from == TR_FLOAT32 && to == TR_FLOAT16)
        cast_each(span, TR_FLOAT32, TR_FLOAT16, mode);
    else if (from == TR_FLOAT32 && to == TR_BFLOAT16)
        cast_each(span, TR_FLOAT32, TR_BFLOAT16, mode);
    else if (from == TR_FLOAT32 && to == TR_INT32)
        cast_each(span, TR_FLOAT32, TR_INT32, mode);
    else if (from == TR_INT32 && to == TR_FLOAT32)
        cast_each(span, TR_INT32, TR_FLOAT32, mode);
    else if (from == TR_INT32 && to == TR_INT64)
        cast_each(span, TR_INT32, TR_INT64, TR_ROUND_EVEN);
    else if (from == TR_INT64 && to == TR_INT32)
        cast_each(span, TR_INT64, TR_INT32, TR_ROUND_EVEN);
    else
        cast_each(span, from, to, mode);
}

void tr_span_cast(const tr_elements *span) {
    tr_span_function *routine = tr_span_dispatch.cast[span->dtype][span->out_dtype][span->mode];
    (routine ? routine : tr_span_cast_portably)(span);
}

void tr_span_copy(const tr_elements *span) {
    memmove(span->out, span->x, tr_dtype_bytes(span->dtype, span->count));
}

void tr_span_convert(void *out, tr_dtype to, const void *in, tr_dtype from, size_t count) {
    if (from == to)
        memmove(out, in, tr_dtype_bytes(to, count));
    else
        tr_span_cast(&(tr_elements){.out = out, .x = in, .count = count, .dtype = from, .out_dtype = to});
}

void tr_span_saturate(void *elements, tr_dtype dtype, size_t count) {
    unsigned bits = tr_dtype_bits(dtype);
    tr_span_function *routine = tr_span_dispatch.saturate[dtype];
    if (routine)
        routine(&(tr_elements){
            .out = elements, .x = elements, .count = count, .dtype = dtype, .out_dtype = dtype});
    else if (tr_is_real(dtype))
        for (size_t i = 0; i < count; i++)
            tr_bits_store(elements, i, bits, tr_real_saturate(tr_bits_load(elements, i, bits), dtype));
}
