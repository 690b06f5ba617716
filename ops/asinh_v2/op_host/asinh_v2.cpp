#include "asinh_v2_tiling.h"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"

#include <algorithm>

namespace optiling {
constexpr uint64_t SINGLE_BUFFER_LIMIT = 1024; // elements
constexpr uint64_t MAX_TILE_BYTES = 16384;
constexpr uint64_t MIN_CORE_BYTES = 4096; // with less to do, a core is not worth starting
constexpr uint64_t UNIT_BYTES = 512;      // shares and tiles are whole units, where global memory is fastest

static ge::graphStatus TilingFunc(gert::TilingContext *context) {
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t ubBytes = 0;
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ubBytes);
    const uint64_t length = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    const bool isFloat = context->GetInputDesc(0)->GetDataType() == ge::DT_FLOAT;
    const uint32_t typeBytes = isFloat ? 4 : 2;
    const bool inRegisters = platform.GetCurNpuArch() == NpuArch::DAV_3510;
    const uint32_t bufferNum = length <= SINGLE_BUFFER_LIMIT && !inRegisters ? 1 : 2;

    const uint64_t unitLength = UNIT_BYTES / typeBytes;
    const uint64_t units = (length + unitLength - 1) / unitLength;
    const uint64_t usefulCores = std::max<uint64_t>(length * typeBytes / MIN_CORE_BYTES, 1);
    const uint64_t cores = std::min<uint64_t>(usefulCores, platform.GetCoreNumAiv());

    // Asinh is fastest with `scratchTiles` tiles of scratch memory, and `scratchExtra` bytes on top.
    uint32_t scratchTiles = 0, scratchExtra = 0;
    if (!inRegisters)
        AscendC::GetAsinhTmpBufferFactorSize(typeBytes, scratchTiles, scratchExtra);
    const uint64_t room =
        (ubBytes - std::min<uint64_t>(ubBytes, scratchExtra)) / (2 * bufferNum + scratchTiles);
    const uint64_t tileUnits = std::min(std::min(room, MAX_TILE_BYTES) / UNIT_BYTES, units / cores + 1);
    if (tileUnits == 0)
        return ge::GRAPH_FAILED;

    AsinhV2TilingData tiling;
    tiling.set_totalLength(length);
    tiling.set_coreLength(units / cores * unitLength);
    tiling.set_longCores(units % cores);
    tiling.set_extraLength(unitLength);
    tiling.set_tileLength(tileUnits * unitLength);
    tiling.set_scratchBytes(scratchTiles * tileUnits * UNIT_BYTES + scratchExtra);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetTilingKey(inRegisters ? 4 + isFloat : (isFloat ? 2 : 0) + bufferNum - 1);
    context->SetBlockDim(cores);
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
class AsinhV2 : public OpDef {
public:
    explicit AsinhV2(const char *name) : OpDef(name) {
        this->Input("x")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y")
            .ParamType(REQUIRED)
            .DataType({ge::DT_FLOAT16, ge::DT_FLOAT})
            .Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->SetInferShape(ge::InferShape).SetInferDataType(ge::InferDataType);
        this->AICore().SetTiling(optiling::TilingFunc);
        this->AICore().AddConfig("ascend910b");
        this->AICore().AddConfig("ascend910_93");
        this->AICore().AddConfig("ascend950");
    }
};

OP_ADD(AsinhV2);
} // namespace ops
