/* op_host, for a formula. */
#include "tools/new/new.h"

void tr_write_tiling_header(const tr_design *design, tr_text *text) {
    static const char *const wide[] = {"blocks", "coreBlocks", "blockTiles"};
    static const char *const narrow[] = {"rank",       "reducedAxes", "tileRows", "tileColumns", "pitch",
                                         "tileLength", "bufferNum",   "inBytes",  "outBytes",    "hasBytes"};
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(text,
                "#pragma once\n\n#include \"register/tilingdata_base.h\"\n%s\nnamespace optiling {\n"
                "BEGIN_TILING_DATA_DEF(%sTilingData)\n// tile_plan.h fills in these.\n"
                "TILING_DATA_FIELD_DEF_ARR(uint64_t, 12, lengths);\n",
                blueprint->product.name ? "#include \"tiling/tiling_api.h\"\n" : "", blueprint->type);
    for (size_t i = 0; i < TR_LENGTH(wide); i++)
        tr_text_add(text, "TILING_DATA_FIELD_DEF(uint64_t, %s);\n", wide[i]);
    for (size_t i = 0; i < TR_LENGTH(narrow); i++)
        tr_text_add(text, "TILING_DATA_FIELD_DEF(uint32_t, %s);\n", narrow[i]);
    tr_text_add(text, "// The operator's own.\n%s",
                blueprint->product.name ? "TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, cube);\n" : "");
    for (size_t i = 0; i < blueprint->members.count; i++)
        tr_text_add(text, "TILING_DATA_FIELD_DEF(uint32_t, %sAxes);\n", blueprint->members.items[i]->name);
    tr_write_attribute_fields(design, text);
}

static void write_constants(const tr_design *design, tr_text *text) {
    const tr_body_needs *needs = &design->needs;
    tr_text_add(
        text,
        "constexpr uint64_t BUFFER_NUM = %d;\n"
        "constexpr uint64_t MAX_TILE_LENGTH = %d;\n"
        "constexpr uint64_t MIN_CORE_LENGTH = 4096; // with less to do, a core is not worth starting\n"
        "constexpr uint64_t WORK_TILES = %u;         // as the kernel asks for\n"
        "constexpr uint64_t LINES = %u;              // likewise\n"
        "constexpr uint64_t VALUE_BYTES = %d;        // of an element of those\n"
        "constexpr uint64_t SCRATCH_TILES = %d;      // left free for high-level calls\n"
        "constexpr uint64_t SELECT_BYTES = %d;       // left free for Select\n\n",
        TR_DESIGN_BUFFERS, TR_DESIGN_MAX_TILE_LENGTH, needs->tiles, needs->lines,
        design->blueprint->is_wide ? 8 : 4, needs->uses_high_level_calls ? TR_DESIGN_SCRATCH_TILES : 0,
        needs->selects ? TR_DESIGN_SELECT_BYTES : 0);
}

static bool transposes(const tr_blueprint *blueprint) {
    return blueprint->spec->formula.nodes.items[blueprint->product.node].transposes;
}

static void write_domain(const tr_blueprint *blueprint, tr_text *text) {
    tr_text_add(text, "static Domain DomainOf(");
    TR_EACH_PORT(input, blueprint->inputs)
        tr_text_add(text, "%sconst gert::Shape &%sShape", input == blueprint->inputs.items ? "" : ", ",
                    input->name);
    tr_text_add(text, ") {\n");
    if (blueprint->product.name) {
        const char *a = blueprint->factors[0]->name, *b = blueprint->factors[1]->name,
                   *product = blueprint->product.name;
        tr_text_add(text,
                    "    const size_t rank = %sShape.GetDimNum();\n"
                    "    if (rank == 0 || %sShape.GetDimNum() != 2 || %sShape.GetDim(rank - 1) != "
                    "%sShape.GetDim(%d))\n"
                    "        return Domain({}, {});\n"
                    "    gert::Shape %sShape = %sShape;\n"
                    "    %sShape.SetDim(rank - 1, %sShape.GetDim(%d));\n",
                    a, b, a, b, transposes(blueprint), product, a, product, b, !transposes(blueprint));
    }
    for (size_t i = 0; i < blueprint->members.count; i++)
        tr_text_add(text, "%s%sShape", i ? ", " : "    return Domain({", blueprint->members.items[i]->name);
    tr_text_add(text, "}, {");
    if (tr_formula_reduces(&blueprint->spec->formula))
        tr_write_axes(blueprint->spec, text);
    tr_text_add(text, "});\n}\n\n");
}

