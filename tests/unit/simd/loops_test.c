/* A generated loop must give the bits of the instruction's own routine, for as far as it goes. */
#include "base/alloc.h"
#include "base/dtype.h"
#include "base/random.h"
#include "sim/isa/vector/rows.h"
#include "sim/simd/loops/loop.h"
#include "sim/simd/simd.h"
#include "toprope/elements/elementwise.h"
#include "unit.h"

#include <math.h>
#include <string.h>

enum {
    COUNT = 700,
    WIDEST_VECTOR = 16,
    ROOM = COUNT * sizeof(float),
    UNWRITTEN = 0xa5
};

typedef struct trial {
    tr_elements span;
    unsigned traits;
    const tr_loop *loop;
    tr_loop_frame frame;
    uint8_t x[ROOM], y[ROOM], z[ROOM], out[ROOM], want[ROOM];
} trial;

static const float awkward[] = {
    0,           -0.0f, INFINITY, -INFINITY, NAN,  0x1p-149f, 0x1.fffffcp-127f, 0x1p-126f, 0x1p126f,
    -0x1.fp127f, 87,    -87,      86.99f,    -104, 65520,     0x1.01p0f,        0x1.03p0f, 0x1.002p0f};

static tr_term add_array(trial *self, tr_draft *draft, const void *elements, tr_dtype dtype) {
    tr_term array = tr_draft_array(draft, tr_dtype_bits(dtype) / 8);
    self->frame.arrays[array.index] = elements;
    return array;
}

/* False if the instruction has no steps. */
static bool generate(trial *self) {
    tr_draft draft = {0};
    tr_terms in = {.scalar = tr_draft_constant(&draft, tr_float_bits(self->span.scalar[0].real))};
    if (self->traits & TR_SOURCE_COUNT)
        in.x = add_array(self, &draft, self->x, self->span.dtype);
    if (self->traits & TR_READS_XY)
        in.y = add_array(self, &draft, self->y, self->span.dtype);
    if (self->traits & TR_READS_Z)
        in.z = add_array(self, &draft, self->z, self->span.out_dtype);
    tr_term result = tr_draft_instruction(&draft, &self->span, false, in);
    tr_draft_store(&draft, result, add_array(self, &draft, self->out, self->span.out_dtype));
    if (!tr_loop_suits(&draft.recipe))
        return false;
    self->loop = tr_loop_for(&draft.recipe);
    assert_non_null(self->loop);
    assert_ptr_equal(self->loop, tr_loop_for(&draft.recipe));
    memcpy(self->frame.constants, draft.constants, sizeof draft.constants);
    return true;
}

static void put(uint8_t *elements, tr_dtype dtype, size_t index, float value) {
    tr_bits_store(elements, index, tr_dtype_bits(dtype), tr_real_to_bits(value, dtype));
}

static void fill(uint8_t *elements, tr_dtype dtype, tr_random *random) {
    for (size_t i = 0; i < COUNT; i++)
        put(elements, dtype, i, (float)tr_random_uniform(random, -80, 80) / (float)(1 << i % 12));
}

/* Gives the number of elements that the loop did. */
static size_t compare(trial *self, size_t count) {
    tr_elements span = self->span;
    span.x = self->x, span.y = self->y, span.out = memcpy(self->want, self->z, ROOM), span.count = count;
    (span.opcode == TR_OP_CAST ? tr_span_cast : tr_span_compute)(&span);
    memset(self->out, UNWRITTEN, ROOM);
    self->frame.count = count;
    size_t done = self->loop->run(&self->frame);
    assert_in_range(done, 0, count);
    unsigned bits = tr_dtype_bits(span.out_dtype);
    for (size_t i = 0; i < done; i++) {
        uint32_t got = (uint32_t)tr_bits_load(self->out, i, bits),
                 want = (uint32_t)tr_bits_load(self->want, i, bits);
        if (got != want && !(isnan(tr_real_from_bits(got, span.out_dtype)) &&
                             isnan(tr_real_from_bits(want, span.out_dtype))))
            fail_msg("%s, %s to %s: element %zu is %#x, not %#x", tr_simd_current(),
                     tr_instruction_table[span.opcode].name, tr_dtype_name(span.out_dtype), i, got, want);
    }
    for (size_t i = done * bits / 8; i < ROOM; i++)
        assert_int_equal(self->out[i], UNWRITTEN);
    return done;
}

