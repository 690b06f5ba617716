/* The steps of each instruction that has some. They follow kernels/, but a guard takes the place of the
 * special cases there. */
#include "sim/simd/loops/recipe.h"

#include "base/alloc.h"
#include "sim/simd/constants.h"
#include "toprope/elements/bits.h"

#include <math.h>

#define SIGN_BIT 0x80000000u
#define NO_TERM ((tr_term){TR_TERM_NONE})
#define STEP(kind, ...) add_step(draft, (tr_recipe_step){TR_STEP_##kind, {__VA_ARGS__}})
#define WORD(bits) tr_draft_constant(draft, bits)
#define REAL(value) WORD(tr_float_bits(value))
#define DISTANCE(bits) ((tr_term){TR_TERM_DISTANCE, bits})

static tr_term take_next(tr_draft *draft, tr_term_kind kind, uint8_t *count, unsigned limit) {
    draft->recipe.is_spoiled |= *count == limit;
    *count += *count < limit;
    return (tr_term){(uint8_t)kind, (uint8_t)(*count - 1)};
}

tr_term tr_draft_array(tr_draft *draft, unsigned width) {
    tr_term array = take_next(draft, TR_TERM_ARRAY, &draft->recipe.array_count, TR_RECIPE_ARRAYS);
    draft->recipe.width[array.index] = (uint8_t)width;
    return array;
}

tr_term tr_draft_constant(tr_draft *draft, uint32_t bits) {
    tr_term constant = take_next(draft, TR_TERM_CONSTANT, &draft->recipe.constant_count, TR_RECIPE_CONSTANTS);
    draft->constants[constant.index] = bits;
    return constant;
}

static tr_term add_step(tr_draft *draft, tr_recipe_step step) {
    tr_term result = take_next(draft, TR_TERM_RESULT, &draft->recipe.step_count, TR_RECIPE_STEPS);
    draft->recipe.steps[result.index] = step;
    return result;
}

void tr_draft_store(tr_draft *draft, tr_term value, tr_term array) {
    STEP(STORE, value, array);
}

/* Doubling a float's bits drops its sign, and taking `low` off then wraps what was below it to the top. */
static void guard(tr_draft *draft, tr_term x, range ordinary) {
    uint32_t low = 2 * tr_float_bits(ordinary.low), high = 2 * tr_float_bits(ordinary.high);
    tr_term doubled = STEP(ADD_WORDS, x, x);
    if (low)
        doubled = STEP(ADD_WORDS, doubled, WORD(-low));
    STEP(GUARD, doubled, WORD(high - low - 1));
}

static void guard_against_nan(tr_draft *draft, tr_term x) {
    tr_term doubled = STEP(ADD_WORDS, x, x);
    STEP(GUARD, doubled, WORD(2 * tr_float_bits(INFINITY)));
}

static tr_term exponential(tr_draft *draft, tr_term x) {
    guard(draft, x, EXP_RANGE);
    tr_term shifter = REAL(ROUNDING_SHIFTER);
    tr_term shifted = STEP(MUL_ADD, x, REAL(LOG2_E), shifter), n = STEP(SUB, shifted, shifter);
    tr_term r = STEP(MUL_ADD, n, REAL(-LN_2), x);
    r = STEP(MUL_ADD, n, REAL(-LN_2_REST), r);
    tr_term scale = STEP(SHIFT_LEFT, shifted, DISTANCE(MANTISSA_BITS)), p = REAL(exp_slope_coefficients[0]);
    for (size_t i = 1; i < TR_LENGTH(exp_slope_coefficients); i++)
        p = STEP(MUL_ADD, p, r, REAL(exp_slope_coefficients[i]));
    p = STEP(MUL_ADD, p, r, REAL(1));
    return STEP(ADD_WORDS, p, scale);
}

static tr_term reciprocal_estimate(tr_draft *draft, tr_term x) {
    guard(draft, x, ESTIMATE_RANGE);
    tr_term half_step = WORD(ESTIMATE_HALF_STEP), middle = STEP(AND, x, WORD(-ESTIMATE_HALF_STEP));
    middle = STEP(OR, middle, half_step);
    tr_term estimate = STEP(DIV, REAL(1), middle);
    estimate = STEP(ADD_WORDS, estimate, half_step);
    return STEP(AND, estimate, WORD(-2 * ESTIMATE_HALF_STEP));
}

/* The two orders differ for zeros alone. A sum is NaN if either term is. */
static tr_term extreme(tr_draft *draft, tr_step_kind kind, tr_term x, tr_term y) {
    guard_against_nan(draft, STEP(ADD, x, y));
    tr_term one = add_step(draft, (tr_recipe_step){(uint8_t)kind, {x, y}}),
            other = add_step(draft, (tr_recipe_step){(uint8_t)kind, {y, x}});
    return kind == TR_STEP_MAX ? STEP(AND, one, other) : STEP(OR, one, other);
}

/* Adding zero makes -0 the +0 that is larger. */
static tr_term limited(tr_draft *draft, tr_step_kind kind, tr_term x, tr_term limit, float value) {
    if (!islessgreater(value, 0) && tr_float_bits(value) != 0)
        return extreme(draft, kind, x, limit);
    tr_term result = add_step(draft, (tr_recipe_step){(uint8_t)kind, {limit, x}});
    return kind == TR_STEP_MAX && value == 0 ? STEP(ADD, result, limit) : result;
}

static tr_term product_plus(tr_draft *draft, tr_term a, tr_term b, tr_term addend) {
    tr_term product = STEP(MUL, a, b);
    return STEP(ADD, product, addend);
}

