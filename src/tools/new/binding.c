/* pytorch/binding.cpp: a PyTorch operator over the project's aclnn function. */
#include "base/dtype.h"
#include "tools/new/new.h"

#include <string.h>

static const struct {
    const char *cpp, *schema;
} attribute_types[] = {[TR_ATTRIBUTE_INT] = {"int64_t ", "int"},
                       [TR_ATTRIBUTE_FLOAT] = {"double ", "float"},
                       [TR_ATTRIBUTE_BOOL] = {"bool ", "bool"},
                       [TR_ATTRIBUTE_STRING] = {"std::string ", "str"},
                       [TR_ATTRIBUTE_INT_LIST] = {"at::IntArrayRef ", "int[]"},
                       [TR_ATTRIBUTE_FLOAT_LIST] = {"at::ArrayRef<double> ", "float[]"}};

static const char *const scalar_types[TR_DTYPE_LIMIT] = {
    [TR_FLOAT16] = "Half",  [TR_BFLOAT16] = "BFloat16", [TR_FLOAT32] = "Float", [TR_FLOAT64] = "Double",
    [TR_BOOL] = "Bool",     [TR_INT8] = "Char",         [TR_UINT8] = "Byte",    [TR_INT16] = "Short",
    [TR_UINT16] = "UInt16", [TR_INT32] = "Int",         [TR_UINT32] = "UInt32", [TR_INT64] = "Long",
    [TR_UINT64] = "UInt64"};

static tr_status check_types(const tr_ports *ports) {
    TR_EACH_PORT(port, *ports)
        for (size_t i = 0; i < port->dtypes.count; i++)
            if (!scalar_types[port->dtypes.items[i]])
                return tr_fail(TR_UNSUPPORTED, "Toprope does not generate a PyTorch binding for %s",
                               tr_dtype_name(port->dtypes.items[i]));
    return TR_OK;
}

tr_status tr_binding_check(const tr_blueprint *blueprint) {
    TR_TRY(check_types(&blueprint->inputs));
    return check_types(&blueprint->outputs);
}

static bool is_list(const tr_port *input) {
    return input->stated && input->stated->count;
}

/* With `declares`, as a function's parameters, and otherwise as the arguments of a call. */
static void write_parameters(const tr_blueprint *blueprint, bool declares, tr_text *text) {
    TR_EACH_PORT(input, blueprint->inputs)
        tr_text_add(text, "%s%s%sIn", input == blueprint->inputs.items ? "" : ", ",
                    !declares                 ? ""
                    : is_list(input)          ? "at::TensorList "
                    : tr_port_is_plain(input) ? "const at::Tensor &"
                                              : "const std::optional<at::Tensor> &",
                    input->name);
    TR_EACH_PORT(attribute, blueprint->attributes)
        tr_text_add(text, ", %s%sAttr", declares ? attribute_types[attribute->kind].cpp : "",
                    attribute->name);
}

static void write_opening(const tr_blueprint *blueprint, const char *name, tr_text *text) {
    tr_text_add(text, "Outputs %s(", name);
    write_parameters(blueprint, true, text);
    tr_text_add(text, ") {\n");
}

static void write_types(const tr_ports *ports, size_t combination, tr_text *text) {
    TR_EACH_PORT(port, *ports)
        if (tr_port_is_plain(port))
            tr_text_add(text, "%sat::k%s", port == ports->items ? "{" : ", ",
                        scalar_types[port->dtypes.items[combination]]);
    tr_text_add(text, "}");
}

static void write_combinations(const tr_blueprint *blueprint, tr_text *text) {
    tr_text_add(text, "// As op_host registers them: the required inputs' types, and the outputs'.\n"
                      "const std::vector<Combination> COMBINATIONS = {\n");
    for (size_t i = 0; i < blueprint->combinations; i++) {
        tr_text_add(text, "    {");
        write_types(&blueprint->inputs, i, text);
        tr_text_add(text, ", ");
        write_types(&blueprint->outputs, i, text);
        tr_text_add(text, "},\n");
    }
    tr_text_add(text, "};\n\n");
}

static void write_formula_shapes(const tr_blueprint *blueprint, tr_text *text) {
    const tr_port *product = &blueprint->product;
    if (product->name)
        tr_text_add(text,
                    "    std::vector<int64_t> product = %sIn.sizes().vec();\n"
                    "    product.at(product.size() - 1) = %sIn.size(%d);\n",
                    blueprint->factors[0]->name, blueprint->factors[1]->name,
                    !blueprint->spec->formula.nodes.items[product->node].transposes);
    for (size_t i = 0; i < blueprint->members.count; i++) {
        const tr_port *member = blueprint->members.items[i];
        tr_text_add(text, "%s%s%s", i ? ", " : "    const Domain domain({",
                    member == product ? "product" : member->name, member == product ? "" : "In.sizes()");
    }
    tr_text_add(text, "}, {");
    if (tr_formula_reduces(&blueprint->spec->formula))
        tr_write_axes(blueprint->spec, text);
    tr_text_add(text, "});\n");
    TR_EACH_PORT(output, blueprint->outputs) {
        tr_text_add(text, "    const std::vector<int64_t> %sShape = ", output->name);
        tr_write_shape_of(output, text);
    }
}

