// GetValue and SetValue as the driver builds them for a kernel with no pointers.
#define TOPROPE_HIDES_ACCESSES true
#include "routes.h"

using namespace AscendC;

namespace {

constexpr uint32_t BYTES = 192;

struct Triple {
    uint8_t bytes[3];
};

// Accesses of all widths to the same bytes, beside an array that has them too.
template <template <typename> class Tensor> struct Mirrored {
    Tensor<uint8_t> tensor;
    uint8_t bytes[BYTES] = {};
    unsigned mismatches = 0;

    template <typename T> void store(const Tensor<T> &view, uint32_t index, uint64_t bits) {
        T value;
        memcpy(static_cast<void *>(&value), &bits, sizeof value);
        view.SetValue(index, value);
        memcpy(bytes + index * sizeof value, &bits, sizeof value);
    }

    template <typename T> void load(const Tensor<T> &view, uint32_t index) {
        const T value = view.GetValue(index);
        uint8_t loaded[sizeof value];
        memcpy(loaded, &value, sizeof value);
        mismatches += memcmp(loaded, bytes + index * sizeof value, sizeof value) != 0;
    }

    // A store of `Other` comes between a store of `T` and its read back.
    template <typename T, typename Other> __attribute__((flatten)) void interleave(tr_random *random) {
        const Tensor<T> one = tensor.template ReinterpretCast<T>();
        const Tensor<Other> other = tensor.template ReinterpretCast<Other>();
        const uint64_t bits = tr_random_below(random, UINT64_MAX);
        const uint32_t at = 1 + tr_random_below(random, 4), other_at = at * sizeof(T) / sizeof(Other);
        load(other, other_at);
        store(one, at, bits);
        load(one, at);
        load(other, other_at);
        store(other, other_at, ~bits);
        load(one, at);
        load(one, at - 1);
        store(one, at, bits >> 1);
        load(other, other_at);
    }

    template <typename... Types> void interleave_all(tr_random *random) {
        for (uint32_t i = 0; i < BYTES; i++)
            tensor.SetValue(i, 0);
        for (int round = 0; round < 20; round++) {
            (interleave<Types, uint8_t>(random), ...);
            (interleave<Types, Triple>(random), ...);
            (interleave<float, Types>(random), ...);
        }
    }
};

template <template <typename> class Tensor> unsigned mismatches_in(const Tensor<uint8_t> &tensor) {
    tr_random random = {1};
    Mirrored<Tensor> mirrored = {tensor};
    mirrored.template interleave_all<int8_t, half, int16_t, float, uint32_t, int64_t>(&random);
    return mirrored.mismatches;
}

} // namespace

UNIT_TEST(accesses_of_all_widths_keep_their_order) {
    static_assert(toprope::hidden_access::suits<float> && !toprope::hidden_access::suits<Triple>);
    const Launch launch(false);
    for (Route route : {Route::FAST, Route::PLAIN, Route::OBSERVED}) {
        unsigned local = 1, global = 1;
        launch.outputs_of(route, [&] {
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, BYTES);
            local = mismatches_in(buffer.Get<uint8_t>());
            global = mismatches_in(launch.floats.output.tensor().ReinterpretCast<uint8_t>());
        });
        assert_int_equal(local, 0);
        assert_int_equal(global, 0);
    }
}

UNIT_TEST(a_subscriber_hears_of_accesses_that_repeat_or_go_unused) {
    const DeviceArray<float> array(8);
    unsigned heard = 0;
    tr_subscriber counter = {&heard, TR_EVENT_BIT(TR_EVENT_INSTRUCTION)};
    counter.on_event = [](void *count, tr_core *, const tr_event *) { ++*static_cast<unsigned *>(count); };
    KernelFixture fixture;
    fixture.launch.subscribers = &counter, fixture.launch.subscriber_count = 1;
    fixture.run_cleanly([&] {
        const GlobalTensor<float> tensor = array.tensor();
        for (int i = 0; i < 5; i++) {
            tensor.SetValue(0, 1.0f);
            tensor.GetValue(0);
            tensor.GetValue(0);
        }
    });
    assert_int_equal(heard, 15);
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(accesses_of_all_widths_keep_their_order),
        cmocka_unit_test(a_subscriber_hears_of_accesses_that_repeat_or_go_unused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
