#include "sim/simd/half_tables.h"

#include "base/alloc.h"
#include "sim/simd/read_ahead.h"

#include <stdatomic.h>
#include <string.h>
#ifdef __x86_64__
#include <emmintrin.h>
#endif

enum {
    GROUP = 8,
    TURN = 4 * GROUP,
    EFFORT = 6
};

typedef uint16_t loose_half __attribute__((aligned(1), may_alias));
typedef uint16_t half_group __attribute__((vector_size(GROUP * sizeof(uint16_t))));

static const tr_opcode tabulated[] = {TR_OP_EXP,
                                      TR_OP_PLAIN_EXP,
                                      TR_OP_LN,
                                      TR_OP_RECIPROCAL,
                                      TR_OP_RSQRT,
                                      TR_OP_SIN,
                                      TR_OP_COS,
                                      TR_OP_TAN,
                                      TR_OP_ASIN,
                                      TR_OP_ACOS,
                                      TR_OP_ATAN,
                                      TR_OP_SINH,
                                      TR_OP_COSH,
                                      TR_OP_TANH,
                                      TR_OP_ASINH,
                                      TR_OP_ACOSH,
                                      TR_OP_ATANH,
                                      TR_OP_LOG,
                                      TR_OP_LOG2,
                                      TR_OP_LOG10,
                                      TR_OP_ERF,
                                      TR_OP_ERFC,
                                      TR_OP_LGAMMA,
                                      TR_OP_DIGAMMA,
                                      TR_OP_HALF_SIGMOID,
                                      TR_OP_HALF_SILU,
                                      TR_OP_GELU,
                                      TR_OP_FASTER_GELU,
                                      TR_OP_FASTER_GELU_V2,
                                      TR_OP_HALF_GELU,
                                      TR_OP_HALF_FASTER_GELU,
                                      TR_OP_HALF_FASTER_GELU_V2};

static uint16_t *_Atomic tables[TR_OPCODE_COUNT][2]; /* by tr_elements.exact; kept until the process ends */

static uint16_t *tabulate(tr_opcode opcode, bool exact) {
    uint16_t *table = tr_alloc(TR_HALVES, sizeof *table);
    float values[256];
    tr_elements span = {.out = values,
                        .x = values,
                        .count = TR_LENGTH(values),
                        .opcode = opcode,
                        .dtype = TR_FLOAT32,
                        .out_dtype = TR_FLOAT32,
                        .exact = exact};
    for (size_t first = 0; first < TR_HALVES; first += span.count) {
        for (size_t i = 0; i < span.count; i++)
            values[i] = tr_half_to_float((uint16_t)(first + i));
        tr_span_compute_portably(&span);
        tr_span_convert(table + first, TR_FLOAT16, values, TR_FLOAT32, span.count);
    }
    return table;
}

/* Threads that arrive together each make the table, and all but the first drop theirs. */
static const uint16_t *table_for(const tr_elements *span) {
    uint16_t *_Atomic *entry = &tables[span->opcode][span->exact];
    uint16_t *table = atomic_load(entry);
    if (table)
        return table;
    uint16_t *made = tabulate(span->opcode, span->exact);
    if (atomic_compare_exchange_strong(entry, &table, made))
        return made;
    free(made);
    return table;
}

/* Single loads into the lanes of a vector, with four indices to a load: twice as fast as AVX2's gather. */
static inline half_group look_up_group(const uint16_t *table, const loose_half *x) {
    half_group results = {0};
#pragma GCC unroll 2
    for (int i = 0; i < GROUP; i += 4) {
        uint64_t four;
        memcpy(&four, x + i, sizeof four);
        results[i] = table[(uint16_t)four], results[i + 1] = table[(uint32_t)four >> 16];
        four >>= 32;
        results[i + 2] = table[(uint16_t)four], results[i + 3] = table[four >> 16];
    }
    return results;
}

static inline void store_group(loose_half *out, half_group results, bool streams __attribute__((unused))) {
#ifdef __x86_64__
    if (streams) {
        _mm_stream_si128((void *)out, (__m128i)results);
        return;
    }
#endif
    memcpy(out, &results, sizeof results);
}

__attribute__((always_inline)) static inline void look_up_all(const uint16_t *table, const tr_elements *span,
                                                              bool streams) {
    const loose_half *x = span->x, *end = x + span->count;
    loose_half *out = span->out;
    tr_read_ahead ahead = tr_read_ahead_for(x, span->count / TURN, EFFORT);
    for (; end - x >= TURN; x += TURN, out += TURN) {
        tr_read_ahead_turn(&ahead);
#pragma GCC unroll 4
        for (int first = 0; first < TURN; first += GROUP)
            store_group(out + first, look_up_group(table, x + first), streams);
    }
    while (x < end)
        *out++ = table[*x++];
}

static void look_up_in(const uint16_t *table, const tr_elements *span) {
    if (span->streams)
        look_up_all(table, span, true);
    else
        look_up_all(table, span, false);
}

void tr_simd_look_up(const tr_elements *span) {
    look_up_in(span->table, span);
}

static void look_up_function(const tr_elements *span) {
    look_up_in(table_for(span), span);
}

bool tr_simd_looks_up(tr_span_function *compute) {
    return compute == tr_simd_look_up || compute == look_up_function;
}

bool tr_simd_is_tabulated(tr_opcode opcode) {
    for (size_t i = 0; i < TR_LENGTH(tabulated); i++)
        if (tabulated[i] == opcode)
            return true;
    return false;
}

void tr_simd_install_half_tables(void) {
    for (size_t i = 0; i < TR_LENGTH(tabulated); i++)
        tr_span_dispatch.elementwise[tabulated[i]][TR_FLOAT16] = look_up_function;
}
