// The frame of docs/reference/rules.md. The tests write the kernels into kernels.inc, as the cases of a
// switch, and their vector functions into functions.inc.
#include "kernel_operator.h"

using namespace AscendC;

#if __has_include("functions.inc")
#include "functions.inc"
#endif

struct Frame {
    GlobalTensor<float> x, y, work;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> out;
    TBuf<> aBuffer, bBuffer;
    LocalTensor<float> a, b;
    int core = GetBlockIdx();

    __aicore__ inline void Init() {
        pipe.InitBuffer(aBuffer, 64 * sizeof(float));
        pipe.InitBuffer(bBuffer, 64 * sizeof(float));
        pipe.InitBuffer(in, 2, 64 * sizeof(float));
        pipe.InitBuffer(out, 2, 64 * sizeof(float));
        a = aBuffer.Get<float>();
        b = bBuffer.Get<float>();
    }

    template <HardEvent event> __aicore__ inline void Sync() {
        TEventID id = pipe.FetchEventID(event);
        SetFlag<event>(id);
        WaitFlag<event>(id);
    }

    __aicore__ inline void Run(uint32_t kernel);
};

extern "C" __global__ __aicore__ void frame(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    GET_TILING_DATA(tilingData, tiling);
    Frame frame;
    frame.x.SetGlobalBuffer(reinterpret_cast<__gm__ float *>(x));
    frame.y.SetGlobalBuffer(reinterpret_cast<__gm__ float *>(y));
    frame.work.SetGlobalBuffer(reinterpret_cast<__gm__ float *>(GetUserWorkspace(workspace)));
    frame.Init();
    frame.Run(tilingData.kernel);
}

__aicore__ inline void Frame::Run(uint32_t kernel) {
    switch (kernel) {
#include "kernels.inc"
    }
}
