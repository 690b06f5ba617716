/* The parts of op_host that do not depend on what the operator computes: its attributes, its types and its
 * definition. */
#include "tools/new/new.h"

#include <string.h>

static bool is_a_number(const tr_port *attribute) {
    return attribute->kind <= TR_ATTRIBUTE_BOOL;
}

static const char *field_type(const tr_design *design, const tr_port *attribute) {
    return attribute->kind == TR_ATTRIBUTE_FLOAT ? "float"
           : (design->blueprint->script || design->blueprint->is_wide) && attribute->kind == TR_ATTRIBUTE_INT
               ? "int64_t"
               : "int32_t";
}

/* It ends the tiling header. */
void tr_write_attribute_fields(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    TR_EACH_PORT(attribute, blueprint->attributes)
        if (is_a_number(attribute))
            tr_text_add(text, "TILING_DATA_FIELD_DEF(%s, %sAttr);\n", field_type(design, attribute),
                        attribute->name);
    tr_text_add(
        text,
        "END_TILING_DATA_DEF;\n\nREGISTER_TILING_DATA_CLASS(%s, %sTilingData)\n} // namespace optiling\n",
        blueprint->type, blueprint->type);
}

/* It ends the tiling function, and its namespace. */
void tr_write_attribute_copies(const tr_design *design, tr_text *text) {
    const tr_ports *attributes = &design->blueprint->attributes;
    TR_EACH_PORT(attribute, *attributes)
        if (is_a_number(attribute))
            tr_text_add(text, "    tiling.set_%sAttr(*context->GetAttrs()->GetAttrPointer<%s>(%td));\n",
                        attribute->name,
                        attribute->kind == TR_ATTRIBUTE_FLOAT ? "float"
                        : attribute->kind == TR_ATTRIBUTE_INT ? "int64_t"
                                                              : "bool",
                        attribute - attributes->items);
    tr_text_add(text, "    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), "
                      "context->GetRawTilingData()->GetCapacity());\n"
                      "    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());\n"
                      "    return ge::GRAPH_SUCCESS;\n}\n} // namespace optiling\n");
}

static bool have_same_types(const tr_port *a, const tr_port *b) {
    return memcmp(a->dtypes.items, b->dtypes.items, a->dtypes.count * sizeof *a->dtypes.items) == 0;
}

/* "context->GetInputDataType(0) == DT_FLOAT && ...", for the inputs whose type is not always the same. */
static void write_match(const tr_blueprint *blueprint, size_t combination, tr_text *text) {
    const char *separator = "";
    TR_EACH_PORT(input, blueprint->inputs) {
        bool tells = false;
        for (size_t i = 0; i < input->dtypes.count; i++)
            tells |= input->dtypes.items[i] != input->dtypes.items[0];
        for (const tr_port *earlier = blueprint->inputs.items; earlier < input; earlier++)
            tells &= !have_same_types(earlier, input);
        if (!tells)
            continue;
        tr_text_add(text, "%scontext->GetInputDataType(%td) == %s", separator,
                    input - blueprint->inputs.items,
                    tr_host_dtype_constant(input->dtypes.items[combination]));
        separator = " && ";
    }
}

/* Where the inputs leave a choice, the first combination that they match is taken. */
static void write_output_type(const tr_blueprint *blueprint, const tr_port *output, tr_text *text) {
    ptrdiff_t index = output - blueprint->outputs.items;
    TR_EACH_PORT(input, blueprint->inputs) {
        if (!tr_port_is_plain(input))
            break; /* the later ones' indices depend on it */
        if (have_same_types(input, output)) {
            tr_text_add(text, "    context->SetOutputDataType(%td, context->GetInputDataType(%td));\n", index,
                        input - blueprint->inputs.items);
            return;
        }
    }
    tr_text_add(text, "    context->SetOutputDataType(%td, %s);\n", index,
                tr_host_dtype_constant(output->dtypes.items[0]));
    TR_AUTO_STRINGS matches = {0};
    for (size_t i = 0; i < output->dtypes.count; i++) {
        TR_AUTO_TEXT match = {0};
        write_match(blueprint, i, &match);
        if (!match.length || tr_strings_contain(&matches, match.data))
            continue;
        tr_strings_add(&matches, "%s", match.data);
        if (output->dtypes.items[i] != output->dtypes.items[0])
            tr_text_add(text, "    if (%s)\n        context->SetOutputDataType(%td, %s);\n", match.data,
                        index, tr_host_dtype_constant(output->dtypes.items[i]));
    }
}

