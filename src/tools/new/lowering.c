#include "tools/new/lowering.h"

#include "spec/tensors/elements.h"
#include "tools/new/steps.h"

#include <math.h>

enum {

    MAX_UNROLLED_POWER = 16
};

tr_lowered_step_call tr_lowered_step_call_for(tr_formula_op op) {
    static const tr_lowered_step_call calls[TR_FORMULA_OP_COUNT] = {
        [TR_FORMULA_ADD] = {TR_OP_ADD, TR_OP_ADDS, true},
        [TR_FORMULA_SUBTRACT] = {TR_OP_SUB, TR_OP_ADDS}, /* of the scalar's negative */
        [TR_FORMULA_MULTIPLY] = {TR_OP_MUL, TR_OP_MULS, true},
        [TR_FORMULA_DIVIDE] = {TR_OP_DIV, TR_OP_DIV},
        [TR_FORMULA_MINIMUM] = {TR_OP_MIN, TR_OP_MINS, true},
        [TR_FORMULA_MAXIMUM] = {TR_OP_MAX, TR_OP_MAXS, true},
        [TR_FORMULA_WHERE] = {TR_OP_SELECT, TR_OP_SELECT_SCALAR},
        [TR_FORMULA_POWER] = {TR_OP_POWER, TR_OP_POWER, .is_high_level = true},
        [TR_FORMULA_ABS] = {TR_OP_ABS},
        [TR_FORMULA_RELU] = {TR_OP_RELU},
        [TR_FORMULA_SQRT] = {TR_OP_SQRT},
        [TR_FORMULA_EXP] = {TR_OP_EXP},
        [TR_FORMULA_LOG] = {TR_OP_LN},
        [TR_FORMULA_FLOOR] = {TR_OP_FLOOR, .is_high_level = true},
        [TR_FORMULA_CEIL] = {TR_OP_CEIL, .is_high_level = true},
        [TR_FORMULA_ROUND] = {TR_OP_ROUND, .is_high_level = true},
        [TR_FORMULA_TRUNC] = {TR_OP_TRUNC, .is_high_level = true},
        [TR_FORMULA_SIN] = {TR_OP_SIN, .is_high_level = true},
        [TR_FORMULA_COS] = {TR_OP_COS, .is_high_level = true},
        [TR_FORMULA_TAN] = {TR_OP_TAN, .is_high_level = true},
        [TR_FORMULA_ASIN] = {TR_OP_ASIN, .is_high_level = true},
        [TR_FORMULA_ACOS] = {TR_OP_ACOS, .is_high_level = true},
        [TR_FORMULA_ATAN] = {TR_OP_ATAN, .is_high_level = true},
        [TR_FORMULA_SINH] = {TR_OP_SINH, .is_high_level = true},
        [TR_FORMULA_COSH] = {TR_OP_COSH, .is_high_level = true},
        [TR_FORMULA_TANH] = {TR_OP_TANH, .is_high_level = true},
        [TR_FORMULA_ASINH] = {TR_OP_ASINH, .is_high_level = true},
        [TR_FORMULA_ACOSH] = {TR_OP_ACOSH, .is_high_level = true},
        [TR_FORMULA_ATANH] = {TR_OP_ATANH, .is_high_level = true},
        [TR_FORMULA_ERF] = {TR_OP_ERF, .is_high_level = true},
        [TR_FORMULA_ERFC] = {TR_OP_ERFC, .is_high_level = true},
        [TR_FORMULA_REDUCE_SUM] = {TR_OP_ADD},
        [TR_FORMULA_REDUCE_MEAN] = {TR_OP_ADD},
        [TR_FORMULA_REDUCE_MAX] = {TR_OP_MAX},
        [TR_FORMULA_REDUCE_MIN] = {TR_OP_MIN},
    };
    if (tr_formula_op_cast_type(op) != TR_DTYPE_NONE)
        return (tr_lowered_step_call){TR_OP_CAST};
    return tr_lowered_step_compares(op) ? (tr_lowered_step_call){TR_OP_COMPARE, TR_OP_COMPARE_SCALAR}
                                        : calls[op];
}