static void write_domain_call(const tr_blueprint *blueprint, const char *before, const char *after,
                              tr_text *text) {
    for (size_t i = 0; i < blueprint->inputs.count; i++)
        tr_text_add(text, "%s%scontext->GetInputShape(%zu)%s",
                    i ? ",\n                                   " : "    const Domain domain = DomainOf(",
                    before, i, after);
    tr_text_add(text, ");\n");
}

static void write_cube_tiling(const tr_blueprint *blueprint, tr_text *text) {
    const char *flag = transposes(blueprint) ? ", true" : "";
    tr_text_add(
        text,
        "static bool PlanProduct(const platform_ascendc::PlatformAscendC &platform, const gert::Shape &a, "
        "const gert::Shape &b,\n"
        "                        ge::DataType type, TCubeTiling &cube) {\n"
        "    using matmul_tiling::CubeFormat;\n    using matmul_tiling::DataType;\n    using "
        "matmul_tiling::TPosition;\n\n"
        "    const int64_t k = b.GetDim(%d), n = b.GetDim(%d), m = k > 0 ? a.GetShapeSize() / k : 0;\n"
        "    if (m == 0 || m > INT32_MAX || k > INT32_MAX || n > INT32_MAX)\n        return false;\n"
        "    const DataType factors = type == ge::DT_FLOAT16 ? DataType::DT_FLOAT16\n"
        "                             : type == ge::DT_BF16  ? DataType::DT_BF16\n"
        "                             : type == ge::DT_INT8  ? DataType::DT_INT8\n"
        "                                                    : DataType::DT_FLOAT;\n"
        "    matmul_tiling::MultiCoreMatmulTiling planner(platform);\n"
        "    planner.SetDim(platform.GetCoreNumAiv());\n"
        "    planner.SetAType(TPosition::GM, CubeFormat::ND, factors);\n"
        "    planner.SetBType(TPosition::GM, CubeFormat::ND, factors%s);\n"
        "    planner.SetCType(TPosition::GM, CubeFormat::ND, type == ge::DT_INT8 ? DataType::DT_INT32 : "
        "DataType::DT_FLOAT);\n"
        "    planner.SetShape(m, n, k);\n    planner.SetOrgShape(m, n, k);\n"
        "    planner.SetBias(false);\n    planner.SetBufferSpace(-1, -1, -1);\n"
        "    return planner.GetTiling(cube) != -1;\n}\n\n",
        transposes(blueprint), !transposes(blueprint), flag);
}

static void write_needs(const tr_blueprint *blueprint, tr_text *text) {
    tr_text_add(text, "    const Needs needs = {{");
    for (size_t i = 0; i < blueprint->members.count; i++) {
        const tr_port *member = blueprint->members.items[i];
        tr_text_add(text, "%s", i ? ",\n                          " : "");
        if (member == &blueprint->product)
            tr_text_add(text, "ge::DT_FLOAT");
        else
            tr_text_add(text, "context->GetInputDesc(%td)->GetDataType()", member - blueprint->inputs.items);
    }
    for (size_t i = 0; i < blueprint->outputs.count; i++)
        tr_text_add(text, "%scontext->GetOutputDesc(%zu)->GetDataType()",
                    i ? ",\n                          " : "},\n                         {", i);
    tr_text_add(text, "},\n                         BUFFER_NUM, WORK_TILES, LINES, VALUE_BYTES, "
                      "SCRATCH_TILES, SELECT_BYTES,\n"
                      "                         MAX_TILE_LENGTH, MIN_CORE_LENGTH};\n");
}

