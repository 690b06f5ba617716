/* Every routine that an instruction set installs, against the portable code: seeded counts, alignments and
 * values, in place and not, with guard bytes around the output. */
#include "models.h"
#include "unit.h"

#include "base/dtype.h"
#include "base/random.h"
#include "sim/isa/copy/bytes.h"
#include "sim/isa/vector/rows.h"
#include "sim/isa/vector/sort_keys.h"
#include "sim/isa/vector/span.h"
#include "sim/simd/simd.h"
#include "toprope/vector.h"

enum {
    MAX_COUNT = 1200,
    GUARD = 128,
    BYTES = MAX_COUNT * 4 + 2 * GUARD,
    TRIALS = 12
};

static tr_random seed = {7};
static _Alignas(float) uint8_t x[BYTES], y[BYTES], selector[BYTES], before[BYTES], got[BYTES], want[BYTES];

static uint64_t random_bits(tr_dtype dtype) {
    static const float awkward[] = {0,     0.5f,    0x1.fffffep-2f, 1,   2.5f,      2049,     65504,    65519,
                                    65520, 0x1p31f, 0x1p-25f,       257, 0x1p-130f, 0x1p127f, INFINITY, NAN};
    uint64_t bits = tr_random_next(&seed), kind = tr_random_below(&seed, 4);
    if (!tr_is_real(dtype) || kind == 0)
        return bits;
    float value = kind == 1 ? awkward[bits % TR_LENGTH(awkward)] : (float)tr_random_uniform(&seed, 0, 20);
    return tr_real_to_bits(bits >> 63 ? -value : value, dtype);
}

static void fill(uint8_t *elements, tr_dtype dtype, size_t count) {
    for (size_t i = 0; i < count; i++)
        tr_bits_store(elements, i, tr_dtype_bits(dtype), random_bits(dtype));
}

static tr_scalar random_scalar(tr_dtype dtype, bool as_bits) {
    uint64_t bits = random_bits(dtype) & UINT64_MAX >> (64 - tr_dtype_bits(dtype));
    if (tr_is_real(dtype) && !as_bits)
        return (tr_scalar){.real = tr_real_from_bits(bits, dtype)};
    return (tr_scalar){.integer = tr_integer_from_bits(bits, dtype)};
}

static void compute_into(uint8_t *buffer, tr_elements span, size_t offset, bool in_place,
                         tr_span_function *compute) {
    memcpy(buffer, before, BYTES);
    span.out = buffer + offset;
    if (in_place)
        span.x = memcpy(span.out, span.x, tr_dtype_bytes(span.dtype, span.count));
    compute(&span);
}

static void compute_one_by_one(const tr_elements *span) {
    for (size_t i = 0; i < span->count; i++) {
        tr_elements one = *span;
        one.x = tr_element_at(span->x, span->dtype, i), one.y = tr_element_at(span->y, span->dtype, i);
        one.out = tr_element_at(span->out, span->out_dtype, i), one.count = 1;
        tr_span_compute(&one);
    }
}

static void assert_same(const tr_elements *span, size_t offset, const char *set) {
    for (size_t i = 0; tr_is_real(span->out_dtype) && i < span->count; i++)
        if (isnan(tr_dtype_load(span->out_dtype, got + offset, i)) &&
            isnan(tr_dtype_load(span->out_dtype, want + offset, i)))
            tr_dtype_store(span->out_dtype, got + offset, i, 0),
                tr_dtype_store(span->out_dtype, want + offset, i, 0);
    for (size_t i = 0; i < BYTES; i++)
        if (got[i] != want[i])
            fail_msg("%s from %s to %s in mode %d with %s: byte %td of %zu elements is %02x, not %02x",
                     tr_instruction_table[span->opcode].name, tr_dtype_name(span->dtype),
                     tr_dtype_name(span->out_dtype), span->mode, set, (ptrdiff_t)(i - offset), span->count,
                     got[i], want[i]);
}

