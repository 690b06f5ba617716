// Runs a kernel on the fast path and off it, and compares its outputs.
#pragma once

#include "kernel_fixture.h"

#include "base/random.h"
#include "sim/simd/simd.h"
#include "toprope/kernel_traits.h"

#include <cmath>
#include <vector>

constexpr uint32_t LENGTH = 3072, TILES = 6, BUFFERS = 5, OUTPUT_LENGTH = 64 * LENGTH;
constexpr size_t STREAMED_LENGTH = 5 << 20; // an output this long makes a launch stream its stores

template <typename T> tr_region region_of(const DeviceArray<T> &array, tr_region_role role) {
    return {reinterpret_cast<uint8_t *>(array.data), array.count * sizeof(T), false, role};
}

template <typename T> struct Tensors {
    DeviceArray<T> input{(TILES + 2) * LENGTH}, output;

    explicit Tensors(size_t output_length) : output(output_length) {}

    // Zeros and other awkward values are either common, or too rare to end every loop.
    void reset(bool is_mostly_ordinary) const {
        const float awkward[] = {0, NAN, -INFINITY, 100, 0x1p-140f};
        tr_random random = {1};
        for (size_t i = 0; i < (TILES + 2) * LENGTH; i++) {
            float value = static_cast<float>(tr_random_uniform(&random, -2, 2));
            if (is_mostly_ordinary ? i % 3500 == 2999 : i % 7 == 0)
                value = is_mostly_ordinary ? awkward[i / 3500 % std::size(awkward)] : value * 0;
            input[i] = static_cast<T>(value);
        }
        memset(static_cast<void *>(output.data), 0, OUTPUT_LENGTH * sizeof(T));
    }
};

enum class Route {
    FAST,
    PLAIN,
    OBSERVED
};

// As the driver would have noted it.
inline const void *origin_without_pointers() {
    static const tr_kernel_fact facts[] = {{TR_FACT_KIND, [] {}, 0, TR_LAUNCH_VECTOR}, {}};
    [[maybe_unused]] static const bool is_noted = (tr_kernel_note_facts(facts), true);
    return reinterpret_cast<const void *>(facts[0].function);
}

// The best one for an odd seed.
inline void choose_instruction_set(unsigned seed) {
    assert_int_equal(
        tr_simd_choose(tr_simd_name(seed % 2 ? tr_simd_count() - 1 : seed / 2 % tr_simd_count())), TR_OK);
}

// The tensors of one launch, in both types.
struct Launch {
    Tensors<float> floats;
    Tensors<half> halves{OUTPUT_LENGTH};

    bool is_mostly_ordinary;
    uint32_t blocks = 1;
    bool has_raw_pointers = false; // as far as the engine is told

    explicit Launch(bool streams, bool ordinary = false)
        : floats(streams ? STREAMED_LENGTH : OUTPUT_LENGTH), is_mostly_ordinary(ordinary) {}

    template <typename Body> std::vector<float> outputs_of(Route route, Body body) const {
        floats.reset(is_mostly_ordinary), halves.reset(is_mostly_ordinary);
        const tr_region regions[] = {
            region_of(floats.input, TR_REGION_INPUT), region_of(floats.output, TR_REGION_OUTPUT),
            region_of(halves.input, TR_REGION_INPUT), region_of(halves.output, TR_REGION_OUTPUT)};
        tr_subscriber observer = {nullptr, TR_EVENT_BIT(TR_EVENT_INSTRUCTION)};
        observer.on_event = [](void *, tr_core *, const tr_event *) {};
        KernelFixture fixture;
        fixture.launch.regions = regions, fixture.launch.region_count = std::size(regions);
        fixture.launch.subscribers = &observer, fixture.launch.subscriber_count = route == Route::OBSERVED;
        fixture.launch.kernel.origin = has_raw_pointers ? nullptr : origin_without_pointers();
        fixture.launch.block_dim = blocks, fixture.launch.threads = 1;
        fixture.launch.plain = route == Route::PLAIN;
        fixture.run_cleanly(body);
        std::vector<float> values(floats.output.data, floats.output.data + OUTPUT_LENGTH);
        for (size_t i = 0; i < OUTPUT_LENGTH; i++)
            values.push_back(static_cast<float>(halves.output[i]));
        return values;
    }

    template <typename Body> void expect_the_same(unsigned seed, Body body) const {
        std::vector<float> got = outputs_of(Route::FAST, body);
        for (Route route : {Route::PLAIN, Route::OBSERVED}) {
            std::vector<float> want = outputs_of(route, body);
            for (size_t i = 0; i < want.size(); i++)
                if (tr_float_bits(got[i]) != tr_float_bits(want[i]) &&
                    !(std::isnan(got[i]) && std::isnan(want[i])))
                    fail_msg("%s, seed %u: element %zu is %a, not %a", tr_simd_current(), seed, i, got[i],
                             want[i]);
        }
    }
};

inline bool is_pending() {
    return tr_kernel_fast_path()->mode == TR_FAST_PENDING;
}