static void write_launch(const tr_blueprint *blueprint, tr_text *text) {
    if (!blueprint->product.name) {
        tr_text_add(text,
                    "    context->SetBlockDim(plan.cores);\n    context->GetWorkspaceSizes(1)[0] = 0;\n");
        return;
    }
    ptrdiff_t a = blueprint->factors[0] - blueprint->inputs.items,
              b = blueprint->factors[1] - blueprint->inputs.items;
    tr_text_add(
        text,
        "    if (!PlanProduct(platform, context->GetInputShape(%td)->GetStorageShape(),\n"
        "                     context->GetInputShape(%td)->GetStorageShape(), "
        "context->GetInputDesc(%td)->GetDataType(),\n"
        "                     tiling.cube))\n        return ge::GRAPH_FAILED;\n"
        "    // A block has two vector cores, and the workspace holds the product.\n"
        "    context->SetBlockDim(DivideUp(std::max<uint64_t>(plan.cores, tiling.cube.get_usedCoreNum()), "
        "2));\n"
        "    context->GetWorkspaceSizes(1)[0] =\n"
        "        platform.GetLibApiWorkSpaceSize() + domain.inputs.back().GetShapeSize() * sizeof(float);\n",
        a, b, a);
}

static void write_tiling_function(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(text, "static ge::graphStatus TilingFunc(gert::TilingContext *context) {\n"
                      "    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());\n");
    write_domain_call(blueprint, "", "->GetStorageShape()", text);
    write_needs(blueprint, text);
    tr_text_add(text,
                "    TilePlan plan;\n    if (!plan.Make(domain, needs, platform))\n        return "
                "ge::GRAPH_FAILED;\n\n"
                "    %sTilingData tiling;\n    plan.Save(tiling);\n",
                blueprint->type);
    for (size_t i = 0; i < blueprint->members.count; i++)
        tr_text_add(text, "    tiling.set_%sAxes(plan.AxesOf(%zu));\n", blueprint->members.items[i]->name, i);
    write_launch(blueprint, text);
    tr_write_attribute_copies(design, text);
}

static void write_members(uint64_t members, tr_text *text) {
    tr_text_add(text, "{");
    for (; members; members &= members - 1)
        tr_text_add(text, "%d%s", __builtin_ctzll(members), members & (members - 1) ? ", " : "");
    tr_text_add(text, "}");
}

void tr_write_shape_of(const tr_port *output, tr_text *text) {
    tr_text_add(text, "domain.ShapeOf(");
    write_members(output->whole_members, text);
    if (output->reduced_members || output->rank >= 0) {
        tr_text_add(text, ", ");
        write_members(output->reduced_members, text);
        tr_text_add(text, ", %s", output->drops_reduced_axes ? "true" : "false");
    }
    if (output->rank >= 0)
        tr_text_add(text, ", %d", output->rank);
    tr_text_add(text, ");\n");
}

static void write_inference(const tr_blueprint *blueprint, tr_text *text) {
    tr_text_add(text, "static graphStatus InferShape(gert::InferShapeContext *context) {\n");
    write_domain_call(blueprint, "*", "", text);
    tr_text_add(text, "    if (!domain.isValid)\n        return GRAPH_FAILED;\n");
    TR_EACH_PORT(output, blueprint->outputs) {
        tr_text_add(text, "    *context->GetOutputShape(%td) = ", output - blueprint->outputs.items);
        tr_write_shape_of(output, text);
    }
    tr_text_add(text, "    return GRAPH_SUCCESS;\n}\n\n");
}

void tr_write_host(const tr_design *design, tr_text *text) {
    const tr_blueprint *blueprint = design->blueprint;
    tr_text_add(
        text,
        "#include \"%s_tiling.h\"\n#include \"register/op_def_registry.h\"\n#include \"tile_plan.h\"\n"
        "#include \"tiling/platform/platform_ascendc.h\"\n\n",
        blueprint->entry);
    write_domain(blueprint, text);
    tr_text_add(text, "namespace optiling {\n");
    write_constants(design, text);
    if (blueprint->product.name)
        write_cube_tiling(blueprint, text);
    write_tiling_function(design, text);
    tr_text_add(text, "\nnamespace ge {\n");
    write_inference(blueprint, text);
    tr_write_definition(design, text);
}
