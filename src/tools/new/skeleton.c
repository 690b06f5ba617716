/* op_host and op_kernel for an operator that has only a reference.py. The host measures the spec's symbols,
 * holds the shapes to its patterns and limits, and hands the lengths to a kernel that is still to be written.
 */
#include "tools/new/new.h"

#include "spec/cases/symbols.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_measured(const tr_port *input) {
    return tr_port_is_plain(input) && input->pattern.given;
}

static void list_symbols(const tr_blueprint *blueprint, tr_strings *symbols) {
    TR_AUTO_STRINGS all = {0};
    TR_EACH_PORT(input, blueprint->inputs)
        if (is_measured(input))
            tr_symbols_list(&input->pattern, &all);
    for (size_t i = 0; i < all.count; i++)
        if (!tr_ports_find(&blueprint->attributes, all.items[i]))
            tr_strings_add(symbols, "%s", all.items[i]);
}

/* The first input whose pattern starts with "...", or NULL. */
static const tr_port *find_leader(const tr_blueprint *blueprint) {
    TR_EACH_PORT(input, blueprint->inputs)
        if (is_measured(input) && input->pattern.has_leading_axes)
            return input;
    return NULL;
}

/* Arithmetic in C++. Each of these is false for what it cannot write. */

typedef struct scope {
    const tr_blueprint *blueprint;
    bool is_binding; /* and not op_host */
} scope;

static bool write_name(const scope *in, const char *name, tr_text *text) {
    TR_AUTO_STRINGS symbols = {0};
    list_symbols(in->blueprint, &symbols);
    const tr_port *attribute = tr_ports_find(&in->blueprint->attributes, name);
    if (attribute && in->is_binding)
        tr_text_add(text, "%sAttr", name);
    else if (attribute)
        tr_text_add(text, "*attrs->GetAttrPointer<int64_t>(%td)",
                    attribute - in->blueprint->attributes.items);
    else
        tr_text_add(text, "lengths.%s", name);
    return attribute ? attribute->kind == TR_ATTRIBUTE_INT : tr_strings_contain(&symbols, name);
}

static bool write_node(const scope *in, const tr_formula *formula, uint32_t index, bool is_operand,
                       tr_text *text) {
    const tr_formula_node *node = &formula->nodes.items[index];
    if (node->op == TR_FORMULA_NAME)
        return write_name(in, formula->names.items[node->name], text);
    if (node->op == TR_FORMULA_NUMBER) {
        tr_text_add(text, "%.0f", node->number);
        return node->number == trunc(node->number) && node->number < 0x1p63;
    }
    const tr_formula_node *first = &formula->nodes.items[node->operands[0]];
    bool rounds = node->op == TR_FORMULA_CEIL || node->op == TR_FORMULA_FLOOR;
    const tr_formula_node *own = rounds && first->op == TR_FORMULA_DIVIDE ? first : node;
    const char *function = node->op == TR_FORMULA_MINIMUM   ? "std::min<int64_t>"
                           : node->op == TR_FORMULA_MAXIMUM ? "std::max<int64_t>"
                           : node->op == TR_FORMULA_CEIL    ? "DivideUp"
                                                            : NULL;
    if (tr_formula_ops[own->op].arity != 2 || (!function && own->op > TR_FORMULA_MODULO))
        return false;
    tr_text_add(text, "%s%s", function ? function : "", function || is_operand ? "(" : "");
    bool is_written = write_node(in, formula, own->operands[0], !function, text);
    tr_text_add(text, function ? "%s " : " %.1s ", function ? "," : tr_formula_ops[own->op].name);
    is_written &= write_node(in, formula, own->operands[1], !function, text);
    tr_text_add(text, "%s", function || is_operand ? ")" : "");
    return is_written;
}

static bool write_quantity(const scope *in, const tr_quantity *quantity, bool is_operand, tr_text *text) {
    return write_node(in, &quantity->formula, quantity->formula.statements.items->node, is_operand, text);
}

static bool write_axis(const scope *in, const tr_pattern_axis *axis, tr_text *text) {
    if (!axis->symbol && !axis->quantity)
        tr_text_add(text, "%" PRId64, axis->length);
    return axis->quantity ? write_quantity(in, axis->quantity, false, text)
                          : !axis->symbol || write_name(in, axis->symbol, text);
}

