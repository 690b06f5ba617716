/* What each operation of a formula is called and what it means: NumPy's meaning, in float64. */
#include "spec/formula/formula.h"
#include "spec/tensors/elements.h"

#include <math.h>

static double negate(double x) {
    return -x;
}

static double add(double a, double b) {
    return a + b;
}

static double subtract(double a, double b) {
    return a - b;
}

static double multiply(double a, double b) {
    return a * b;
}

static double divide(double a, double b) {
    return a / b;
}

static double floor_divide(double a, double b) {
    return floor(a / b);
}

/* The result has the divisor's sign. */
static double modulo(double a, double b) {
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

static double less(double a, double b) {
    return a < b;
}

static double less_equal(double a, double b) {
    return a <= b;
}

static double greater(double a, double b) {
    return a > b;
}

static double greater_equal(double a, double b) {
    return a >= b;
}

static double equal(double a, double b) {
    return a == b;
}

static double not_equal(double a, double b) {
    return a != b;
}

static double both(double a, double b) {
    return a != 0 && b != 0;
}

static double either(double a, double b) {
    return a != 0 || b != 0;
}

static double is_zero(double x) {
    return x == 0;
}

static double where(double condition, double a, double b) {
    return condition != 0 ? a : b;
}

/* Unlike fmin and fmax, these pass a NaN on. */
static double minimum(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

static double maximum(double a, double b) {
    return a > b || isnan(a) ? a : b;
}

static double clip(double x, double low, double high) {
    return minimum(maximum(x, low), high);
}

static double sign(double x) {
    return isnan(x) ? x : (x > 0) - (x < 0);
}

static double square(double x) {
    return x * x;
}

static double reciprocal_root(double x) {
    return 1 / sqrt(x);
}

static double reciprocal(double x) {
    return 1 / x;
}

static double relu(double x) {
    return maximum(x, 0);
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static double silu(double x) {
    return x * sigmoid(x);
}

static double softplus(double x) {
    return relu(x) + log1p(exp(-fabs(x)));
}

static double gelu(double x) {
    return 0.5 * x * erfc(-x * M_SQRT1_2);
}

static double converted(tr_dtype dtype, double x) {
    uint64_t element = 0;
    tr_elements_store(dtype, &element, 0, 1, &x);
    return tr_dtype_load(dtype, &element, 0);
}

#define CAST(name, dtype)                                                                                    \
    static double to_##name(double x) {                                                                      \
        return converted(dtype, x);                                                                          \
    }
CAST(float16, TR_FLOAT16)
CAST(bfloat16, TR_BFLOAT16)
CAST(float32, TR_FLOAT32)
CAST(int8, TR_INT8)
CAST(uint8, TR_UINT8)
CAST(int16, TR_INT16)
CAST(uint16, TR_UINT16)
CAST(int32, TR_INT32)
CAST(uint32, TR_UINT32)
CAST(int64, TR_INT64)
CAST(uint64, TR_UINT64)

static double is_not_zero(double x) {
    return x != 0;
}

tr_dtype tr_formula_op_cast_type(tr_formula_op op) {
    static const tr_dtype types[] = {TR_FLOAT16, TR_BFLOAT16, TR_FLOAT32, TR_BOOL,   TR_INT8,  TR_UINT8,
                                     TR_INT16,   TR_UINT16,   TR_INT32,   TR_UINT32, TR_INT64, TR_UINT64};
    return op >= TR_FORMULA_TO_FLOAT16 && op <= TR_FORMULA_TO_UINT64 ? types[op - TR_FORMULA_TO_FLOAT16]
                                                                     : TR_DTYPE_NONE;
}

const tr_formula_op_info tr_formula_ops[TR_FORMULA_OP_COUNT] = {
    [TR_FORMULA_NUMBER] = {.name = "(number)"},
    [TR_FORMULA_NAME] = {.name = "(name)"},
    [TR_FORMULA_NEGATE] = {"-", "neg", 1, .unary = negate},
    [TR_FORMULA_ADD] = {"+", "add", 2, .binary = add},
    [TR_FORMULA_SUBTRACT] = {"-", "sub", 2, .binary = subtract},
    [TR_FORMULA_MULTIPLY] = {"*", "mul", 2, .binary = multiply},
    [TR_FORMULA_DIVIDE] = {"/", "div", 2, .binary = divide},
    [TR_FORMULA_FLOOR_DIVIDE] = {"//", "floor_divide", 2, .binary = floor_divide},
    [TR_FORMULA_MODULO] = {"%", "mod", 2, .binary = modulo},
    [TR_FORMULA_POWER] = {"pow", "power", 2, .binary = pow},
    [TR_FORMULA_LESS] = {"<", NULL, 2, .binary = less},
    [TR_FORMULA_LESS_EQUAL] = {"<=", NULL, 2, .binary = less_equal},
    [TR_FORMULA_GREATER] = {">", NULL, 2, .binary = greater},
    [TR_FORMULA_GREATER_EQUAL] = {">=", NULL, 2, .binary = greater_equal},
    [TR_FORMULA_EQUAL] = {"==", NULL, 2, .binary = equal},
    [TR_FORMULA_NOT_EQUAL] = {"!=", NULL, 2, .binary = not_equal},
    [TR_FORMULA_AND] = {"&", "logical_and", 2, .binary = both},
    [TR_FORMULA_OR] = {"|", "logical_or", 2, .binary = either},
    [TR_FORMULA_NOT] = {"~", "logical_not", 1, .unary = is_zero},
    [TR_FORMULA_WHERE] = {"where", NULL, 3, .ternary = where},
    [TR_FORMULA_MINIMUM] = {"min", "minimum", 2, .binary = minimum},
    [TR_FORMULA_MAXIMUM] = {"max", "maximum", 2, .binary = maximum},
    [TR_FORMULA_CLIP] = {"clip", "clamp", 3, .ternary = clip},
    [TR_FORMULA_ABS] = {"abs", "fabs", 1, .unary = fabs},
    [TR_FORMULA_SIGN] = {"sign", NULL, 1, .unary = sign},
    [TR_FORMULA_FLOOR] = {"floor", NULL, 1, .unary = floor},
    [TR_FORMULA_CEIL] = {"ceil", NULL, 1, .unary = ceil},
    [TR_FORMULA_ROUND] = {"round", "rint", 1, .unary = nearbyint},
    [TR_FORMULA_TRUNC] = {"trunc", NULL, 1, .unary = trunc},
    [TR_FORMULA_SQUARE] = {"square", NULL, 1, .unary = square},
    [TR_FORMULA_SQRT] = {"sqrt", NULL, 1, .unary = sqrt},
    [TR_FORMULA_RSQRT] = {"rsqrt", NULL, 1, .unary = reciprocal_root},
    [TR_FORMULA_RECIPROCAL] = {"reciprocal", NULL, 1, .unary = reciprocal},
    [TR_FORMULA_EXP] = {"exp", NULL, 1, .unary = exp},
    [TR_FORMULA_EXPM1] = {"expm1", NULL, 1, .unary = expm1},
    [TR_FORMULA_LOG] = {"log", "ln", 1, .unary = log},
    [TR_FORMULA_LOG1P] = {"log1p", NULL, 1, .unary = log1p},
    [TR_FORMULA_LOG2] = {"log2", NULL, 1, .unary = log2},
    [TR_FORMULA_LOG10] = {"log10", NULL, 1, .unary = log10},
    [TR_FORMULA_SIN] = {"sin", NULL, 1, .unary = sin},
    [TR_FORMULA_COS] = {"cos", NULL, 1, .unary = cos},
    [TR_FORMULA_TAN] = {"tan", NULL, 1, .unary = tan},
    [TR_FORMULA_ASIN] = {"asin", "arcsin", 1, .unary = asin},
    [TR_FORMULA_ACOS] = {"acos", "arccos", 1, .unary = acos},
    [TR_FORMULA_ATAN] = {"atan", "arctan", 1, .unary = atan},
    [TR_FORMULA_SINH] = {"sinh", NULL, 1, .unary = sinh},
    [TR_FORMULA_COSH] = {"cosh", NULL, 1, .unary = cosh},
    [TR_FORMULA_TANH] = {"tanh", NULL, 1, .unary = tanh},
    [TR_FORMULA_ASINH] = {"asinh", "arcsinh", 1, .unary = asinh},
    [TR_FORMULA_ACOSH] = {"acosh", "arccosh", 1, .unary = acosh},
    [TR_FORMULA_ATANH] = {"atanh", "arctanh", 1, .unary = atanh},
    [TR_FORMULA_ERF] = {"erf", NULL, 1, .unary = erf},
    [TR_FORMULA_ERFC] = {"erfc", NULL, 1, .unary = erfc},
    [TR_FORMULA_RELU] = {"relu", NULL, 1, .unary = relu},
    [TR_FORMULA_SIGMOID] = {"sigmoid", NULL, 1, .unary = sigmoid},
    [TR_FORMULA_SILU] = {"silu", NULL, 1, .unary = silu},
    [TR_FORMULA_SOFTPLUS] = {"softplus", NULL, 1, .unary = softplus},
    [TR_FORMULA_GELU] = {"gelu", NULL, 1, .unary = gelu},
    [TR_FORMULA_TO_FLOAT16] = {"float16", "half", 1, .unary = to_float16},
    [TR_FORMULA_TO_BFLOAT16] = {"bfloat16", NULL, 1, .unary = to_bfloat16},
    [TR_FORMULA_TO_FLOAT32] = {"float32", "float", 1, .unary = to_float32},
    [TR_FORMULA_TO_BOOL] = {"bool", NULL, 1, .unary = is_not_zero},
    [TR_FORMULA_TO_INT8] = {"int8", NULL, 1, .unary = to_int8},
    [TR_FORMULA_TO_UINT8] = {"uint8", NULL, 1, .unary = to_uint8},
    [TR_FORMULA_TO_INT16] = {"int16", NULL, 1, .unary = to_int16},
    [TR_FORMULA_TO_UINT16] = {"uint16", NULL, 1, .unary = to_uint16},
    [TR_FORMULA_TO_INT32] = {"int32", "int", 1, .unary = to_int32},
    [TR_FORMULA_TO_UINT32] = {"uint32", NULL, 1, .unary = to_uint32},
    [TR_FORMULA_TO_INT64] = {"int64", NULL, 1, .unary = to_int64},
    [TR_FORMULA_TO_UINT64] = {"uint64", NULL, 1, .unary = to_uint64},
    [TR_FORMULA_MATMUL] = {"@", NULL, 2},
    [TR_FORMULA_REDUCE_SUM] = {"sum", NULL, 1, .binary = add},
    [TR_FORMULA_REDUCE_MEAN] = {"mean", NULL, 1, .binary = add},
    [TR_FORMULA_REDUCE_MAX] = {"max", "amax", 1, .binary = maximum},
    [TR_FORMULA_REDUCE_MIN] = {"min", "amin", 1, .binary = minimum},
};