bool tr_lowering_has(const tr_lowering *steps, tr_opcode opcode) {
    for (unsigned family = 1; family <= steps->families; family <<= 1)
        if (family & steps->families &&
            !(tr_instruction_types_on(&tr_instruction_table[opcode], family) & TR_TYPE(TR_FLOAT32)))
            return false;
    return true;
}

static bool is_number(const tr_lowering *s, uint32_t index) {
    return tr_step_at(s, index)->op == TR_FORMULA_NUMBER;
}

static uint32_t unary(tr_lowering *s, tr_formula_op op, uint32_t x) {
    return tr_steps_add(s, (tr_lowered_step){op, {x}});
}

static uint32_t binary(tr_lowering *s, tr_formula_op op, uint32_t a, uint32_t b) {
    return tr_steps_add(s, (tr_lowered_step){op, {a, b}});
}

static uint32_t plus(tr_lowering *s, uint32_t x, double term) {
    return binary(s, term < 0 ? TR_FORMULA_SUBTRACT : TR_FORMULA_ADD, x, tr_steps_number(s, fabs(term)));
}

static uint32_t times(tr_lowering *s, uint32_t x, double factor) {
    return binary(s, TR_FORMULA_MULTIPLY, x, tr_steps_number(s, factor));
}

static uint32_t product(tr_lowering *s, uint32_t a, uint32_t b) {
    return binary(s, TR_FORMULA_MULTIPLY, a, b);
}

/* Only a power of two has an exact reciprocal to multiply by. */
static uint32_t quotient(tr_lowering *s, uint32_t a, uint32_t b) {
    int exponent;
    if (is_number(s, b) && fabs(frexp(tr_step_at(s, b)->number, &exponent)) == 0.5 && abs(exponent) < 100)
        return times(s, a, 1 / tr_step_at(s, b)->number);
    return binary(s, TR_FORMULA_DIVIDE, a, b);
}

static bool is_comparisons_value(const tr_lowering *s, uint32_t index) {
    const tr_lowered_step *step = tr_step_at(s, index);
    return step->op == TR_FORMULA_WHERE && is_number(s, step->operands[1]) &&
           is_number(s, step->operands[2]) && tr_step_at(s, step->operands[1])->number == 1 &&
           tr_step_at(s, step->operands[2])->number == 0;
}

static uint32_t where(tr_lowering *s, uint32_t condition, uint32_t then, uint32_t otherwise) {
    if (is_comparisons_value(s, condition))
        return tr_steps_add(
            s, (tr_lowered_step){TR_FORMULA_WHERE, {tr_step_at(s, condition)->operands[0], then, otherwise}});
    return tr_steps_choice(s, TR_FORMULA_EQUAL, condition, tr_steps_number(s, 0), otherwise, then);
}

static uint32_t power(tr_lowering *s, uint32_t x, uint32_t y) {
    double exponent = is_number(s, y) ? tr_step_at(s, y)->number : 0, size = fabs(exponent);
    if (size != 0.5 && (size != floor(size) || size < 1 || size > MAX_UNROLLED_POWER))
        return binary(s, TR_FORMULA_POWER, x, y);
    uint32_t result = size == 0.5 ? unary(s, TR_FORMULA_SQRT, x) : tr_steps_whole_power(s, x, (unsigned)size);
    return exponent < 0 ? quotient(s, tr_steps_number(s, 1), result) : result;
}

/* Near 0, `plain` has lost its digits to the 1 in it. Under 2^-6 the series x + a x^2 + b x^3 is right to
 * 1e-6. */
static uint32_t near_zero(tr_lowering *s, uint32_t x, double a, double b, uint32_t plain) {
    uint32_t series = product(s, x, plus(s, product(s, x, plus(s, times(s, x, b), a)), 1));
    uint32_t size = unary(s, TR_FORMULA_ABS, x);
    return tr_steps_choice(s, TR_FORMULA_LESS, size, tr_steps_number(s, 0x1p-6), series, plain);
}

static uint32_t one_plus_exp(tr_lowering *s, uint32_t x, double factor) {
    return plus(s, unary(s, TR_FORMULA_EXP, times(s, x, factor)), 1);
}

