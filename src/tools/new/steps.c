#include "tools/new/steps.h"

#include "spec/formula/integers.h"
#include "spec/tensors/elements.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LABEL_LENGTH = 48
};

static bool is_infix(tr_formula_op op) {
    return op >= TR_FORMULA_ADD && op <= TR_FORMULA_NOT_EQUAL && op != TR_FORMULA_POWER;
}

static char *label_of(const tr_lowering *s, const tr_lowered_step *step) {
    if (step->op == TR_FORMULA_NUMBER || step->op == TR_FORMULA_NAME)
        return step->port ? tr_strdup(step->port->name) : tr_format("%g", step->number);
    const tr_formula_op_info *info = &tr_formula_ops[step->op];
    TR_AUTO_TEXT text = {0};
    bool known = true, infix = is_infix(step->op);
    tr_text_add(&text, "%s%s", infix ? "" : info->name, infix ? "" : "(");
    for (unsigned i = 0; i < info->arity && (known = tr_step_at(s, step->operands[i])->label); i++) {
        const tr_lowered_step *operand = tr_step_at(s, step->operands[i]);
        bool brackets = infix && is_infix(operand->op) && strchr(operand->label, ' ');
        if (i)
            tr_text_add(&text, infix ? " %s " : "%s ", infix ? info->name : ",");
        tr_text_add(&text, brackets ? "(%s)" : "%s", operand->label);
    }
    tr_text_add(&text, "%s", infix ? "" : ")");
    if (known && text.length <= MAX_LABEL_LENGTH)
        return tr_text_take(&text);
    return NULL;
}

static bool is_natural(const tr_lowering *s, const tr_lowered_step *step) {
    tr_dtype cast = tr_formula_op_cast_type(step->op);
    if (tr_dtype_is_integer(cast) && tr_step_at(s, step->operands[0])->is_integer)
        return tr_dtype_lowest(cast) == 0;
    bool keeps_sign =
        step->op != TR_FORMULA_SUBTRACT && (tr_whole_op_is_closed(step->op) || tr_dtype_is_integer(cast));
    for (unsigned i = step->op == TR_FORMULA_WHERE; i < tr_formula_ops[step->op].arity; i++)
        keeps_sign &= tr_step_at(s, step->operands[i])->is_natural;
    return keeps_sign;
}

static void inherit(const tr_lowering *s, tr_lowered_step *step) {
    unsigned arity = tr_formula_ops[step->op].arity;
    if (!arity)
        return;
    step->is_integer = step->op == tr_lowering_integer_cast(s) ||
                       (step->op != TR_FORMULA_TO_FLOAT32 && tr_step_at(s, step->operands[0])->is_integer);
    step->is_whole = tr_whole_op_is_closed(step->op);
    step->is_natural |= is_natural(s, step);
    for (unsigned i = 0; i < arity; i++) {
        const tr_lowered_step *operand = tr_step_at(s, step->operands[i]);
        step->level = TR_MAX(step->level, operand->level);
        step->pass = TR_MAX(step->pass, operand->pass);
        step->members |= operand->members;
        step->is_whole &= operand->is_whole || (step->op == TR_FORMULA_WHERE && i == 0);
    }
    if (tr_formula_op_reduces(step->op)) {
        step->level = TR_LEVEL_LINE;
        step->members = 0;
        step->pass++;
    }
}

uint32_t tr_steps_add(tr_lowering *s, tr_lowered_step step) {
    inherit(s, &step);
    step.is_whole |= step.is_integer;
    step.is_natural |= step.op == TR_FORMULA_NUMBER && step.number >= 0;
    for (uint32_t i = 0; i < s->list.count; i++) {
        const tr_lowered_step *old = tr_step_at(s, i);
        if (old->op == step.op && old->port == step.port && old->is_integer == step.is_integer &&
            (old->number == step.number || (isnan(old->number) && isnan(step.number))) &&
            memcmp(old->operands, step.operands, sizeof step.operands) == 0)
            return i;
    }
    step.label = label_of(s, &step);
    *TR_APPEND(&s->list) = step;
    return (uint32_t)s->list.count - 1;
}

uint32_t tr_steps_number(tr_lowering *s, double value) {
    return tr_steps_add(s, (tr_lowered_step){TR_FORMULA_NUMBER, .number = value,
                                             .is_whole = tr_number_is_whole(value, s->is_wide)});
}

uint32_t tr_steps_as_float(tr_lowering *s, uint32_t x) {
    const tr_lowered_step *step = tr_step_at(s, x);
    if (step->op == TR_FORMULA_NUMBER)
        return tr_steps_number(s, step->number);
    return step->is_integer ? tr_steps_add(s, (tr_lowered_step){TR_FORMULA_TO_FLOAT32, {x}}) : x;
}

uint32_t tr_steps_as_integer(tr_lowering *s, uint32_t x) {
    const tr_lowered_step *step = tr_step_at(s, x);
    if (step->op == TR_FORMULA_NUMBER && step->is_whole)
        return tr_steps_add(s,
                            (tr_lowered_step){TR_FORMULA_NUMBER, .number = step->number, .is_integer = true});
    return step->is_integer ? x : tr_steps_add(s, (tr_lowered_step){tr_lowering_integer_cast(s), {x}});
}

uint32_t tr_steps_choice(tr_lowering *s, tr_formula_op comparison, uint32_t a, uint32_t b, uint32_t then,
                         uint32_t otherwise) {
    uint32_t compared = tr_steps_add(s, (tr_lowered_step){comparison, {a, b}});
    return tr_steps_add(s, (tr_lowered_step){TR_FORMULA_WHERE, {compared, then, otherwise}});
}

static bool is_number(const tr_lowering *s, uint32_t index, double value) {
    return tr_step_at(s, index)->op == TR_FORMULA_NUMBER && tr_step_at(s, index)->number == value;
}

uint32_t tr_steps_truth(tr_lowering *s, uint32_t condition) {
    const tr_lowered_step *step = tr_step_at(s, condition);
    if (step->op == TR_FORMULA_WHERE && is_number(s, step->operands[1], 1) &&
        is_number(s, step->operands[2], 0))
        return condition;
    uint32_t zero = tr_steps_number(s, 0), one = tr_steps_number(s, 1);
    return tr_steps_choice(s, TR_FORMULA_EQUAL, tr_steps_as_float(s, condition), zero, zero, one);
}

uint32_t tr_steps_whole_power(tr_lowering *s, uint32_t x, unsigned exponent) {
    if (exponent == 1)
        return x;
    uint32_t root = tr_steps_whole_power(s, x, exponent / 2);
    uint32_t square = tr_steps_add(s, (tr_lowered_step){TR_FORMULA_MULTIPLY, {root, root}});
    return exponent % 2 ? tr_steps_add(s, (tr_lowered_step){TR_FORMULA_MULTIPLY, {square, x}}) : square;
}