static void write_dimension(const scope *in, const tr_port *input, unsigned axis, tr_text *text) {
    if (in->is_binding)
        tr_text_add(text, "%sIn.size(%d)", input->name,
                    (int)axis - (input->pattern.has_leading_axes ? (int)input->pattern.rank : 0));
    else if (input->pattern.has_leading_axes)
        tr_text_add(text, "%sShape.GetDim(%sShape.GetDimNum() - %u)", input->name, input->name,
                    input->pattern.rank - axis);
    else
        tr_text_add(text, "%sShape.GetDim(%u)", input->name, axis);
}

/* How often a part of a length names something that is still to be measured. */
static unsigned count_unknowns(const tr_formula *formula, uint32_t index, const tr_strings *unknown) {
    const tr_formula_node *node = &formula->nodes.items[index];
    unsigned count =
        node->op == TR_FORMULA_NAME && tr_strings_contain(unknown, formula->names.items[node->name]);
    for (unsigned i = 0; i < tr_formula_ops[node->op].arity; i++)
        count += count_unknowns(formula, node->operands[i], unknown);
    return count;
}

/* Undoes the steps round a length's one unknown, so that `value` becomes that. Gives its name, or NULL. */
static const char *solve(const scope *in, const tr_formula *formula, uint32_t index,
                         const tr_strings *unknown, tr_text *value, bool is_sum) {
    const tr_formula_node *node = &formula->nodes.items[index];
    if (node->op == TR_FORMULA_NAME)
        return formula->names.items[node->name];
    if (node->op < TR_FORMULA_ADD || node->op > TR_FORMULA_DIVIDE)
        return NULL;
    bool is_second = count_unknowns(formula, node->operands[1], unknown);
    bool adds = node->op == TR_FORMULA_ADD || node->op == TR_FORMULA_SUBTRACT;
    TR_AUTO_TEXT other = {0};
    if ((is_second && node->op != TR_FORMULA_ADD && node->op != TR_FORMULA_MULTIPLY) ||
        !write_node(in, formula, node->operands[!is_second], true, &other))
        return NULL;
    TR_AUTO_FREE char *sofar = tr_text_take(value);
    tr_text_add(value, is_sum && !adds ? "(%s)" : "%s", sofar);
    if (node->op != TR_FORMULA_MULTIPLY)
        tr_text_add(value, " %c %s", !adds ? '*' : node->op == TR_FORMULA_ADD ? '-' : '+', other.data);
    else
        tr_text_add(value, strtod(other.data, NULL) > 0 ? " / %s" : " / std::max<int64_t>(%s, 1)",
                    other.data);
    return solve(in, formula, node->operands[is_second], unknown, value, adds);
}

/* If the axis tells an unknown symbol's length, writes that statement and takes the symbol off the list. */
static void write_measurement(const scope *in, const tr_port *input, unsigned index, tr_strings *unknown,
                              tr_text *text) {
    const tr_pattern_axis *axis = &input->pattern.axes[index];
    const tr_formula *formula = axis->quantity ? &axis->quantity->formula : NULL;
    TR_AUTO_TEXT value = {0};
    write_dimension(in, input, index, &value);
    const char *symbol = axis->symbol;
    if (formula && count_unknowns(formula, formula->statements.items->node, unknown) == 1)
        symbol = solve(in, formula, formula->statements.items->node, unknown, &value, false);
    if (!symbol || !tr_strings_contain(unknown, symbol))
        return;
    tr_text_add(text, "    lengths.%s = %s;\n", symbol, value.data);
    TR_AUTO_STRINGS before = *unknown;
    *unknown = (tr_strings){0};
    for (size_t i = 0; i < before.count; i++)
        if (strcmp(before.items[i], symbol) != 0)
            tr_strings_add(unknown, "%s", before.items[i]);
}

/* Bare symbols come first, and then those that can be solved for. Fails if one is left. */
static tr_status write_measurements(const scope *in, tr_text *text) {
    TR_AUTO_STRINGS unknown = {0};
    list_symbols(in->blueprint, &unknown);
    for (size_t round = 0, rounds = unknown.count; round <= rounds; round++)
        TR_EACH_PORT(input, in->blueprint->inputs)
            for (unsigned i = 0; is_measured(input) && i < input->pattern.rank; i++)
                if (round > 0 || input->pattern.axes[i].symbol)
                    write_measurement(in, input, i, &unknown, text);
    return unknown.count
               ? tr_fail(TR_UNSUPPORTED,
                         "op_host can measure %s only from an input's axis such as %s or 2 * %s + 1",
                         unknown.items[0], unknown.items[0], unknown.items[0])
               : TR_OK;
}

