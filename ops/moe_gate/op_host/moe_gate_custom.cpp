#include "moe_gate_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include <algorithm>

namespace optiling {
constexpr int64_t RUN = 32; // the records that one repeat sorts, and so the most that k may be
constexpr int64_t MAX_EXPERTS = 2048;
constexpr int64_t TILE_LOGITS = 4096;
constexpr uint64_t MAX_SCRATCH_BYTES = 32768;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const gert::Shape &shape = context->GetInputShape(0)->GetStorageShape();
    const int64_t tokens = shape.GetDim(0), experts = shape.GetDim(1), k = *context->GetAttrs()->GetInt(0);
    if (experts < RUN || experts > MAX_EXPERTS || experts % RUN != 0 || k < 1 || k > RUN)
        return ge::GRAPH_FAILED;
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const int64_t scratchBytes = std::min(ubBytes / 4, MAX_SCRATCH_BYTES);
    // A token has its logits twice, its scores, and two runs each of weights and ids. A sort takes five rows.
    const int64_t floats = (ubBytes - scratchBytes) / sizeof(float);
    const int64_t tileTokens =
        std::min((floats - 5 * experts) / (3 * experts + 4 * RUN), TILE_LOGITS / experts);
    if (tileTokens < 1)
        return ge::GRAPH_FAILED;

    MoeGateCustomTilingData tiling;
    tiling.set_tokens(tokens);
    tiling.set_experts(experts);
    tiling.set_k(k);
    tiling.set_tileTokens(tileTokens);
    AscendC::SoftMaxTilingFunc(ge::Shape({tileTokens, experts}), sizeof(float), scratchBytes, tiling.softmax);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::clamp<int64_t>(tokens, 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext *context) {
    const gert::Shape &logits = *context->GetInputShape(0);
    if (logits.GetDimNum() != 2)
        return GRAPH_FAILED;
    *context->GetOutputShape(0) = *context->GetOutputShape(1) =
        gert::Shape({logits.GetDim(0), *context->GetAttrs()->GetInt(0)});
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext *context) {
    context->SetOutputDataType(1, DT_INT32);
    return context->SetOutputDataType(0, DT_FLOAT);
}
} // namespace ge

namespace ops {
class MoeGateCustom : public OpDef {
public:
    explicit MoeGateCustom(const char *name) : OpDef(name) {
        this->Input("logits").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("weights").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        this->Output("ids").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        this->Attr("k").AttrType(OPTIONAL).Int(8);
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
    }
};

OP_ADD(MoeGateCustom);
} // namespace ops
