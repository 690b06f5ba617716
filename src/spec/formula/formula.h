/* Formulas such as "m = max(x); e = exp(x - m); y = e / sum(e)", as graphs. docs/reference/formulas.md has
 * the language. */
#pragma once

#include "base/text.h"

enum {
    TR_FORMULA_MAX_CHARACTERS = 4096,
    TR_FORMULA_MAX_OPERANDS = 3
};

typedef enum tr_formula_op {
    TR_FORMULA_NUMBER,
    TR_FORMULA_NAME, /* an input or an attribute */

    TR_FORMULA_NEGATE,
    TR_FORMULA_ADD,
    TR_FORMULA_SUBTRACT,
    TR_FORMULA_MULTIPLY,
    TR_FORMULA_DIVIDE,
    TR_FORMULA_FLOOR_DIVIDE,
    TR_FORMULA_MODULO,
    TR_FORMULA_POWER,

    /* These give 0 or 1. */
    TR_FORMULA_LESS,
    TR_FORMULA_LESS_EQUAL,
    TR_FORMULA_GREATER,
    TR_FORMULA_GREATER_EQUAL,
    TR_FORMULA_EQUAL,
    TR_FORMULA_NOT_EQUAL,
    TR_FORMULA_AND,
    TR_FORMULA_OR,
    TR_FORMULA_NOT,

    TR_FORMULA_WHERE,
    TR_FORMULA_MINIMUM,
    TR_FORMULA_MAXIMUM,
    TR_FORMULA_CLIP,

    TR_FORMULA_ABS,
    TR_FORMULA_SIGN,
    TR_FORMULA_FLOOR,
    TR_FORMULA_CEIL,
    TR_FORMULA_ROUND,
    TR_FORMULA_TRUNC,
    TR_FORMULA_SQUARE,
    TR_FORMULA_SQRT,
    TR_FORMULA_RSQRT,
    TR_FORMULA_RECIPROCAL,
    TR_FORMULA_EXP,
    TR_FORMULA_EXPM1,
    TR_FORMULA_LOG,
    TR_FORMULA_LOG1P,
    TR_FORMULA_LOG2,
    TR_FORMULA_LOG10,
    TR_FORMULA_SIN,
    TR_FORMULA_COS,
    TR_FORMULA_TAN,
    TR_FORMULA_ASIN,
    TR_FORMULA_ACOS,
    TR_FORMULA_ATAN,
    TR_FORMULA_SINH,
    TR_FORMULA_COSH,
    TR_FORMULA_TANH,
    TR_FORMULA_ASINH,
    TR_FORMULA_ACOSH,
    TR_FORMULA_ATANH,
    TR_FORMULA_ERF,
    TR_FORMULA_ERFC,
    TR_FORMULA_RELU,
    TR_FORMULA_SIGMOID,
    TR_FORMULA_SILU,
    TR_FORMULA_SOFTPLUS,
    TR_FORMULA_GELU,

    /* As NumPy's astype. */
    TR_FORMULA_TO_FLOAT16,
    TR_FORMULA_TO_BFLOAT16,
    TR_FORMULA_TO_FLOAT32,
    TR_FORMULA_TO_BOOL,
    TR_FORMULA_TO_INT8,
    TR_FORMULA_TO_UINT8,
    TR_FORMULA_TO_INT16,
    TR_FORMULA_TO_UINT16,
    TR_FORMULA_TO_INT32,
    TR_FORMULA_TO_UINT32,
    TR_FORMULA_TO_INT64,
    TR_FORMULA_TO_UINT64,

    TR_FORMULA_MATMUL, /* of two names */

    /* Over the reduction axes, which stay, with length 1. */
    TR_FORMULA_REDUCE_SUM,
    TR_FORMULA_REDUCE_MEAN,
    TR_FORMULA_REDUCE_MAX,
    TR_FORMULA_REDUCE_MIN,
    TR_FORMULA_OP_COUNT
} tr_formula_op;

typedef struct tr_formula_op_info {
    const char *name;  /* a function's, or an operator's symbol */
    const char *alias; /* NumPy's or PyTorch's, where it differs */
    unsigned arity;

    /* The value of one element, by arity. A reduction folds with `binary`. */
    double (*unary)(double);
    double (*binary)(double, double);
    double (*ternary)(double, double, double);
} tr_formula_op_info;

extern const tr_formula_op_info tr_formula_ops[TR_FORMULA_OP_COUNT];

/* One element's value, for any operation but a product. Operands beyond its arity are ignored. */
static inline double tr_formula_apply(tr_formula_op op, double a, double b, double c) {
    const tr_formula_op_info *info = &tr_formula_ops[op];
    return info->unary ? info->unary(a) : info->binary ? info->binary(a, b) : info->ternary(a, b, c);
}

/* The type that it converts to, or TR_DTYPE_NONE. */
tr_dtype tr_formula_op_cast_type(tr_formula_op op);

static inline bool tr_formula_op_reduces(tr_formula_op op) {
    return op >= TR_FORMULA_REDUCE_SUM;
}

static inline bool tr_formula_op_is_logical(tr_formula_op op) {
    return (op >= TR_FORMULA_LESS && op <= TR_FORMULA_NOT) || op == TR_FORMULA_TO_BOOL;
}

typedef struct tr_formula_node {
    tr_formula_op op;
    uint32_t operands[TR_FORMULA_MAX_OPERANDS]; /* indices of earlier nodes */
    double number;                              /* TR_FORMULA_NUMBER */
    uint64_t digits;         /* the same exactly, for an integer from 2^53 to 2^64; else 0 */
    uint32_t name;           /* TR_FORMULA_NAME: an index into `names` */
    bool transposes;         /* TR_FORMULA_MATMUL: its second operand */
    uint32_t offset, length; /* the bytes of its token, where it first occurs */
} tr_formula_node;

typedef struct tr_formula_statement {
    char *target; /* NULL for a bare expression, which only the last statement may be */
    uint32_t node;
    uint32_t offset; /* of its first byte */
    bool used;       /* by a later statement */
} tr_formula_statement;

typedef struct tr_formula {
    char *text;
    /* Operands come before their users, and equal subexpressions are one node. A target that is used later
     * stands for its statement's node. */
    TR_LIST(tr_formula_node) nodes;
    TR_LIST(tr_formula_statement) statements;
    tr_strings names; /* what the formula reads and does not define, in order of appearance */
} tr_formula;

/* A mistake is shown with a caret under it. On failure there is nothing to free. */
tr_status tr_formula_parse(const char *text, tr_formula *formula);
void tr_formula_free(tr_formula *formula);

/* Fails with TR_BAD_INPUT and a caret under `length` bytes of the formula. */
tr_status tr_formula_fail(const tr_formula *formula, size_t offset, size_t length, const char *format, ...)
    TR_PRINTF(4);

/* The last statement that assigns `target`, or NULL. */
const tr_formula_statement *tr_formula_find(const tr_formula *formula, const char *target);
bool tr_formula_reduces(const tr_formula *formula);
bool tr_formula_multiplies(const tr_formula *formula);
/* Whether a node's value takes part in broadcasting, as a name that is only a product's factor does not. */
bool tr_formula_is_broadcast(const tr_formula *formula, uint32_t node);
