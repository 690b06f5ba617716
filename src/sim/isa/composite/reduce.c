/* Reductions along rows or down columns, running sums, and TopK. */
#include "base/dtype.h"
#include "sim/isa/composite/rows.h"
#include "sim/isa/vector/sort_keys.h"
#include "sim/isa/vector/span.h"

#include <math.h>
#include <string.h>

/* Reductions have one result for each row or, with TR_DOWN_COLUMNS, one row of results. */
enum {
    OUT,
    SOURCE
};

typedef double combiner(double a, double b);

static double add(double a, double b) {
    return a + b;
}

static double multiply(double a, double b) {
    return a * b;
}

static double greater(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double lesser(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

/* Doubles hold every 32-bit integer, which floats would not. */
static double fold(const tr_rows_call *call, combiner *combine, uint32_t row, uint64_t first, uint64_t step,
                   uint32_t count) {
    tr_dtype dtype = tr_rows_dtype(call, SOURCE);
    const uint8_t *elements = tr_rows_address(call, SOURCE, row);
    double result = tr_dtype_load(dtype, elements, first);
    for (uint32_t i = 1; i < count; i++)
        result = combine(result, tr_dtype_load(dtype, elements, first + i * step));
    return result;
}

/* Nor do doubles hold every integer of 64 bits. */
static uint64_t fold_wide(const tr_rows_call *call, combiner *combine, uint32_t row, uint64_t first,
                          uint64_t step, uint32_t count) {
    const uint64_t *elements = (const uint64_t *)tr_rows_address(call, SOURCE, row) + first;
    uint64_t bias = (uint64_t)(tr_rows_dtype(call, SOURCE) == TR_INT64) << 63, result = *elements;
    for (uint32_t i = 1; i < count; i++) {
        uint64_t next = elements[i * step];
        bool is_greater = (next ^ bias) > (result ^ bias);
        result = combine == add ? result + next : is_greater == (combine == greater) ? next : result;
    }
    return result;
}

static double fold_row_of_reals(const tr_rows_call *call, combiner *combine, uint32_t row) {
    uint32_t length = call->rows[SOURCE].length;
    tr_rows_load(call, SOURCE, row, call->x);
    return combine == add ? tr_span_sum(call->x, length)
                          : call->x[tr_span_find_extreme(call->x, length,
                                                         combine == greater ? TR_REDUCE_MAX : TR_REDUCE_MIN)];
}

/* A row at a time, for a result in each column. The caller frees them. */
static double *fold_columns_of_reals(const tr_rows_call *call, combiner *combine) {
    uint32_t length = call->rows[SOURCE].length;
    double *results = tr_alloc(length, sizeof *results);
    tr_rows_load(call, SOURCE, 0, call->x);
    for (uint32_t row = 1; combine != add && row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->y);
        tr_floats_apply(combine == greater ? TR_OP_MAX : TR_OP_MIN, call->x, call->y, 0, length);
    }
    for (uint32_t i = 0; i < length; i++)
        results[i] = call->x[i];
    for (uint32_t row = 1; combine == add && row < call->rows[SOURCE].count; row++) {
        tr_rows_load(call, SOURCE, row, call->y);
        for (uint32_t i = 0; i < length; i++)
            results[i] += call->y[i];
    }
    return results;
}

static void reduce(const tr_rows_call *call, combiner *combine, bool averages) {
    const tr_rows *source = &call->rows[SOURCE];
    bool down = call->instruction->mode == TR_DOWN_COLUMNS;
    bool by_vectors = tr_is_real(tr_rows_dtype(call, SOURCE)) && combine != multiply;
    uint32_t terms = down ? source->count : source->length;
    TR_AUTO_FREE double *columns = by_vectors && down ? fold_columns_of_reals(call, combine) : NULL;
    for (uint32_t i = 0; i < (down ? source->length : source->count); i++) {
        if (tr_dtype_bytes(tr_rows_dtype(call, SOURCE), 1) == sizeof(uint64_t)) {
            ((uint64_t *)tr_rows_address(call, OUT, 0))[i] =
                down ? fold_wide(call, combine, 0, i, source->stride, terms)
                     : fold_wide(call, combine, i, 0, 1, terms);
            continue;
        }
        double result = columns      ? columns[i]
                        : by_vectors ? fold_row_of_reals(call, combine, i)
                        : down       ? fold(call, combine, 0, i, source->stride, terms)
                                     : fold(call, combine, i, 0, 1, terms);
        tr_dtype_store(tr_rows_dtype(call, OUT), tr_rows_address(call, OUT, 0), i,
                       averages ? result / terms : result);
    }
}

void tr_rows_sum(const tr_rows_call *call) {
    reduce(call, add, false);
}

void tr_rows_mean(const tr_rows_call *call) {
    reduce(call, add, true);
}

void tr_rows_product(const tr_rows_call *call) {
    reduce(call, multiply, false);
}

void tr_rows_max(const tr_rows_call *call) {
    reduce(call, greater, false);
}

void tr_rows_min(const tr_rows_call *call) {
    reduce(call, lesser, false);
}

/* Sums run in floats, in order. */
void tr_rows_cumulative_sum(const tr_rows_call *call) {
    enum {
        LAST_ROW = 1,
        TERMS
    };

    uint32_t length = call->rows[TERMS].length;
    for (uint32_t row = 0; row < call->rows[TERMS].count; row++) {
        if (call->instruction->mode == TR_DOWN_COLUMNS && row) {
            tr_rows_load(call, TERMS, row, call->y);
            tr_floats_apply(TR_OP_ADD, call->x, call->y, 0, length);
        } else {
            tr_rows_load(call, TERMS, row, call->x);
        }
        if (call->instruction->mode == TR_ALONG_ROWS)
            for (uint32_t i = 1; i < length; i++)
                call->x[i] += call->x[i - 1];
        tr_rows_store(call, OUT, row, call->x);
    }
    tr_rows_store(call, LAST_ROW, 0, call->x);
}

/* A `mode` of 1 asks for the smallest. NaN comes first either way. A finished row's indices are all the row's
 * length. */
void tr_rows_top_k(const tr_rows_call *call) {
    enum {
        INDICES = 1,
        VALUES,
        GIVEN_INDICES,
        FINISHED
    };

    uint32_t length = call->rows[VALUES].length;
    size_t room = tr_keys_room(length);
    TR_AUTO_FREE uint64_t *keys = tr_alloc(room, sizeof *keys);
    for (uint32_t row = 0; row < call->rows[VALUES].count; row++) {
        tr_rows_load(call, VALUES, row, call->x);
        if (call->instruction->mode)
            tr_floats_apply(TR_OP_NEG, memcpy(call->y, call->x, length * sizeof(float)), NULL, 0, length);
        tr_keys_of_scores(keys, call->instruction->mode ? call->y : call->x, length, 0);
        tr_keys_pad(keys, length, room);
        tr_keys_sort(keys, room, 1, room);
        bool finished = tr_rows_given(call, FINISHED) && tr_rows_load_first(call, FINISHED, row) != 0;
        const uint8_t *given =
            tr_rows_given(call, GIVEN_INDICES) ? tr_rows_address(call, GIVEN_INDICES, row) : NULL;
        uint8_t *indices = tr_rows_address(call, INDICES, row);
        for (uint32_t i = 0; i < call->rows[OUT].length; i++) {
            uint32_t position = tr_key_position(keys[i]);
            uint64_t index = given ? tr_bits_load(given, position, 32) : position;
            tr_bits_store(indices, i, 32, finished ? length : index);
            call->y[i] = call->x[position];
        }
        tr_rows_store(call, OUT, row, call->y);
    }
}
