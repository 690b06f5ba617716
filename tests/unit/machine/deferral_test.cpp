// The fast path defers instructions, fuses them and skips records. It must give the values of the plain
// route, whether the switch or a subscriber turns it off.
#include "kernel_fixture.h"

#include "base/random.h"
#include "sim/simd/simd.h"
#include "toprope/kernel_traits.h"

#include <cmath>
#include <vector>

using namespace AscendC;

namespace {

constexpr uint32_t LENGTH = 3072, TILES = 6, BUFFERS = 5, OUTPUT_LENGTH = 64 * LENGTH;
constexpr size_t STREAMED_LENGTH = 5 << 20; // an input this long makes a launch stream its stores

template <typename T> tr_region region_of(const DeviceArray<T> &array, tr_region_role role) {
    return {reinterpret_cast<uint8_t *>(array.data), array.count * sizeof(T), false, role};
}

template <typename T> struct Tensors {
    DeviceArray<T> input, output{OUTPUT_LENGTH};

    explicit Tensors(size_t input_length) : input(input_length) {}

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
const void *origin_without_pointers() {
    static const tr_kernel_fact facts[] = {{TR_FACT_KIND, [] {}, 0, TR_LAUNCH_VECTOR}, {}};
    [[maybe_unused]] static const bool is_noted = (tr_kernel_note_facts(facts), true);
    return reinterpret_cast<const void *>(facts[0].function);
}

// The best one for an odd seed.
void choose_instruction_set(unsigned seed) {
    assert_int_equal(
        tr_simd_choose(tr_simd_name(seed % 2 ? tr_simd_count() - 1 : seed / 2 % tr_simd_count())), TR_OK);
}

// The tensors of one launch, in both types.
struct Launch {
    Tensors<float> floats;
    Tensors<half> halves{(TILES + 2) * LENGTH};

    bool is_mostly_ordinary;
    mutable bool has_raw_pointers = false; // as far as the engine is told

    explicit Launch(bool streams, bool ordinary = false)
        : floats(streams ? STREAMED_LENGTH : (TILES + 2) * LENGTH), is_mostly_ordinary(ordinary) {}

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

bool is_pending() {
    return tr_kernel_fast_path()->mode == TR_FAST_PENDING;
}

// A loop over tiles, whose body is drawn from a seed.
class RandomKernel {
public:
    unsigned stores_ahead_of_memory = 0;

    RandomKernel(const Launch &tensors, unsigned chosen_seed) : launch(tensors), seed(chosen_seed) {}

    void run() {
        TPipe pipe;
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2 * BUFFERS * LENGTH * sizeof(float));
        memory = buffer.Get<float>();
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
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2 * BUFFERS * LENGTH * sizeof(float));
        memory = buffer.Get<float>();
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
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2 * BUFFERS * LENGTH * sizeof(float));
        memory = buffer.Get<float>();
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
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2 * BUFFERS * LENGTH * sizeof(float));
        memory = buffer.Get<float>();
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

} // namespace

UNIT_TEST(random_kernels_give_the_values_of_program_order) {
    const char *asked = getenv("TOPROPE_SEEDS");
    const Launch cached(false), streamed(true);
    unsigned seeds = asked ? static_cast<unsigned>(strtoul(asked, nullptr, 10)) : 400, stores_ahead = 0;
    for (unsigned seed = 0; seed < seeds; seed++) {
        choose_instruction_set(seed);
        const Launch &launch = seed % 3 ? cached : streamed;
        RandomKernel kernel(launch, seed);
        launch.expect_the_same(seed, [&] { kernel.run(); });
        stores_ahead += kernel.stores_ahead_of_memory;
    }
    choose_instruction_set(1);
    assert_true(stores_ahead > 2 * seeds);
}

UNIT_TEST(random_chains_give_the_same_values_as_their_tables) {
    const Launch cached(false), streamed(true);
    for (unsigned seed = 0; seed < 150; seed++) {
        const Launch &launch = seed % 2 ? cached : streamed;
        launch.expect_the_same(seed, [&] { RandomKernel(launch, seed).run_on_one_input(); });
    }
}

UNIT_TEST(tiles_that_repeat_leave_what_each_would_have) {
    const Launch cached(false), streamed(true);
    for (unsigned seed = 0; seed < 200; seed++) {
        const Launch &launch = seed % 3 ? cached : streamed;
        launch.expect_the_same(seed, [&] { RandomKernel(launch, seed).run_repeating(); });
    }
}

