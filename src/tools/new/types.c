/* The combinations of types that an operator registers. Tensors with the same list of types go through it
 * together, and different lists are crossed. */
#include "tools/new/blueprint.h"

#include "spec/formula/integers.h"
#include "spec/tensors/elements.h"

enum {
    MOST_COMBINATIONS = 64
};

#define BIT(dtype) (1u << (dtype))

static const uint32_t computed = BIT(TR_FLOAT16) | BIT(TR_FLOAT32) | BIT(TR_BFLOAT16) | BIT(TR_INT8) |
                                 BIT(TR_UINT8) | BIT(TR_INT16) | BIT(TR_UINT16) | BIT(TR_INT32) |
                                 BIT(TR_UINT32) | BIT(TR_INT64) | BIT(TR_UINT64) | BIT(TR_BOOL);

typedef TR_LIST(uint32_t) type_lists;

static uint32_t stated_types(const tr_port *port) {
    return port->stated ? port->stated->dtypes : 0;
}

/* The first list that an input has, or else that a floating output has. */
static uint32_t first_stated(const tr_blueprint *blueprint) {
    const uint32_t floats = BIT(TR_FLOAT16) | BIT(TR_FLOAT32) | BIT(TR_BFLOAT16);
    if (stated_types(blueprint->inputs.items))
        return stated_types(blueprint->inputs.items);
    TR_EACH_PORT(input, blueprint->inputs)
        if (stated_types(input) & floats)
            return stated_types(input);
    TR_EACH_PORT(output, blueprint->outputs)
        if (stated_types(output) & floats)
            return stated_types(output);
    return 0;
}

static uint32_t usual_types(const tr_blueprint *blueprint) {
    uint32_t usual = blueprint->spec->only_dtypes ? blueprint->spec->only_dtypes : first_stated(blueprint);
    return usual ? usual : blueprint->product.name ? BIT(TR_FLOAT16) : BIT(TR_FLOAT16) | BIT(TR_FLOAT32);
}

/* 0 if nothing says. A bare --dtype replaces the first list wherever the spec has it. */
static uint32_t own_types(const tr_blueprint *blueprint, const tr_port *port) {
    uint32_t named = tr_spec_named_dtypes(blueprint->spec, port->name), stated = stated_types(port);
    if (named || stated)
        return named ? named : stated == first_stated(blueprint) ? usual_types(blueprint) : stated;
    /* Where no formula shows its use, a range that a length bounds is one of indices. */
    return blueprint->script && port->stated && port->stated->range_ends[TR_INT32][1] ? BIT(TR_INT32) : 0;
}

/* float16 goes first, as in the vendor's samples. */
static tr_dtype nth_type(uint32_t types, size_t n) {
    if (types & BIT(TR_FLOAT16) && n-- == 0)
        return TR_FLOAT16;
    for (types &= ~BIT(TR_FLOAT16); n; n--)
        types &= types - 1;
    return (tr_dtype)__builtin_ctz(types);
}

static size_t add_list(type_lists *lists, uint32_t types, size_t combinations) {
    for (size_t i = 0; i < lists->count; i++)
        if (lists->items[i] == types)
            return combinations;
    *TR_APPEND(lists) = types;
    return TR_MIN(combinations * (size_t)__builtin_popcount(types), MOST_COMBINATIONS + 1);
}

static tr_dtype type_in(const type_lists *lists, uint32_t types, size_t combination) {
    size_t i = lists->count - 1;
    for (; lists->items[i] != types; i--)
        combination /= (size_t)__builtin_popcount(lists->items[i]);
    return nth_type(types, combination % (size_t)__builtin_popcount(types));
}

/* What a value's type is by NumPy's rules. A number or a condition takes that of what it meets. */
typedef struct value_type {
    tr_dtype dtype; /* TR_DTYPE_NONE for those */
    bool is_floating;
} value_type;

static value_type of_type(tr_dtype dtype) {
    return (value_type){dtype, tr_dtype_is_floating(dtype)};
}