/* For chips without the high-level calls. UINT32_MAX if there is no simple way. */
static uint32_t from_exponentials(tr_lowering *s, tr_formula_op op, uint32_t x) {
    if (op == TR_FORMULA_TANH) {
        uint32_t denominator = one_plus_exp(s, x, -2);
        return plus(s, quotient(s, tr_steps_number(s, 2), denominator), -1);
    }
    if (op != TR_FORMULA_SINH && op != TR_FORMULA_COSH)
        return UINT32_MAX;
    uint32_t rising = unary(s, TR_FORMULA_EXP, x), falling = unary(s, TR_FORMULA_EXP, times(s, x, -1));
    return times(s, binary(s, op == TR_FORMULA_SINH ? TR_FORMULA_SUBTRACT : TR_FORMULA_ADD, rising, falling),
                 0.5);
}

/* Rsqrt and Reciprocal are only estimates on the chip, so neither is used. */
static uint32_t lower(tr_lowering *s, tr_formula_op op, uint32_t x, uint32_t y, uint32_t z) {
    uint32_t zero = tr_steps_number(s, 0), one = tr_steps_number(s, 1);
    if (tr_lowered_step_compares(op))
        return tr_steps_choice(s, op, x, y, one, zero);
    if (tr_formula_op_reduces(op))
        return tr_step_at(s, x)->level == TR_LEVEL_TILE ? unary(s, op, x) : x;
    switch (op) {
    case TR_FORMULA_NEGATE:
        return times(s, x, -1);
    case TR_FORMULA_DIVIDE:
        return quotient(s, x, y);
    case TR_FORMULA_FLOOR_DIVIDE:
        return unary(s, TR_FORMULA_FLOOR, quotient(s, x, y));
    case TR_FORMULA_MODULO:
        return binary(s, TR_FORMULA_SUBTRACT, x,
                      product(s, unary(s, TR_FORMULA_FLOOR, quotient(s, x, y)), y));
    case TR_FORMULA_POWER:
        return power(s, x, y);
    case TR_FORMULA_AND:
        return where(s, x, tr_steps_truth(s, y), zero);
    case TR_FORMULA_OR:
        return where(s, x, one, tr_steps_truth(s, y));
    case TR_FORMULA_TO_BOOL:
        return tr_steps_truth(s, x);
    case TR_FORMULA_TO_FLOAT32:
        return x;
    case TR_FORMULA_NOT:
        return where(s, x, zero, one);
    case TR_FORMULA_WHERE:
        return where(s, x, y, z);
    case TR_FORMULA_CLIP:
        return binary(s, TR_FORMULA_MINIMUM, binary(s, TR_FORMULA_MAXIMUM, x, y), z);
    case TR_FORMULA_SIGN:
        return tr_steps_choice(s, TR_FORMULA_GREATER, x, zero, one,
                               tr_steps_choice(s, TR_FORMULA_LESS, x, zero, tr_steps_number(s, -1), x));
    case TR_FORMULA_SQUARE:
        return product(s, x, x);
    case TR_FORMULA_RSQRT:
        return quotient(s, one, unary(s, TR_FORMULA_SQRT, x));
    case TR_FORMULA_RECIPROCAL:
        return quotient(s, one, x);
    case TR_FORMULA_EXPM1:
        return near_zero(s, x, 1. / 2, 1. / 6, plus(s, unary(s, TR_FORMULA_EXP, x), -1));
    case TR_FORMULA_LOG1P:
        return near_zero(s, x, -1. / 2, 1. / 3, unary(s, TR_FORMULA_LOG, plus(s, x, 1)));
    case TR_FORMULA_LOG2:
        return times(s, unary(s, TR_FORMULA_LOG, x), M_LOG2E);
    case TR_FORMULA_LOG10:
        return times(s, unary(s, TR_FORMULA_LOG, x), M_LOG10E);
    case TR_FORMULA_SIGMOID:
        return quotient(s, one, one_plus_exp(s, x, -1));
    case TR_FORMULA_SILU:
        return quotient(s, x, one_plus_exp(s, x, -1));
    case TR_FORMULA_SOFTPLUS: {
        uint32_t tail = unary(s, TR_FORMULA_LOG, one_plus_exp(s, unary(s, TR_FORMULA_ABS, x), -1));
        return binary(s, TR_FORMULA_ADD, unary(s, TR_FORMULA_RELU, x), tail);
    }
    case TR_FORMULA_GELU:
        return product(s, times(s, unary(s, TR_FORMULA_ERFC, times(s, x, -M_SQRT1_2)), 0.5), x);
    default: {
        uint32_t other_way = tr_lowering_has(s, tr_lowered_step_call_for(op).opcode)
                                 ? UINT32_MAX
                                 : from_exponentials(s, op, x);
        return other_way != UINT32_MAX ? other_way : tr_steps_add(s, (tr_lowered_step){op, {x, y, z}});
    }
    }
}