static tr_status check_pattern(const tr_blueprint *blueprint, const tr_port *port) {
    TR_AUTO_TEXT ignored = {0};
    for (unsigned i = 0; i < port->pattern.rank; i++)
        if (!write_axis(&(scope){blueprint}, &port->pattern.axes[i], &ignored))
            return tr_yaml_locate(
                port->stated->place,
                tr_fail(TR_UNSUPPORTED,
                        "Toprope cannot write op_host for axis %u of '%s'. It takes the inputs' "
                        "symbols and integer attributes, with + - * / // %% min, max and ceil",
                        i, port->name));
    return TR_OK;
}

tr_status tr_skeleton_check(const tr_blueprint *blueprint) {
    TR_AUTO_TEXT ignored = {0};
    TR_TRY(write_measurements(&(scope){blueprint}, &ignored));
    if (!tr_port_is_plain(blueprint->inputs.items))
        return tr_fail(TR_UNSUPPORTED,
                       "Toprope generates operators whose first input is one required tensor");
    TR_EACH_PORT(input, blueprint->inputs)
        if (is_measured(input))
            TR_TRY(check_pattern(blueprint, input));
    TR_EACH_PORT(output, blueprint->outputs) {
        if (!tr_port_is_plain(output))
            return tr_yaml_locate(
                output->stated->place,
                tr_fail(TR_UNSUPPORTED, "Toprope does not generate optional outputs or lists of them"));
        TR_TRY(check_pattern(blueprint, output));
    }
    return TR_OK;
}

/* op_host */

void tr_write_skeleton_tiling_header(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    TR_AUTO_STRINGS symbols = {0};
    list_symbols(blueprint, &symbols);
    tr_text_add(
        text,
        "#pragma once\n\n#include \"register/tilingdata_base.h\"\n\nnamespace optiling {\n"
        "BEGIN_TILING_DATA_DEF(%sTilingData)\nTILING_DATA_FIELD_DEF(int64_t, totalLength); // of %s\n%s",
        blueprint->type, blueprint->inputs.items->name,
        find_leader(blueprint)
            ? "TILING_DATA_FIELD_DEF(int64_t, leadingLength); // of the axes that the spec writes as ...\n"
            : "");
    for (size_t i = 0; i < symbols.count; i++)
        tr_text_add(text, "TILING_DATA_FIELD_DEF(int64_t, %s);\n", symbols.items[i]);
    tr_write_attribute_fields(design, text);
}

static void write_limits(const tr_blueprint *blueprint, tr_text *text) {
    static const char *const operators[] = {"<", ">", "%"};
    for (size_t i = 0; i < blueprint->spec->symbols.count; i++) {
        const tr_symbol_spec *symbol = &blueprint->spec->symbols.items[i];
        const tr_quantity *limits[] = {symbol->min, symbol->max, symbol->multiple_of};
        for (size_t k = 0; k < TR_LENGTH(limits); k++) {
            TR_AUTO_TEXT name = {0}, limit = {0};
            if (limits[k] && write_name(&(scope){blueprint}, symbol->name, &name) &&
                write_quantity(&(scope){blueprint}, limits[k], true, &limit))
                tr_text_add(text, "    if (%s %s %s%s)\n        return false;\n", name.data, operators[k],
                            limit.data, k == 2 ? " != 0" : "");
        }
    }
}

/* An axis that only gives its symbol a length needs no check. */
static void write_axis_checks(const tr_blueprint *blueprint, const tr_port *input, const char *measurements,
                              tr_text *text) {
    for (unsigned i = 0; i < input->pattern.rank; i++) {
        TR_AUTO_TEXT given = {0}, wanted = {0};
        write_dimension(&(scope){blueprint}, input, i, &given);
        write_axis(&(scope){blueprint}, &input->pattern.axes[i], &wanted);
        TR_AUTO_FREE char *measurement = tr_format("%s = %s;", wanted.data, given.data);
        if (!strstr(measurements, measurement))
            tr_text_add(text, "    if (%s != %s)\n        return false;\n", given.data, wanted.data);
    }
}

