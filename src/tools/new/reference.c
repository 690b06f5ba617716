/* reference.py: the formula as it was written, in NumPy and 64 bits. It shares nothing with the kernel's
 * steps. */
#include "spec/tensors/elements.h"
#include "tools/new/new.h"

#include <math.h>
#include <string.h>

/* Operands are written for $0, $1 and $2, and as truth values for ?0 and ?1. A reduction's is ^0, and its
 * axes are #. Without a form, an operation is the NumPy function of its own name, or an operator. */
static const char *const forms[TR_FORMULA_OP_COUNT] = {
    [TR_FORMULA_POWER] = "np.power($0, $1)",
    [TR_FORMULA_FLOOR_DIVIDE] = "np.floor(np.divide($0, $1))",
    [TR_FORMULA_MODULO] = "np.mod($0, $1)",
    [TR_FORMULA_AND] = "np.logical_and(?0, ?1)",
    [TR_FORMULA_OR] = "np.logical_or(?0, ?1)",
    [TR_FORMULA_NOT] = "np.logical_not(?0)",
    [TR_FORMULA_WHERE] = "np.where(?0, $1, $2)",
    [TR_FORMULA_MINIMUM] = "np.minimum($0, $1)",
    [TR_FORMULA_MAXIMUM] = "np.maximum($0, $1)",
    [TR_FORMULA_CLIP] = "np.clip($0, $1, $2)",
    [TR_FORMULA_ROUND] = "np.rint($0)",
    [TR_FORMULA_RSQRT] = "np.reciprocal(np.sqrt($0))",
    [TR_FORMULA_ASIN] = "np.arcsin($0)",
    [TR_FORMULA_ACOS] = "np.arccos($0)",
    [TR_FORMULA_ATAN] = "np.arctan($0)",
    [TR_FORMULA_ASINH] = "np.arcsinh($0)",
    [TR_FORMULA_ACOSH] = "np.arccosh($0)",
    [TR_FORMULA_ATANH] = "np.arctanh($0)",
    [TR_FORMULA_ERF] = "np.vectorize(math.erf, [np.float64])($0)",
    [TR_FORMULA_ERFC] = "np.vectorize(math.erfc, [np.float64])($0)",
    [TR_FORMULA_RELU] = "np.maximum($0, 0)",
    [TR_FORMULA_RECIPROCAL] = "np.divide(1.0, $0)",
    [TR_FORMULA_SOFTPLUS] = "np.logaddexp(0.0, $0)",
    [TR_FORMULA_SIGMOID] = "_sigmoid($0)",
    [TR_FORMULA_SILU] = "_silu($0)",
    [TR_FORMULA_GELU] = "_gelu($0)",
    [TR_FORMULA_TO_FLOAT16] = "np.asarray($0).astype(np.float16).astype(np.float64)",
    [TR_FORMULA_TO_BFLOAT16] = "_bfloat16($0)",
    [TR_FORMULA_TO_FLOAT32] = "np.asarray($0).astype(np.float32).astype(np.float64)",
    [TR_FORMULA_TO_BOOL] = "np.not_equal(?0, 0)",
    [TR_FORMULA_TO_INT8] = "_wrapped($0, np.int8)",
    [TR_FORMULA_TO_UINT8] = "_wrapped($0, np.uint8)",
    [TR_FORMULA_TO_INT16] = "_wrapped($0, np.int16)",
    [TR_FORMULA_TO_UINT16] = "_wrapped($0, np.uint16)",
    [TR_FORMULA_TO_INT32] = "_wrapped($0, np.int32)",
    [TR_FORMULA_TO_UINT32] = "_wrapped($0, np.uint32)",
    [TR_FORMULA_TO_INT64] = "_wrapped($0, np.int64)",
    [TR_FORMULA_TO_UINT64] = "_wrapped($0, np.uint64)",
    [TR_FORMULA_REDUCE_SUM] = "np.sum(^0, axis=#, keepdims=True)",
    [TR_FORMULA_REDUCE_MEAN] = "np.mean(^0, axis=#, keepdims=True)",
    [TR_FORMULA_REDUCE_MAX] = "np.max(^0, axis=#, keepdims=True, initial=-np.inf)",
    [TR_FORMULA_REDUCE_MIN] = "np.min(^0, axis=#, keepdims=True, initial=np.inf)",
};