static void write_allocation(const tr_blueprint *blueprint, tr_text *text) {
    write_opening(blueprint, "Allocate", text);
    TR_EACH_PORT(input, blueprint->inputs)
        if (tr_port_is_plain(input))
            tr_text_add(text, "%s%sIn.scalar_type()",
                        input == blueprint->inputs.items ? "    const Types types = OutputTypes({" : ", ",
                        input->name);
    tr_text_add(text, "}, COMBINATIONS);\n");
    if (blueprint->script)
        tr_write_skeleton_torch_shapes(blueprint, text);
    else
        write_formula_shapes(blueprint, text);
    bool are_several = blueprint->outputs.count > 1;
    TR_EACH_PORT(output, blueprint->outputs)
        tr_text_add(text, "%sat::empty(%sShape, %sIn.options().dtype(types[%td]))",
                    output > blueprint->outputs.items ? ",\n            "
                    : are_several                     ? "    return {"
                                                      : "    return ",
                    output->name, blueprint->inputs.items->name, output - blueprint->outputs.items);
    tr_text_add(text, "%s;\n}\n\n", are_several ? "}" : "");
}

static void write_run(const tr_blueprint *blueprint, tr_text *text) {
    write_opening(blueprint, "Run", text);
    tr_text_add(text,
                "    const c10::DeviceGuard guard(%sIn.device());\n    const Outputs outputs = Allocate(",
                blueprint->inputs.items->name);
    write_parameters(blueprint, false, text);
    tr_text_add(text, ");\n    EXEC_NPU_CMD_EXT(aclnn%s, ", blueprint->type);
    write_parameters(blueprint, false, text);
    for (size_t i = 0; i < blueprint->outputs.count; i++)
        tr_text_add(text, blueprint->outputs.count > 1 ? ", std::get<%zu>(outputs)" : ", outputs", i);
    tr_text_add(text, ");\n    return outputs;\n}\n");
}

/* Only the last arguments can have defaults, and those of numbers are the ones that a schema surely reads. */
static void write_schema(const tr_blueprint *blueprint, tr_text *text) {
    TR_EACH_PORT(input, blueprint->inputs)
        tr_text_add(text, "%sTensor%s %s", input == blueprint->inputs.items ? "(" : ", ",
                    is_list(input)            ? "[]"
                    : tr_port_is_plain(input) ? ""
                                              : "?",
                    input->name);
    const tr_port *first_default = tr_ports_end(&blueprint->attributes);
    while (first_default != blueprint->attributes.items && first_default[-1].kind <= TR_ATTRIBUTE_BOOL)
        first_default--;
    TR_EACH_PORT(attribute, blueprint->attributes) {
        tr_text_add(text, ", %s %s%s", attribute_types[attribute->kind].schema, attribute->name,
                    attribute >= first_default ? "=" : "");
        if (attribute >= first_default)
            tr_write_python_value(attribute, text);
    }
    tr_text_add(text, ") -> ");
    if (blueprint->outputs.count == 1) {
        tr_text_add(text, "Tensor");
        return;
    }
    TR_EACH_PORT(output, blueprint->outputs)
        tr_text_add(text, "%sTensor %s", output == blueprint->outputs.items ? "(" : ", ", output->name);
    tr_text_add(text, ")");
}

void tr_write_binding(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    const char *entry = blueprint->entry;
    tr_text_add(
        text,
        "// torch.ops.%s_ops.%s, which calls the aclnn function of the operator's installed package.\n"
        "#include \"npu_cpp_extension.h\"\n#include \"outputs.h\"\n\n#include <torch/library.h>\n\n"
        "namespace {\nusing Outputs = ",
        entry, entry);
    for (size_t i = 0; i < blueprint->outputs.count; i++)
        tr_text_add(text, "%sat::Tensor", i ? ", " : blueprint->outputs.count > 1 ? "std::tuple<" : "");
    tr_text_add(text, "%s;\n\n", blueprint->outputs.count > 1 ? ">" : "");
    write_combinations(blueprint, text);
    write_allocation(blueprint, text);
    write_run(blueprint, text);
    tr_text_add(text, "} // namespace\n\nTORCH_LIBRARY(%s_ops, library) {\n    library.def(\"%s", entry,
                entry);
    write_schema(blueprint, text);
    tr_text_add(text,
                "\");\n    library.impl(\"%s\", c10::DispatchKey::PrivateUse1, &Run);\n"
                "    library.impl(\"%s\", c10::DispatchKey::Meta, &Allocate);\n}\n",
                entry, entry);
}
