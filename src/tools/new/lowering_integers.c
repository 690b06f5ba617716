/* Exact arithmetic on int32, from the little that the vector unit has for it: sums, products and extremes. A
 * float tells whether an integer is 0 and what its sign is, however large it is, so floats decide the rest.
 * The same serves int64, which files/wide_tiles.h can divide too. */
#include "tools/new/steps.h"

enum {
    MAX_EXPONENT = 31
};

static uint32_t binary(tr_lowering *s, tr_formula_op op, uint32_t a, uint32_t b) {
    return tr_steps_add(s, (tr_lowered_step){op, {a, b}});
}

static uint32_t integer(tr_lowering *s, int value) {
    return tr_steps_as_integer(s, tr_steps_number(s, value));
}

static uint32_t less_product(tr_lowering *s, uint32_t x, uint32_t a, uint32_t b) {
    return binary(s, TR_FORMULA_SUBTRACT, x, binary(s, TR_FORMULA_MULTIPLY, a, b));
}

/* The float 1 or 0. */
static uint32_t against_zero(tr_lowering *s, tr_formula_op comparison, uint32_t x) {
    uint32_t zero = tr_steps_number(s, 0), one = tr_steps_number(s, 1);
    return tr_steps_choice(s, comparison, tr_steps_as_float(s, x), zero, one, zero);
}

/* a - b may wrap round, but it is 0 only if they are equal. So a > b where max(a, b) - b is not 0. */
static uint32_t compare(tr_lowering *s, tr_formula_op op, uint32_t a, uint32_t b) {
    bool is_strict = op == TR_FORMULA_LESS || op == TR_FORMULA_GREATER || op == TR_FORMULA_NOT_EQUAL;
    if (op != TR_FORMULA_EQUAL && op != TR_FORMULA_NOT_EQUAL)
        a = binary(s,
                   op == TR_FORMULA_GREATER || op == TR_FORMULA_LESS_EQUAL ? TR_FORMULA_MAXIMUM
                                                                           : TR_FORMULA_MINIMUM,
                   a, b);
    return against_zero(s, is_strict ? TR_FORMULA_NOT_EQUAL : TR_FORMULA_EQUAL,
                        binary(s, TR_FORMULA_SUBTRACT, a, b));
}

static uint32_t choose(tr_lowering *s, uint32_t condition, uint32_t then, uint32_t otherwise) {
    uint32_t truth = tr_steps_as_integer(s, tr_steps_truth(s, condition));
    uint32_t chosen = binary(s, TR_FORMULA_MULTIPLY, truth, then),
             other = less_product(s, otherwise, truth, otherwise);
    return tr_steps_add(s, (tr_lowered_step){TR_FORMULA_ADD,
                                             {chosen, other},
                                             .is_natural = tr_step_at(s, then)->is_natural &&
                                                           tr_step_at(s, otherwise)->is_natural});
}

typedef struct division {
    uint32_t quotient, remainder;
} division;

/* 1 where x is not 0 and has another sign than the divisor. */
static uint32_t is_opposed(tr_lowering *s, uint32_t x, uint32_t divisor) {
    uint32_t product = binary(s, TR_FORMULA_MULTIPLY, tr_steps_as_float(s, x), tr_steps_as_float(s, divisor));
    return tr_steps_as_integer(s, against_zero(s, TR_FORMULA_LESS, product));
}

/* Rounds down. A float's quotient has 24 good bits, and a second one, of what remains, has the rest. The
 * remainder is then smaller than the divisor, and only its sign may be wrong. Division by 0 gives zeros. */
static division divide(tr_lowering *s, uint32_t a, uint32_t b) {
    if (s->is_wide)
        return (division){binary(s, TR_FORMULA_FLOOR_DIVIDE, a, b), binary(s, TR_FORMULA_MODULO, a, b)};
    if (tr_step_at(s, b)->op != TR_FORMULA_NUMBER || tr_step_at(s, b)->number == 0) {
        uint32_t is_zero = tr_steps_as_integer(s, against_zero(s, TR_FORMULA_EQUAL, b));
        a = less_product(s, a, is_zero, a);
        b = binary(s, TR_FORMULA_ADD, b, is_zero);
    }
    division own = {.remainder = a};
    for (int round = 0; round < 2; round++) {
        uint32_t ratio =
            binary(s, TR_FORMULA_DIVIDE, tr_steps_as_float(s, own.remainder), tr_steps_as_float(s, b));
        uint32_t part = tr_steps_as_integer(s, ratio);
        own = (division){round ? binary(s, TR_FORMULA_ADD, own.quotient, part) : part,
                         less_product(s, own.remainder, part, b)};
    }
    uint32_t overshoots = is_opposed(s, own.remainder, b);
    return (division){
        binary(s, TR_FORMULA_SUBTRACT, own.quotient, overshoots),
        binary(s, TR_FORMULA_ADD, own.remainder, binary(s, TR_FORMULA_MULTIPLY, overshoots, b))};
}

