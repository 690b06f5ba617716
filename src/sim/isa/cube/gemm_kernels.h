/* The inner loops of every matrix product. They start portable, and src/simd overwrites them by CPU feature.
 */
#pragma once

#include "toprope/types.h"

TR_BEGIN_C

enum {
    TR_GEMM_BLOCK_ROWS = 264,    /* a multiple of every tile_rows */
    TR_GEMM_BLOCK_COLUMNS = 384, /* a multiple of every tile_columns */
    TR_GEMM_MAX_TILE_COLUMNS = 64,
    TR_GEMM_RUN = 16, /* the floats in a line of L0C's fractals; tile_columns divides it, or is a multiple */
    /* At most 256, so that a block's sum of 8-bit products is exact in a float. */
    TR_GEMM_BLOCK_DEPTH = 256,
    /* Floats between rows. The extra cache line keeps a tile's rows in different cache sets. */
    TR_GEMM_A_STRIDE = TR_GEMM_BLOCK_DEPTH + 16,
    TR_GEMM_C_STRIDE = TR_GEMM_BLOCK_COLUMNS + 16
};

/* Where a tile's floats go: that of row i and column j to first + i * row_bytes + j / 16 * run_bytes + j % 16
 * * 4.
 */
typedef struct tr_gemm_target {
    uint8_t *first;
    size_t row_bytes, run_bytes;
} tr_gemm_target;

__attribute__((always_inline)) static inline uint8_t *tr_gemm_target_at(const tr_gemm_target *target,
                                                                        size_t row, size_t column) {
    return target->first + row * target->row_bytes + column / TR_GEMM_RUN * target->run_bytes +
           column % TR_GEMM_RUN * sizeof(float);
}

/* Each sum starts as start[i * TR_GEMM_C_STRIDE + j], or as 0 if that is NULL. For p = 0 .. depth - 1 in that
 * order it gains a[i * TR_GEMM_A_STRIDE + p] * b[p * tile_columns + j]. `b` is aligned to a row of the tile,
 * or to 64 bytes if that is less. `rows` is a multiple of row_step, up to tile_rows. */
typedef void tr_gemm_tile(size_t rows, size_t depth, const float *a, const float *b, const float *start,
                          const tr_gemm_target *target);

/* Converts `lines` runs of `length` elements, which may be unaligned. Strides are in elements. */
typedef void tr_gemm_convert(void *to, size_t to_stride, const void *from, size_t from_stride, size_t lines,
                             size_t length);

/* Transposes TR_GEMM_RUN lines of `length` elements, a multiple of TR_GEMM_RUN, into floats. */
typedef void tr_gemm_turn(float *to, size_t to_stride, const void *from, size_t from_stride, size_t length);

typedef struct tr_gemm_kernel_table {
    uint32_t tile_rows, row_step, tile_columns;
    tr_gemm_tile *tile;       /* for factors whose products are exact, so that fusing changes nothing */
    tr_gemm_tile *fused_tile; /* for float32 factors: must round once for each multiply-add */
    tr_gemm_convert *half_to_float, *half_from_float, *bfloat16_to_float, *int8_to_float;
    tr_gemm_turn *turn_halves, *turn_floats;
} tr_gemm_kernel_table;

extern tr_gemm_kernel_table tr_gemm_kernels;

TR_END_C
