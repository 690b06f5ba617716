// y[t] = table[ids[t]]. Every id must be a row of the table.
#include "kernel_operator.h"

using namespace AscendC;

template <typename T, typename Id> class KernelEmbedding {
public:
    __aicore__ inline KernelEmbedding(TPipe &pipe, GM_ADDR table, GM_ADDR ids, GM_ADDR y,
                                      const EmbeddingCustomTilingData &tiling)
        : tiling(tiling) {
        tableGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(table));
        idsGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ Id *>(ids));
        yGlobal.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(y));
        pipe.InitBuffer(queue, tiling.bufferNum, tiling.tileLength * sizeof(T));
    }

    __aicore__ inline void Process() {
        const uint64_t core = GetBlockIdx(), cores = GetBlockNum(), length = tiling.rowLength;
        const uint64_t end = tiling.tokens * (core + 1) / cores;
        for (uint64_t token = tiling.tokens * core / cores; token < end; token++) {
            const uint64_t row = idsGlobal.GetValue(token);
            for (uint64_t done = 0; done < length; done += tiling.tileLength)
                Move(token * length + done, row * length + done,
                     length - done < tiling.tileLength ? length - done : tiling.tileLength);
        }
    }

private:
    __aicore__ inline void Move(uint64_t to, uint64_t from, uint32_t count) {
        const DataCopyExtParams oneBurst{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
        LocalTensor<T> tile = queue.template AllocTensor<T>();
        DataCopyPad(tile, tableGlobal[from], oneBurst, DataCopyPadExtParams<T>{});
        queue.EnQue(tile);
        tile = queue.template DeQue<T>();
        DataCopyPad(yGlobal[to], tile, oneBurst);
        queue.FreeTensor(tile);
    }

    const EmbeddingCustomTilingData &tiling;
    GlobalTensor<T> tableGlobal, yGlobal;
    GlobalTensor<Id> idsGlobal;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue; // orders the two copies, with no vector work
};

extern "C" __global__ __aicore__ void embedding_custom(GM_ADDR table, GM_ADDR ids, GM_ADDR y,
                                                       GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    TPipe pipe;
    KernelEmbedding<DTYPE_TABLE, DTYPE_IDS>(pipe, table, ids, y, tilingData).Process();
}
