// Kernels that are drawn from a seed, for the fast path to be compared on.
#pragma once

#include "routes.h"

using namespace AscendC;

// A loop over tiles, whose body is drawn from a seed.
class RandomKernel {
public:
    unsigned stores_ahead_of_memory = 0;

    RandomKernel(const Launch &tensors, unsigned chosen_seed) : launch(tensors), seed(chosen_seed) {}

    void run() {
        TPipe pipe;
        reserve(pipe);
        written = 0;
        for (tile = 0; tile < TILES; tile++) {
            random = {seed};
            oddness = below(3) * 6;
            count = tile + 1 == TILES ? 1 + below(LENGTH) : LENGTH - 64 * below(32);
            random = {seed + 1};
            load(launch.floats, latest = 0), load(launch.halves, 0);
            for (uint32_t steps = 1 + below(seed % 7 ? 12 : 80); steps; steps--)
                below(3) ? step(launch.floats) : step(launch.halves);
            store(launch.floats, latest), store(launch.halves, latest);
        }
        oddness = 0, count = LENGTH;
        for (uint32_t i = 0; i < BUFFERS; i++)
            store(launch.floats, i), store(launch.halves, i);
    }

    // Every buffer starts as the same halves, for enough tiles that a table takes over.
    void run_on_one_input() {
        TPipe pipe;
        reserve(pipe);
        count = LENGTH, copies = false;
        for (written = 0; written < 60;) {
            random = {seed};
            for (uint32_t i = 0; i < BUFFERS; i++) {
                DataCopy(local<half>(i), launch.halves.input.tensor()[written % TILES * LENGTH], LENGTH);
                Cast(local<float>(i), local<half>(i), RoundMode::CAST_NONE, LENGTH);
            }
            latest = 0;
            for (uint32_t steps = below(6); steps; steps--)
                step(launch.floats);
            Cast(local<half>(latest), local<float>(latest), RoundMode::CAST_NONE, LENGTH);
            for (uint32_t steps = below(6); steps; steps--)
                step(launch.halves);
            store(launch.halves, latest);
        }
    }

    // Each tile makes all that it reads, and most are the same. The others leave that course at some step.
    void run_repeating() {
        TPipe pipe;
        reserve(pipe);
        written = 0, copies = false;
        tr_random variety = {seed + 1};
        for (uint32_t turn = 0; turn < 24; turn++) {
            random = {seed};
            tile = turn % TILES, oddness = 0;
            count = tr_random_below(&variety, 8) ? LENGTH : LENGTH - 64;
            load(launch.floats, latest = 0), load(launch.floats, 1);
            for (uint32_t i = 2; i < BUFFERS; i++)
                Muls(local<float>(i), local<float>(i % 2), tr_random_below(&variety, 40) ? 0.3f : -1.0f,
                     count);
            oddness = tr_random_below(&variety, 6) ? 0 : 8;
            for (uint32_t steps = below(10); steps; steps--)
                step(launch.floats);
            store(launch.floats, latest);
        }
        oddness = 0, count = LENGTH;
        for (tile = 0; tile < 2; tile++)
            for (uint32_t i = 0; i < BUFFERS; i++)
                store(launch.floats, i);
    }