/* An approximation need not match the portable code, but must not depend on where an element lies. */
static void check_routine(const char *set, tr_elements span, tr_span_function *compute, bool approximates) {
    bool selects = span.opcode == TR_OP_SELECT, compares = span.opcode == TR_OP_COMPARE;
    for (int trial = 0; trial < TRIALS; trial++) {
        size_t offset = GUARD - tr_random_below(&seed, 8) * tr_dtype_bytes(span.out_dtype, 1);
        span.count = tr_random_below(&seed, trial % 3 ? 140 : MAX_COUNT);
        fill(x + 2, span.dtype, span.count), fill(y, span.dtype, span.count);
        fill(selector, TR_UINT8, span.count), fill(before + offset, span.out_dtype, span.count + 16);
        span.x = x + 2, span.y = (selects || compares) && trial & 2 ? NULL : y, span.selector = selector;
        span.scalar[0] = random_scalar(span.dtype, selects),
        span.scalar[1] = random_scalar(span.dtype, false);
        if (span.opcode == TR_OP_SHIFT_LEFT || span.opcode == TR_OP_SHIFT_RIGHT)
            span.scalar[0].integer = (int64_t)tr_random_below(&seed, tr_dtype_bits(span.dtype) + 3) - 1,
            span.mode = trial % 5 == 0;
        if (compares && span.y && trial & 1)
            memcpy(y, span.x, tr_dtype_bytes(span.dtype, span.count / 2));
        span.exact = trial & 4;
        bool in_place = trial & 1 && tr_dtype_bits(span.dtype) >= tr_dtype_bits(span.out_dtype) && !compares;
        assert_int_equal(tr_simd_choose(approximates ? set : "portable"), TR_OK);
        compute_into(want, span, offset, in_place, approximates ? compute_one_by_one : compute);
        assert_int_equal(tr_simd_choose(set), TR_OK);
        compute_into(got, span, offset, in_place, compute);
        assert_same(&span, offset, set);
    }
}

static void check_elementwise(const char *set, tr_opcode opcode, tr_dtype dtype) {
    tr_elements span = {.opcode = opcode, .dtype = dtype, .out_dtype = dtype};
    if (opcode == TR_OP_COMPARE) {
        span.out_dtype = TR_UINT8;
        for (span.mode = 0; span.mode <= TR_COMPARE_NE; span.mode++)
            check_routine(set, span, tr_span_compare, false);
        return;
    }
    bool approximates = dtype == TR_FLOAT32 && model_of(opcode) && model_of(opcode)->ulps > 0.5;
    check_routine(set, span, opcode == TR_OP_SELECT ? tr_span_select : tr_span_compute, approximates);
}

static void check_repeat(const char *set, tr_opcode opcode, tr_dtype dtype) {
    tr_elements span = {want,
                        x,
                        y,
                        .count = TR_REPEAT_BYTES / tr_dtype_bytes(dtype, 1),
                        .scalar = {random_scalar(dtype, false)},
                        opcode,
                        dtype,
                        dtype};
    fill(x, dtype, span.count), fill(y, dtype, span.count), fill(want, dtype, span.count);
    memcpy(got, want, BYTES);
    tr_span_compute(&span);
    tr_span_dispatch.repeat[opcode][dtype](got, x, y, span.scalar[0], dtype);
    assert_same(&span, 0, set);
}

UNIT_TEST(elementwise_slots_match_the_portable_code) {
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        assert_non_null(tr_span_dispatch.elementwise[TR_OP_ADD][TR_FLOAT32]);
        for (tr_opcode opcode = 0; opcode < TR_OPCODE_COUNT; opcode++)
            for (tr_dtype dtype = 0; dtype < TR_DTYPE_LIMIT; dtype++) {
                if (tr_span_dispatch.elementwise[opcode][dtype])
                    check_elementwise(tr_simd_name(set), opcode, dtype);
                for (int trial = 0; trial < TRIALS && tr_span_dispatch.repeat[opcode][dtype]; trial++)
                    check_repeat(tr_simd_name(set), opcode, dtype);
            }
    }
}

UNIT_TEST(cast_slots_match_the_portable_code) {
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        tr_elements span = {.opcode = TR_OP_CAST};
        for (span.dtype = 0; span.dtype < TR_DTYPE_LIMIT; span.dtype++)
            for (span.out_dtype = 0; span.out_dtype < TR_DTYPE_LIMIT; span.out_dtype++)
                for (span.mode = 0; span.mode < TR_ROUNDING_COUNT; span.mode++)
                    if (tr_span_dispatch.cast[span.dtype][span.out_dtype][span.mode])
                        check_routine(tr_simd_name(set), span, tr_span_cast, false);
    }
}