static uint32_t lower_port(tr_lowering *s, uint32_t index) {
    const tr_blueprint *blueprint = s->blueprint;
    const tr_formula_node *node = &blueprint->spec->formula.nodes.items[index];
    const char *name = blueprint->spec->formula.names.items[node->name];
    const tr_port *port =
        node->op == TR_FORMULA_MATMUL ? &blueprint->product : tr_ports_find(&blueprint->inputs, name);
    if (!port) {
        port = tr_ports_find(&blueprint->attributes, name);
        return tr_steps_add(s, (tr_lowered_step){TR_FORMULA_NAME, .port = port,
                                                 .is_integer = port->kind == TR_ATTRIBUTE_INT});
    }
    tr_dtype dtype = port->dtypes.items[s->combination];
    return tr_steps_add(
        s, (tr_lowered_step){TR_FORMULA_NAME, .port = port, .is_integer = tr_dtype_is_integer(dtype),
                             .is_whole = dtype == TR_BOOL,
                             .is_natural = dtype == TR_BOOL || dtype == TR_UINT32 || dtype == TR_UINT64,
                             .level = TR_LEVEL_TILE, .members = tr_blueprint_member(blueprint, index)});
}

/* A quotient of integers that loses its fraction needs no float. */
static uint32_t lower_to_integer(tr_lowering *s, uint32_t node) {
    uint32_t exact = tr_steps_rounded_quotient(s, TR_FORMULA_TRUNC, node);
    return exact != (uint32_t)TR_NO_STEP ? exact : tr_steps_as_integer(s, s->of_node[node]);
}

static uint32_t lower_node(tr_lowering *s, uint32_t index) {
    const tr_formula_node *node = &s->blueprint->spec->formula.nodes.items[index];
    tr_formula_op op = node->op;
    if (op == TR_FORMULA_NUMBER)
        return tr_steps_number(s, node->number);
    if (op == TR_FORMULA_NAME || op == TR_FORMULA_MATMUL)
        return lower_port(s, index);
    uint32_t operands[TR_FORMULA_MAX_OPERANDS] = {0};
    double values[TR_FORMULA_MAX_OPERANDS] = {0};
    bool constant = !tr_formula_op_reduces(op);
    for (unsigned i = 0; i < tr_formula_ops[op].arity; i++) {
        operands[i] = s->of_node[node->operands[i]];
        values[i] = tr_step_at(s, operands[i])->number;
        constant &= is_number(s, operands[i]);
    }
    if (constant)
        return tr_steps_number(s, tr_formula_apply(op, values[0], values[1], values[2]));
    if (tr_dtype_is_integer(tr_formula_op_cast_type(op))) {
        uint32_t whole = lower_to_integer(s, node->operands[0]);
        return op == tr_lowering_integer_cast(s) &&
                       (op == TR_FORMULA_TO_INT32 || !tr_step_at(s, whole)->is_natural)
                   ? whole
                   : unary(s, op, whole);
    }
    bool rounds_one_way = op == TR_FORMULA_FLOOR || op == TR_FORMULA_CEIL || op == TR_FORMULA_TRUNC;
    uint32_t exact =
        rounds_one_way ? tr_steps_rounded_quotient(s, op, node->operands[0]) : (uint32_t)TR_NO_STEP;
    exact = exact != (uint32_t)TR_NO_STEP ? exact : tr_steps_on_integers(s, op, operands);
    if (exact != (uint32_t)TR_NO_STEP)
        return exact;
    for (unsigned i = 0; i < tr_formula_ops[op].arity; i++)
        operands[i] = tr_steps_as_float(s, operands[i]);
    return lower(s, op, operands[0], operands[1], operands[2]);
}

