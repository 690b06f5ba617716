/* The norms, computed in floats. Scalar 0 is epsilon, and scalar 1 DeepNorm's alpha. */
#include "base/dtype.h"
#include "sim/isa/composite/rows.h"
#include "sim/isa/vector/span.h"

#include <math.h>

enum {
    OUT,
    MEAN,
    SPREAD, /* the variance, or the reciprocal of the standard deviation */
    SOURCE,
    GAMMA,
    BETA,
    RESIDUAL /* DeepNorm normalises alpha x + this */
};

static void combine(const tr_rows_call *call, tr_opcode opcode, unsigned operand, uint32_t row) {
    if (!tr_rows_given(call, operand))
        return;
    tr_rows_load(call, operand, row, call->y);
    tr_floats_apply(opcode, call->x, call->y, 0, call->rows[SOURCE].length);
}

static void normalise(const tr_rows_call *call, bool centres, bool gives_variance) {
    uint32_t length = call->rows[SOURCE].length;
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        if (tr_rows_given(call, RESIDUAL))
            tr_floats_apply(TR_OP_MULS, call->x, NULL, call->instruction->scalar[1].real, length);
        combine(call, TR_OP_ADD, RESIDUAL, row);
        float mean = centres ? (float)(tr_span_sum(call->x, length) / length) : 0;
        if (centres)
            tr_floats_apply(TR_OP_ADDS, call->x, NULL, -mean, length);
        tr_floats_make(TR_OP_MUL, call->y, call->x, call->x, 0, length);
        float variance = (float)(tr_span_sum(call->y, length) / length);
        float scale = 1 / sqrtf(variance + call->instruction->scalar[0].real);
        tr_floats_apply(TR_OP_MULS, call->x, NULL, scale, length);
        combine(call, TR_OP_MUL, GAMMA, row);
        combine(call, TR_OP_ADD, BETA, row);
        tr_rows_store(call, OUT, row, call->x);
        tr_rows_fill(call, MEAN, row, mean);
        tr_rows_fill(call, SPREAD, row, gives_variance ? variance : scale);
    }
}

void tr_rows_layer_norm(const tr_rows_call *call) {
    normalise(call, true, true);
}

void tr_rows_layer_norm_rstd(const tr_rows_call *call) {
    normalise(call, true, false);
}

void tr_rows_rms_norm(const tr_rows_call *call) {
    normalise(call, false, false);
}

/* Of the differences between `centre` and the elements of some rows, or of their squares. */
static float mean_over_rows(const tr_rows_call *call, uint32_t first, uint32_t count, float centre,
                            bool squares) {
    uint32_t length = call->rows[SOURCE].length;
    double sum = 0;
    for (uint32_t row = first; row < first + count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        tr_floats_apply(TR_OP_ADDS, call->x, NULL, -centre, length);
        if (squares)
            tr_floats_apply(TR_OP_MUL, call->x, call->x, 0, length);
        sum += tr_span_sum(call->x, length);
    }
    return (float)(sum / ((double)count * length));
}

/* Scales and shifts the normalised row in `x` by one element of gamma and of beta, and stores it. */
static void store_weighted(const tr_rows_call *call, uint32_t row, uint32_t weight) {
    const tr_operand *gamma = &call->instruction->operand[GAMMA], *beta = &call->instruction->operand[BETA];
    uint32_t length = call->rows[SOURCE].length;
    tr_floats_apply(TR_OP_MULS, call->x, NULL, (float)tr_dtype_load(gamma->dtype, gamma->address, weight),
                    length);
    tr_floats_apply(TR_OP_ADDS, call->x, NULL, (float)tr_dtype_load(beta->dtype, beta->address, weight),
                    length);
    tr_rows_store(call, OUT, row, call->x);
}

/* A row is one channel of one sample, and a row of gamma or beta has every channel's. */
void tr_rows_group_norm(const tr_rows_call *call) {
    uint32_t groups = call->rows[MEAN].count, length = call->rows[SOURCE].length;
    uint32_t size = call->rows[SOURCE].count / groups;
    for (uint32_t group = 0; group < groups; group++) {
        float mean = mean_over_rows(call, group * size, size, 0, false);
        float variance = mean_over_rows(call, group * size, size, mean, true);
        float scale = 1 / sqrtf(variance + call->instruction->scalar[0].real);
        for (uint32_t row = group * size; row < (group + 1) * size; row++) {
            tr_rows_load(call, SOURCE, row, call->x);
            tr_floats_apply(TR_OP_ADDS, call->x, NULL, -mean, length);
            tr_floats_apply(TR_OP_MULS, call->x, NULL, scale, length);
            store_weighted(call, row, row % call->rows[GAMMA].length);
        }
        tr_rows_fill(call, MEAN, group, mean);
        tr_rows_fill(call, SPREAD, group, variance);
    }
}

/* Each column's mean or, given those, its variance. */
static void mean_down_columns(const tr_rows_call *call, const float *means, float *results) {
    tr_rows shape = call->rows[SOURCE];
    TR_AUTO_FREE double *sums = tr_alloc(shape.length, sizeof *sums);
    for (uint32_t row = 0; row < shape.count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        for (uint32_t i = 0; i < shape.length; i++)
            sums[i] += means ? (call->x[i] - means[i]) * (call->x[i] - means[i]) : call->x[i];
    }
    for (uint32_t i = 0; i < shape.length; i++)
        results[i] = (float)(sums[i] / shape.count);
}

/* A row is one sample, and has its own gamma and beta. */
void tr_rows_batch_norm(const tr_rows_call *call) {
    float *means = call->y, *variances = call->z, epsilon = call->instruction->scalar[0].real;
    mean_down_columns(call, NULL, means);
    mean_down_columns(call, means, variances);
    for (uint32_t row = 0; row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->x);
        for (uint32_t i = 0; i < call->rows[SOURCE].length; i++)
            call->x[i] = (call->x[i] - means[i]) / sqrtf(variances[i] + epsilon);
        store_weighted(call, row, row);
    }
    tr_rows_store(call, MEAN, 0, means);
    tr_rows_store(call, SPREAD, 0, variances);
}
