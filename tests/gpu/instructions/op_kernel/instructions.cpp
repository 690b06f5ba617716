// Each core loads its row of x, runs one group of instructions with parameters drawn from its own seed, and
// stores the whole buffer. checks.py compares what the two back ends leave.
#include "kernel_operator.h"

using namespace AscendC;
using T = DTYPE_X;

constexpr uint32_t PART = 4096, ROW = 4 * PART, LANES = 256 / sizeof(T), BLOCK = 32 / sizeof(T);

class Exercise {
public:
    __aicore__ inline Exercise(TPipe &pipe, GM_ADDR x, GM_ADDR y) : state(GetBlockIdx() + 1) {
        allIn.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(x));
        allOut.SetGlobalBuffer(reinterpret_cast<__gm__ T *>(y));
        in = allIn[GetBlockIdx() * ROW];
        result = allOut[GetBlockIdx() * ROW];
        pipe.InitBuffer(queue, 2, ROW * sizeof(T));
        LocalTensor<T> loaded = queue.AllocTensor<T>();
        DataCopy(loaded, in, ROW);
        queue.EnQue(loaded);
        out = queue.DeQue<T>();
        a = out[PART], b = out[2 * PART], spare = out[3 * PART];
        count = 1 + Below(PART - 1);
        repeats = 1 + Below(4);
        mask = 1 + Below(LANES);
        bits[0] = Next() | 1, bits[1] = sizeof(T) == 2 ? Next() : 0;
    }

    __aicore__ inline void Store() {
        DataCopy(result, out, ROW);
        queue.FreeTensor(out);
    }

    __aicore__ inline void Copies() {
        const uint32_t bursts = 1 + Below(5), length = 1 + Below(100), left = Below(2) * Below(8),
                       gap = Below(4);
        DataCopy(out, in[Below(64)], DataCopyParams(bursts, 1 + length % 4, gap, left % 3));
        DataCopyPad(a, in[length], DataCopyExtParams(bursts, length * sizeof(T), gap * sizeof(T), gap, 0),
                    DataCopyPadExtParams<T>(true, left, gap, 7));
        DataCopy(b, out, count / BLOCK * BLOCK);
        DataCopyPad(result[1], a, DataCopyExtParams(bursts, length * sizeof(T), gap, 0, 0));
        DataCopyPad(spare, result[1], DataCopyExtParams(1, bursts * length * sizeof(T), 0, 0, 0),
                    DataCopyPadExtParams<T>());
        const SliceInfo from[] = {{3, 2 * BLOCK + 7, 5, 1, 50}, {0, 2, 1, 1, 3}},
                        to[] = {{0, 2 * BLOCK - 1, 0, 1, 2 * BLOCK}, {0, 1, 0, 1, 2}};
        DataCopy(a, in, to, from, 2);
    }

    __aicore__ inline void Counted() {
        Add(out, a, b, count);
        Muls(a, a, static_cast<T>(3), count);
        Div(b, out, a, count);
        Max(out, out, b, count);
        Axpy(out, a, static_cast<T>(0.5f), count);
        const float extremes[] = {0, -1e-40f, 0x1p-126f, 0x1.fffffep125f, -0x1p126f, 3e38f};
        for (uint32_t i = 0; i < sizeof extremes / sizeof(float); i++)
            out.SetValue(Below(count), static_cast<T>(extremes[i]));
        Reciprocal(spare, out, count);
        Duplicate(a, static_cast<T>(2), count / 2);
        Add(b, b[BLOCK], a, count / 2);
        And(out.ReinterpretCast<int16_t>(), a.ReinterpretCast<int16_t>(), spare.ReinterpretCast<int16_t>(),
            count / 4);
    }

    __aicore__ inline void Masked() {
        const uint8_t step = 1 + Below(3), jump = 8 * step + Below(4), other = Below(12);
        Sub(out, a, b, mask, repeats, {step, 1, 2, jump, other, 8});
        Abs(spare, out, bits, repeats, {1, step, 8, jump});
        Add(b, b, a, LANES, repeats, {1, 1, 1, 0, 0, 8}); // each repeat adds to the one before
        SetMaskCount();
        SetVectorMask<T, MaskMode::COUNTER>(count);
        Adds<T, false>(a, a, 1, MASK_PLACEHOLDER, 1, {1, 1, 8, 8});
        SetMaskNorm();
        ResetMask();
    }

    __aicore__ inline void Casts() {
        using Other = std::conditional_t<sizeof(T) == 2, float, half>;
        const RoundMode mode = static_cast<RoundMode>(1 + Below(5));
        Cast(spare.ReinterpretCast<int32_t>(), a, mode, count / 2);
        Cast(b.ReinterpretCast<float>(), spare.ReinterpretCast<int32_t>(), mode, count / 2);
        Cast(out.ReinterpretCast<Other>(), a, sizeof(T) == 2 || count % 2 ? RoundMode::CAST_NONE : mode,
             count / 2);
    }

    __aicore__ inline void Selects() {
        const LocalTensor<uint8_t> chosen = spare.ReinterpretCast<uint8_t>();
        const uint32_t whole = repeats * LANES;
        Compare(chosen, a, b, static_cast<CMPMODE>(Below(6)), whole);
        Select(out, chosen, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, whole - mask + 1);
        CompareScalar(chosen[256], a, static_cast<T>(1), CMPMODE::GT, whole);
        Select(b, chosen[256], a, static_cast<T>(9), SELMODE::VSEL_TENSOR_SCALAR_MODE, whole);
        Brcb(a, out, repeats, {1, 8});
        CreateVecIndex(spare[1024], static_cast<T>(3), count / 4 + 1);
    }

    __aicore__ inline void Reductions() {
        ReduceSum(out, a, spare, count);
        ReduceMax(out[BLOCK], a, spare, count, true);
        ReduceSum(out[2 * BLOCK], a, spare, mask, repeats, 8);
        WholeReduceSum(out[64], b, bits, repeats, 1, 1, 8);
        WholeReduceMin(out[128], b, mask, repeats, 1, 1, 8);
        BlockReduceMax(out[256], a, repeats, mask, 1, 1, 8);
        PairReduceSum(out[512], a, repeats, LANES, 1, 1, 8);
        Duplicate(spare, static_cast<T>(0), PART); // scratch is left arbitrary
    }

    __aicore__ inline void Scalars() {
        for (uint32_t i = 0; i < mask; i++) {
            out.SetValue(i % 5, static_cast<float>(out.GetValue(i % 5)) + static_cast<float>(in.GetValue(i)));
            a(0) = static_cast<T>(static_cast<float>(a(0)) + 1);
        }
        result.SetValue(0, 1);
        result.SetValue(0, static_cast<float>(result.GetValue(0)) + 1);
        b.SetValue(0, result.GetValue(0));
        if (GetBlockIdx() == 3)
            printf("core %d of %d: %s %.1f\n", GetBlockIdx(), GetBlockNum(), "value", b.GetValue(0));
    }

    __aicore__ inline void BetweenCores() {
        if (GetBlockIdx() == 0)
            InitGlobalMemory(allOut, 2 * BLOCK, 0);
        Duplicate(a, static_cast<T>(static_cast<int32_t>(mask % 7)), BLOCK);
        SyncAll();
        SetAtomicAdd<T>();
        DataCopy(allOut, a, BLOCK);
        SetAtomicMax<T>();
        DataCopy(allOut[BLOCK], b, BLOCK);
        SetAtomicNone();
        SyncAll();
        DataCopy(out, allOut, 2 * BLOCK);
        SyncAll();
        for (uint32_t round = 1; round <= 2; round++) { // each core takes what the one before it left
            WaitPreBlock({}, {});
            DataCopy(out[2 * round * BLOCK], allOut, BLOCK);
            PipeBarrier<PIPE_ALL>();
            DataCopy(allOut, b[round * BLOCK], BLOCK);
            NotifyNextBlock({}, {});
        }
        SyncAll();
    }

    __aicore__ inline void Maths() {
        Tanh(out, a, count);
        Sin(a, b, count);
        Sigmoid(b, spare, count);
        Exp(spare, out, count);
        SwiGLU(out, out, b, 1.5f, count);
    }

    // Any order of calls that use each other's results, in whole or in part, with the scalar unit between.
    __aicore__ inline void Chains() {
        for (int step = 0; step < 60; step++) {
            const uint32_t length = Below(4) ? count / 2 + 1 : 1 + Below(PART / 2);
            const uint32_t place = Below(length);
            const LocalTensor<T> to = AnyPart(), from = AnyPart(), shifted = spare[BLOCK * Below(2)];
            switch (Below(9)) {
            case 0:
                Sub(to, from, shifted, length);
                break;
            case 1:
                Muls(to, from, static_cast<T>(-0.75f), length);
                break;
            case 2:
                Mins(shifted, from, static_cast<T>(3), length);
                break;
            case 3:
                Max(to, to, from, length);
                break;
            case 4:
                to.SetValue(place / 2, from.GetValue(place));
                break;
            case 5:
                DataCopy(to, in[BLOCK * Below(64)], length / BLOCK * BLOCK + BLOCK);
                break;
            case 6:
                DataCopy(result, from, PART / 2), DataCopy(spare, result[BLOCK], PART / 4);
                break;
            case 7:
                Cast(spare[PART / 2].ReinterpretCast<int32_t>(), from, RoundMode::CAST_FLOOR, length / 2);
                break;
            default:
                Relu(to, shifted, mask, repeats, {1, 1, 8, 8});
            }
        }
    }

    __aicore__ inline void Rearrangements() {
        const LocalTensor<uint32_t> offsets = spare.ReinterpretCast<uint32_t>();
        for (uint32_t i = 0; i < mask; i++)
            offsets.SetValue(i, (i * 37 + repeats) % 128 * sizeof(T));
        Gather(out, a, offsets, 64, mask);
        Scatter(out[256], b, offsets, 0, mask);
        uint64_t kept = 0;
        GatherMask(out[512], a, 1 + Below(6), false, 0, GatherMaskParams(1, repeats, 8, 0), kept);
        using Pattern = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
        GatherMask(out[1024], b, a.ReinterpretCast<Pattern>(), false, 0, GatherMaskParams(1, repeats, 8, 1),
                   kept);
        out.SetValue(2000, static_cast<float>(static_cast<int32_t>(kept)));
        Transpose(b.ReinterpretCast<half>(), b.ReinterpretCast<half>());
        LocalTensor<T> to[16], from[16];
        for (uint32_t i = 0; i < 16; i++)
            to[i] = out[2048 + i * BLOCK], from[i] = a[i * 128];
        TransDataTo5HD(to, from, TransDataTo5HDParams(false, false, repeats + 1, 16, 1));
        const uint32_t shape[] = {repeats + 1, 2 * BLOCK}, column[] = {repeats + 1, 1};
        Broadcast<T, 2, 1>(spare[1024], b, shape, column);
    }

    __aicore__ inline void Sorts() {
        const LocalTensor<int32_t> indices = spare.ReinterpretCast<int32_t>();
        const uint32_t list = 32 * 8 / sizeof(T);
        CreateVecIndex(indices, 0, 128);
        Sort32(out, a, indices.ReinterpretCast<uint32_t>(), 4);
        uint16_t lengths[] = {32, 20, 32, 7};
        MrgSort(out[1024], MrgSortSrcList<T>(out, out[list], out[2 * list], out[3 * list]),
                {lengths, false, 15, 1});
        Extract(out[2048], indices[256].ReinterpretCast<uint32_t>(), out[1024], 2);
        TopK<T, false>(out[3072], indices[512], b, indices, {}, 5, TopkTiling(), {int(repeats), 64, 60});
        Mins(a, a, static_cast<T>(1), 96); // for ties
        Sort<T, true>(out[3584], a, indices.ReinterpretCast<uint32_t>(), b, 3);
    }

    __aicore__ inline void Rows() {
        const uint32_t rows = 1 + Below(9), length = 2 + Below(100), pitch = (length + 31) / 32 * 32;
        const uint32_t shape[] = {rows, pitch};
        SoftMax<T>(out, spare, spare[256], a, SoftMaxTiling(), {rows, pitch, rows, length});
        Sum(spare[512], out, {rows, pitch, length});
        Mean<T, float>(spare[576], out, {rows, pitch, length});
        ReduceMax<T, Pattern::Reduce::RA>(spare[1024], b, shape, true);
        LayerNorm<T, T>(out[2048], spare[2048].ReinterpretCast<float>(), spare[2176].ReinterpretCast<float>(),
                        a, b, b[256], 0.25f, {rows, length, pitch}, {});
        GroupNorm<T>(out[3200], spare[2304], spare[2336], a, b, b[64], 0.25f, {2, 6, 1 + length % 32, 2});
        BatchNorm<T>(out[3584], spare[2368], spare[2432], a, b, b[64], 0.25f, {rows, 48});
    }

    __aicore__ inline void Fault(int kind) {
        if (GetBlockIdx() != 2)
            return;
        if (kind == 0)
            queue.DeQue<T>(); // empty
        else if (kind == 1)
            DataCopy(allOut[GetBlockNum() * ROW], out, PART); // past the end
        else if (kind == 2)
            Cast(out.ReinterpretCast<int4b_t>(), a.ReinterpretCast<half>(), RoundMode::CAST_RINT, 64);
        else if (kind == 3)
            ascendc_assert(count == 0);
        else
            DataCopy(out, allOut[GetBlockNum() * ROW], PART);
    }