// Results are read again by a later loop or call, and scalars change from tile to tile in some kernels.
UNIT_TEST(long_chains_keep_their_values_where_a_loop_ends_early) {
    const Launch cached(false, true), streamed(true, true);
    for (unsigned seed = 0; seed < 300; seed++) {
        choose_instruction_set(seed);
        const Launch &launch = seed % 3 ? cached : streamed;
        launch.expect_the_same(seed, [&] { RandomKernel(launch, seed).run_long_chain(); });
    }
    choose_instruction_set(1);
}

// Now and then a tile does not go on from the last, or the kernel looks at what it has stored.
UNIT_TEST(stores_that_wait_for_the_next_tile_are_never_seen_to) {
    constexpr uint32_t TILE = 1024;
    const Launch launch(false);
    unsigned waits = 0;
    for (unsigned seed = 0; seed < 100; seed++) {
        launch.has_raw_pointers = seed % 10 == 0;
        launch.expect_the_same(seed, [&] {
            tr_random random = {seed};
            auto is_odd = [&] { return !tr_random_below(&random, 12); };
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, 4 * TILE * sizeof(float));
            GlobalTensor<float> input = launch.floats.input.tensor(), output = launch.floats.output.tensor();
            for (uint32_t tile = 0; tile < 20; tile++) {
                LocalTensor<float> x = buffer.Get<float>()[tile % 2 * 2 * TILE], y = x[TILE];
                uint32_t to = (tile + is_odd()) * TILE, count = tile % 10 == 9 ? TILE / 8 : TILE;
                DataCopy(x, input[tile * TILE + is_odd()], count);
                DataCopy(y, input[(tile + 2) * TILE + is_odd()], count);
                Muls(x, x, is_odd() ? 2.0f : 3.0f, count);
                is_odd() ? Sub(y, y, x, count) : Sub(y, x, y, count);
                DataCopy(output[to], y, count);
                bool waiting = launch.floats.output[to + 1] == 0;
                waits += waiting;
                assert_false(waiting && launch.has_raw_pointers && to == tile * TILE);
                if (is_odd()) {
                    float stored = output.GetValue(to + 1);
                    launch.floats.output[OUTPUT_LENGTH - 1 - tile] = stored;
                }
                if (is_odd())
                    output.SetValue(to + 2, 0.5f);
            }
        });
    }
    assert_true(waits > 500);
}

UNIT_TEST(a_table_serves_only_the_chain_that_it_was_made_from) {
    const Launch cached(false), streamed(true);
    for (unsigned variant = 0; variant < 10; variant++) {
        const Launch &launch = variant % 3 ? streamed : cached;
        launch.expect_the_same(variant, [&] {
            TPipe pipe;
            TBuf<> narrow, wide;
            pipe.InitBuffer(narrow, 2 * LENGTH * sizeof(half));
            pipe.InitBuffer(wide, LENGTH * sizeof(float));
            LocalTensor<half> x = narrow.Get<half>(), y = x[LENGTH];
            LocalTensor<float> work = wide.Get<float>();
            for (uint32_t tile = 0; tile < 63; tile++) {
                DataCopy(x, launch.halves.input.tensor()[tile % TILES * LENGTH], LENGTH);
                DataCopy(y, launch.halves.input.tensor()[tile % TILES * LENGTH + (tile == 60)], LENGTH);
                Cast(work, x, RoundMode::CAST_NONE, LENGTH);
                Muls(work, work, variant % 2 ? 0.5f : -0.5f, LENGTH);
                variant & 2 ? Exp(work, work, LENGTH) : Reciprocal(work, work, LENGTH);
                Cast(x, work, variant & 4 ? RoundMode::CAST_ROUND : RoundMode::CAST_FLOOR, LENGTH);
                Sub(x, variant & 8 ? y : x, variant & 8 ? x : y, LENGTH);
                if (variant % 4 == 1)
                    Axpy(x, y, half(0.5f), LENGTH);
                DataCopy(launch.halves.output.tensor()[tile * LENGTH + variant], x, LENGTH);
            }
        });
    }
}