/* In place of those, where some values may be integers. */
static const char *const integer_forms[TR_FORMULA_OP_COUNT] = {
    [TR_FORMULA_POWER] = "_power($0, $1)",
    [TR_FORMULA_FLOOR_DIVIDE] = "_floor_divide($0, $1)",
    [TR_FORMULA_REDUCE_MAX] = "np.max(^0, axis=#, keepdims=True)",
    [TR_FORMULA_REDUCE_MIN] = "np.min(^0, axis=#, keepdims=True)",
};

static const struct {
    const char *name, *parameters, *value;
} helpers[] = {
    {"_sigmoid(", "x", "1 / (1 + np.exp(-x))"},
    {"_silu(", "x", "x / (1 + np.exp(-x))"},
    {"_gelu(", "x", "0.5 * x * np.vectorize(math.erfc, [np.float64])(-x / math.sqrt(2))"},
    {"_bfloat16(", "x", "np.ldexp(np.rint(np.frexp(x)[0] * 256), np.frexp(x)[1] - 8)"},
    {"_wrapped(", "x, dtype", "np.asarray(x).astype(np.int64).astype(dtype).astype(np.int64)"},
    {"_power(", "x, y", "np.power(x, y) if isinstance(y, int) and y >= 0 else np.float_power(x, y)"},
    {"_floor_divide(", "x, y",
     "np.floor_divide(x, y) if np.result_type(x, y).kind == \"i\" else np.floor(np.divide(x, y))"},
    {"_widened(", "x", "np.asarray(x, np.float64 if np.asarray(x).dtype.kind == \"f\" else np.int64)"},
    {"_distinct(", "axes, rank", "tuple({axis + rank if axis < 0 else axis for axis in axes})"},
    {"_raised(", "x, rank", "np.reshape(x, (1,) * (rank - np.ndim(x)) + np.shape(x))"}};

typedef struct printer {
    const tr_blueprint *blueprint;
    const tr_formula *formula;
    bool has_integers;
    bool counts_axes;  /* values are raised to the common rank where it matters */
    size_t statements; /* that have been written, and whose names hold */
    tr_text text;
} printer;

static const char *name_in_scope(const printer *p, uint32_t node) {
    const tr_formula_statement *statements = p->formula->statements.items;
    for (size_t i = p->statements; i--;) {
        bool holds = statements[i].node == node && statements[i].target;
        for (size_t later = i + 1; holds && later < p->statements; later++)
            holds = !statements[later].target || strcmp(statements[later].target, statements[i].target) != 0;
        if (holds)
            return statements[i].target;
    }
    return NULL;
}

/* How tightly Python binds an operator; 0 for what needs no parentheses anywhere. */
static int binding(tr_formula_op op) {
    return tr_lowered_step_compares(op)                                                      ? 1
           : op == TR_FORMULA_ADD || op == TR_FORMULA_SUBTRACT                               ? 2
           : op == TR_FORMULA_MULTIPLY || op == TR_FORMULA_DIVIDE || op == TR_FORMULA_MATMUL ? 3
           : op == TR_FORMULA_NEGATE                                                         ? 4
                                                                                             : 0;
}

static void print_number(printer *p, double number) {
    if (p->has_integers && tr_number_is_whole(number, p->blueprint->is_wide)) {
        tr_text_add(&p->text, "%.0f", number);
        return;
    }
    TR_AUTO_FREE char *digits = tr_number_text(number, false);
    const char *constant = number == M_PI  ? "np.pi"
                           : number == M_E ? "np.e"
                           : isinf(number) ? "np.inf"
                                           : NULL;
    tr_text_add(&p->text, "%s%s", constant ? constant : digits,
                constant || strpbrk(digits, ".e") ? "" : ".0");
}