private:
    __aicore__ inline uint64_t Next() {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return state ^ state >> 29;
    }

    __aicore__ inline uint32_t Below(uint32_t limit) { return (Next() >> 32) % limit; }

    __aicore__ inline LocalTensor<T> AnyPart() {
        const uint32_t part = Below(3);
        return out[part * PART + (Below(5) ? 0 : PART / 2)];
    }

    uint64_t state, bits[2];
    uint32_t count, repeats, mask;
    GlobalTensor<T> allIn, allOut, in, result;
    LocalTensor<T> out, a, b, spare;
    TQue<TPosition::VECIN, 1> queue;
};

extern "C" __global__ __aicore__ void instructions(GM_ADDR x, GM_ADDR y, GM_ADDR, GM_ADDR) {
    TPipe pipe;
    Exercise exercise(pipe, x, y);
    if (TILING_KEY_IS(0))
        exercise.Copies();
    else if (TILING_KEY_IS(1))
        exercise.Counted();
    else if (TILING_KEY_IS(2))
        exercise.Masked();
    else if (TILING_KEY_IS(3))
        exercise.Casts();
    else if (TILING_KEY_IS(4))
        exercise.Selects();
    else if (TILING_KEY_IS(5))
        exercise.Reductions();
    else if (TILING_KEY_IS(6))
        exercise.Scalars();
    else if (TILING_KEY_IS(7))
        exercise.BetweenCores();
    else if (TILING_KEY_IS(8))
        exercise.Maths();
    else if (TILING_KEY_IS(9))
        exercise.Chains();
    else if (TILING_KEY_IS(10))
        exercise.Rearrangements();
    else if (TILING_KEY_IS(11))
        exercise.Sorts();
    else if (TILING_KEY_IS(12))
        exercise.Rows();
    else
        exercise.Fault(TILING_KEY_IS(101) + 2 * TILING_KEY_IS(102) + 3 * TILING_KEY_IS(103) +
                       4 * TILING_KEY_IS(104));
    exercise.Store();
}
