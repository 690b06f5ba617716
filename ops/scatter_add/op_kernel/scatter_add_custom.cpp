// y = base, and then y[ids[u]] += updates[u], in SIMT. Every id must be a row of base, and ids may repeat.
// Each core owns some of y's rows, so cores need not wait for each other.
#include "kernel_operator.h"
#include "simt_api/asc_simt.h"

using namespace AscendC;

// A warp takes a row at a time, so that its threads touch neighbouring addresses.
constexpr uint32_t WARP_THREADS = 32, WARPS = 16;

template <typename T, typename Id>
__simt_vf__ __launch_bounds__(WARP_THREADS *WARPS) inline void ScatterAdd(__gm__ T *y, __gm__ T *base,
                                                                          __gm__ Id *ids, __gm__ T *updates,
                                                                          int64_t first, int64_t end,
                                                                          int64_t count, int64_t width) {
    for (int64_t row = first + threadIdx.y; row < end; row += blockDim.y)
        for (int64_t i = threadIdx.x; i < width; i += blockDim.x)
            y[row * width + i] = base[row * width + i];
    asc_syncthreads(); // another warp may have copied the row that this one adds to
    for (int64_t update = threadIdx.y; update < count; update += blockDim.y) {
        const int64_t row = ids[update];
        if (row < first || row >= end)
            continue;
        for (int64_t j = threadIdx.x; j < width; j += blockDim.x)
            asc_atomic_add(y + row * width + j, updates[update * width + j]);
    }
}

extern "C" __global__ __aicore__ void scatter_add_custom(GM_ADDR base, GM_ADDR ids, GM_ADDR updates,
                                                         GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    using T = DTYPE_BASE;
    using Id = DTYPE_IDS;
    const int64_t core = GetBlockIdx(), cores = GetBlockNum();
    const int64_t first = tilingData.rows * core / cores, end = tilingData.rows * (core + 1) / cores;
    asc_vf_call<ScatterAdd<T, Id>>(dim3(WARP_THREADS, WARPS), (__gm__ T *)y, (__gm__ T *)base,
                                   (__gm__ Id *)ids, (__gm__ T *)updates, first, end, tilingData.updates,
                                   tilingData.width);
}