static void print(printer *p, uint32_t index, int weakest, bool as_truth);

static void print_axes(printer *p) {
    const tr_spec *spec = p->blueprint->spec;
    size_t count = spec->reduction_axes.count, from_end = 0;
    for (size_t i = 0; i < count; i++)
        from_end += spec->reduction_axes.items[i] < 0;
    /* At some rank two of them are then one axis, which NumPy refuses. */
    bool may_meet = from_end > 0 && from_end < count;
    tr_text_add(&p->text, "%s", may_meet ? "_distinct((" : count > 1 ? "(" : "");
    tr_write_axes(spec, &p->text);
    tr_text_add(&p->text, "%s", may_meet ? "), _rank)" : count > 1 ? ")" : "");
}

static void print_operation(printer *p, const tr_formula_node *node, int weakest) {
    int binds = binding(node->op);
    const char *name = tr_formula_ops[node->op].name;
    if (binds) {
        tr_text_add(&p->text, "%s", binds < weakest ? "(" : "");
        if (node->op != TR_FORMULA_NEGATE)
            print(p, node->operands[0], TR_MAX(binds, 2), false);
        tr_text_add(&p->text, node->op == TR_FORMULA_NEGATE ? "%s" : " %s ", name);
        print(p, node->operands[node->op != TR_FORMULA_NEGATE], binds + 1, false);
        tr_text_add(&p->text, "%s%s", node->transposes ? ".T" : "", binds < weakest ? ")" : "");
        return;
    }
    TR_AUTO_FREE char *own_form = tr_format("np.%s($0)", name);
    const char *form = p->has_integers && integer_forms[node->op] ? integer_forms[node->op] : forms[node->op];
    for (const char *c = form ? form : own_form; *c; c++) {
        if (*c == '$' || *c == '?') {
            print(p, node->operands[c[1] - '0'], 0, *c == '?');
            c++;
        } else if (*c == '^') {
            tr_text_add(&p->text, "%s", p->counts_axes ? "_raised(" : "np.atleast_1d(");
            print(p, node->operands[*++c - '0'], 0, false);
            tr_text_add(&p->text, "%s", p->counts_axes ? ", _rank)" : ")");
        } else if (*c == '#') {
            print_axes(p);
        } else {
            tr_text_add_bytes(&p->text, c, 1);
        }
    }
}

/* NumPy's truth values do not add up as numbers do, so they are converted wherever a number is meant. */
static void print(printer *p, uint32_t index, int weakest, bool as_truth) {
    const tr_formula_node *node = &p->formula->nodes.items[index];
    const char *name = name_in_scope(p, index);
    if (name || node->op == TR_FORMULA_NAME) {
        tr_text_add(&p->text, "%s", name ? name : p->formula->names.items[node->name]);
    } else if (node->op == TR_FORMULA_NUMBER) {
        print_number(p, node->number);
    } else if (!as_truth && tr_formula_op_is_logical(node->op)) {
        tr_text_add(&p->text, "np.where(");
        print_operation(p, node, 0);
        tr_text_add(&p->text, "%s", p->has_integers ? ", 1, 0)" : ", 1.0, 0.0)");
    } else {
        print_operation(p, node, weakest);
    }
}

static void print_result(printer *p, const tr_port *output) {
    tr_text *text = &p->text;
    tr_text_add(text, p->counts_axes ? "_raised(%s, _rank)" : "%s", output->name);
    if (output->drops_reduced_axes) {
        tr_text_add(text, ".squeeze(");
        print_axes(p);
        tr_text_add(text, ")");
    }
    if (output->rank >= 0) {
        int dropped =
            output->drops_reduced_axes ? (int)TR_MAX(p->blueprint->spec->reduction_axes.count, 1) : 0;
        tr_text_add(text, "[(0,) * (_rank - %d)]", output->rank + dropped);
    }
}

