// The fast path defers instructions, fuses them and skips records. It must give the values of the plain
// route, whether the switch or a subscriber turns it off.
#include "random_kernel.h"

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
    Launch launch(false);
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

UNIT_TEST(stores_that_wait_for_the_next_block_are_never_seen_to) {
    constexpr uint32_t TILE = 1024;
    Launch launch(false);
    launch.blocks = 20;
    unsigned waits = 0;
    for (unsigned seed = 0; seed < 100; seed++) {
        launch.expect_the_same(seed, [&] {
            const auto block = static_cast<uint32_t>(GetBlockIdx());
            tr_random random = {seed * 100 + block};
            auto is_odd = [&] { return !tr_random_below(&random, 16); };
            GlobalTensor<float> input = launch.floats.input.tensor(), output = launch.floats.output.tensor();
            const uint32_t at = block * TILE, before = at - (block > 0);
            waits += launch.floats.output[before] == 0;
            if (is_odd())
                launch.floats.output[OUTPUT_LENGTH - 1 - block] = output.GetValue(before);
            if (is_odd())
                output.SetValue(before, 0.5f);
            if (is_odd())
                return;
            TPipe pipe;
            const LocalTensor<float> x(TPosition::VECCALC, 0, TILE), y(TPosition::VECCALC, 8 * TILE, TILE);
            if (is_odd())
                DataCopy(output[before - before % 8], y, 8);
            DataCopy(x, input[at + is_odd()], TILE);
            Adds(y, x, is_odd() ? 5.0f : 3.0f, TILE);
            DataCopy(output[is_odd() ? before : at], y, TILE);
        });
    }
    assert_true(waits > 800);
}