static void write_measuring(const tr_blueprint *blueprint, const tr_strings *symbols, tr_text *text) {
    tr_text_add(text, "namespace {\n// The spec's symbols.\nstruct Lengths {\n%s",
                find_leader(blueprint) ? "    gert::Shape leading;\n" : "");
    for (size_t i = 0; i < symbols->count; i++)
        tr_text_add(text, "    int64_t %s;\n", symbols->items[i]);
    tr_text_add(text,
                "};\n\nconstexpr int64_t DivideUp(int64_t a, int64_t b) {\n    return (a + b - 1) / b;\n}\n\n"
                "// False if the shapes are not as the spec says.\nbool Measure(");
    TR_EACH_PORT(input, blueprint->inputs)
        if (is_measured(input))
            tr_text_add(text, "const gert::Shape &%sShape, ", input->name);
    tr_text_add(text, "const gert::RuntimeAttrs *attrs, Lengths &lengths) {\n");
    const tr_port *leader = find_leader(blueprint);
    TR_EACH_PORT(input, blueprint->inputs) {
        if (is_measured(input) && (input->pattern.rank || !input->pattern.has_leading_axes))
            tr_text_add(text, "    if (%sShape.GetDimNum() %s %u)\n        return false;\n", input->name,
                        input->pattern.has_leading_axes ? "<" : "!=", input->pattern.rank);
    }
    if (leader)
        tr_text_add(
            text,
            "    lengths.leading = %sShape;\n    lengths.leading.SetDimNum(%sShape.GetDimNum() - %u);\n",
            leader->name, leader->name, leader->pattern.rank);
    tr_text found = {0};
    write_measurements(&(scope){blueprint}, &found);
    TR_AUTO_FREE char *measurements = tr_text_take(&found);
    tr_text_add(text, "%s", measurements);
    write_limits(blueprint, text);
    TR_EACH_PORT(input, blueprint->inputs)
        if (is_measured(input))
            write_axis_checks(blueprint, input, measurements, text);
    tr_text_add(text, "    return true;\n}\n} // namespace\n\n");
}

static void write_measure_call(const tr_blueprint *blueprint, const char *before, const char *after,
                               tr_text *text) {
    const char *getter = "GetInputShape";
    tr_text_add(text, "    Lengths lengths;\n    if (!Measure(");
    TR_EACH_PORT(input, blueprint->inputs) {
        getter = tr_port_is_plain(input) ? getter : "GetRequiredInputShape";
        if (is_measured(input))
            tr_text_add(text, "%scontext->%s(%td)%s,\n                 ", before, getter,
                        input - blueprint->inputs.items, after);
    }
    tr_text_add(text, "context->GetAttrs(), lengths))\n        return ge::GRAPH_FAILED;\n");
}

static void write_output_shape(const tr_blueprint *blueprint, const tr_port *output, tr_text *text) {
    const tr_shape_pattern *pattern = &output->pattern;
    tr_text_add(text, "    gert::Shape &%sShape = *context->GetOutputShape(%td);\n    %sShape = %s;\n",
                output->name, output - blueprint->outputs.items, output->name,
                !pattern->given                                       ? "*context->GetInputShape(0)"
                : pattern->has_leading_axes && find_leader(blueprint) ? "lengths.leading"
                                                                      : "gert::Shape()");
    for (unsigned i = 0; i < pattern->rank; i++) {
        tr_text_add(text, "    %sShape.AppendDim(", output->name);
        write_axis(&(scope){blueprint}, &pattern->axes[i], text);
        tr_text_add(text, ");\n");
    }
}

