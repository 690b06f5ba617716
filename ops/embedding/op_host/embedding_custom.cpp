#include "embedding_custom_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

#include <algorithm>

namespace optiling {
constexpr uint64_t MAX_TILE_LENGTH = 16384;
constexpr uint64_t BUFFER_NUM = 4; // nothing is computed, so only more copies in flight hide their latency
constexpr uint64_t BLOCK_BYTES = 32;

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t typeBytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    const uint64_t room = ubBytes / BUFFER_NUM / BLOCK_BYTES * BLOCK_BYTES / typeBytes;
    const uint64_t rowLength = context->GetInputShape(0)->GetStorageShape().GetDim(1);
    const uint64_t tokens = context->GetInputShape(1)->GetStorageShape().GetShapeSize();

    EmbeddingCustomTilingData tiling;
    tiling.set_tokens(tokens);
    tiling.set_rowLength(rowLength);
    tiling.set_tileLength(std::clamp<uint64_t>(rowLength, 1, std::min(room, MAX_TILE_LENGTH)));
    tiling.set_bufferNum(BUFFER_NUM);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(std::clamp<uint64_t>(tokens, 1, platform.GetCoreNumAiv()));
    context->GetWorkspaceSizes(1)[0] = 0;
    return ge::GRAPH_SUCCESS;
}
} // namespace optiling

namespace ge {
static graphStatus InferShape(gert::InferShapeContext *context) {
    const gert::Shape &table = *context->GetInputShape(0);
    if (table.GetDimNum() != 2)
        return GRAPH_FAILED;
    gert::Shape &y = *context->GetOutputShape(0);
    y = *context->GetInputShape(1);
    y.AppendDim(table.GetDim(1));
    return GRAPH_SUCCESS;
}

static graphStatus InferDataType(gert::InferDataTypeContext *context) {
    return context->SetOutputDataType(0, context->GetInputDataType(0));
}
} // namespace ge

namespace ops {
class EmbeddingCustom : public OpDef {
public:
    explicit EmbeddingCustom(const char *name) : OpDef(name) {
        this->Input("table")
            .ParamType(REQUIRED)
            .DataType({ge::DT_BF16, ge::DT_FLOAT16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Input("ids")
            .ParamType(REQUIRED)
            .DataType({ge::DT_INT32, ge::DT_INT64})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_BF16, ge::DT_FLOAT16})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
    }
};

OP_ADD(EmbeddingCustom);
} // namespace ops
