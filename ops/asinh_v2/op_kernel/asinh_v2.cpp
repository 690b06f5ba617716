// y = asinh(x). The tiling key chooses the type, the number of buffers, and on the 950 its registers.
#include "asinh_v2_registers.h"
#include "kernel_operator.h"

using namespace AscendC;

template <typename T, int BUFFER_NUM> class KernelAsinhV2 {
public:
    __aicore__ inline KernelAsinhV2(TPipe &pipe, GM_ADDR x, GM_ADDR y, const AsinhV2TilingData &tiling) {
        const uint64_t core = GetBlockIdx();
        const bool isLong = core < tiling.longCores;
        const uint64_t start =
            core * tiling.coreLength + (isLong ? core : tiling.longCores) * tiling.extraLength;
        length = tiling.coreLength + (isLong ? tiling.extraLength : 0);
        if (length > tiling.totalLength - start)
            length = tiling.totalLength - start;
        tileLength = tiling.tileLength;

        xGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(x) + start, length);
        yGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(y) + start, length);
        pipe.InitBuffer(xQueue, BUFFER_NUM, tileLength * sizeof(T));
        pipe.InitBuffer(yQueue, BUFFER_NUM, tileLength * sizeof(T));
        if (tiling.scratchBytes)
            pipe.InitBuffer(scratchBuffer, tiling.scratchBytes);
    }

    __aicore__ inline void Process() {
        for (uint64_t offset = 0; offset < length; offset += tileLength) {
            const uint32_t count = length - offset < tileLength ? length - offset : tileLength;
            CopyIn(offset, count);
            Compute(count);
            CopyOut(offset, count);
        }
    }

private:
    __aicore__ inline void CopyIn(uint64_t offset, uint32_t count) {
        LocalTensor<T> x = xQueue.AllocTensor<T>();
        DataCopyPad(x, xGlobal[offset], OneBurst(count), DataCopyPadExtParams<T>{});
        xQueue.EnQue(x);
    }

    __aicore__ inline void Compute(uint32_t count) {
        LocalTensor<T> x = xQueue.DeQue<T>();
        LocalTensor<T> y = yQueue.AllocTensor<T>();
#if __NPU_ARCH__ == 3510
        asc_vf_call<registers::Asinh<T>>((__ubuf__ T *)y.GetPhyAddr(), (__ubuf__ T *)x.GetPhyAddr(), count);
#else
        Asinh(y, x, scratchBuffer.Get<uint8_t>(), count);
        PipeBarrier<PIPE_V>(); // the next tile reuses the scratch memory
#endif
        yQueue.EnQue(y);
        xQueue.FreeTensor(x);
    }

    __aicore__ inline void CopyOut(uint64_t offset, uint32_t count) {
        LocalTensor<T> y = yQueue.DeQue<T>();
        DataCopyPad(yGlobal[offset], y, OneBurst(count));
        yQueue.FreeTensor(y);
    }

    // Unlike DataCopy, DataCopyPad counts in bytes, so the last tile may have any length.
    __aicore__ inline DataCopyExtParams OneBurst(uint32_t count) const {
        return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    }

    GlobalTensor<T> xGlobal, yGlobal;
    TQue<TPosition::VECIN, 1> xQueue;
    TQue<TPosition::VECOUT, 1> yQueue;
    TBuf<TPosition::VECCALC> scratchBuffer;
    uint64_t length;
    uint32_t tileLength;
};

extern "C" __global__ __aicore__ void asinh_v2(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
#if __NPU_ARCH__ == 3510
    if (TILING_KEY_IS(4)) {
        KernelAsinhV2<half, 2>(pipe, x, y, tilingData).Process();
    } else if (TILING_KEY_IS(5)) {
        KernelAsinhV2<float, 2>(pipe, x, y, tilingData).Process();
    }
#else
    if (TILING_KEY_IS(0)) {
        KernelAsinhV2<half, 1>(pipe, x, y, tilingData).Process();
    } else if (TILING_KEY_IS(1)) {
        KernelAsinhV2<half, 2>(pipe, x, y, tilingData).Process();
    } else if (TILING_KEY_IS(2)) {
        KernelAsinhV2<float, 1>(pipe, x, y, tilingData).Process();
    } else if (TILING_KEY_IS(3)) {
        KernelAsinhV2<float, 2>(pipe, x, y, tilingData).Process();
    }
#endif
}