// The fast launch comes first, so that the others get a core that has been on the fast path.
UNIT_TEST(the_switch_leaves_a_kernel_nothing_to_do_inline) {
    const Launch launch(false);
    for (Route route : {Route::FAST, Route::PLAIN, Route::OBSERVED}) {
        unsigned short_cuts = 0;
        launch.outputs_of(route, [&] {
            TPipe pipe;
            TBuf<> buffer;
            const tr_fast_path *allowed = tr_kernel_fast_path();
            tr_kernel_allow_deferral();
            short_cuts = allowed->mode != TR_FAST_EAGER;
            pipe.InitBuffer(buffer, LENGTH * sizeof(float));
            buffer.Get<float>().GetPhyAddr();
            for (bool each :
                 {allowed->local_scalars, allowed->load.most_bytes > 0, allowed->store.most_bytes > 0,
                  buffer.Get<float>().state.direct > 0, tr_kernel_buffer_states() != nullptr,
                  tr_kernel_direct_range(launch.floats.input.data).bytes > 0})
                short_cuts += each;
        });
        assert_int_equal(short_cuts, route == Route::FAST ? 7 : 0);
    }
}

// Queues, short and strided copies, scalar accesses, a gather and reductions: the short cuts that defer
// nothing.
UNIT_TEST(small_tiles_give_the_same_bytes_on_both_routes) {
    constexpr uint32_t TILE = 128;
    const Launch launch(false);
    auto kernel = [&] {
        TPipe pipe;
        TQue<TPosition::VECIN, 2> queue;
        TBuf<> buffer;
        pipe.InitBuffer(queue, 2, TILE * sizeof(float));
        pipe.InitBuffer(buffer, 3 * TILE * sizeof(float));
        GlobalTensor<float> input = launch.floats.input.tensor(), output = launch.floats.output.tensor();
        LocalTensor<float> y = buffer.Get<float>(), work = y[TILE];
        LocalTensor<uint32_t> offsets = buffer.Get<uint32_t>()[2 * TILE];
        for (uint32_t at = 0; at < LENGTH; at += TILE) {
            LocalTensor<float> x = queue.AllocTensor<float>();
            at % 3 ? DataCopy(x, input[at], TILE) : DataCopy(x, input[at], DataCopyParams(4, 4, 1, 0));
            queue.EnQue(x);
            x = queue.DeQue<float>();
            for (uint32_t i = 0; i < TILE; i++)
                offsets.SetValue(i, (i * i + at) % TILE * 4);
            Gather(y, x, offsets, 0, TILE);
            Mul(y, y, x, 40, 2, BinaryRepeatParams{});
            ReduceSum(x, y, work, TILE);
            Adds(y, y, x.GetValue(0) + input.GetValue(at + 1), TILE);
            DataCopy(output[at], y, TILE);
            output.SetValue(LENGTH + at, y.GetValue(5));
            queue.FreeTensor(x);
        }
    };
    std::vector<float> fast = launch.outputs_of(Route::FAST, kernel),
                       plain = launch.outputs_of(Route::PLAIN, kernel);
    assert_memory_equal(fast.data(), plain.data(), fast.size() * sizeof(float));
    assert_true(fast[LENGTH] != 0 && fast[LENGTH] == fast[5]);
}

UNIT_TEST(rows_that_are_gathered_side_by_side_reach_the_output_in_one_store) {
    constexpr uint32_t ROW = 1024, ROWS = 5;
    const Launch launch(false);
    unsigned stores_ahead = 0;
    for (unsigned seed = 0; seed < 60; seed++) {
        launch.expect_the_same(seed, [&] {
            tr_random random = {seed};
            auto below = [&](uint32_t limit) {
                return static_cast<uint32_t>(tr_random_below(&random, limit));
            };
            TPipe pipe;
            TBuf<> list, batch;
            pipe.InitBuffer(list, 64 * sizeof(float));
            pipe.InitBuffer(batch, ROWS * ROW * sizeof(float));
            GlobalTensor<float> input = launch.floats.input.tensor(), output = launch.floats.output.tensor();
            LocalTensor<float> ids = list.Get<float>(), rows = batch.Get<float>();
            DataCopy(ids, input, 64);
            for (uint32_t tile = 0; tile < TILES; tile++) {
                for (uint32_t row = 0; row < ROWS; row++) {
                    auto id = static_cast<uint32_t>(4 * std::fabs(ids.GetValue(tile * ROWS + row)));
                    if (below(16))
                        DataCopy(rows[row * ROW], input[id * ROW], below(16) ? ROW : ROW / 2);
                    if (!below(4))
                        Muls(rows[row * ROW], rows[row * ROW], 3.0f, ROW);
                    if (!below(32))
                        output.SetValue(OUTPUT_LENGTH - 1 - tile, rows.GetValue(row * ROW + 1));
                }
                DataCopy(output[tile * ROWS * ROW], rows, ROWS * ROW - 8 * below(2));
                stores_ahead += is_pending();
            }
        });
    }
    assert_true(stores_ahead > 30);
}