void tr_write_skeleton_host(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    TR_AUTO_STRINGS symbols = {0};
    list_symbols(blueprint, &symbols);
    tr_text_add(text,
                "#include \"%s_tiling.h\"\n#include \"register/op_def_registry.h\"\n"
                "#include \"tiling/platform/platform_ascendc.h\"\n\n#include <algorithm>\n\n",
                blueprint->entry);
    write_measuring(blueprint, &symbols, text);
    tr_text_add(text,
                "namespace optiling {\nstatic ge::graphStatus TilingFunc(gert::TilingContext *context) {\n");
    write_measure_call(blueprint, "", "->GetStorageShape()", text);
    tr_text_add(
        text,
        "    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());\n"
        "    context->SetBlockDim(platform.GetCoreNumAiv());\n    context->GetWorkspaceSizes(1)[0] = 0;\n\n"
        "    %sTilingData tiling;\n"
        "    tiling.set_totalLength(context->GetInputShape(0)->GetStorageShape().GetShapeSize());\n%s",
        blueprint->type,
        find_leader(blueprint) ? "    tiling.set_leadingLength(lengths.leading.GetShapeSize());\n" : "");
    for (size_t i = 0; i < symbols.count; i++)
        tr_text_add(text, "    tiling.set_%s(lengths.%s);\n", symbols.items[i], symbols.items[i]);
    tr_write_attribute_copies(design, text);
    tr_text_add(text,
                "\nnamespace ge {\nstatic graphStatus InferShape(gert::InferShapeContext *context) {\n");
    write_measure_call(blueprint, "*", "", text);
    TR_AUTO_TEXT shapes = {0};
    TR_EACH_PORT(output, blueprint->outputs)
        write_output_shape(blueprint, output, &shapes);
    tr_text_add(
        text, "%s%s    return GRAPH_SUCCESS;\n}\n\n",
        strstr(shapes.data, "attrs->") ? "    const gert::RuntimeAttrs *attrs = context->GetAttrs();\n" : "",
        shapes.data);
    tr_write_definition(design, text);
}

void tr_write_skeleton_torch_shapes(const tr_blueprint *blueprint, tr_text *text) {
    const scope in = {blueprint, .is_binding = true};
    const tr_port *leader = find_leader(blueprint);
    TR_AUTO_STRINGS symbols = {0};
    list_symbols(blueprint, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        tr_text_add(text, "%s%s%s", i ? ", " : "    struct { int64_t ", symbols.items[i],
                    i + 1 < symbols.count ? "" : "; } lengths;\n");
    write_measurements(&in, text);
    TR_EACH_PORT(output, blueprint->outputs) {
        const tr_shape_pattern *pattern = &output->pattern;
        tr_text_add(text, "    std::vector<int64_t> %sShape", output->name);
        if (!pattern->given)
            tr_text_add(text, " = %sIn.sizes().vec()", blueprint->inputs.items->name);
        else if (pattern->has_leading_axes && leader)
            tr_text_add(text, " = %sIn.sizes().slice(0, %sIn.dim() - %u).vec()", leader->name, leader->name,
                        leader->pattern.rank);
        tr_text_add(text, ";\n");
        for (unsigned i = 0; i < pattern->rank; i++) {
            tr_text_add(text, "    %sShape.push_back(", output->name);
            write_axis(&in, &pattern->axes[i], text);
            tr_text_add(text, ");\n");
        }
    }
}

/* op_kernel */

static void write_global_tensors(const tr_ports *ports, const char *suffix, tr_text *text) {
    TR_EACH_PORT(port, *ports) {
        TR_AUTO_FREE char *type = tr_type_macro(port);
        if (port->stated && port->stated->count)
            tr_text_add(text, "    ListTensorDesc %s%s(reinterpret_cast<__gm__ void *>(%sGm));\n", port->name,
                        suffix, port->name);
        else
            tr_text_add(text,
                        "    GlobalTensor<%s> %s%s;\n    %s%s.SetGlobalBuffer(reinterpret_cast<__gm__ %s "
                        "*>(%sGm));\n",
                        type, port->name, suffix, port->name, suffix, type, port->name);
    }
}

void tr_write_skeleton_kernel(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    bool has_lists = false;
    TR_EACH_PORT(input, blueprint->inputs)
        has_lists |= input->stated && input->stated->count;
    tr_text_add(text,
                "// Computes what reference.py does.\n#include \"kernel_operator.h\"\n%s\nusing namespace "
                "AscendC;\n\n",
                has_lists ? "#include \"kernel_operator_list_tensor_intf.h\"\n" : "");
    tr_write_entry(design, text);
    write_global_tensors(&blueprint->inputs, "In", text);
    write_global_tensors(&blueprint->outputs, "Out", text);
    tr_text_add(text,
                "    TPipe pipe;\n\n"
                "    // The computation goes in place of this line. Every core runs it, and GetBlockIdx() "
                "says which this is.\n"
                "    ascendc_assert(!\"the computation of %s is not written yet\");\n}\n",
                blueprint->type);
}