static bool is_signed(tr_dtype dtype) {
    return tr_dtype_lowest(dtype) < 0;
}

static value_type promoted(value_type a, value_type b) {
    b.dtype = b.dtype == TR_BOOL ? TR_DTYPE_NONE : b.dtype;
    if (a.is_floating != b.is_floating)
        return a.is_floating ? a : b;
    if (a.dtype == TR_DTYPE_NONE || b.dtype == TR_DTYPE_NONE || a.dtype == b.dtype)
        return a.dtype == TR_DTYPE_NONE ? b : a;
    if (a.is_floating)
        return of_type(TR_FLOAT32);
    value_type wider = tr_dtype_bits(a.dtype) > tr_dtype_bits(b.dtype) ? a : b;
    if (is_signed(a.dtype) == is_signed(b.dtype) ||
        (is_signed(wider.dtype) && tr_dtype_bits(a.dtype) != tr_dtype_bits(b.dtype)))
        return wider;
    return of_type(tr_dtype_bits(wider.dtype) == 8    ? TR_INT16
                   : tr_dtype_bits(wider.dtype) == 16 ? TR_INT32
                                                      : TR_INT64);
}

static bool has_wide_type(const tr_ports *ports, size_t combination) {
    TR_EACH_PORT(port, *ports)
        if (tr_dtype_is_wide(port->dtypes.items[combination]))
            return true;
    return false;
}

static bool has_wide_source(const tr_blueprint *blueprint, size_t combination) {
    const tr_formula *formula = &blueprint->spec->formula;
    for (size_t i = 0; i < formula->nodes.count; i++)
        if (tr_dtype_is_wide(tr_formula_op_cast_type(formula->nodes.items[i].op)))
            return true;
    return has_wide_type(&blueprint->inputs, combination);
}

bool tr_blueprint_is_wide(const tr_blueprint *blueprint, size_t combination) {
    return has_wide_source(blueprint, combination) || has_wide_type(&blueprint->outputs, combination);
}

static value_type type_of_node(const tr_blueprint *blueprint, const tr_formula_node *node,
                               const value_type *earlier, size_t combination) {
    const tr_formula *formula = &blueprint->spec->formula;
    if (node->op == TR_FORMULA_NUMBER)
        return (value_type){TR_DTYPE_NONE,
                            !tr_number_is_whole(node->number, has_wide_source(blueprint, combination))};
    if (node->op == TR_FORMULA_NAME) {
        const char *name = formula->names.items[node->name];
        const tr_port *input = tr_ports_find(&blueprint->inputs, name);
        return input ? of_type(input->dtypes.items[combination])
                     : (value_type){TR_DTYPE_NONE,
                                    tr_ports_find(&blueprint->attributes, name)->kind != TR_ATTRIBUTE_INT};
    }
    if (tr_formula_op_is_logical(node->op) || tr_formula_op_cast_type(node->op) != TR_DTYPE_NONE)
        return of_type(tr_formula_op_is_logical(node->op) ? TR_BOOL : tr_formula_op_cast_type(node->op));
    value_type own = {TR_DTYPE_NONE};
    for (unsigned k = node->op == TR_FORMULA_WHERE; k < tr_formula_ops[node->op].arity; k++)
        own = promoted(own, earlier[node->operands[k]]);
    if (own.is_floating)
        return own;
    if (node->op == TR_FORMULA_MATMUL || (node->op == TR_FORMULA_REDUCE_SUM && own.dtype != TR_DTYPE_NONE))
        return of_type(!tr_dtype_is_wide(own.dtype) ? TR_INT32 : is_signed(own.dtype) ? TR_INT64 : TR_UINT64);
    bool is_closed =
        tr_whole_op_is_closed(node->op) ||
        (node->op == TR_FORMULA_POWER && formula->nodes.items[node->operands[1]].op == TR_FORMULA_NUMBER);
    return is_closed ? own : (value_type){TR_DTYPE_NONE, true};
}

