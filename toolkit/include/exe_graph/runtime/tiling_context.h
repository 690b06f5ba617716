#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/tiling_data.h"
#include "platform/platform_infos_def.h"

namespace gert {

class TilingContext : public toprope::TensorContext {
public:
    const StorageShape *GetInputShape(size_t index) const { return Of(GetInputTensor(index)); }

    const StorageShape *GetOutputShape(size_t index) const { return Of(At(outputs, index)); }

    const StorageShape *GetRequiredInputShape(size_t ir_index) const {
        return GetDynamicInputShape(ir_index, 0);
    }

    const StorageShape *GetOptionalInputShape(size_t ir_index) const {
        return GetDynamicInputShape(ir_index, 0);
    }

    const StorageShape *GetDynamicInputShape(size_t ir_index, size_t index) const {
        return Of(GetDynamicInputTensor(ir_index, index));
    }

    fe::PlatFormInfos *GetPlatformInfo() const { return toprope::As<fe::PlatFormInfos>(platform); }

    const void *GetCompileInfo() const { return compile_info; }

    template <typename T> const T *GetCompileInfo() const { return static_cast<const T *>(compile_info); }

    ge::graphStatus SetBlockDim(uint32_t blocks) {
        block_dim = blocks;
        return ge::GRAPH_SUCCESS;
    }

    ge::graphStatus SetTilingKey(uint64_t key) {
        tiling_key = key;
        return ge::GRAPH_SUCCESS;
    }

    uint32_t GetBlockDim() const { return block_dim; }

    uint64_t GetTilingKey() const { return tiling_key; }

    TilingData *GetRawTilingData() { return toprope::As<TilingData>(&tiling); }

    /* Starts as zeros. */
    template <typename T> T *GetTilingData() {
        if (HasAccessors<T>(nullptr)) {
            tr_host_complain(
                "GetTilingData is for a plain struct, and is given one from BEGIN_TILING_DATA_DEF: "
                "make that a local variable, and call its SaveToBuffer");
            return nullptr;
        }
        if (sizeof(T) > tiling.capacity) {
            tr_host_complain("its tiling data of %zu bytes exceeds the limit of %zu", sizeof(T),
                             tiling.capacity);
            return nullptr;
        }
        if (tiling.size < sizeof(T))
            __builtin_memset(tiling.data + tiling.size, 0, sizeof(T) - tiling.size);
        tiling.size = sizeof(T);
        return reinterpret_cast<T *>(tiling.data);
    }

    size_t *GetWorkspaceSizes(size_t count) {
        if (count > TR_MAX_WORKSPACES)
            return nullptr;
        workspace_count = count;
        return workspace_bytes;
    }

    size_t GetWorkspaceNum() const { return workspace_count; }

    /* A launch here always has the chip to itself, so its cores start together in either mode. */
    ge::graphStatus SetScheduleMode(uint32_t mode) {
        schedule_mode = mode;
        return mode <= 1 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }

    uint32_t GetScheduleMode() const { return schedule_mode; }

    /* Only a graph's conditional branches read it. */
    ge::graphStatus SetTilingCond(int32_t condition) {
        tiling_condition = condition;
        return ge::GRAPH_SUCCESS;
    }

    int32_t GetTilingCond() const { return tiling_condition; }

    /* The share of the Unified Buffer that SIMT code may not use as its cache. No such code runs here. */
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) {
        local_memory_bytes = bytes;
        return bytes <= platform->memory_bytes[TR_MEMORY_UB] ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }

    uint32_t GetLocalMemorySize() const { return local_memory_bytes; }

    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }

    uint32_t GetDynUBufSize() const { return local_memory_bytes; }

    ge::graphStatus SetNeedAtomic(bool clears) {
        clears_outputs = clears;
        return ge::GRAPH_SUCCESS;
    }

    bool NeedAtomic() const { return clears_outputs; }

    int32_t GetDeterministic() const { return 0; }

private:
    template <typename T> static bool HasAccessors(decltype(T::kFirstField) *) { return true; }

    template <typename T> static bool HasAccessors(...) { return false; }

    static const StorageShape *Of(const Tensor *tensor) { return tensor ? &tensor->GetShape() : nullptr; }
};

} // namespace gert