/* Random integers are nearly all too large for a float to hold, or for a narrower type. */
UNIT_TEST(casts_of_integers_near_each_limit_match_the_portable_code) {
    const tr_dtype targets[] = {TR_FLOAT32, TR_FLOAT16, TR_INT16, TR_INT8, TR_UINT8};
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        for (int trial = 0; trial < 4000; trial++) {
            tr_elements span = {.x = x,
                                .count = 1 + tr_random_below(&seed, 40),
                                .opcode = TR_OP_CAST,
                                .dtype = TR_INT32,
                                .out_dtype = targets[trial % TR_LENGTH(targets)],
                                .mode = (uint8_t)tr_random_below(&seed, TR_ROUNDING_COUNT)};
            uint64_t limit = UINT64_C(1) << tr_random_below(&seed, 27);
            for (size_t i = 0; i < span.count; i++)
                tr_bits_store(x, i, 32,
                              (trial & 1 ? limit : -limit) + tr_random_below(&seed, 8) -
                                  4 * (uint64_t)(trial % 3));
            compute_into(want, span, GUARD, false, tr_span_cast_portably);
            compute_into(got, span, GUARD, false, tr_span_cast);
            assert_same(&span, GUARD, tr_simd_name(set));
        }
    }
}

/* The vector code takes over only where all lanes are ordinary, which random values seldom are. */
UNIT_TEST(estimates_match_the_portable_code_in_every_interval) {
    const tr_opcode estimates[] = {TR_OP_RECIPROCAL, TR_OP_RSQRT};
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        for (uint32_t top = 0; top < 512; top++) {
            for (uint32_t i = 0; i < 512; i++)
                tr_bits_store(x, i, 32, top << 23 | i << 14 | (i & 1 ? 0x3fff : 0));
            for (size_t i = 0; i < TR_LENGTH(estimates); i++) {
                tr_elements span = {.x = x, .count = 512, .opcode = estimates[i]};
                compute_into(want, span, GUARD, false, tr_span_compute_portably);
                compute_into(got, span, GUARD, false, tr_span_compute);
                assert_same(&span, GUARD, tr_simd_name(set));
            }
        }
    }
}

static void saturate_a_copy(const tr_elements *span) {
    memmove(span->out, span->x, tr_dtype_bytes(span->dtype, span->count));
    tr_span_saturate(span->out, span->dtype, span->count);
}

UNIT_TEST(saturation_matches_the_portable_code) {
    for (size_t set = 1; set < tr_simd_count(); set++)
        for (tr_dtype dtype = 0; dtype < TR_DTYPE_LIMIT; dtype++) {
            if (!tr_is_real(dtype))
                continue;
            check_routine(tr_simd_name(set),
                          (tr_elements){.opcode = TR_OP_CAST, .dtype = dtype, .out_dtype = dtype},
                          saturate_a_copy, false);
        }
}

UNIT_TEST(reduction_steps_match_the_portable_code) {
    static float values[MAX_COUNT];
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        for (int trial = 0; trial < 400; trial++) {
            tr_dtype dtype = trial & 1 ? TR_FLOAT16 : TR_FLOAT32;
            size_t count = 1 + tr_random_below(&seed, 200);
            fill(x, dtype, count);
            tr_span_convert(values, TR_FLOAT32, x, dtype, count);
            for (size_t i = 0; trial & 6 && i < count; i++) /* most trials have ties and no NaN */
                values[i] = fabsf(values[i]) < 9 ? rintf(values[i]) : -0.0f;
            for (tr_reduction_kind kind = TR_REDUCE_MAX; kind <= TR_REDUCE_MIN; kind++)
                assert_int_equal(tr_span_find_extreme(values, count, kind),
                                 tr_span_find_extreme_portably(values, count, kind));
            assert_int_equal(tr_span_farthest_offset(x, count, (uint32_t)trial << 24),
                             tr_span_farthest_offset_portably(x, count, (uint32_t)trial << 24));
            memcpy(got, before, BYTES), memcpy(want, before, BYTES);
            tr_span_add_neighbours((float *)(got + GUARD), values, count / 2, dtype);
            tr_span_add_neighbours_portably((float *)(want + GUARD), values, count / 2, dtype);
            assert_same(&(tr_elements){.opcode = TR_OP_ADD, .count = count / 2}, GUARD, tr_simd_name(set));
            tr_reduction_kind kind = trial & 8 ? TR_REDUCE_MAX : TR_REDUCE_MIN;
            tr_span_dispatch.extreme_neighbours((float *)(got + GUARD), values, count / 2, kind);
            for (size_t i = 0; i + 1 < count; i += 2)
                memcpy(want + GUARD + i / 2 * sizeof(float),
                       values + i + tr_span_find_extreme_portably(values + i, 2, kind), sizeof(float));
            assert_memory_equal(got, want, BYTES);
        }
    }
}

