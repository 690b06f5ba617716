#include "spec/formula/integers.h"

#include "spec/tensors/elements.h"

__extension__ typedef unsigned __int128 wrapping;

bool tr_whole_op_is_closed(tr_formula_op op) {
    if (op == TR_FORMULA_DIVIDE || op == TR_FORMULA_POWER || op == TR_FORMULA_REDUCE_MEAN)
        return false;
    return (op >= TR_FORMULA_NEGATE && op <= TR_FORMULA_SQUARE) || op == TR_FORMULA_RELU ||
           tr_formula_op_reduces(op);
}

static tr_whole negate(tr_whole a) {
    return (tr_whole)(0 - (wrapping)a);
}

static tr_whole multiply(tr_whole a, tr_whole b) {
    return (tr_whole)((wrapping)a * (wrapping)b);
}

static tr_whole divide(tr_whole a, tr_whole b) {
    return b == 0 ? 0 : b == -1 ? negate(a) : a / b;
}

/* The result has the divisor's sign. */
static tr_whole modulo(tr_whole a, tr_whole b) {
    tr_whole rest = b == 0 || b == -1 ? 0 : a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static tr_whole power(tr_whole base, tr_whole exponent) {
    if (exponent < 0)
        return base == 1 || base == -1 ? (exponent % 2 ? base : 1) : 0;
    tr_whole result = 1;
    for (; exponent; exponent /= 2, base = multiply(base, base))
        if (exponent % 2)
            result = multiply(result, base);
    return result;
}

tr_whole tr_whole_apply(tr_formula_op op, tr_whole a, tr_whole b, tr_whole c) {
    switch (op) {
    case TR_FORMULA_NEGATE:
        return negate(a);
    case TR_FORMULA_ADD:
    case TR_FORMULA_REDUCE_SUM:
        return (tr_whole)((wrapping)a + (wrapping)b);
    case TR_FORMULA_SUBTRACT:
        return (tr_whole)((wrapping)a - (wrapping)b);
    case TR_FORMULA_MULTIPLY:
        return multiply(a, b);
    case TR_FORMULA_DIVIDE:
        return divide(a, b);
    case TR_FORMULA_FLOOR_DIVIDE:
        return divide(a, b) - (modulo(a, b) != 0 && (a < 0) != (b < 0));
    case TR_FORMULA_MODULO:
        return modulo(a, b);
    case TR_FORMULA_POWER:
        return power(a, b);
    case TR_FORMULA_LESS:
        return a < b;
    case TR_FORMULA_LESS_EQUAL:
        return a <= b;
    case TR_FORMULA_GREATER:
        return a > b;
    case TR_FORMULA_GREATER_EQUAL:
        return a >= b;
    case TR_FORMULA_EQUAL:
        return a == b;
    case TR_FORMULA_NOT_EQUAL:
        return a != b;
    case TR_FORMULA_AND:
        return a && b;
    case TR_FORMULA_OR:
        return a || b;
    case TR_FORMULA_NOT:
        return !a;
    case TR_FORMULA_WHERE:
        return a ? b : c;
    case TR_FORMULA_MINIMUM:
    case TR_FORMULA_REDUCE_MIN:
        return a < b ? a : b;
    case TR_FORMULA_MAXIMUM:
    case TR_FORMULA_REDUCE_MAX:
        return a > b ? a : b;
    case TR_FORMULA_CLIP:
        return tr_whole_apply(TR_FORMULA_MINIMUM, a > b ? a : b, c, 0);
    case TR_FORMULA_ABS:
        return a < 0 ? negate(a) : a;
    case TR_FORMULA_SIGN:
        return (a > 0) - (a < 0);
    case TR_FORMULA_SQUARE:
        return multiply(a, a);
    case TR_FORMULA_RELU:
        return a > 0 ? a : 0;
    case TR_FORMULA_TO_BOOL:
        return a != 0;
    case TR_FORMULA_TO_INT8:
        return (tr_whole)(uint8_t)((wrapping)a + 128) - 128;
    case TR_FORMULA_TO_UINT8:
        return (uint8_t)a;
    case TR_FORMULA_TO_INT16:
        return (int16_t)a;
    case TR_FORMULA_TO_UINT16:
        return (uint16_t)a;
    case TR_FORMULA_TO_INT32:
        return (int32_t)a;
    case TR_FORMULA_TO_UINT32:
        return (uint32_t)a;
    case TR_FORMULA_TO_INT64:
        return (int64_t)a;
    case TR_FORMULA_TO_UINT64:
        return (uint64_t)a;
    default: /* the roundings */
        return a;
    }
}

tr_whole tr_whole_load(tr_dtype dtype, const void *elements, uint64_t index) {
    if (dtype == TR_UINT64)
        return ((const uint64_t *)elements)[index];
    return dtype == TR_INT64 ? ((const int64_t *)elements)[index]
                             : (int64_t)tr_dtype_load(dtype, elements, index);
}

void tr_whole_store(tr_dtype dtype, void *elements, uint64_t index, tr_whole value) {
    if (tr_dtype_bits(dtype) == 64)
        ((uint64_t *)elements)[index] = (uint64_t)value;
    else
        tr_elements_store(dtype, elements, index, 1, &(double){(uint32_t)value});
}
