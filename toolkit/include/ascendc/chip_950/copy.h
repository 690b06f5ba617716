// DataCopyPad's compact mode, and the loops that the copy engines can put round a copy.
#pragma once

#include "ascendc/core/copy.h"

namespace AscendC {

// Normal gives each burst whole blocks of local memory. Compact puts one straight after the other.
enum class PaddingMode : uint8_t {
    Normal,
    Compact
};

enum class DataCopyMVType : uint8_t {
    UB_TO_OUT,
    OUT_TO_UB
};

// Loop 1 is the inner. Strides are in bytes.
struct LoopModeParams {
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};

} // namespace AscendC

namespace toprope {

TOPROPE_API tr_register loops_of(AscendC::DataCopyMVType type) {
    return type == AscendC::DataCopyMVType::OUT_TO_UB ? TR_REGISTER_LOAD_LOOPS : TR_REGISTER_STORE_LOOPS;
}

// The stride on the local side does not count.
TOPROPE_API void copy_compactly(const tr_operand &to, const tr_operand &from,
                                const AscendC::DataCopyExtParams &given, Site site) {
    tr_copy_parameters copy = {};
    copy.burst_bytes = given.blockLen;
    copy.bursts = given.blockCount.checked("blockCount", site);
    copy.source_gap = from.memory == TR_MEMORY_GM ? given.srcStride : 0;
    copy.destination_gap = to.memory == TR_MEMORY_GM ? given.dstStride : 0;
    copy.is_compact = true;
    Record(TR_OP_DATA_COPY_PAD, site).operand(to).operand(from).parameters(&copy).submit();
}

} // namespace toprope

namespace AscendC {

template <typename T, PaddingMode mode, typename U = T>
TOPROPE_API void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
                             const DataCopyExtParams &params, const DataCopyPadExtParams<U> &padding,
                             toprope::Site site = {}) {
    if (mode == PaddingMode::Normal || params.blockCount == 1)
        DataCopyPad(dst, src, params, padding, site);
    else if (padding.leftPadding || padding.rightPadding)
        tr_kernel_unsupported("DataCopyPad with padding round several compact bursts", site);
    else
        toprope::copy_compactly(toprope::operand_of(dst), toprope::operand_of(src), params, site);
}

template <typename T, PaddingMode mode>
TOPROPE_API void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src,
                             const DataCopyExtParams &params, toprope::Site site = {}) {
    if (mode == PaddingMode::Normal)
        DataCopyPad(dst, src, params, site);
    else
        toprope::copy_compactly(toprope::operand_of(dst), toprope::operand_of(src), params, site);
}

template <typename T, PaddingMode mode>
TOPROPE_API void DataCopyPad(const LocalTensor<T> &dst, const GlobalTensor<T> &src,
                             toprope::ShortCopyParams params, const DataCopyPadParams &padding,
                             toprope::Site site = {}) {
    DataCopyPad<T, mode>(dst, src, params.extended(site), padding, site);
}

template <typename T, PaddingMode mode>
TOPROPE_API void DataCopyPad(const GlobalTensor<T> &dst, const LocalTensor<T> &src,
                             toprope::ShortCopyParams params, toprope::Site site = {}) {
    DataCopyPad<T, mode>(dst, src, params.extended(site), site);
}

TOPROPE_API void SetLoopModePara(const LoopModeParams &params, DataCopyMVType type, toprope::Site site = {}) {
#ifdef __CUDACC__
    tr_kernel_unsupported("SetLoopModePara", site);
#endif
    tr_copy_loops loops = {{params.loop1Size, params.loop2Size},
                           {params.loop1SrcStride, params.loop2SrcStride},
                           {params.loop1DstStride, params.loop2DstStride}};
    tr_kernel_begin_mode(toprope::loops_of(type),
                         reinterpret_cast<uintptr_t>(tr_kernel_keep(&loops, sizeof loops)), site);
}

TOPROPE_API void ResetLoopModePara(DataCopyMVType type) {
    tr_kernel_set_register(toprope::loops_of(type), 0);
}

} // namespace AscendC
