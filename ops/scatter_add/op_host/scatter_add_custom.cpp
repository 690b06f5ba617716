#include "register/op_def_registry.h"
#include "scatter_add_custom_tiling.h"
#include "tiling/platform/platform_ascendc.h"

#include <algorithm>

namespace optiling {
constexpr int64_t MIN_CORE_ROWS = 16; // one for each warp

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const gert::Shape &base = context->GetInputShape(0)->GetStorageShape();
    const int64_t updates = context->GetInputShape(1)->GetStorageShape().GetShapeSize();
    if (base.GetDimNum() != 2 ||
        context->GetInputShape(2)->GetStorageShape().GetShapeSize() != updates * base.GetDim(1))
        return ge::GRAPH_FAILED;

    ScatterAddCustomTilingData tiling;
    tiling.set_rows(base.GetDim(0));
    tiling.set_updates(updates);
    tiling.set_width(base.GetDim(1));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::clamp<int64_t>(base.GetDim(0) / MIN_CORE_ROWS, 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext *context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext *context) {
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}
} // namespace ge

namespace ops {
class ScatterAddCustom : public OpDef {
public:
    explicit ScatterAddCustom(const char *name) : OpDef(name) {
        const std::vector<ge::DataType> values = {ge::DT_FLOAT, ge::DT_INT32};
        const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};
        this->Input("base").ParamType(REQUIRED).DataType(values).Format(formats);
        this->Input("ids").ParamType(REQUIRED).DataType({ge::DT_INT64, ge::DT_INT32}).Format(formats);
        this->Input("updates").ParamType(REQUIRED).DataType(values).Format(formats);
        this->Output("y").ParamType(REQUIRED).DataType(values).Format(formats);
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(ScatterAddCustom);
} // namespace ops