UNIT_TEST(a_core_that_is_stopped_has_made_its_stores) {
    constexpr uint32_t TILE = 1024, COUNT = 8 * TILE;
    DeviceArray<float> input(COUNT), output(COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        input[i] = static_cast<float>(i), output[i] = -1;
    const tr_region regions[] = {region_of(input, TR_REGION_INPUT), region_of(output, TR_REGION_OUTPUT)};
    KernelFixture fixture;
    fixture.launch.regions = regions, fixture.launch.region_count = 2;
    fixture.launch.kernel.origin = origin_without_pointers();
    fixture.run_to_fault(TR_RULE_DEADLOCK, [&] {
        TPipe pipe;
        TBuf<> buffer;
        pipe.InitBuffer(buffer, TILE * sizeof(float));
        LocalTensor<float> x = buffer.Get<float>();
        for (uint32_t at = 0; at < COUNT; at += TILE) {
            DataCopy(x, input.tensor()[at], TILE);
            Adds(x, x, 0.5f, TILE);
            DataCopy(output.tensor()[at], x, TILE);
        }
        WaitFlag<HardEvent::MTE3_V>(0);
    });
    for (uint32_t i = 0; i < COUNT; i++)
        assert_true(output[i] == static_cast<float>(i) + 0.5f);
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

// Each bit of `steps` adds one of the four instructions, or a second reader of the exponent.
UNIT_TEST(the_instructions_around_an_exp_keep_their_values_in_its_loop) {
    const Launch launch(false);
    const float limits[] = {30, -0.5f, 0, NAN};
    for (unsigned steps = 0; steps < 32; steps++) {
        launch.expect_the_same(steps, [&] {
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, 2 * LENGTH * sizeof(float));
            LocalTensor<float> x = buffer.Get<float>(), y = x[LENGTH];
            for (uint32_t tile = 0; tile < 2 * std::size(limits); tile++) {
                uint32_t count = LENGTH - 13 * tile;
                DataCopy(x, launch.floats.input.tensor()[tile * LENGTH], LENGTH);
                if (steps & 1)
                    Muls(x, x, tile % 2 ? -55.3f : tile % 4 ? -1.0f : 1.7f, count);
                if (steps & 2)
                    Adds(x, x, 0.3f, count);
                if (steps & 4)
                    Mins(x, x, limits[tile / 2], count);
                Exp(y, x, count);
                if (steps & 8)
                    Adds(y, y, -1.0f, count);
                if (steps & 16)
                    Mul(y, y, x, count);
                DataCopyPad(launch.floats.output.tensor()[tile * LENGTH], y,
                            DataCopyExtParams{1, 4 * count, 0, 0, 0});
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
            for (bool each : {allowed->local_scalars, allowed->load.most_bytes > 0,
                              allowed->store.most_bytes > 0, tr_kernel_buffer_states() != nullptr,
                              tr_kernel_direct_range(launch.floats.input.data).bytes > 0})
                short_cuts += each;
        });
        assert_int_equal(short_cuts, route == Route::FAST ? 6 : 0);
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

UNIT_TEST(gathered_rows_pass_through_a_local_copy_and_a_store_with_gaps) {
    constexpr uint32_t ROW = 1024, ROWS = 3;
    const Launch launch(false);
    unsigned stores_ahead = 0;
    for (unsigned seed = 0; seed < 120; seed++) {
        launch.expect_the_same(seed, [&] {
            tr_random random = {seed};
            auto is_odd = [&] { return !tr_random_below(&random, 24); };
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, 2 * ROWS * ROW * sizeof(float));
            GlobalTensor<float> input = launch.floats.input.tensor(), output = launch.floats.output.tensor();
            LocalTensor<float> rows = buffer.Get<float>();
            for (uint32_t tile = 0; tile < TILES; tile++) {
                for (uint32_t row = 0; row < ROWS; row++) {
                    if (!is_odd())
                        DataCopy(rows[row * ROW], input[tr_random_below(&random, TILES * LENGTH)],
                                 ROW - 8 * is_odd());
                    if (is_odd())
                        Muls(rows[row * ROW], rows[row * ROW], 3.0f, ROW);
                }
                const LocalTensor<float> copy = rows[is_odd() ? ROW : ROWS * ROW];
                DataCopy(copy, rows, ROWS * ROW - 8 * is_odd());
                const uint32_t short_by = is_odd() ? 11 : 0;
                DataCopyPad(output[2 * tile * ROWS * ROW], copy,
                            DataCopyExtParams{ROWS, 4 * (ROW - short_by), short_by / 8, 20, 0});
                stores_ahead += is_pending();
            }
            DataCopy(output[2 * TILES * ROWS * ROW], rows, 2 * ROWS * ROW);
        });
    }
    assert_true(stores_ahead > 120);
}

UNIT_TEST(gathered_rows_that_wait_to_be_stored_are_never_seen_to) {
    unsigned waits = 0;
    for (unsigned seed = 0; seed < 40; seed++) {
        choose_instruction_set(seed);
        Launch launch(seed % 8 < 3);
        launch.has_raw_pointers = seed % 10 == 9;
        launch.expect_the_same(seed, [&] {
            tr_random random = {seed};
            auto below = [&](uint32_t limit) {
                return static_cast<uint32_t>(tr_random_below(&random, limit));
            };
            TPipe pipe;
            TBuf<> buffer;
            pipe.InitBuffer(buffer, 2 * LENGTH * sizeof(float));
            GlobalTensor<float> input = launch.floats.input.tensor(), output = launch.floats.output.tensor();
            for (uint32_t row = 0; row < 60; row++) {
                LocalTensor<float> x = buffer.Get<float>()[row % 2 * LENGTH];
                uint32_t count = seed % 4 == 3 ? 1032 : 264, from = below(LENGTH), to = row * 200 + below(64);
                DataCopy(x, input[from], 1032);
                if (!below(12))
                    Muls(x, x, 3.0f, 1032);
                DataCopy(output[to], x, count);
                waits +=
                    launch.floats.output[to + count - 1] == 0 && launch.floats.input[from + count - 1] != 0;
                if (!below(12))
                    launch.floats.output[OUTPUT_LENGTH - 1 - row] = output.GetValue(to + 1);
                if (!below(24))
                    output.SetValue(to + 2, 0.5f);
                if (!below(24))
                    DataCopy(output[to + 8], buffer.Get<float>()[LENGTH - 8], 8);
            }
        });
    }
    assert_true(waits > 500);
}

template <typename T> void pad_tiles(const Tensors<T> &tensors, unsigned seed, unsigned &deferred) {
    tr_random random = {seed};
    auto below = [&](uint32_t limit) { return static_cast<uint32_t>(tr_random_below(&random, limit)); };
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 2 * LENGTH * sizeof(T));
    for (uint32_t tile = 0; tile < TILES; tile++) {
        LocalTensor<T> x = buffer.Get<T>(), y = x[LENGTH];
        uint32_t count = 1024 + below(1000);
        auto right = static_cast<uint8_t>(below(2) * 3);
        DataCopyPad(x, tensors.input.tensor()[tile * LENGTH + 1],
                    DataCopyExtParams{1, count * uint32_t{sizeof(T)}, 0, 0, 0},
                    DataCopyPadExtParams<T>{below(2) == 0, 0, right, static_cast<T>(1.5f)});
        deferred += is_pending();
        count += below(4) ? 0 : 32;
        Muls(y, x, static_cast<T>(3.0f), count);
        DataCopyPad(tensors.output.tensor()[tile * LENGTH], y,
                    DataCopyExtParams{1, count * uint32_t{sizeof(T)}, 0, 0, 0});
    }
    DataCopy(tensors.output.tensor()[TILES * LENGTH], buffer.Get<T>(), LENGTH);
}

UNIT_TEST(a_deferred_load_leaves_its_filler) {
    const Launch launch(false);
    unsigned deferred = 0;
    for (unsigned seed = 0; seed < 40; seed++) {
        choose_instruction_set(seed / 2);
        launch.expect_the_same(seed, [&] {
            seed % 2 ? pad_tiles(launch.floats, seed, deferred) : pad_tiles(launch.halves, seed, deferred);
        });
    }
    assert_true(deferred > 150);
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
        cmocka_unit_test(stores_that_wait_for_the_next_block_are_never_seen_to),
        cmocka_unit_test(a_core_that_is_stopped_has_made_its_stores),
        cmocka_unit_test(a_table_serves_only_the_chain_that_it_was_made_from),
        cmocka_unit_test(stores_that_wait_for_the_next_tile_are_never_seen_to),
        cmocka_unit_test(the_instructions_around_an_exp_keep_their_values_in_its_loop),
        cmocka_unit_test(the_switch_leaves_a_kernel_nothing_to_do_inline),
        cmocka_unit_test(small_tiles_give_the_same_bytes_on_both_routes),
        cmocka_unit_test(rows_that_are_gathered_side_by_side_reach_the_output_in_one_store),
        cmocka_unit_test(gathered_rows_pass_through_a_local_copy_and_a_store_with_gaps),
        cmocka_unit_test(gathered_rows_that_wait_to_be_stored_are_never_seen_to),
        cmocka_unit_test(a_deferred_load_leaves_its_filler),
        cmocka_unit_test(a_tensor_that_is_older_than_the_pipe_sees_what_was_loaded),
        cmocka_unit_test(a_load_is_not_deferred_past_a_barrier_between_cores),
        cmocka_unit_test(an_input_that_overlaps_an_output_is_loaded_at_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