    // Its tiles follow each other. In every fourth kernel a scalar read keeps their results in the buffers.
    void run_long_chain() {
        TPipe pipe;
        reserve(pipe);
        random = {seed};
        count = LENGTH - 8 * below(32);
        const uint32_t skew = below(16);
        for (uint32_t turn = 0; turn <= TILES; turn++) {
            random = {seed + 1};
            for (uint32_t i = 0; i < BUFFERS; i++)
                DataCopy(local<float>(i), launch.floats.input.tensor()[turn * count + 5 * i], count);
            for (uint32_t steps = 1 + below(24); steps; steps--)
                long_step(seed % 5 ? 0.0f : 0.125f * static_cast<float>(turn),
                          seed % 4 ? count : count - 8 * !below(6));
            for (uint32_t i = 0; seed % 4 == 0 && i < BUFFERS; i++)
                launch.floats.output[OUTPUT_LENGTH - 1 - turn * BUFFERS - i] =
                    local<float>(i).GetValue(count - 1 - turn);
            DataCopy(launch.floats.output.tensor()[turn * count + skew], local<float>(latest), count);
        }
    }

private:
    void reserve(TPipe &pipe) {
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2 * BUFFERS * LENGTH * sizeof(float));
        memory = buffer.Get<float>();
    }

    template <typename T>
    void round_through(const LocalTensor<float> &out, const LocalTensor<float> &x, uint32_t n) {
        LocalTensor<T> narrow = local<T>(1);
        Cast(narrow, x, RoundMode::CAST_RINT, n);
        if constexpr (std::is_same_v<T, half>)
            Mul(narrow, narrow, narrow, n);
        Cast(out, narrow, RoundMode::CAST_NONE, n);
    }

    void long_step(float drift, uint32_t n) {
        LocalTensor<float> x = local<float>(below(4) ? latest : below(BUFFERS)),
                           y = local<float>(below(BUFFERS));
        LocalTensor<float> out = local<float>(latest = below(BUFFERS));
        float scalar = 0.25f * static_cast<float>(below(9)) - 1 + drift;
        // clang-format off
        switch (below(15)) {
        case 0: return Add(out, x, y, n);
        case 1: return Mul(out, x, y, n);
        case 2: return Div(out, x, y, n);
        case 3: return Min(out, x, y, n);
        case 4: return Adds(out, x, scalar, n);
        case 5: return Muls(out, x, scalar, n);
        case 6: return Maxs(out, x, drift < 0.7f ? scalar : NAN, n);
        case 7: return Axpy(out, x, scalar, n);
        case 8: return FusedMulAdd(out, x, y, n);
        case 9: return Exp(out, x, n);
        case 10: return Reciprocal(out, x, n);
        case 11: return round_through<half>(out, x, n);
        case 12: return round_through<bfloat16_t>(out, x, n);
        case 13: return DataCopy(out, x, n), DataCopy(x, y, n), DataCopy(y, out, n), Adds(out, x, scalar, n);
        default: return Abs(out, x, n), Ln(out, out, n); // which has no steps
        }
        // clang-format on
    }

    uint32_t below(uint32_t limit) { return static_cast<uint32_t>(tr_random_below(&random, limit)); }

    bool is_odd() { return below(100) < oddness; }

    // The first buffer alternates, as in a queue. An odd choice is a part of one, or one of the other type's.
    template <typename T> LocalTensor<T> local(uint32_t index) {
        uint32_t place = index ? index : tile % 2 * (BUFFERS - 1);
        // A generated loop may give another of its operands' NaNs, which would show when read as the other
        // type.
        bool is_second = (sizeof(T) == 2) != (is_odd() && !below(4) && tr_simd_current() == tr_simd_name(0));
        uint32_t offset = is_odd() && place + 1 < BUFFERS ? 64 * below(4) : 0;
        return memory[(is_second * BUFFERS + place) * LENGTH + offset].template ReinterpretCast<T>();
    }

    template <typename T> LocalTensor<T> source() { return local<T>(below(2) ? latest : below(BUFFERS)); }

    uint32_t length() { return is_odd() ? count / (1 + below(3)) : count; }

    template <typename T> void load(const Tensors<T> &tensors, uint32_t index) {
        GlobalTensor<T> from = tensors.input.tensor()[tile * LENGTH + below(9)];
        LocalTensor<T> to = local<T>(index);
        uint32_t elements = length();
        if (below(2))
            DataCopy(to, from, elements);
        else
            DataCopyPad(to, from, DataCopyExtParams{1, elements * uint32_t{sizeof(T)}, 0, 0, 0},
                        DataCopyPadExtParams<T>{});
    }

    template <typename T> void store(const Tensors<T> &tensors, uint32_t index) {
        GlobalTensor<T> to = tensors.output.tensor()[written++ % 63 * LENGTH + below(9)];
        LocalTensor<T> from = local<T>(index);
        DataCopyPad(to, from, DataCopyExtParams{1, length() * uint32_t{sizeof(T)}, 0, 0, 0});
        stores_ahead_of_memory += is_pending();
    }

    template <typename T> void step(const Tensors<T> &tensors) {
        if (is_odd())
            return look_behind_the_scenes(tensors);
        using Other = std::conditional_t<sizeof(T) == 2, float, half>;
        LocalTensor<T> x = source<T>(), y = source<T>();
        LocalTensor<Other> other = source<Other>();
        LocalTensor<T> out = local<T>(latest = below(BUFFERS));
        T scalar = static_cast<T>(0.25f * static_cast<float>(below(9)) - 1);
        uint32_t n = length();
        // clang-format off
        switch (below(copies ? 18 : 16)) {
        case 0: case 1: return Add(out, x, y, n);
        case 2: return Sub(out, x, y, n);
        case 3: case 4: return Mul(out, x, y, n);
        case 5: return Adds(out, x, scalar, n);
        case 6: return Muls(out, x, scalar, n);
        case 7: return Mins(out, x, scalar, n);
        case 8: return Exp(out, x, n);
        case 9: return Axpy(out, x, scalar, n);
        case 10: return MulAddDst(out, x, y, n);
        case 11: return Duplicate(out, scalar, n);
        case 12: return Cast(out, other, RoundMode::CAST_NONE, n);
        case 13: return Max(out, x, y, 256 / sizeof(T), n * sizeof(T) / 256, BinaryRepeatParams{});
        case 14: return Abs(out, x, n);
        case 15: return DataCopy(out, x, n / 16 * 16);
        case 16: return load(tensors, latest);
        default: return store(tensors, latest);
        }
        // clang-format on
    }

    // Each way for a kernel to see what has been deferred.
    template <typename T> void look_behind_the_scenes(const Tensors<T> &tensors) {
        LocalTensor<T> x = source<T>(), y = source<T>();
        GlobalTensor<T> input = tensors.input.tensor()[tile * LENGTH];
        uint32_t at = 16 + below(64);
        switch (below(9)) {
        case 0:
            return tensors.output.tensor().SetValue(OUTPUT_LENGTH - 1 - written++ % 64, x.GetValue(at));
        case 1:
            for (uint32_t i = below(4) ? 1 : 20; i; i--)
                x.SetValue(at + i, 0.5f);
            return;
        case 2:
            return input.SetValue(at, 0.75f);
        case 3:
            return DataCopy(input, x, 128);
        case 4:
            PipeBarrier<PIPE_ALL>();
            *input.GetPhyAddr(at) = static_cast<T>(1.5f);
            return;
        case 5:
            return Add(x, x, y, 7, 3, BinaryRepeatParams{});
        case 6:
            return DataCopy(x, y, 256);
        case 7:
            SetAtomicAdd<T>();
            store(tensors, latest);
            return SetAtomicNone();
        default:
            if (tile > 2)
                *(below(2) ? x.GetPhyAddr(at) : &x(at)) = y.GetValue(at);
        }
    }

    const Launch &launch;
    unsigned seed;
    tr_random random = {};
    LocalTensor<float> memory;
    uint32_t tile = 0, count = 0, latest = 0, written = 0;
    bool copies = true;   // among its steps
    uint32_t oddness = 0; // in percent
};
