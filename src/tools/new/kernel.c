/* op_kernel, for a formula. */
#include "tools/new/new.h"

#include "spec/tensors/elements.h"

#include <ctype.h>

char *tr_type_macro(const tr_port *port) {
    char *macro = tr_format("DTYPE_%s", port->name);
    for (char *c = macro; *c; c++)
        *c = (char)toupper((uint8_t)*c);
    return macro;
}

/* The statements depend on which of these a tensor's type is, if any, and on nothing else about it. */
static const char *kind_of(const tr_port *port, size_t combination) {
    tr_dtype dtype = port->dtypes.items[combination];
    if (tr_dtype_is_wide(dtype))
        return dtype == TR_INT64 ? "IS_INT64" : "IS_WIDE_UNSIGNED";
    return dtype == TR_BOOL ? "IS_BOOL" : tr_dtype_is_integer(dtype) ? "IS_INTEGER" : NULL;
}

static const tr_port *tensor_at(const tr_blueprint *blueprint, size_t index) {
    size_t inputs = blueprint->inputs.count;
    return index < inputs                              ? &blueprint->inputs.items[index]
           : index - inputs < blueprint->outputs.count ? &blueprint->outputs.items[index - inputs]
                                                       : NULL;
}

/* The first tensor that is of another kind in the two combinations, or NULL. */
static const tr_port *first_difference(const tr_blueprint *blueprint, size_t one, size_t other) {
    const tr_port *port;
    for (size_t i = 0; (port = tensor_at(blueprint, i)); i++)
        if (kind_of(port, one) != kind_of(port, other))
            break;
    return port;
}

typedef TR_LIST(size_t) combinations;

/* What tells the first of them from each of the rest. */
static void write_condition(const tr_blueprint *blueprint, const size_t *own, size_t count, tr_text *text) {
    TR_AUTO_STRINGS terms = {0};
    for (size_t i = 1; i < count; i++) {
        const tr_port *port = first_difference(blueprint, *own, own[i]);
        const char *kind = kind_of(port, *own);
        TR_AUTO_FREE char *macro = tr_type_macro(port);
        TR_AUTO_FREE char *term =
            tr_format("%s%s<%s>", kind ? "" : "!", kind ? kind : kind_of(port, own[i]), macro);
        if (tr_strings_contain(&terms, term))
            continue;
        tr_text_add(text, "%s%s", terms.count ? " && " : "", term);
        tr_strings_add(&terms, "%s", term);
    }
}

static tr_status write_bodies(tr_design *design, const combinations *kinds, tr_text *text) {
    for (size_t i = 0; i < kinds->count; i++) {
        if (i + 1 < kinds->count) {
            tr_text_add(text, "    %sif constexpr (", i ? "} else " : "");
            write_condition(design->blueprint, kinds->items + i, kinds->count - i, text);
        }
        tr_text_add(text, "%s", i + 1 < kinds->count ? ") {\n" : i ? "    } else {\n" : "");
        tr_lowering steps;
        tr_status status = tr_lowering_make(design->blueprint, kinds->items[i], &steps);
        TR_AUTO_FREE char *body =
            status == TR_OK ? tr_body_write(&steps, kinds->count > 1 ? 2 : 1, &design->needs) : NULL;
        tr_lowering_free(&steps);
        TR_TRY(status);
        tr_text_add(text, "%s", body);
    }
    tr_text_add(text, "%s", kinds->count > 1 ? "    }\n" : "");
    return TR_OK;
}

tr_status tr_design_compute(tr_design *design) {
    combinations kinds = {0};
    for (size_t i = 0; i < design->blueprint->combinations; i++) {
        size_t known = 0;
        while (known < kinds.count && first_difference(design->blueprint, kinds.items[known], i))
            known++;
        if (known == kinds.count)
            *TR_APPEND(&kinds) = i;
    }
    tr_text text = {0};
    tr_status status = write_bodies(design, &kinds, &text);
    design->body = tr_text_take(&text);
    free(kinds.items);
    return status;
}

void tr_write_entry(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(text, "extern \"C\" __global__ __aicore__ void %s(\n    ", blueprint->entry);
    TR_EACH_PORT(input, blueprint->inputs)
        tr_text_add(text, "GM_ADDR %sGm, ", input->name);
    TR_EACH_PORT(output, blueprint->outputs)
        tr_text_add(text, "GM_ADDR %sGm, ", output->name);
    tr_text_add(text, "GM_ADDR workspace, GM_ADDR tiling) {\n    GET_TILING_DATA(tilingData, tiling);\n");
}

static void write_product(const tr_blueprint *blueprint, tr_text *text) {
    TR_AUTO_FREE char *type = tr_type_macro(blueprint->factors[0]);
    const char *transposes =
        blueprint->spec->formula.nodes.items[blueprint->product.node].transposes ? "true" : "false";
    tr_text_add(
        text,
        "    Multiplier<%s, %s> multiplier;\n"
        "    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), multiplier, &tilingData.cube);\n"
        "    const GlobalView<Accumulator<%s>> %sIn = {GetUserWorkspace(workspace), tilingData.%sAxes};\n"
        "    Multiply<%s, %s>(multiplier, tilingData.cube, %sGm, %sGm, %sIn.address);\n\n",
        type, transposes, type, blueprint->product.name, blueprint->product.name, type, transposes,
        blueprint->factors[0]->name, blueprint->factors[1]->name, blueprint->product.name);
}

static void write_tensors(const tr_blueprint *blueprint, tr_text *text) {
    TR_EACH_PORT(input, blueprint->inputs) {
        TR_AUTO_FREE char *type = tr_type_macro(input);
        if (tr_blueprint_member(blueprint, input->node))
            tr_text_add(text, "    const GlobalView<%s> %sIn = {%sGm, tilingData.%sAxes};\n", type,
                        input->name, input->name, input->name);
    }
    TR_EACH_PORT(output, blueprint->outputs) {
        TR_AUTO_FREE char *type = tr_type_macro(output),
                          *whole = tr_body_axes_of(blueprint, output->whole_members),
                          *reduced = tr_body_axes_of(blueprint, output->reduced_members);
        tr_text_add(text, "    const GlobalView<%s> %sOut = {%sGm, %s", type, output->name, output->name,
                    whole);
        if (*reduced)
            tr_text_add(text, "%stiles.Kept(%s)", *whole ? " | " : "", reduced);
        tr_text_add(text, "};\n");
    }
}

void tr_write_kernel(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_write_formula_lines(design, "// ", text);
    tr_text_add(text,
                "#include \"kernel_operator.h\"\n%s#include \"%stiles.h\"\n\nusing namespace AscendC;\n\n",
                blueprint->product.name ? "#include \"product.h\"\n" : "", blueprint->is_wide ? "wide_" : "");
    tr_write_entry(design, text);
    tr_text_add(text, "    TPipe pipe;\n");
    if (blueprint->product.name)
        write_product(blueprint, text);
    tr_text_add(text,
                "    %sTiles tiles(pipe, tilingData, %u, %u); // op_host has these as WORK_TILES and LINES\n",
                blueprint->is_wide ? "Wide" : "", design->needs.tiles, design->needs.lines);
    write_tensors(blueprint, text);
    if (design->needs.selects)
        tr_text_add(text, "    TBuf<TPosition::VECCALC> maskBuffer;\n"
                          "    pipe.InitBuffer(maskBuffer, tilingData.tileLength / 8);\n"
                          "    const Local<uint8_t> mask = maskBuffer.Get<uint8_t>();\n");
    tr_text_add(text, "\n%s}\n", design->body);
}
