/* What the function of a high-level call works with: its operands, a row at a time, as floats. */
#pragma once

#include "sim/isa/table.h"
#include "toprope/composite.h"

typedef struct tr_rows_call {
    const tr_instruction *instruction;
    const tr_rows *rows; /* of each operand */
    /* Free for any use, and each as long as the longest row. */
    float *x, *y, *z;
} tr_rows_call;

/* Every source's row must be read before that row of any output is written: they may be one tensor. */
typedef void tr_rows_function(const tr_rows_call *call);

typedef struct tr_rows_meaning {
    tr_rows_function *compute;
} tr_rows_meaning;

static inline bool tr_rows_given(const tr_rows_call *call, unsigned operand) {
    return operand < call->instruction->operand_count && call->rows[operand].count;
}

static inline tr_dtype tr_rows_dtype(const tr_rows_call *call, unsigned operand) {
    return (tr_dtype)call->instruction->operand[operand].dtype;
}

uint8_t *tr_rows_address(const tr_rows_call *call, unsigned operand, uint32_t row);

void tr_rows_load(const tr_rows_call *call, unsigned operand, uint32_t row, float *values);
float tr_rows_load_first(const tr_rows_call *call, unsigned operand, uint32_t row);
/* Both do nothing for an operand that was not given. */
void tr_rows_store(const tr_rows_call *call, unsigned operand, uint32_t row, const float *values);
void tr_rows_fill(const tr_rows_call *call, unsigned operand, uint32_t row, double value);

/* The vector unit's instruction on floats, in place. It uses `other` or `scalar` if it has a second source.
 */
void tr_floats_apply(tr_opcode opcode, float *values, const float *other, float scalar, size_t count);
/* The same into another array. */
void tr_floats_make(tr_opcode opcode, float *out, const float *x, const float *y, float scalar, size_t count);