/* Those whose results on halves are these, rounded. */
static tr_term arithmetic(tr_draft *draft, const tr_elements *span, tr_terms in) {
    tr_term other = in.y.kind ? in.y : in.scalar;
    switch (span->opcode) {
    case TR_OP_ADD:
    case TR_OP_ADDS:
        return STEP(ADD, in.x, other);
    case TR_OP_SUB:
    case TR_OP_SUBS:
        return STEP(SUB, in.x, other);
    case TR_OP_MUL:
    case TR_OP_MULS:
        return STEP(MUL, in.x, other);
    case TR_OP_DIV:
    case TR_OP_DIVS:
        return STEP(DIV, in.x, other);
    case TR_OP_MAX:
        return extreme(draft, TR_STEP_MAX, in.x, in.y);
    case TR_OP_MIN:
        return extreme(draft, TR_STEP_MIN, in.x, in.y);
    case TR_OP_MAXS:
        return limited(draft, TR_STEP_MAX, in.x, in.scalar, span->scalar[0].real);
    case TR_OP_MINS:
        return limited(draft, TR_STEP_MIN, in.x, in.scalar, span->scalar[0].real);
    case TR_OP_RELU:
        return limited(draft, TR_STEP_MAX, in.x, REAL(0), 0);
    case TR_OP_SQRT:
        return STEP(SQUARE_ROOT, in.x);
    case TR_OP_AXPY:
    case TR_OP_PRECISE_AXPY:
    case TR_OP_MUL_ADD_DST:
        return product_plus(draft, in.x, other, in.z);
    case TR_OP_FUSED_MUL_ADD:
        return product_plus(draft, in.x, in.z, in.y);
    default:
        return NO_TERM;
    }
}

static tr_term on_floats(tr_draft *draft, const tr_elements *span, tr_terms in) {
    switch (span->opcode) {
    case TR_OP_EXP:
    case TR_OP_PLAIN_EXP:
        return exponential(draft, in.x);
    case TR_OP_RECIPROCAL:
        return span->exact ? STEP(DIV, REAL(1), in.x) : reciprocal_estimate(draft, in.x);
    case TR_OP_ABS:
        return STEP(AND, in.x, WORD(~SIGN_BIT));
    case TR_OP_NEG:
        return STEP(XOR, in.x, WORD(SIGN_BIT));
    case TR_OP_DUPLICATE:
        return in.scalar;
    default:
        return arithmetic(draft, span, in);
    }
}

static tr_term on_halves(tr_draft *draft, const tr_elements *span, tr_terms in) {
    if (span->opcode == TR_OP_ABS)
        return STEP(AND, in.x, WORD(~(SIGN_BIT | SIGN_BIT >> 16)));
    tr_term *sources[] = {&in.x, &in.y, &in.z};
    for (size_t i = 0; i < TR_LENGTH(sources); i++)
        if (sources[i]->kind)
            *sources[i] = STEP(WIDEN_HALVES, *sources[i]);
    tr_term wide = arithmetic(draft, span, in);
    return wide.kind ? STEP(NARROW_HALVES, wide) : NO_TERM;
}

/* Adding just under half of the last place that stays, and that place's bit, rounds ties to even. */
static tr_term to_bfloat16(tr_draft *draft, tr_term x) {
    guard_against_nan(draft, x);
    tr_term bits = STEP(SHIFT_RIGHT, x, DISTANCE(16));
    bits = STEP(AND, bits, WORD(1));
    bits = STEP(ADD_WORDS, bits, WORD(0x7fff));
    bits = STEP(ADD_WORDS, bits, x);
    bits = STEP(SHIFT_RIGHT, bits, DISTANCE(16));
    return STEP(NARROW_SHORTS, bits);
}

static tr_term cast(tr_draft *draft, const tr_elements *span, tr_term x) {
    if (span->out_dtype == TR_FLOAT32 && span->dtype == TR_FLOAT16)
        return STEP(WIDEN_HALVES, x);
    if (span->out_dtype == TR_FLOAT32 && span->dtype == TR_BFLOAT16) {
        x = STEP(WIDEN_SHORTS, x);
        return STEP(SHIFT_LEFT, x, DISTANCE(16));
    }
    if (span->dtype != TR_FLOAT32 || (span->mode != TR_ROUND_DEFAULT && span->mode != TR_ROUND_EVEN))
        return NO_TERM;
    return span->out_dtype == TR_FLOAT16    ? STEP(NARROW_HALVES, x)
           : span->out_dtype == TR_BFLOAT16 ? to_bfloat16(draft, x)
                                            : NO_TERM;
}

/* An array is loaded now, since a store may change it before the copy's own. */
static tr_term copy(tr_draft *draft, const tr_elements *span, tr_term x) {
    unsigned bits = tr_dtype_bits(span->dtype);
    return bits != 16 && bits != 32 ? NO_TERM : x.kind == TR_TERM_ARRAY ? STEP(OR, x, x) : x;
}

tr_term tr_draft_instruction(tr_draft *draft, const tr_elements *span, bool is_copy, tr_terms in) {
    tr_term result = is_copy                          ? copy(draft, span, in.x)
                     : span->opcode == TR_OP_CAST     ? cast(draft, span, in.x)
                     : span->dtype != span->out_dtype ? NO_TERM
                     : span->dtype == TR_FLOAT32      ? on_floats(draft, span, in)
                     : span->dtype == TR_FLOAT16      ? on_halves(draft, span, in)
                                                      : NO_TERM;
    draft->recipe.is_spoiled |= !result.kind;
    return result;
}