/* Replaces the operands from `first` on by integers, if they are all whole and one is that already. */
static bool make_integers(tr_lowering *s, uint32_t *operands, unsigned first, unsigned end) {
    bool any = false, all = true;
    for (unsigned i = first; i < end; i++) {
        any |= tr_step_at(s, operands[i])->is_integer;
        all &= tr_step_at(s, operands[i])->is_whole;
    }
    for (unsigned i = first; any && all && i < end; i++)
        operands[i] = tr_steps_as_integer(s, operands[i]);
    return any && all;
}

uint32_t tr_steps_rounded_quotient(tr_lowering *s, tr_formula_op rounding, uint32_t node) {
    const tr_formula_node *quotient = &s->blueprint->spec->formula.nodes.items[node];
    uint32_t pair[] = {s->of_node[quotient->operands[0]], s->of_node[quotient->operands[1]]};
    if (quotient->op != TR_FORMULA_DIVIDE || !make_integers(s, pair, 0, 2))
        return (uint32_t)TR_NO_STEP;
    division own = divide(s, pair[0], pair[1]);
    if (rounding == TR_FORMULA_FLOOR)
        return own.quotient;
    uint32_t step = tr_steps_as_integer(s, against_zero(s, TR_FORMULA_NOT_EQUAL, own.remainder));
    if (rounding == TR_FORMULA_TRUNC)
        step = binary(s, TR_FORMULA_MULTIPLY, step, is_opposed(s, pair[0], pair[1]));
    return binary(s, TR_FORMULA_ADD, own.quotient, step);
}

uint32_t tr_steps_on_integers(tr_lowering *s, tr_formula_op op, const uint32_t *operands) {
    uint32_t own[TR_FORMULA_MAX_OPERANDS] = {operands[0], operands[1], operands[2]};
    if (!make_integers(s, own, op == TR_FORMULA_WHERE, tr_formula_ops[op].arity))
        return (uint32_t)TR_NO_STEP;
    uint32_t x = own[0], y = own[1];
    if (tr_lowered_step_compares(op))
        return compare(s, op, x, y);
    if (tr_step_at(s, x)->is_natural &&
        (op == TR_FORMULA_ABS || op == TR_FORMULA_RELU || op == TR_FORMULA_SIGN))
        return op == TR_FORMULA_SIGN ? binary(s, TR_FORMULA_MINIMUM, x, integer(s, 1)) : x;
    switch (op) {
    case TR_FORMULA_ADD:
    case TR_FORMULA_SUBTRACT:
    case TR_FORMULA_MULTIPLY:
    case TR_FORMULA_MINIMUM:
    case TR_FORMULA_MAXIMUM:
        return binary(s, op, x, y);
    case TR_FORMULA_NEGATE:
        return binary(s, TR_FORMULA_MULTIPLY, x, integer(s, -1));
    case TR_FORMULA_ABS:
        return binary(s, TR_FORMULA_MAXIMUM, x, binary(s, TR_FORMULA_MULTIPLY, x, integer(s, -1)));
    case TR_FORMULA_RELU:
        return binary(s, TR_FORMULA_MAXIMUM, x, integer(s, 0));
    case TR_FORMULA_SIGN: {
        uint32_t raised = binary(s, TR_FORMULA_MAXIMUM, x, integer(s, -1));
        return binary(s, TR_FORMULA_MINIMUM, raised, integer(s, 1));
    }
    case TR_FORMULA_CLIP:
        return binary(s, TR_FORMULA_MINIMUM, binary(s, TR_FORMULA_MAXIMUM, x, y), own[2]);
    case TR_FORMULA_WHERE:
        return choose(s, x, y, own[2]);
    case TR_FORMULA_FLOOR_DIVIDE:
        return divide(s, x, y).quotient;
    case TR_FORMULA_MODULO:
        return divide(s, x, y).remainder;
    case TR_FORMULA_SQUARE:
        return tr_steps_whole_power(s, x, 2);
    case TR_FORMULA_POWER: {
        double exponent = tr_step_at(s, y)->op == TR_FORMULA_NUMBER ? tr_step_at(s, y)->number : 0;
        return exponent >= 1 && exponent <= MAX_EXPONENT ? tr_steps_whole_power(s, x, (unsigned)exponent)
                                                         : (uint32_t)TR_NO_STEP;
    }
    case TR_FORMULA_REDUCE_SUM:
    case TR_FORMULA_REDUCE_MAX:
    case TR_FORMULA_REDUCE_MIN:
        return tr_step_at(s, x)->level == TR_LEVEL_TILE ? tr_steps_add(s, (tr_lowered_step){op, {x}}) : x;
    default:
        return op >= TR_FORMULA_FLOOR && op <= TR_FORMULA_TRUNC ? x : (uint32_t)TR_NO_STEP;
    }
}
