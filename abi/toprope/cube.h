/* Parameters of the instructions in instructions/cube.def. Operand 0 is always the destination. */
#pragma once

#include "toprope/float16.h"
#include "toprope/matrix.h"

/* What happens to a sum on its way out of L0C, in this order, before it is rounded to its type. */
typedef struct tr_fixpipe_steps {
    bool relu;
    bool scales;            /* by `scale`, or column by column if there is a `scales_operand` */
    uint8_t scales_operand; /* a uint64_t like `scale` for each column; 0 for none */
    uint8_t atomic;         /* tr_atomic, for a destination in GM */
    uint64_t scale;
} tr_fixpipe_steps;

/* A scale's low word is a float, of which the chip keeps 10 bits of fraction. */
TR_INLINE float tr_fixpipe_factor(uint64_t scale) {
    return tr_float_from_bits((uint32_t)scale & 0xffffe000u);
}

/* Bits 37 to 45, signed: added to results of 8 bits. */
TR_INLINE int tr_fixpipe_offset(uint64_t scale) {
    return (int)((scale >> 37 & 0x1ffu) ^ 0x100u) - 0x100;
}

/* Copies matrices from operand 1, changing their layout and type. */
typedef struct tr_move_parameters {
    uint32_t matrices, lines, length;
    uint64_t to_matrix_stride, from_matrix_stride; /* in elements */
    tr_matrix_layout to, from;
    bool zero_fills; /* the rest of each line's last run */
    tr_fixpipe_steps steps;
} tr_move_parameters;

/* Copies whole fractals from operand 1. One repeat is a single fractal or, with `whole_squares`, the one to
 * four fractals that make a square. */
typedef struct tr_load_parameters {
    uint32_t first, repeats;                /* in repeats */
    int32_t source_stride;                  /* in repeats */
    uint32_t repeat_stride, fractal_stride; /* in the destination, in fractals */
    bool transposes, whole_squares;
} tr_load_parameters;

typedef struct tr_window_axis {
    uint32_t size, before, after; /* of the image, and its padding */
    uint32_t taps, stride, dilation;
} tr_window_axis;

/* Image to column. Operand 1 is an image [C1][H][W][C0]. It stands for a matrix with a row for each place of
 * the filter and the columns [C1][filter H][filter W][C0], of which a rectangle is written. */
typedef struct tr_unfold_parameters {
    tr_window_axis height, width;
    uint32_t channels;
    uint32_t first_row, rows, first_column, columns;
    bool transposes; /* the lines of `to` are the columns */
    tr_matrix_layout to;
    uint64_t pad_value; /* one element's bits */
} tr_unfold_parameters;

/* In bytes. */
typedef struct tr_fill_parameters {
    uint32_t repeats;
    uint64_t bytes, gap;
    uint64_t value; /* one element's bits */
} tr_fill_parameters;

/* The bits of TR_REGISTER_HF32, too. */
typedef enum tr_hf32 {
    TR_HF32_ON = 1 << 0, /* float32 factors lose the low 12 bits of their fraction */
    TR_HF32_TIES_AWAY = 1 << 1
} tr_hf32;

TR_INLINE float tr_round_to_hf32(float value, unsigned hf32) {
    uint32_t bits = tr_float_bits(value);
    if (value != value)
        return value;
    return tr_float_from_bits((bits + 0x7ffu + (hf32 & TR_HF32_TIES_AWAY ? 1u : bits >> 12 & 1u)) & ~0xfffu);
}

/* How the chip would cut up a product of the Matmul object. It changes the cost and never the values. */
typedef struct tr_product_blocking {
    uint32_t m, n, k;              /* of one Mmad */
    uint32_t a_fetches, b_fetches; /* times that each factor is copied to L1: 0 if it is there already */
    uint32_t a_depth, b_depth;     /* blocks of each that are fetched at once */
    uint32_t share_m, share_n;     /* of the core's whole share, of which the product may be one tile */
    bool goes_across;              /* the next tile lies beside the last, and not below it */
    bool waits_for_l0;             /* L0A or L0B has one buffer, so loading and multiplying take turns */
} tr_product_blocking;

/* C[m, n] = A[m, k] B[k, n], added to C or to a row of biases. The operands are C, A and B. */
typedef struct tr_product_parameters {
    uint32_t m, n, k;
    tr_matrix_layout c, a, b;
    bool a_transposed, b_transposed; /* its lines are its columns */
    bool accumulates;
    uint8_t bias_operand; /* 0 for none */
    uint8_t hf32;         /* tr_hf32 */
    tr_fixpipe_steps steps;
    tr_product_blocking blocking;
} tr_product_parameters;

/* The `mode` of a Matmul object's records. */
typedef enum tr_matmul_mode {
    TR_MATMUL_OWN_CUBE,
    /* A vector core asks its block's cube core. Its own pipe M, otherwise unused, stands for that core. */
    TR_MATMUL_REMOTE_CUBE
} tr_matmul_mode;