/* An awkward value may end the loop, but no sooner than the vectors that are in flight with it. */
static void try_values(trial *self, tr_random *random) {
    for (size_t i = 0; i < 3 * TR_LENGTH(awkward); i++) {
        size_t count = tr_random_below(random, COUNT + 1), at = tr_random_below(random, COUNT);
        fill(self->x, self->span.dtype, random);
        fill(self->y, self->span.dtype, random);
        fill(self->z, self->span.out_dtype, random);
        assert_true(compare(self, count) + WIDEST_VECTOR > count);
        if (i % 3 != 1)
            put(self->x, self->span.dtype, at, awkward[i / 3]);
        if (i % 3 != 0)
            put(self->y, self->span.dtype, at, -awkward[i / 3]);
        assert_true(compare(self, COUNT) + 10 * WIDEST_VECTOR > at);
    }
}

/* Gives 1 if it has a loop. */
static unsigned try_instruction(tr_elements span, unsigned traits, tr_random *random) {
    TR_AUTO_FREE trial *self = tr_alloc(1, sizeof *self);
    self->span = span;
    self->traits = traits;
    if (!generate(self))
        return 0;
    try_values(self, random);
    return 1;
}

static const tr_dtype reals[] = {TR_FLOAT32, TR_FLOAT16, TR_BFLOAT16};

UNIT_TEST(elementwise_rows_keep_their_bits) {
    static const float scalars[] = {-1.5f, 0, -0.0f};
    tr_random random = {1};
    for (size_t set = 0; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        unsigned loops = 0;
        for (tr_opcode opcode = 0; opcode < TR_OPCODE_COUNT; opcode++) {
            const tr_instruction_row *row = &tr_instruction_table[opcode];
            for (unsigned i = 0; row->form == &tr_form_elementwise && i < 9; i++)
                loops += try_instruction((tr_elements){.scalar = {{scalars[i % 3]}},
                                                       .opcode = opcode,
                                                       .dtype = reals[i / 3],
                                                       .out_dtype = reals[i / 3],
                                                       .exact = i % 3 == 1},
                                         tr_element_traits(row), &random);
        }
        assert_true(set ? loops > 100 : loops == 0);
    }
}

UNIT_TEST(casts_keep_their_bits) {
    tr_random random = {2};
    for (size_t set = 1; set < tr_simd_count(); set++) {
        assert_int_equal(tr_simd_choose(tr_simd_name(set)), TR_OK);
        unsigned loops = 0;
        for (unsigned i = 0; i < 9 * TR_ROUNDING_COUNT; i++)
            loops += try_instruction((tr_elements){.opcode = TR_OP_CAST,
                                                   .dtype = reals[i % 3],
                                                   .out_dtype = reals[i / 3 % 3],
                                                   .mode = (uint8_t)(i / 9)},
                                     TR_READS_X, &random);
        assert_int_equal(loops, 2 * TR_ROUNDING_COUNT + 4);
    }
}

UNIT_TEST(a_recipe_that_outgrows_its_room_is_refused) {
    assert_int_equal(tr_simd_choose(tr_simd_name(tr_simd_count() - 1)), TR_OK);
    tr_draft draft = {0};
    for (int i = 0; i <= TR_RECIPE_ARRAYS; i++) {
        assert_false(draft.recipe.is_spoiled);
        tr_draft_store(&draft, tr_draft_constant(&draft, 0), tr_draft_array(&draft, sizeof(float)));
    }
    assert_false(tr_loop_suits(&draft.recipe));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elementwise_rows_keep_their_bits),
        cmocka_unit_test(casts_keep_their_bits),
        cmocka_unit_test(a_recipe_that_outgrows_its_room_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
