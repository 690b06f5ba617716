/* The inner loops of matrix products. */
#pragma once

#include "sim/isa/cube/gemm_kernels.h"
#include "sim/simd/kernels/casts.h"

enum {
    PRODUCT_COLUMNS = PRODUCT_VECTORS * LANES,
    ROW_STEP = PRODUCT_ROWS / 3
};

_Static_assert(TR_GEMM_BLOCK_ROWS % PRODUCT_ROWS == 0 && TR_GEMM_BLOCK_COLUMNS % PRODUCT_COLUMNS == 0,
               "tiles must divide a block");
_Static_assert(PRODUCT_COLUMNS % TR_GEMM_RUN == 0 || TR_GEMM_RUN % PRODUCT_COLUMNS == 0,
               "tiles must suit runs");

VECTOR void multiply_rows(size_t rows, size_t depth, const float *a, const float *b, const float *start,
                          const tr_gemm_target *target) {
    floats sums[PRODUCT_ROWS][PRODUCT_VECTORS];
#pragma GCC unroll 32
    for (size_t k = 0; k < rows * PRODUCT_VECTORS; k++)
        sums[k / PRODUCT_VECTORS][k % PRODUCT_VECTORS] =
            start ? load(start + k / PRODUCT_VECTORS * TR_GEMM_C_STRIDE + k % PRODUCT_VECTORS * LANES)
                  : splat(0);
#pragma GCC unroll 4
    for (; depth; depth--, a++, b += PRODUCT_COLUMNS) {
#pragma GCC unroll 16
        for (size_t i = 0; i < rows; i++)
#pragma GCC unroll 4
            for (size_t j = 0; j < PRODUCT_VECTORS; j++)
                sums[i][j] = mul_add(splat(a[i * TR_GEMM_A_STRIDE]), load(b + j * LANES), sums[i][j]);
    }
    const tr_gemm_target to = *target;
#pragma GCC unroll 32
    for (size_t k = 0; k < rows * PRODUCT_VECTORS; k++)
        store(tr_gemm_target_at(&to, k / PRODUCT_VECTORS, k % PRODUCT_VECTORS * LANES),
              sums[k / PRODUCT_VECTORS][k % PRODUCT_VECTORS]);
}

NOT_INTERLEAVED static void multiply_tile(size_t rows, size_t depth, const float *a, const float *b,
                                          const float *start, const tr_gemm_target *target) {
    if (!depth) /* no caller does this, but the compiler keeps the sums in registers only if it knows */
        return;
    if (rows == PRODUCT_ROWS)
        multiply_rows(PRODUCT_ROWS, depth, a, b, start, target);
    else if (rows == 2 * ROW_STEP)
        multiply_rows(2 * ROW_STEP, depth, a, b, start, target);
    else
        multiply_rows(ROW_STEP, depth, a, b, start, target);
}

/* Dealing the lanes of each two neighbours out rotates the bits of an element's index by one. */
VECTOR void turn_square(float *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                        tr_dtype dtype) {
    floats now[LANES], next[LANES];
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++)
        now[i] = load_as(dtype, from, i * from_stride);
#pragma GCC unroll 4
    for (size_t round = 1; round < LANES; round *= 2) {
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++)
            next[i] = alternate_lanes(now[2 * i % LANES], now[2 * i % LANES + 1], 2 * i / LANES);
#pragma GCC unroll 16
        for (size_t i = 0; i < LANES; i++)
            now[i] = next[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < LANES; i++)
        store(to + i * to_stride, now[i]);
}

#define TURNER(name, dtype)                                                                                  \
    static void name(float *to, size_t to_stride, const void *from, size_t from_stride, size_t length) {     \
        for (size_t i = 0; i < length; i += LANES)                                                           \
            for (size_t line = 0; line < TR_GEMM_RUN; line += LANES)                                         \
                turn_square(to + i * to_stride + line, to_stride,                                            \
                            tr_element_at(from, dtype, line * from_stride + i), from_stride, dtype);         \
    }

TURNER(turn_half_lines, TR_FLOAT16)
TURNER(turn_float_lines, TR_FLOAT32)

VECTOR void convert_lines(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                          size_t lines, size_t length, loop how) {
    size_t whole = length - length % LANES;
    /* Hardware does not prefetch from one short line to the next. */
    size_t ahead = tr_dtype_bytes(how.from, from_stride) * (length > TR_GEMM_MAX_TILE_COLUMNS ? 4 : 24);
    size_t to_step = tr_dtype_bytes(how.to, to_stride), from_step = tr_dtype_bytes(how.from, from_stride);
    for (size_t line = 0; line < lines; line++) {
        uint8_t *out = to + line * to_step;
        const uint8_t *in = from + line * from_step;
        size_t i = 0;
        for (; i + 2 * LANES <= whole; i += 2 * LANES) {
            __builtin_prefetch((const void *)((uintptr_t)tr_element_at(in, how.from, i) + ahead), 0, 2);
            store_as(how.to, out, i, evaluate(how, in, NULL, NULL, i, false));
            store_as(how.to, out, i + LANES, evaluate(how, in, NULL, NULL, i + LANES, false));
        }
        if (i < whole)
            store_as(how.to, out, i, evaluate(how, in, NULL, NULL, i, false));
        if (whole < length)
            tr_span_convert(tr_element_at(out, how.to, whole), how.to, tr_element_at(in, how.from, whole),
                            how.from, length - whole);
    }
}

#define CONVERTER(name, from_dtype, to_dtype, lanes)                                                         \
    static void name(void *to, size_t to_stride, const void *from, size_t from_stride, size_t lines,         \
                     size_t length) {                                                                        \
        const loop how = {lanes, TR_READS_X, from_dtype, to_dtype, .effort = 1};                             \
        if (length == TR_GEMM_RUN) /* a fractal's line, or a panel's */                                      \
            convert_lines(to, to_stride, from, from_stride, lines, TR_GEMM_RUN, how);                        \
        else                                                                                                 \
            convert_lines(to, to_stride, from, from_stride, lines, length, how);                             \
    }

CONVERTER(widen_half_lines, TR_FLOAT16, TR_FLOAT32, widen_half_lanes)
CONVERTER(narrow_to_half_lines, TR_FLOAT32, TR_FLOAT16, to_half_lanes)
CONVERTER(widen_bfloat16_lines, TR_BFLOAT16, TR_FLOAT32, widen_bfloat16_lanes)
CONVERTER(widen_int8_lines, TR_INT8, TR_FLOAT32, int8_lanes)

static void install_products(void) {
    tr_gemm_kernels = (tr_gemm_kernel_table){.tile_rows = PRODUCT_ROWS,
                                             .row_step = ROW_STEP,
                                             .tile_columns = PRODUCT_COLUMNS,
                                             .tile = multiply_tile,
                                             .fused_tile = multiply_tile,
                                             .half_to_float = widen_half_lines,
                                             .half_from_float = narrow_to_half_lines,
                                             .bfloat16_to_float = widen_bfloat16_lines,
                                             .int8_to_float = widen_int8_lines,
                                             .turn_halves = turn_half_lines,
                                             .turn_floats = turn_float_lines};
}
