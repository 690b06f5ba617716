/* Holds every maths function to its error bound, on every half and on a sweep of floats, on each instruction
 * set. `simd_accuracy_test STEP [NAME]` sweeps every STEPth float and prints the largest errors. */
#include "models.h"
#include "unit.h"

#include "base/dtype.h"
#include "base/random.h"
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/span.h"
#include "sim/simd/simd.h"

#include <stdio.h>

enum {
    BATCH = 4096,
    MAX_SETS = 4
};

static uint32_t sweep_step = 20011;
static bool prints_errors;
static const char *only_name;

/* Where functions change regime, overflow or are not defined. Both signs of each are tried. */
static const float landmarks[] = {
    0,       0x1p-149f, 0x1p-126f,       0x1p-12f, 0.5f,   0.875f,   1,      1.5f, 2.5f,    4,       10,
    87,      88.3f,     88.72f,          88.7229f, 89.41f, 89.4161f, 103.9f, 104,  0x1p23f, 0x1p60f, 0x1p61f,
    0x1p64f, 0x1p127f,  0x1.fffffep127f, INFINITY, NAN};

typedef struct sweep {
    const model *function;
    tr_dtype dtype;
    tr_random random;
    double worst[MAX_SETS];
} sweep;

static double random_operand(sweep *run) {
    uint32_t bits;
    double value = tr_random_uniform(&run->random, -8, 8);
    tr_dtype_store(run->dtype, &bits, 0, tr_random_below(&run->random, 4) ? value : rint(value));
    return tr_dtype_load(run->dtype, &bits, 0);
}

/* `swept` is the argument that goes through all its values: the gate of a gated activation, or else x. */
static void check_batch(sweep *run, void *swept, size_t count) {
    static uint32_t other[BATCH], out[BATCH];
    tr_opcode opcode = run->function->opcode;
    bool two_tensors = tr_element_traits(&tr_instruction_table[opcode]) & TR_READS_XY;
    bool gated = opcode == TR_OP_GEGLU || opcode == TR_OP_SWIGLU;
    for (size_t i = 0; i < count; i++) /* the chip has no signalling NaN, which powf treats apart */
        if (isnan(tr_dtype_load(run->dtype, swept, i)))
            tr_dtype_store(run->dtype, swept, i, NAN);
    for (size_t i = 0; two_tensors && i < count; i++)
        tr_dtype_store(run->dtype, other, i, random_operand(run));
    float scalar = opcode == TR_OP_SWISH || opcode == TR_OP_SWIGLU ? 1.25f : (float)random_operand(run);
    tr_elements span = {.out = out,
                        .x = gated ? other : swept,
                        .y = gated ? swept : other,
                        .count = count,
                        .scalar = {{.real = scalar}},
                        .opcode = opcode,
                        .dtype = run->dtype,
                        .out_dtype = run->dtype,
                        .mode = MODEL_TAYLOR_ORDER};
    for (size_t set = 0; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        tr_span_compute(&span);
        for (size_t i = 0; i < count; i++) {
            double x = tr_dtype_load(run->dtype, span.x, i), got = tr_dtype_load(run->dtype, out, i);
            double y = two_tensors ? tr_dtype_load(run->dtype, span.y, i) : scalar;
            double error = model_error(run->function, run->dtype, got, x, y);
            run->worst[set] = fmax(run->worst[set], error);
            if (!prints_errors && error > model_bound(run->function, run->dtype))
                fail_msg("%s(%.9g, %.9g) in %s with %s is %.9g, not %.9g: %.3f ULP",
                         tr_instruction_table[opcode].name, x, y, tr_dtype_name(run->dtype),
                         tr_simd_name(set), got, model_value(run->function, x, y), error);
        }
    }
}

static bool is_within_bound(const sweep *run) {
    double bound = model_bound(run->function, run->dtype), worst = 0;
    for (size_t set = 0; set < tr_simd_count(); set++) {
        worst = fmax(worst, run->worst[set]);
        if (prints_errors)
            printf("%-13s %s %-8s %.3f ULP, bound %.3f\n", tr_instruction_table[run->function->opcode].name,
                   tr_dtype_name(run->dtype), tr_simd_name(set), run->worst[set], bound);
    }
    return worst <= bound;
}

static bool is_left_out(const model *function) {
    return only_name && strcmp(only_name, tr_instruction_table[function->opcode].name) != 0;
}

UNIT_TEST(every_half_is_within_its_bound) {
    bool passes = true;
    for (const model *function = models; function < models + model_count; function++) {
        if (is_left_out(function))
            continue;
        sweep run = {function, TR_FLOAT16, .random = {1}};
        uint16_t x[BATCH];
        for (uint32_t first = 0; first < 1 << 16; first += BATCH) {
            for (uint32_t i = 0; i < BATCH; i++)
                x[i] = (uint16_t)(first + i);
            check_batch(&run, x, BATCH);
        }
        passes &= is_within_bound(&run);
    }
    assert_true(passes);
}

UNIT_TEST(swept_floats_are_within_their_bound) {
    bool passes = true;
    for (const model *function = models; function < models + model_count; function++) {
        if (is_left_out(function))
            continue;
        sweep run = {function, TR_FLOAT32, .random = {2}};
        uint32_t x[BATCH];
        size_t count = 0;
        for (size_t i = 0; i < TR_LENGTH(landmarks); i++)
            for (uint32_t near = -2u; near != 3; near++, count += 2) {
                x[count] = tr_float_bits(landmarks[i]) + near;
                x[count + 1] = x[count] ^ 0x80000000u;
            }
        for (uint64_t bits = 0; bits <= UINT32_MAX; bits += sweep_step) {
            x[count++] = (uint32_t)bits;
            if (count == BATCH || bits + sweep_step > UINT32_MAX)
                check_batch(&run, x, count), count = 0;
        }
        passes &= is_within_bound(&run);
    }
    assert_true(passes);
}

int main(int argc, char **argv) {
    prints_errors = argc > 1;
    only_name = argc > 2 ? argv[2] : NULL;
    if (prints_errors)
        sweep_step = (uint32_t)TR_MAX(strtol(argv[1], NULL, 10), 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_half_is_within_its_bound),
                                       cmocka_unit_test(swept_floats_are_within_their_bound)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
