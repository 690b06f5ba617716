/* AscendQuant, AscendDequant and AscendAntiQuant. Where a scale or an offset is no tensor, it is scalar 0
 * or 1. */
#include "sim/isa/composite/rows.h"
#include "sim/isa/vector/span.h"

#include <string.h>

enum {
    OUT,
    SOURCE,
    SCALE,
    OFFSET
};

/* A scale or an offset for each element of a row. One with fewer rows or columns than the source has a value
 * for each group of them. */
static void load_factors(const tr_rows_call *call, unsigned operand, uint32_t row, float *values) {
    const tr_rows *source = &call->rows[SOURCE], *own = &call->rows[operand];
    if (!tr_rows_given(call, operand) || !own->length) {
        tr_floats_apply(TR_OP_DUPLICATE, values, NULL, call->instruction->scalar[operand - SCALE].real,
                        source->length);
        return;
    }
    uint32_t own_row = row / tr_ceil_div(source->count, own->count);
    if (tr_rows_dtype(call, operand) == TR_UINT64) /* the low word is a float */
        for (uint32_t i = 0; i < own->length; i++)
            memcpy(&values[i], tr_rows_address(call, operand, own_row) + i * sizeof(uint64_t), sizeof(float));
    else
        tr_rows_load(call, operand, own_row, values);
    uint32_t group = tr_ceil_div(source->length, own->length);
    for (uint32_t i = source->length; group > 1 && i--;)
        values[i] = values[i / group];
}

static void round_to_half(const tr_rows_call *call, float *values) {
    tr_span_convert(call->z, TR_FLOAT16, values, TR_FLOAT32, call->rows[SOURCE].length);
    tr_span_convert(values, TR_FLOAT32, call->z, TR_FLOAT16, call->rows[SOURCE].length);
}

static void apply(const tr_rows_call *call, tr_opcode opcode, unsigned operand, uint32_t row,
                  bool in_halves) {
    load_factors(call, operand, row, call->y);
    if (in_halves)
        round_to_half(call, call->y);
    tr_floats_apply(opcode, call->x, call->y, 0, call->rows[SOURCE].length);
    if (in_halves)
        round_to_half(call, call->x);
}

/* round(x scale + offset), saturated. The chip takes each step in halves. */
void tr_rows_quantise(const tr_rows_call *call) {
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        round_to_half(call, call->x);
        apply(call, TR_OP_MUL, SCALE, row, true);
        apply(call, TR_OP_ADD, OFFSET, row, true);
        tr_rows_store(call, OUT, row, call->x);
    }
}

/* x scale, in floats. */
void tr_rows_dequantise(const tr_rows_call *call) {
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        apply(call, TR_OP_MUL, SCALE, row, false);
        tr_rows_store(call, OUT, row, call->x);
    }
}

/* (x + offset) scale, in halves for a half result and otherwise in floats. */
void tr_rows_anti_quantise(const tr_rows_call *call) {
    bool in_halves = tr_rows_dtype(call, OUT) == TR_FLOAT16;
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        apply(call, TR_OP_ADD, OFFSET, row, in_halves);
        apply(call, TR_OP_MUL, SCALE, row, in_halves);
        tr_rows_store(call, OUT, row, call->x);
    }
}