UNIT_TEST(a_tensor_that_is_older_than_the_pipe_sees_what_was_loaded) {
    const Launch launch(false);
    launch.expect_the_same(0, [&] {
        LocalTensor<float> placed(TPosition::VECCALC, 0, LENGTH);
        TPipe pipe;
        DataCopy(placed, launch.floats.input.tensor(), LENGTH);
        launch.floats.output[0] = placed.GetValue(1);
    });
}

UNIT_TEST(a_load_is_not_deferred_past_a_barrier_between_cores) {
    DeviceArray<float> input(2 * LENGTH), output(2 * LENGTH);
    for (uint32_t i = 0; i < 2 * LENGTH; i++)
        input[i] = static_cast<float>(i);
    const tr_region regions[] = {region_of(input, TR_REGION_INPUT), region_of(output, TR_REGION_OUTPUT)};
    KernelFixture fixture(2);
    fixture.launch.regions = regions, fixture.launch.region_count = 2, fixture.launch.threads = 1;
    fixture.run_cleanly([&] {
        TPipe pipe;
        TBuf<> buffer;
        pipe.InitBuffer(buffer, LENGTH * sizeof(float));
        uint32_t own = static_cast<uint32_t>(GetBlockIdx()) * LENGTH;
        DataCopy(buffer.Get<float>(), input.tensor()[own], LENGTH);
        SyncAll();
        input[LENGTH - own] = -1;
        SyncAll();
        DataCopy(output.tensor()[own], buffer.Get<float>(), LENGTH);
    });
    assert_true(output[0] == 0 && output[LENGTH] == LENGTH);
}

UNIT_TEST(an_input_that_overlaps_an_output_is_loaded_at_once) {
    DeviceArray<float> both(3 * LENGTH);
    for (uint32_t i = 0; i < 3 * LENGTH; i++)
        both[i] = static_cast<float>(i);
    tr_region regions[] = {region_of(both, TR_REGION_INPUT), region_of(both, TR_REGION_OUTPUT)};
    regions[0].bytes = regions[1].bytes = 2 * LENGTH * sizeof(float);
    regions[1].address += LENGTH * sizeof(float);
    KernelFixture fixture;
    fixture.launch.regions = regions, fixture.launch.region_count = 2;
    fixture.run_cleanly([&] {
        TPipe pipe;
        TBuf<> buffer;
        pipe.InitBuffer(buffer, 2 * LENGTH * sizeof(float));
        LocalTensor<float> x = buffer.Get<float>();
        DataCopy(x, both.tensor(), 2 * LENGTH);
        Adds(x, x, 0.5f, 2 * LENGTH);
        DataCopy(both.tensor()[LENGTH], x, 2 * LENGTH);
    });
    for (uint32_t i = 0; i < 2 * LENGTH; i++)
        assert_true(both[LENGTH + i] == static_cast<float>(i) + 0.5f);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(random_kernels_give_the_values_of_program_order),
        cmocka_unit_test(random_chains_give_the_same_values_as_their_tables),
        cmocka_unit_test(tiles_that_repeat_leave_what_each_would_have),
        cmocka_unit_test(long_chains_keep_their_values_where_a_loop_ends_early),
        cmocka_unit_test(a_table_serves_only_the_chain_that_it_was_made_from),
        cmocka_unit_test(stores_that_wait_for_the_next_tile_are_never_seen_to),
        cmocka_unit_test(the_switch_leaves_a_kernel_nothing_to_do_inline),
        cmocka_unit_test(small_tiles_give_the_same_bytes_on_both_routes),
        cmocka_unit_test(rows_that_are_gathered_side_by_side_reach_the_output_in_one_store),
        cmocka_unit_test(a_tensor_that_is_older_than_the_pipe_sees_what_was_loaded),
        cmocka_unit_test(a_load_is_not_deferred_past_a_barrier_between_cores),
        cmocka_unit_test(an_input_that_overlaps_an_output_is_loaded_at_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
