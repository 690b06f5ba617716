/* The inner loops of matrix products, on each instruction set, against plain loops. */
#include "unit.h"

#include "base/alloc.h"
#include "base/dtype.h"
#include "base/random.h"
#include "sim/isa/cube/gemm_kernels.h"
#include "sim/simd/simd.h"

#include <math.h>

enum {
    ROWS = 16, /* more than any tile has */
    SUMS = ROWS * TR_GEMM_C_STRIDE,
    LINES = 3,
    STRIDE = 71
};

static tr_random seed = {11};

static void fill(void *elements, tr_dtype dtype, size_t count) {
    for (size_t i = 0; i < count; i++)
        tr_dtype_store(dtype, elements, i, tr_random_uniform(&seed, -100, 100));
}

UNIT_TEST(a_tile_is_a_chain_of_fused_multiply_adds) {
    static _Alignas(64) float a[ROWS * TR_GEMM_A_STRIDE], b[TR_GEMM_BLOCK_DEPTH * TR_GEMM_MAX_TILE_COLUMNS];
    static _Alignas(64) float got[SUMS], want[SUMS];
    const size_t depths[] = {1, 7, TR_GEMM_BLOCK_DEPTH};
    fill(a, TR_FLOAT32, TR_LENGTH(a)), fill(b, TR_FLOAT32, TR_LENGTH(b)), fill(got, TR_FLOAT32, SUMS);
    for (size_t set = 0; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        size_t columns = tr_gemm_kernels.tile_columns;
        for (const size_t *depth = depths; depth < depths + TR_LENGTH(depths); depth++) {
            memcpy(want, got, sizeof want);
            size_t rows = (size_t)(depth - depths) * tr_gemm_kernels.row_step % tr_gemm_kernels.tile_rows +
                          tr_gemm_kernels.row_step;
            for (size_t i = 0; i < rows; i++)
                for (size_t j = 0; j < columns; j++)
                    for (size_t p = 0; p < *depth; p++)
                        want[i * TR_GEMM_C_STRIDE + j] = fmaf(a[i * TR_GEMM_A_STRIDE + p], b[p * columns + j],
                                                              want[i * TR_GEMM_C_STRIDE + j]);
            tr_gemm_target target = {(uint8_t *)got, TR_GEMM_C_STRIDE * sizeof *got,
                                     TR_GEMM_RUN * sizeof *got};
            tr_gemm_kernels.fused_tile(rows, *depth, a, b, got, &target);
            assert_memory_equal(got, want, sizeof want);
        }
    }
}

static void check_converter(tr_gemm_convert *convert, tr_dtype from, tr_dtype to) {
    float source[LINES * STRIDE], got[LINES * (STRIDE + 1)], want[LINES * (STRIDE + 1)];
    for (size_t length = 0; length < STRIDE; length++) {
        fill(source, from, TR_LENGTH(source)), fill(got, TR_FLOAT32, TR_LENGTH(got));
        memcpy(want, got, sizeof want);
        for (size_t line = 0; line < LINES; line++)
            for (size_t i = 0; i < length; i++)
                tr_dtype_store(to, want, line * (STRIDE + 1) + i,
                               tr_dtype_load(from, source, line * STRIDE + i));
        convert(got, STRIDE + 1, source, STRIDE, LINES, length);
        assert_memory_equal(got, want, sizeof want);
    }
}

static void check_turner(tr_gemm_turn *turn, tr_dtype from) {
    enum {
        LENGTH = 2 * TR_GEMM_RUN,
        TO_STRIDE = TR_GEMM_RUN + 1
    };

    float source[TR_GEMM_RUN * STRIDE], got[LENGTH * TO_STRIDE] = {0}, want[LENGTH * TO_STRIDE] = {0};
    fill(source, from, TR_LENGTH(source));
    for (size_t line = 0; line < TR_GEMM_RUN; line++)
        for (size_t i = 0; i < LENGTH; i++)
            want[i * TO_STRIDE + line] = (float)tr_dtype_load(from, source, line * STRIDE + i);
    turn(got, TO_STRIDE, source, STRIDE, LENGTH);
    assert_memory_equal(got, want, sizeof want);
}

UNIT_TEST(converters_write_their_lines_and_no_more) {
    for (size_t set = 0; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        check_converter(tr_gemm_kernels.half_to_float, TR_FLOAT16, TR_FLOAT32);
        check_converter(tr_gemm_kernels.half_from_float, TR_FLOAT32, TR_FLOAT16);
        check_converter(tr_gemm_kernels.bfloat16_to_float, TR_BFLOAT16, TR_FLOAT32);
        check_converter(tr_gemm_kernels.int8_to_float, TR_INT8, TR_FLOAT32);
        check_turner(tr_gemm_kernels.turn_halves, TR_FLOAT16);
        check_turner(tr_gemm_kernels.turn_floats, TR_FLOAT32);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tile_is_a_chain_of_fused_multiply_adds),
                                       cmocka_unit_test(converters_write_their_lines_and_no_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