/* The spec's own layout is that of the tensors of its rank. */
static const char *layout_of(const tr_blueprint *blueprint, const tr_port *port) {
    const tr_layout *layout = blueprint->spec->layout;
    if (port->stated && port->stated->layout)
        return port->stated->layout->name;
    bool fits =
        layout && !port->drops_reduced_axes &&
        (!port->pattern.given || port->pattern.has_leading_axes || port->pattern.rank == layout->rank);
    return fits ? layout->name : "ND";
}

static void write_tensor(const tr_blueprint *blueprint, const char *kind, const tr_port *port,
                         tr_text *text) {
    const tr_tensor_spec *stated = port->stated;
    tr_text_add(text, "        this->%s(\"%s\")\n            .ParamType(%s)\n            .DataType({", kind,
                port->name,
                stated && stated->count     ? "DYNAMIC"
                : stated && stated->omitted ? "OPTIONAL"
                                            : "REQUIRED");
    for (size_t i = 0; i < port->dtypes.count; i++)
        tr_text_add(text, "%sge::%s", i ? ", " : "", tr_host_dtype_constant(port->dtypes.items[i]));
    tr_text_add(text, "})\n            .Format({");
    for (size_t i = 0; i < port->dtypes.count; i++)
        tr_text_add(text, "%sge::FORMAT_%s", i ? ", " : "", layout_of(blueprint, port));
    tr_text_add(text, "});\n");
}

static void write_attribute(const tr_port *attribute, tr_text *text) {
    tr_text_add(text, "        this->Attr(\"%s\").AttrType(OPTIONAL).", attribute->name);
    if (attribute->kind == TR_ATTRIBUTE_FLOAT) {
        TR_AUTO_FREE char *digits = tr_number_text(strtod(attribute->value, NULL), true);
        tr_text_add(text, "Float(%s);\n", digits);
    } else if (attribute->kind == TR_ATTRIBUTE_INT) {
        tr_text_add(text, "Int(%lld);\n", strtoll(attribute->value, NULL, 10));
    } else if (attribute->kind == TR_ATTRIBUTE_BOOL) {
        tr_text_add(text, "Bool(%s);\n", tr_is_like_one_of(attribute->value, "true") ? "true" : "false");
    } else if (attribute->kind == TR_ATTRIBUTE_STRING) {
        json_auto_t *string = json_string(attribute->value);
        TR_AUTO_FREE char *quoted = json_dumps(string, JSON_ENCODE_ANY);
        tr_text_add(text, "String(%s);\n", quoted ? quoted : "\"\"");
    } else {
        tr_text_add(text, "List%s({%s});\n", attribute->kind == TR_ATTRIBUTE_INT_LIST ? "Int" : "Float",
                    attribute->value);
    }
}

static void write_configurations(unsigned families, tr_text *text) {
    size_t count;
    const tr_soc *socs = tr_soc_all(&count);
    for (size_t i = 0; i < count; i++) {
        if (families & socs[i].architecture->family)
            tr_text_add(text, "        this->AICore().AddConfig(\"%s\");\n",
                        socs[i].architecture->compute_unit);
        families &= ~(unsigned)socs[i].architecture->family;
    }
}

/* It follows InferShape, and ends the file. */
void tr_write_definition(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(text, "static graphStatus InferDataType(gert::InferDataTypeContext *context) {\n");
    TR_EACH_PORT(output, blueprint->outputs)
        write_output_type(blueprint, output, text);
    tr_text_add(text,
                "    return GRAPH_SUCCESS;\n}\n} // namespace ge\n\nnamespace ops {\nclass %s : public OpDef "
                "{\npublic:\n"
                "    explicit %s(const char *name) : OpDef(name) {\n",
                blueprint->type, blueprint->type);
    TR_EACH_PORT(input, blueprint->inputs)
        write_tensor(blueprint, "Input", input, text);
    TR_EACH_PORT(output, blueprint->outputs)
        write_tensor(blueprint, "Output", output, text);
    TR_EACH_PORT(attribute, blueprint->attributes)
        write_attribute(attribute, text);
    tr_text_add(text, "        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);\n"
                      "        this->AICore().SetTiling(optiling::TilingFunc);\n");
    write_configurations(design->needs.families, text);
    tr_text_add(text, "    }\n};\n\nOP_ADD(%s);\n} // namespace ops\n", blueprint->type);
}