static tr_dtype type_of_output(const tr_blueprint *blueprint, const tr_port *output, size_t combination) {
    tr_dtype first = blueprint->inputs.items->dtypes.items[combination];
    if (blueprint->script)
        return first;
    TR_AUTO_FREE value_type *types = tr_alloc(output->node + 1, sizeof *types);
    for (uint32_t i = 0; i <= output->node; i++)
        types[i] = type_of_node(blueprint, &blueprint->spec->formula.nodes.items[i], types, combination);
    value_type own = types[output->node];
    if (own.dtype != TR_DTYPE_NONE || tr_dtype_is_floating(first))
        return own.dtype != TR_DTYPE_NONE ? own.dtype : first;
    return own.is_floating ? TR_FLOAT32 : first == TR_BOOL ? TR_INT32 : first;
}

static tr_status check_types(const tr_blueprint *blueprint, const type_lists *lists) {
    for (size_t i = 0; i < blueprint->spec->named_dtypes.count; i++) {
        const char *name = blueprint->spec->named_dtypes.items[i].name;
        if (!tr_ports_find(&blueprint->inputs, name) && !tr_ports_find(&blueprint->outputs, name))
            return tr_fail(TR_BAD_INPUT, "--dtype: the operator has no tensor '%s'", name);
    }
    for (size_t i = 0; !blueprint->script && i < lists->count; i++)
        if (lists->items[i] & ~computed)
            return tr_fail(TR_UNSUPPORTED,
                           "Toprope generates formulas for float16, bfloat16, float32, bool and integers of "
                           "8 to 64 bits, "
                           "not for %s",
                           tr_dtype_name((tr_dtype)__builtin_ctz(lists->items[i] & ~computed)));
    return blueprint->combinations <= MOST_COMBINATIONS
               ? TR_OK
               : tr_fail(TR_BAD_INPUT, "these types make more combinations than the limit of %d",
                         MOST_COMBINATIONS);
}

static tr_status type_product(tr_blueprint *blueprint) {
    for (size_t i = 0; blueprint->product.name && i < blueprint->combinations; i++) {
        tr_dtype left = blueprint->factors[0]->dtypes.items[i],
                 right = blueprint->factors[1]->dtypes.items[i];
        if (left != right || !(tr_dtype_is_floating(left) || left == TR_INT8))
            return tr_fail(TR_UNSUPPORTED,
                           "the Cube multiplies two matrices of one floating type or of int8, not %s and %s",
                           tr_dtype_name(left), tr_dtype_name(right));
        *TR_APPEND(&blueprint->product.dtypes) = left == TR_INT8 ? TR_INT32 : TR_FLOAT32;
    }
    return TR_OK;
}

static uint32_t input_types(const tr_blueprint *blueprint, const tr_port *input) {
    return own_types(blueprint, input) ? own_types(blueprint, input) : usual_types(blueprint);
}

tr_status tr_blueprint_choose_types(tr_blueprint *blueprint) {
    type_lists lists = {0};
    size_t count = 1;
    TR_EACH_PORT(input, blueprint->inputs)
        count = add_list(&lists, input_types(blueprint, input), count);
    TR_EACH_PORT(output, blueprint->outputs)
        if (own_types(blueprint, output))
            count = add_list(&lists, own_types(blueprint, output), count);
    blueprint->combinations = count;
    tr_status status = check_types(blueprint, &lists);
    for (size_t i = 0; status == TR_OK && i < count; i++) {
        TR_EACH_PORT(input, blueprint->inputs)
            *TR_APPEND(&input->dtypes) = type_in(&lists, input_types(blueprint, input), i);
        TR_EACH_PORT(output, blueprint->outputs) {
            uint32_t own = own_types(blueprint, output);
            tr_dtype dtype = own ? type_in(&lists, own, i) : type_of_output(blueprint, output, i);
            *TR_APPEND(&output->dtypes) = dtype;
        }
        blueprint->is_wide |= !blueprint->script && tr_blueprint_is_wide(blueprint, i);
    }
    free(lists.items);
    return status == TR_OK ? type_product(blueprint) : status;
}