/* Writing an output converts it, so a cast to its own type is left out. */
static uint32_t lower_output(tr_lowering *s, const tr_port *output) {
    const tr_formula_node *node = &s->blueprint->spec->formula.nodes.items[output->node];
    bool is_cast = true;
    for (size_t i = 0; i < output->dtypes.count; i++)
        is_cast &= output->dtypes.items[i] == tr_formula_op_cast_type(node->op);
    uint32_t index = is_cast ? node->operands[0] : output->node;
    tr_dtype dtype = output->dtypes.items[s->combination];
    return dtype == TR_BOOL             ? tr_steps_truth(s, s->of_node[index])
           : tr_dtype_is_integer(dtype) ? lower_to_integer(s, index)
                                        : tr_steps_as_float(s, s->of_node[index]);
}

static tr_status check_calls(const tr_lowering *s, size_t first, const tr_formula_node *node) {
    if (s->is_wide && node->op == TR_FORMULA_NUMBER && node->digits > UINT64_C(1) << 53) {
        tr_formula_fail(&s->blueprint->spec->formula, node->offset, node->length,
                        "Toprope generates integer constants up to 2^53; make this one an input");
        return TR_UNSUPPORTED;
    }
    for (size_t i = first; i < s->list.count; i++) {
        tr_formula_op op = tr_step_at(s, i)->op;
        if (!tr_formula_ops[op].arity || (s->is_wide && tr_step_at(s, i)->is_integer) ||
            tr_lowering_has(s, tr_lowered_step_call_for(op).opcode))
            continue;
        tr_formula_fail(&s->blueprint->spec->formula, node->offset, node->length,
                        "this needs the call %s, which %s lacks",
                        tr_instruction_table[tr_lowered_step_call_for(op).opcode].name,
                        s->blueprint->socs.count > 1 ? "one of the chips"
                                                     : s->blueprint->socs.items[0]->name);
        return TR_UNSUPPORTED;
    }
    return TR_OK;
}

/* A step that a statement names goes by that name from then on. */
static void name_step(tr_lowering *s, uint32_t node) {
    const tr_formula *formula = &s->blueprint->spec->formula;
    tr_lowered_step *step = &s->list.items[s->of_node[node]];
    for (size_t i = 0; i < formula->statements.count && tr_formula_ops[step->op].arity; i++) {
        const tr_formula_statement *statement = &formula->statements.items[i];
        if (statement->node == node && statement->target) {
            free(step->label);
            step->label = tr_strdup(statement->target);
        }
    }
}

tr_status tr_lowering_make(const tr_blueprint *blueprint, size_t combination, tr_lowering *steps) {
    const tr_formula *formula = &blueprint->spec->formula;
    *steps = (tr_lowering){blueprint, combination, tr_blueprint_is_wide(blueprint, combination),
                           .of_node = tr_alloc(formula->nodes.count, sizeof *steps->of_node),
                           .of_output = tr_alloc(blueprint->outputs.count, sizeof *steps->of_output)};
    for (size_t i = 0; i < blueprint->socs.count; i++)
        steps->families |= blueprint->socs.items[i]->architecture->family;
    for (uint32_t i = 0; i < formula->nodes.count; i++) {
        size_t first = steps->list.count;
        steps->of_node[i] = lower_node(steps, i);
        TR_TRY(check_calls(steps, first, &formula->nodes.items[i]));
        name_step(steps, i);
    }
    for (size_t i = 0; i < blueprint->outputs.count; i++)
        steps->of_output[i] = lower_output(steps, &blueprint->outputs.items[i]);
    return TR_OK;
}

void tr_lowering_free(tr_lowering *steps) {
    for (size_t i = 0; i < steps->list.count; i++)
        free(steps->list.items[i].label);
    free(steps->list.items);
    free(steps->of_node);
    free(steps->of_output);
}
