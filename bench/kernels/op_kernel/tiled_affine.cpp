// y = 2x + 1, an element at a time in the Unified Buffer. bench/plain_loop.c is the same loop in C.
#include "tiles.h"

extern "C" __global__ __aicore__ void tiled_affine(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(split, tiling);
    TPipe pipe;
    Tiles<float, TPosition::VECIN> xs(pipe, x, split);
    Tiles<float, TPosition::VECOUT> ys(pipe, y, split);
    for (uint32_t tile = 0; tile < split.tilesPerCore; tile++) {
        xs.CopyIn(tile);
        LocalTensor<float> xLocal = xs.queue.DeQue<float>(), yLocal = ys.queue.AllocTensor<float>();
        for (uint32_t i = 0; i < split.tileLength; i++)
            yLocal.SetValue(i, 2 * xLocal.GetValue(i) + 1);
        ys.queue.EnQue(yLocal);
        xs.queue.FreeTensor(xLocal);
        ys.CopyOut(tile);
    }
}