static void print_widening(printer *p, const tr_ports *ports) {
    TR_EACH_PORT(port, *ports)
        tr_text_add(&p->text,
                    p->has_integers ? "    %s = _widened(%s)\n" : "    %s = np.asarray(%s, np.float64)\n",
                    port->name, port->name);
}

static void print_opening(printer *p) {
    const tr_blueprint *blueprint = p->blueprint;
    tr_text *text = &p->text;
    TR_EACH_PORT(input, blueprint->inputs)
        tr_text_add(text, "%s%s", input == blueprint->inputs.items ? "def reference(" : ", ", input->name);
    TR_EACH_PORT(attribute, blueprint->attributes) {
        tr_text_add(text, ", %s=", attribute->name);
        print_number(p, strtod(attribute->value, NULL));
    }
    tr_text_add(text, "):\n");
    print_widening(p, &blueprint->inputs);
    print_widening(p, &blueprint->attributes);
    if (!p->counts_axes)
        return;
    /* An input may be named max. */
    tr_text_add(text, "    _rank = np.max([");
    for (size_t i = 0; i < blueprint->members.count; i++) {
        const tr_port *member = blueprint->members.items[i];
        tr_text_add(text, "%s%s.ndim", i ? ", " : "",
                    (member == &blueprint->product ? blueprint->factors[0] : member)->name);
    }
    tr_text_add(text, "%s])\n", tr_formula_reduces(p->formula) ? ", 1" : "");
}

static void print_function(printer *p) {
    const tr_ports *outputs = &p->blueprint->outputs;
    tr_text *text = &p->text;
    print_opening(p);
    tr_text_add(text, "    with np.errstate(all=\"ignore\"):\n");
    for (; p->statements < p->formula->statements.count; p->statements++) {
        const tr_formula_statement *statement = &p->formula->statements.items[p->statements];
        tr_text_add(text, "        %s = ", statement->target ? statement->target : outputs->items[0].name);
        print(p, statement->node, 0, false);
        tr_text_add(text, "\n");
    }
    TR_EACH_PORT(output, *outputs) {
        tr_text_add(text, "%s", output == outputs->items ? "    return " : ", ");
        print_result(p, output);
    }
    tr_text_add(text, "\n");
}

static printer start_printing(const tr_blueprint *blueprint) {
    const tr_spec *spec = blueprint->spec;
    printer p = {blueprint, &spec->formula};
    TR_EACH_PORT(input, blueprint->inputs)
        for (size_t i = 0; i < input->dtypes.count; i++)
            p.has_integers |= tr_dtype_is_integer(input->dtypes.items[i]);
    for (size_t i = 0; i < spec->formula.nodes.count; i++)
        p.has_integers |= tr_dtype_is_integer(tr_formula_op_cast_type(spec->formula.nodes.items[i].op));
    for (size_t i = 0; i < spec->reduction_axes.count; i++)
        p.counts_axes |= spec->reduction_axes.items[i] != -1;
    TR_EACH_PORT(output, blueprint->outputs)
        p.counts_axes |= output->rank >= 0 ||
                         (size_t)__builtin_popcountll(output->whole_members | output->reduced_members) <
                             blueprint->members.count;
    return p;
}

void tr_write_reference(const tr_design *design, tr_text *text) {
    printer p = start_printing(design->blueprint);
    print_function(&p);
    TR_AUTO_FREE char *function = tr_text_take(&p.text);
    bool needs_math = strstr(function, "math.") || strstr(function, "_gelu(");
    tr_text_add(text, "\"\"\"What %s must compute, in 64 bits.\"\"\"\n\n%simport numpy as np\n\n\n",
                design->blueprint->type, needs_math ? "import math\n\n" : "");
    for (size_t i = 0; i < TR_LENGTH(helpers); i++)
        if (strstr(function, helpers[i].name))
            tr_text_add(text, "def %s%s):\n    return %s\n\n\n", helpers[i].name, helpers[i].parameters,
                        helpers[i].value);
    tr_text_add(text, "%s", function);
}
