/* SoftMax and its kin, computed in floats whatever the tensors' type, as on the chip. */
#include "sim/isa/composite/rows.h"
#include "sim/isa/vector/span.h"

#include <math.h>

/* The calls that can carry a row's maximum and sum over from an earlier part of it. */
enum {
    OUT,
    SUM,
    MAX,
    RESCALE, /* what the earlier part's results must be multiplied by */
    SOURCE,
    EARLIER_SUM,
    EARLIER_MAX
};

/* A row where it lies if it is of floats, or else `room`. */
static float *in_floats(const tr_rows_call *call, unsigned operand, uint32_t row, float *room) {
    uint8_t *first = tr_rows_address(call, operand, row);
    bool is_usable = tr_rows_given(call, operand) && tr_rows_dtype(call, operand) == TR_FLOAT32 &&
                     (uintptr_t)first % sizeof(float) == 0 &&
                     call->rows[operand].length == call->rows[SOURCE].length;
    return is_usable ? (float *)first : room;
}

static void exponentiate(const tr_rows_call *call, float *out, const float *values, float max) {
    tr_floats_make(TR_OP_ADDS, call->x, values, NULL, -max, call->rows[SOURCE].length);
    tr_floats_make(TR_OP_EXP, out, call->x, NULL, 0, call->rows[SOURCE].length);
}

static void divide(const tr_rows_call *call, float *values, float divisor) {
    tr_floats_apply(TR_OP_DIVS, values, NULL, divisor, call->rows[SOURCE].length);
}

/* NaNs are passed over. */
static float raise_to_largest(float max, const float *values, size_t count) {
    float largest = values[tr_span_find_extreme(values, count, TR_REDUCE_MAX)];
    for (size_t i = 0; isnan(largest) && i < count; i++)
        max = values[i] > max ? values[i] : max;
    return largest > max ? largest : max;
}

static void softmax(const tr_rows_call *call, bool divides, bool takes_logarithm) {
    uint32_t length = call->rows[SOURCE].length;
    bool updates = tr_rows_given(call, EARLIER_MAX);
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        float *source = in_floats(call, SOURCE, row, call->x), *out = in_floats(call, OUT, row, call->x);
        if (source == call->x)
            tr_rows_load(call, SOURCE, row, source);
        float earlier_max = updates ? tr_rows_load_first(call, EARLIER_MAX, row) : -INFINITY;
        float max = raise_to_largest(earlier_max, source, length);
        float rescale = updates ? expf(earlier_max - max) : 0;
        float earlier_sum = updates ? rescale * tr_rows_load_first(call, EARLIER_SUM, row) : 0;
        exponentiate(call, out, source, max);
        float sum = earlier_sum + (float)tr_span_sum(out, length);
        if (divides)
            divide(call, out, sum);
        if (takes_logarithm)
            tr_floats_apply(TR_OP_LN, out, NULL, 0, length);
        if (out == call->x)
            tr_rows_store(call, OUT, row, out);
        tr_rows_fill(call, SUM, row, sum);
        tr_rows_fill(call, MAX, row, max);
        tr_rows_fill(call, RESCALE, row, divides ? earlier_sum / sum : rescale);
    }
}

void tr_rows_softmax(const tr_rows_call *call) {
    softmax(call, true, false);
}

void tr_rows_log_softmax(const tr_rows_call *call) {
    softmax(call, true, true);
}

void tr_rows_softmax_flash_v2(const tr_rows_call *call) {
    softmax(call, false, false);
}

/* exp(x - max) / sum, with the maximum and the sum that it is given. */
void tr_rows_simple_softmax(const tr_rows_call *call) {
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        exponentiate(call, call->x, call->x, tr_rows_load_first(call, EARLIER_MAX, row));
        divide(call, call->x, tr_rows_load_first(call, EARLIER_SUM, row));
        tr_rows_store(call, OUT, row, call->x);
    }
}

/* The gradients' sources. */
enum {
    GRADIENT = 1,
    FORWARD_RESULT
};

/* Leaves the gradient in x and the forward result in y. */
static float weighted_gradient(const tr_rows_call *call, uint32_t row) {
    tr_rows_load(call, GRADIENT, row, call->x);
    tr_rows_load(call, FORWARD_RESULT, row, call->y);
    tr_floats_make(TR_OP_MUL, call->z, call->x, call->y, 0, call->rows[GRADIENT].length);
    return (float)tr_span_sum(call->z, call->rows[GRADIENT].length);
}

/* (g - sum(g y)) y */
void tr_rows_softmax_grad(const tr_rows_call *call) {
    for (uint32_t row = 0; row < call->rows[GRADIENT].count; row++) {
        tr_floats_apply(TR_OP_ADDS, call->x, NULL, -weighted_gradient(call, row),
                        call->rows[GRADIENT].length);
        tr_floats_apply(TR_OP_MUL, call->x, call->y, 0, call->rows[GRADIENT].length);
        tr_rows_store(call, OUT, row, call->x);
    }
}

/* sum(g y) */
void tr_rows_softmax_grad_front(const tr_rows_call *call) {
    for (uint32_t row = 0; row < call->rows[GRADIENT].count; row++)
        tr_rows_fill(call, OUT, row, weighted_gradient(call, row));
}
