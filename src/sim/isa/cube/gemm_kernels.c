#include "sim/isa/cube/gemm_kernels.h"

#include "sim/isa/turn.h"
#include "toprope/float16.h"

#include <math.h>
#include <string.h>

enum {
    ROWS = 4,
    COLUMNS = 8
};

static inline void multiply_tile(size_t depth, const float *a, const float *b, const float *start,
                                 const tr_gemm_target *target, bool fused) {
    float sums[ROWS][COLUMNS] = {0};
    for (size_t i = 0; start && i < ROWS; i++)
        memcpy(sums[i], start + i * TR_GEMM_C_STRIDE, sizeof sums[i]);
    for (size_t p = 0; p < depth; p++, b += COLUMNS) {
#pragma GCC unroll 4
        for (size_t i = 0; i < ROWS; i++) {
            float factor = a[i * TR_GEMM_A_STRIDE + p];
#pragma GCC unroll 8
            for (size_t j = 0; j < COLUMNS; j++)
                sums[i][j] = fused ? fmaf(factor, b[j], sums[i][j]) : factor * b[j] + sums[i][j];
        }
    }
    for (size_t i = 0; i < ROWS; i++)
        memcpy(tr_gemm_target_at(target, i, 0), sums[i], sizeof sums[i]);
}

static void tile(size_t rows, size_t depth, const float *a, const float *b, const float *start,
                 const tr_gemm_target *target) {
    (void)rows;
    multiply_tile(depth, a, b, start, target, false);
}

static void fused_tile(size_t rows, size_t depth, const float *a, const float *b, const float *start,
                       const tr_gemm_target *target) {
    (void)rows;
    multiply_tile(depth, a, b, start, target, true);
}

#define CONVERSION(name, to_type, from_type, convert)                                                        \
    static void name(void *to, size_t to_stride, const void *from, size_t from_stride, size_t lines,         \
                     size_t length) {                                                                        \
        for (size_t line = 0; line < lines; line++) {                                                        \
            for (size_t i = 0; i < length; i++) {                                                            \
                from_type value;                                                                             \
                memcpy(&value, (const char *)from + (line * from_stride + i) * sizeof value, sizeof value);  \
                to_type result = convert(value);                                                             \
                memcpy((char *)to + (line * to_stride + i) * sizeof result, &result, sizeof result);         \
            }                                                                                                \
        }                                                                                                    \
    }

CONVERSION(half_to_float, float, uint16_t, tr_half_to_float)
CONVERSION(half_from_float, uint16_t, float, tr_half_from_float)
CONVERSION(bfloat16_to_float, float, uint16_t, tr_bfloat16_to_float)
CONVERSION(int8_to_float, float, int8_t, (float))

static void turn_halves(float *to, size_t to_stride, const void *from, size_t from_stride, size_t length) {
    for (size_t line = 0; line < TR_GEMM_RUN; line++)
        half_to_float(to + line, to_stride, (const char *)from + line * from_stride * sizeof(uint16_t), 1,
                      length, 1);
}

static void turn_floats(float *to, size_t to_stride, const void *from, size_t from_stride, size_t length) {
    for (size_t i = 0; i < length; i += 4)
        for (size_t line = 0; line < TR_GEMM_RUN; line += 4)
            tr_turn_words(to + i * to_stride + line, to_stride * sizeof *to,
                          (const char *)from + (line * from_stride + i) * sizeof *to,
                          from_stride * sizeof *to);
}

tr_gemm_kernel_table tr_gemm_kernels = {ROWS,          ROWS,          COLUMNS,         tile,
                                        fused_tile,    half_to_float, half_from_float, bfloat16_to_float,
                                        int8_to_float, turn_halves,   turn_floats};