UNIT_TEST(sorts_match_the_portable_code) {
    static float pairs[2 * 1024];
    static uint64_t keys[1024], right_keys[1024];
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        for (int trial = 0; trial < 600; trial++) {
            size_t count = 1 + tr_random_below(&seed, trial % 3 ? 80 : 1024), room = tr_keys_room(count);
            fill((uint8_t *)pairs, TR_FLOAT32, 2 * count);
            for (size_t i = 0; trial & 1 && i < count; i++) /* these fall, with ties */
                pairs[2 * i] = 1 + 0x1p-23f * (float)((count - i) & ~(size_t)1);
            if (trial % 4 == 1)
                pairs[2 * tr_random_below(&seed, count)] = 2;
            assert_int_equal(tr_keys_make(keys, (uint8_t *)pairs, count, 7),
                             tr_keys_make_portably(right_keys, (uint8_t *)pairs, count, 7));
            tr_keys_pad(keys, count, room), tr_keys_pad(right_keys, count, room);
            size_t run = TR_MIN(room, (size_t)TR_LEAST_KEYS << trial % 5);
            tr_keys_sort(keys, room, 1, run), tr_keys_sort_portably(right_keys, room, 1, run);
            assert_memory_equal(keys, right_keys, room * sizeof *keys);
            tr_keys_sort(keys, room, run, room), tr_keys_sort_portably(right_keys, room, 1, room);
            assert_memory_equal(keys, right_keys, room * sizeof *keys);
        }
    }
}

UNIT_TEST(copies_move_exactly_their_bytes) {
    fill(x, TR_UINT8, BYTES);
    for (size_t set = 0; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        for (int trial = 0; trial < 600; trial++) {
            size_t bytes = tr_random_below(&seed, trial % 3 ? 300 : MAX_COUNT * 4);
            size_t from = tr_random_below(&seed, GUARD), to = tr_random_below(&seed, GUARD);
            memcpy(got, before, BYTES), memcpy(want, before, BYTES), memcpy(want + to, x + from, bytes);
            (trial & 1 ? tr_isa_bytes.load : tr_isa_bytes.stream)(got + to, x + from, bytes);
            tr_isa_bytes.fence();
            assert_memory_equal(got, want, BYTES);
        }
    }
}

UNIT_TEST(a_set_is_chosen_by_name) {
    assert_int_equal(tr_simd_choose("Portable"), TR_OK);
    assert_string_equal(tr_simd_current(), "portable");
    assert_null(tr_span_dispatch.elementwise[TR_OP_ADD][TR_FLOAT32]);
    assert_int_equal(tr_simd_choose("mmx"), TR_BAD_INPUT);
    assert_contains(tr_error_message(), tr_simd_name(tr_simd_count() - 1));
}

int main(void) {
    print_message("The best instruction set here is %s\n", tr_simd_name(tr_simd_count() - 1));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_slots_match_the_portable_code),
        cmocka_unit_test(cast_slots_match_the_portable_code),
        cmocka_unit_test(casts_of_integers_near_each_limit_match_the_portable_code),
        cmocka_unit_test(saturation_matches_the_portable_code),
        cmocka_unit_test(estimates_match_the_portable_code_in_every_interval),
        cmocka_unit_test(reduction_steps_match_the_portable_code),
        cmocka_unit_test(sorts_match_the_portable_code),
        cmocka_unit_test(copies_move_exactly_their_bytes),
        cmocka_unit_test(a_set_is_chosen_by_name)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
